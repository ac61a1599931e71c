//! Translates a script into Bruno's API, if each of its uses of a global has a form there that does exactly the same.
//!
//! Much that looks alike is not the same: `pm.response.json()` throws on a page and `res.getBody()` does not, and
//! `bru.getEnvVar` fills the placeholders in a value where `pm.environment.get` leaves them.

use std::collections::{HashMap, HashSet};

use oxc_ast::AstKind;
use oxc_ast::ast::Expression;
use oxc_semantic::NodeId;
use oxc_span::GetSpan;

use super::assertion;
use super::chain::{Chain, Edit, literal_text};
use crate::import::postman::api::API;
use crate::import::postman::survey::{Event, Survey};
use crate::javascript::Script;

/// These globals are the same in Postman and in Bruno.
const COMMON_GLOBALS: [&str; 18] = [
    "Array",
    "Boolean",
    "Date",
    "Infinity",
    "JSON",
    "Math",
    "NaN",
    "Number",
    "Object",
    "RegExp",
    "String",
    "decodeURIComponent",
    "encodeURIComponent",
    "isFinite",
    "isNaN",
    "parseFloat",
    "parseInt",
    "undefined",
];
/// A translation needs these names, so the script must not declare them.
const BRUNO_GLOBALS: [&str; 5] = ["bru", "req", "res", "test", "expect"];

pub fn translate(
    script: &Script<'_>,
    source: &str,
    chains: &[Chain<'_>],
    event: Event,
    survey: &Survey,
) -> Option<String> {
    let depends_on_others = survey.extends_types || (survey.skips_requests && event == Event::PreRequest);
    let has_code = !script.semantic.nodes().program().body.is_empty();
    // Only the module renames the placeholders in a text that a script stores.
    if has_code && (depends_on_others || source.contains("{{") || !is_plain_javascript(script, chains)) {
        return None;
    }
    let tests: HashSet<_> = chains.iter().filter(|chain| is_plain_test(chain)).map(|chain| chain.node).collect();
    // Outside a test, an error would end Bruno's whole phase, and only its own script in Postman.
    let is_in_test = |node: NodeId| script.enclosing(node).any(|outer| tests.contains(&outer.id()));
    if may_throw(script, chains, |node| !is_in_test(node)) {
        return None;
    }
    let mut edits = Vec::new();
    for chain in chains.iter().filter(|chain| !is_common(chain)) {
        edits.push(match chain.words[..] {
            _ if tests.contains(&chain.node) => chain.with_callee("test"),
            ["pm", "expect", ..] if is_in_test(chain.node) => assertion::on_value(chain)?,
            ["pm", "response", "to", ..] if event == Event::Test && is_in_test(chain.node) => {
                assertion::on_response(chain)?
            }
            ["pm", "response", ..] if event == Event::Test => response_value(chain)?,
            ["pm", "info", "requestName"] if !survey.has_renamed_requests => value(chain, "req.getName()")?,
            ["postman", "setNextRequest", "()"] | ["pm", "execution", "setNextRequest", "()"] => {
                next_request(chain, survey)?
            }
            _ => variable_call(chain, survey)?,
        });
    }
    edits.sort_by_key(|edit| edit.span.start);
    let (mut code, mut end) = (String::new(), 0);
    for Edit { span, text } in &edits {
        code.extend([source.get(end..span.start as usize)?, text]);
        end = span.end as usize;
    }
    Some(code + &source[end..])
}

fn is_common(chain: &Chain<'_>) -> bool {
    match chain.words[..] {
        ["console", method, "()"] => API.console_methods.contains(&method) && method != "clear",
        _ => COMMON_GLOBALS.contains(&chain.global()),
    }
}

/// Returns whether a part of the script for which `matters` is true does more than call Postman's API and compute.
fn may_throw(script: &Script<'_>, chains: &[Chain<'_>], matters: impl Fn(NodeId) -> bool) -> bool {
    let never_throws = |chain: &&Chain<'_>| {
        matches!(
            chain.words[..],
            ["pm" | "postman", ..]
                | ["console" | "Math", _, "()"]
                | ["Date", "now", "()"]
                | ["String" | "Number" | "parseInt" | "parseFloat", "()"]
        )
    };
    let ends: HashMap<_, _> =
        chains.iter().filter(never_throws).map(|chain| (chain.span.start, chain.span.end)).collect();
    script.semantic.nodes().iter().any(|node| {
        let (kind, span) = (node.kind(), node.kind().span());
        let is_risky = match kind {
            AstKind::CallExpression(_) | AstKind::StaticMemberExpression(_) => {
                ends.get(&span.start).is_none_or(|end| span.end > *end)
            }
            AstKind::BinaryExpression(operation) => operation.operator.is_relational(),
            AstKind::ComputedMemberExpression(_)
            | AstKind::NewExpression(_)
            | AstKind::TaggedTemplateExpression(_)
            | AstKind::AssignmentExpression(_)
            | AstKind::UpdateExpression(_)
            | AstKind::ObjectPattern(_)
            | AstKind::ArrayPattern(_)
            | AstKind::SpreadElement(_)
            | AstKind::ForOfStatement(_) => true,
            _ => false,
        };
        is_risky && matters(node.id())
    })
}

/// Returns whether the script's own code means the same in both sandboxes.
fn is_plain_javascript(script: &Script<'_>, chains: &[Chain<'_>]) -> bool {
    let (nodes, scoping) = (script.semantic.nodes(), script.semantic.scoping());
    let calls_of_pm: HashSet<_> = chains
        .iter()
        .filter(|chain| chain.global() == "pm")
        .filter_map(|chain| Some(chain.calls.first()?.span))
        .collect();
    let differs = |kind: AstKind<'_>| match kind {
        AstKind::ThrowStatement(_)
        | AstKind::ThisExpression(_)
        | AstKind::Directive(_)
        | AstKind::ChainExpression(_) => true,
        AstKind::Function(function) => function.r#async,
        AstKind::ArrowFunctionExpression(function) => function.r#async,
        AstKind::CallExpression(call) if !calls_of_pm.contains(&call.span) => {
            call.callee_name().is_some_and(|name| API.added_methods.contains(&name) || name.starts_with("toLocale"))
        }
        _ => false,
    };
    !nodes.iter().any(|node| differs(node.kind())) && !scoping.symbol_names().any(|name| BRUNO_GLOBALS.contains(&name))
}

/// Recognises `pm.test("name", () => { … })`, whose function takes no `done`.
fn is_plain_test(chain: &Chain<'_>) -> bool {
    if chain.words != ["pm", "test", "()"] || !chain.is_statement() {
        return false;
    }
    match chain.arguments().as_deref() {
        Some([name, Expression::ArrowFunctionExpression(body)]) => is_text(name) && body.params.items.is_empty(),
        Some([name, Expression::FunctionExpression(body)]) => is_text(name) && body.params.items.is_empty(),
        _ => false,
    }
}

fn response_value(chain: &Chain<'_>) -> Option<Edit> {
    match chain.words[2..] {
        ["code"] => value(chain, "res.getStatus()"),
        ["responseTime"] => value(chain, "res.getResponseTime()"),
        ["headers", "get", "()"] if assertion::is_single_header(chain.first_text()?) => {
            Some(chain.with_callee("res.getHeader"))
        }
        _ => None,
    }
}

/// Replaces a chain that is only read, and so may become a call.
fn value(chain: &Chain<'_>, text: &str) -> Option<Edit> {
    let is_only_read = matches!(
        chain.parent,
        AstKind::CallExpression(_)
            | AstKind::BinaryExpression(_)
            | AstKind::LogicalExpression(_)
            | AstKind::ConditionalExpression(_)
            | AstKind::TemplateLiteral(_)
            | AstKind::VariableDeclarator(_)
            | AstKind::SwitchStatement(_)
    );
    is_only_read.then(|| Edit { span: chain.span, text: text.to_owned() })
}

fn next_request(chain: &Chain<'_>, survey: &Survey) -> Option<Edit> {
    let is_same = match chain.arguments()?[..] {
        [Expression::NullLiteral(_)] => true,
        [target] => {
            literal_text(target).is_some_and(|name| survey.targets.get(name).is_some_and(|known| known == name))
        }
        _ => false,
    };
    is_same.then(|| chain.with_callee("bru.runner.setNextRequest"))
}

/// `pm.variables` is never translated, because a local variable beats a row of data only in Postman.
fn variable_call(chain: &Chain<'_>, survey: &Survey) -> Option<Edit> {
    let name = chain.first_text()?;
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "_-.".contains(letter);
    let ["pm", scope, method, "()"] = chain.words[..] else { return None };
    let (noun, declared_type) = match scope {
        _ if name.is_empty() || !name.chars().all(is_allowed) => return None,
        "environment" => ("EnvVar", None),
        "globals" => ("GlobalEnvVar", None),
        "collectionVariables" if !survey.is_nested => ("CollectionVar", survey.variable_types.get(name)),
        _ => return None,
    };
    let verb = match (method, &chain.arguments()?[..], declared_type.map(String::as_str)) {
        ("has", [_], _) => "has",
        ("unset", [_], None) => "delete",
        ("set", [_, value], None | Some("string")) if is_text(value) => "set",
        ("set", [_, Expression::NumericLiteral(_) | Expression::BooleanLiteral(_)], None) => "set",
        _ => return None,
    };
    Some(chain.with_callee(&format!("bru.{verb}{noun}")))
}

/// Returns whether a value is text, whatever the variables in it hold.
fn is_text(value: &Expression<'_>) -> bool {
    match value {
        Expression::StringLiteral(_) | Expression::TemplateLiteral(_) => true,
        Expression::BinaryExpression(sum) => {
            sum.operator.as_str() == "+" && (is_text(&sum.right) || is_text(&sum.left))
        }
        _ => false,
    }
}
