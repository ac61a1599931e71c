//! Tells which part of the sandbox an expression stands for, through aliases, destructuring and parameters.

use oxc_ast::ast::{ChainElement, Expression, MemberExpression};

use super::bindings::Binding;
use super::{CodeOrigin, Script, postman};

/// One expression is followed through at most this many others, because aliases can form a cycle.
const MAX_STEPS: usize = 200;

/// Returns a path from the global object, such as `["bru", "setVar"]`. The global object itself has an empty path.
pub(super) fn global_path<'a>(script: &Script<'a>, origin: CodeOrigin, value: &Expression<'a>) -> Option<Vec<String>> {
    Follower { script, origin, steps_left: MAX_STEPS }.path(value)
}

struct Follower<'s, 'a> {
    script: &'s Script<'a>,
    origin: CodeOrigin,
    steps_left: usize,
}

impl<'a> Follower<'_, 'a> {
    fn path(&mut self, value: &Expression<'a>) -> Option<Vec<String>> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        match value.without_parentheses() {
            Expression::Identifier(name) => match self.script.binding(name) {
                Binding::Global if matches!(name.name.as_str(), "globalThis" | "global") => Some(Vec::new()),
                Binding::Global => Some(vec![name.name.to_string()]),
                Binding::Known { values, keys } => match values.into_iter().find_map(|value| self.path(value)) {
                    Some(path) => Some([path, keys].concat()),
                    None => self.handed_over(keys.last()?),
                },
                Binding::Parameter => {
                    self.handed_over(name.name.as_str()).or_else(|| postman::path_of_parameter(name.name.as_str()))
                }
                Binding::Unknown => None,
            },
            Expression::CallExpression(call) => match (call.callee.get_member_expr(), call.arguments.first()?) {
                (Some(method), _) if method.static_property_name() == Some("bind") => self.path(method.object()),
                // The `expect` and `assert` of chai are the global ones.
                (None, module) if call.callee.is_specific_id("require") => {
                    module.as_expression()?.is_specific_string_literal("chai").then(Vec::new)
                }
                _ => None,
            },
            Expression::ChainExpression(chain) => self.member(ChainElement::as_member_expression(&chain.expression)?),
            other => self.member(other.as_member_expression()?),
        }
    }

    fn member(&mut self, member: &MemberExpression<'a>) -> Option<Vec<String>> {
        let key = member.static_property_name()?;
        let Some(mut path) = self.path(member.object()) else { return self.handed_over(key) };
        path.push(key.to_owned());
        Some(path)
    }

    /// A module often gets `bru` from its caller, as a parameter or a property of that name.
    fn handed_over(&self, name: &str) -> Option<Vec<String>> {
        (self.origin == CodeOrigin::Module && name == "bru").then(|| vec![name.to_owned()])
    }
}
