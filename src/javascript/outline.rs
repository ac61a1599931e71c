//! What a script does, as far as its text tells.

use std::ops::Range;

use oxc_ast::AstKind;
use oxc_ast::ast::CallExpression;
use oxc_semantic::NodeId;

use super::callee::global_path;
use super::globals::{FreeName, created_globals, free_names};
use super::origin::CodeOrigin;
use super::text::{Pattern, Text, between_quotes};
use super::{Script, parse, postman};
use crate::error::Result;
use crate::model::{RequestSpec, ScriptSlot, variable_name};

/// The nouns of the methods that name a variable, as in `bru.getEnvVar`.
const VARIABLE_NOUNS: [&str; 6] = ["Var", "EnvVar", "GlobalEnvVar", "CollectionVar", "FolderVar", "RequestVar"];

/// All offsets and spans count bytes of the code.
#[derive(Debug, Default)]
pub struct Outline {
    /// These are the calls of the sandbox's globals and their methods, in the order of the text.
    pub calls: Vec<Call>,
    /// These are the contents of the strings, and the fixed parts of the template literals.
    pub strings: Vec<Range<usize>>,
    pub free_names: Vec<FreeName>,
    pub created_globals: Vec<String>,
}

#[derive(Debug)]
pub struct Call {
    /// This is the function's path from the global object, such as `bru.setVar`, whatever alias the script uses.
    pub callee: String,
    pub offset: usize,
    pub first_argument: Text,
    pub is_in_try: bool,
    /// The call runs with the script's own statements, and not in a function that something else may call.
    pub is_top_level: bool,
    /// The call is of a method with the name of Bruno's, on an object that a module got from its caller.
    pub is_guess: bool,
}

impl Outline {
    /// Fails as [`parse`] does.
    pub fn of(code: &str, origin: CodeOrigin) -> Result<Self> {
        parse(code, |script| {
            let (free_names, created_globals) = (free_names(script), created_globals(script, origin));
            let mut outline = Self { free_names, created_globals, ..Self::default() };
            for node in script.semantic.nodes().iter() {
                match node.kind() {
                    AstKind::CallExpression(call) => outline.calls.extend(Call::of(script, origin, node.id(), call)),
                    AstKind::StringLiteral(string) => outline.strings.push(between_quotes(string.span)),
                    AstKind::TemplateElement(part) => {
                        outline.strings.push(part.span.start as usize..part.span.end as usize);
                    }
                    _ => {}
                }
            }
            outline
        })
    }
}

impl Call {
    fn of<'a>(script: &Script<'a>, origin: CodeOrigin, node: NodeId, call: &CallExpression<'a>) -> Option<Self> {
        let path = global_path(script, origin, &call.callee);
        let of_postman = path.as_deref().and_then(postman::bruno_callee);
        let (callee, is_guess) = match path {
            Some(path) => (of_postman.clone().unwrap_or_else(|| path.join(".")), false),
            None if origin == CodeOrigin::Module => {
                (format!("bru.{}", call.callee.get_member_expr()?.static_property_name()?), true)
            }
            None => return None,
        };
        let mut first_argument = match call.arguments.first().and_then(|argument| argument.as_expression()) {
            Some(argument) => Text::of(script, argument),
            None => Text::Computed(vec![Pattern::ANY]),
        };
        if let (Some(_), Text::Literal { value, .. }) = (of_postman, &mut first_argument) {
            *value = variable_name(value);
        }
        let (offset, is_in_try) = (call.span.start as usize, script.is_in_try(node));
        Some(Self { callee, offset, first_argument, is_in_try, is_top_level: is_top_level(script, node), is_guess })
    }

    /// Returns whether the call sets the variable that its first argument names.
    pub fn sets_variable(&self) -> bool {
        self.is_variable_method("set") || self.callee == "bru.runner.iterationData.set"
    }

    /// Returns the names that the call may set, as far as the text spells them out.
    pub fn names_set(&self) -> Vec<&str> {
        match &self.first_argument {
            _ if !self.sets_variable() => Vec::new(),
            Text::Literal { value, .. } => vec![value],
            Text::Computed(patterns) => patterns.iter().filter_map(Pattern::exact_text).collect(),
        }
    }

    /// Returns whether the call reads, tests or deletes the variable that its first argument names. A call such as
    /// `bru.getAllVars()` has no argument, and so can mean any variable.
    pub fn uses_variable(&self) -> bool {
        ["get", "has", "delete"].into_iter().any(|verb| self.is_variable_method(verb))
            || self.callee.starts_with("bru.getAll")
            || matches!(self.callee.strip_prefix("bru.runner.iterationData."), Some("get" | "has" | "unset"))
    }

    fn is_variable_method(&self, verb: &str) -> bool {
        let noun = self.callee.strip_prefix("bru.").and_then(|method| method.strip_prefix(verb));
        noun.is_some_and(|noun| VARIABLE_NOUNS.contains(&noun))
    }
}

/// The callback of `forEach` runs in place, like the body of a loop.
fn is_top_level(script: &Script<'_>, node: NodeId) -> bool {
    let mut functions = script.enclosing(node).filter(|outer| outer.kind().is_function_like());
    functions.all(|function| match script.semantic.nodes().parent_kind(function.id()) {
        AstKind::CallExpression(call) => {
            call.callee.get_member_expr().is_some_and(|method| method.static_property_name() == Some("forEach"))
        }
        _ => false,
    })
}

/// Returns whether a request has an enabled assertion, or calls `test` in one of its own scripts.
pub fn has_tests(request: &RequestSpec) -> bool {
    request.assertions.iter().any(|assertion| assertion.enabled)
        || ScriptSlot::ALL.into_iter().any(|slot| calls_test(request.script_in(slot)))
}

/// A script that cannot be read counts as one with tests, so that a run of only the tests reports its fault.
pub(super) fn calls_test(code: &str) -> bool {
    // A listing asks this of every request, so the common cases are answered without parsing.
    let is_plain = code.trim_start().starts_with("test(") || postman::takes_tests_object(code);
    if is_plain || !code.contains("test") {
        return is_plain;
    }
    match Outline::of(code, CodeOrigin::Script) {
        Ok(outline) => outline.calls.iter().any(|call| call.callee == "test"),
        Err(_) => true,
    }
}
