//! Warns of what a script uses that cannot run everywhere, or that does not behave as it does under newman.

use oxc_ast::AstKind;
use oxc_ast::ast::{
    AssignmentTarget, BindingPattern, CallExpression, Expression, IdentifierReference, MemberExpression, ObjectProperty,
};
use oxc_semantic::NodeId;
use oxc_span::GetSpan;

use super::chain::{Chain, literal_text};
use super::globals;
use crate::import::postman::api::API;
use crate::import::postman::survey::Event;
use crate::import::warnings::Warnings;
use crate::javascript::Script;

/// Postman adds these methods to JavaScript's own types, and the module does not. Names that JavaScript or moment also
/// has are not listed.
const MISSING_METHODS: &str = "addMonths addWeeks addYears addMilliseconds average beginningOfDay beginningOfMonth camelize \
    capitalize compact dasherize daysAgo daysFromNow decodeBase64 encodeBase64 endOfDay endOfMonth escapeHTML escapeURL \
    exclude findAll groupBy hoursAgo hoursFromNow humanize inGroupsOf intersect isEven isFuture isOdd isPast isToday iso \
    minutesAgo minutesFromNow none pad padLeft padRight randomize removeAt sample sortBy stripTags sum titleize toNumber \
    truncate unescapeHTML unescapeURL union unique";
const MISSING_STATICS: [[&str; 2]; 9] = [
    ["Array", "create"],
    ["Date", "create"],
    ["Date", "future"],
    ["Date", "past"],
    ["Number", "random"],
    ["Object", "equal"],
    ["Object", "isEmpty"],
    ["Object", "merge"],
    ["Object", "size"],
];
/// A script cannot give a request these kinds of auth.
const MISSING_AUTH: [&str; 8] = ["asap", "awsv4", "digest", "edgegrid", "hawk", "jwt", "ntlm", "oauth1"];

pub fn warn(script: &Script<'_>, chains: &[Chain<'_>], event: Event, warnings: &mut Warnings) {
    let of_chains = chains.iter().filter_map(|chain| match module_of(chain) {
        Some(module) => about_module(module),
        None => about_global(chain, event),
    });
    let of_nodes = script.semantic.nodes().iter().filter_map(|node| match node.kind() {
        AstKind::CallExpression(call) => about_method(call),
        AstKind::ObjectProperty(property) => about_auth(property),
        AstKind::IdentifierReference(name) => about_captured_state(script, name, node.id()),
        AstKind::StringLiteral(text) if text.value.eq_ignore_ascii_case("content-encoding") => Some(
            "a script names `Content-Encoding`, which a response no longer has once its body is decompressed"
                .to_owned(),
        ),
        AstKind::AwaitExpression(_) if functions_around(script, node.id()).next().is_none() => {
            Some("a script has `await` at its top, which newman refuses; it runs here, as in Postman's app".to_owned())
        }
        _ => None,
    });
    for message in of_chains.chain(of_nodes) {
        warnings.add(message);
    }
    if let Some(name) = globals::redeclared(script, event) {
        warnings.add(format!(
            "a script declares the global `{name}` again, which newman refuses; it runs here, as in Postman's app"
        ));
    }
}

fn module_of<'a>(chain: &Chain<'a>) -> Option<&'a str> {
    match chain.words[..] {
        ["require", "()", ..] | ["pm", "require", "()", ..] => chain.first_text(),
        ["_", _, ..] => Some("lodash"),
        ["cheerio", ..] => Some("cheerio"),
        ["xml2Json", ..] => Some("xml2js"),
        ["Backbone", ..] => Some("backbone"),
        _ => None,
    }
}

fn about_module(given: &str) -> Option<String> {
    let package = given.strip_prefix("npm:").and_then(|rest| rest.split('@').next()).filter(|name| !name.is_empty());
    let name = package.unwrap_or(given);
    let remark = match name {
        _ if API.modules_everywhere.contains(&name) => return None,
        _ if API.modules_not_in_brunos_safe_mode.contains(&name) => {
            "runs here; in Bruno's own app and CLI, use developer mode"
        }
        "csv-parse/lib/sync" => "only bruno-headless has",
        "postman-collection" => "has only its classes for requests, responses and URLs here",
        "fs" | "os" => "has no functions here",
        _ if package.is_some() => "is not fetched from npm, and loads only if Bruno's sandbox has it",
        _ => "an imported script cannot load, and will fail",
    };
    Some(format!("a script needs the module `{name}`, which {remark}"))
}

fn about_global(chain: &Chain<'_>, event: Event) -> Option<String> {
    let is_missing = |member: &str| !API.members_of_pm.contains(&member);
    let missing = match chain.words[..] {
        ["pm", "visualizer", ..] => return Some("`pm.visualizer` draws nothing".to_owned()),
        ["pm", "request", "auth" | "authorizeUsing", ..] if event == Event::PreRequest => {
            return Some(
                "a pre-request script can read and replace a request's auth only if that is a bearer token or none"
                    .to_owned(),
            );
        }
        ["pm", "sendRequest", "()", ..] if event == Event::PreRequest && passes_own_request(chain) => {
            return Some("a pre-request script sends `pm.request` without its auth, unless that is a bearer token or an API key in a header".to_owned());
        }
        [name, _, ..] if API.globals_that_newman_lacks.contains(&name) => {
            return Some(format!("a script uses the global `{name}`, so it fails under newman and may not fail here"));
        }
        [holder, method, ..] if MISSING_STATICS.contains(&[holder, method]) => format!("{holder}.{method}"),
        ["pm", "execution", "runRequest", ..] => "pm.execution.runRequest".to_owned(),
        ["pm", member @ "vault", ..] | ["pm", member, "()", ..] if is_missing(member) => format!("pm.{member}"),
        ["pm"] if takes_apart(chain, "vault") => "pm.vault".to_owned(),
        _ => return None,
    };
    Some(format!("a script uses `{missing}`, which no sandbox has, and will fail"))
}

fn passes_own_request(chain: &Chain<'_>) -> bool {
    let first = chain.calls[0].arguments.first().and_then(|argument| argument.as_expression());
    first.is_some_and(|request| request.is_specific_member_access("pm", "request"))
}

/// Recognises `const { member } = chain`.
fn takes_apart(chain: &Chain<'_>, member: &str) -> bool {
    let AstKind::VariableDeclarator(declarator) = chain.parent else { return false };
    let BindingPattern::ObjectPattern(pattern) = &declarator.id else { return false };
    pattern.properties.iter().any(|property| property.key.is_specific_static_name(member))
}

fn about_method(call: &CallExpression<'_>) -> Option<String> {
    let member = call.callee.get_member_expr()?;
    let (receiver, name) = (member.object().without_parentheses(), member.static_property_name()?);
    if name.starts_with("toLocale") || name == "localeCompare" {
        let mut given = call.arguments.iter().skip(usize::from(name == "localeCompare"));
        let is_usual = given.all(|argument| argument.as_expression().and_then(literal_text) == Some("en-US"));
        if is_usual {
            return None;
        }
        return Some(format!("a script gives `{name}` a locale or options, which only the developer sandbox obeys"));
    }
    let is_new_date = matches!(receiver, Expression::NewExpression(new) if new.callee.is_specific_id("Date"));
    let is_missing =
        MISSING_METHODS.split_whitespace().any(|missing| missing == name) || (is_new_date && name == "format");
    (is_missing && !begins_with_library(receiver)).then(|| {
        format!(
            "a script calls `.{name}()`, and will fail if it means the method that Postman adds to JavaScript's types"
        )
    })
}

/// Recognises `_` and `_(list).map(…)`, whose methods have the names of Postman's additions.
fn begins_with_library(mut value: &Expression<'_>) -> bool {
    // A chain of lodash is short, and a limit keeps a very long chain from being walked once for each of its calls.
    for _ in 0..40 {
        value = match value {
            Expression::CallExpression(call) => &call.callee,
            Expression::StaticMemberExpression(member) => &member.object,
            _ => break,
        };
    }
    value.is_specific_id("_") || value.is_specific_id("lodash")
}

fn about_auth(property: &ObjectProperty<'_>) -> Option<String> {
    let key = property.key.static_name()?;
    let has_fields = matches!(property.value, Expression::ArrayExpression(_) | Expression::ObjectExpression(_));
    (has_fields && MISSING_AUTH.contains(&&*key)).then(|| format!("a script's own request with `{key}` auth will fail"))
}

/// Finds a write such as `++n` in `let n = 0; next = () => ++n`. A replay gives `n` its first value again.
fn about_captured_state(script: &Script<'_>, name: &IdentifierReference<'_>, node: NodeId) -> Option<String> {
    let (nodes, scoping) = (script.semantic.nodes(), script.semantic.scoping());
    let reference = scoping.get_reference(name.reference_id());
    if !reference.is_write() {
        return None;
    }
    let declaration = scoping.symbol_span(reference.symbol_id()?);
    // A function that is given to a call, as to `forEach`, usually runs at once.
    let is_kept = |function: &NodeId| !matches!(nodes.parent_kind(*function), AstKind::CallExpression(_));
    let function = functions_around(script, node).find(is_kept)?;
    let assigns_global = |kind: AstKind<'_>| {
        let AstKind::AssignmentExpression(assignment) = kind else { return false };
        let target = match (&assignment.left, assignment.left.as_member_expression().map(MemberExpression::object)) {
            (AssignmentTarget::AssignmentTargetIdentifier(target), _) | (_, Some(Expression::Identifier(target))) => {
                target
            }
            _ => return false,
        };
        script.is_global(target)
    };
    let is_shared = !nodes.kind(function).span().contains_inclusive(declaration)
        && script.enclosing(function).any(|outer| assigns_global(outer.kind()));
    is_shared.then(|| {
        "a shared helper changes a local variable of its script, which starts afresh in each phase; make it a global"
            .to_owned()
    })
}

fn functions_around(script: &Script<'_>, node: NodeId) -> impl Iterator<Item = NodeId> {
    let is_function = |kind| matches!(kind, AstKind::Function(_) | AstKind::ArrowFunctionExpression(_));
    script.enclosing(node).filter(move |outer| is_function(outer.kind())).map(|outer| outer.id())
}
