//! Warns of what a script uses that cannot run everywhere.

use super::chain::Chain;
use crate::import::warnings::Warnings;
use crate::javascript::Script;

/// These modules work in every sandbox.
const EVERYWHERE: [&str; 11] =
    ["ajv", "atob", "btoa", "buffer", "chai", "crypto-js", "json", "moment", "timers", "tv4", "uuid"];
/// These modules work here, and in the developer mode of Bruno's app and CLI.
const NOT_IN_SAFE_MODE: [&str; 12] = [
    "assert",
    "cheerio",
    "events",
    "lodash",
    "path",
    "punycode",
    "querystring",
    "stream",
    "string_decoder",
    "url",
    "util",
    "xml2js",
];
const MEMBERS_OF_PM: [&str; 14] = [
    "collectionVariables",
    "cookies",
    "environment",
    "execution",
    "expect",
    "globals",
    "info",
    "iterationData",
    "request",
    "require",
    "response",
    "sendRequest",
    "test",
    "variables",
];

pub fn warn(script: &Script<'_>, chains: &[Chain<'_>], warnings: &mut Warnings) {
    if let Some(name) = declared_twice(script) {
        warnings.add(format!("a script does not parse, because it declares `{name}` twice, and is kept as written"));
    }
    for chain in chains {
        if let Some(message) = module_of(chain).map_or_else(|| about_member(chain), about_module) {
            warnings.add(message);
        }
    }
}

/// Finds a name that `let`, `const` or `class` declares a second time. The parser does not look for this error.
fn declared_twice<'s>(script: &'s Script<'_>) -> Option<&'s str> {
    let scoping = script.semantic.scoping();
    let clashing = scoping.symbol_ids().find(|symbol| {
        let mut kinds = scoping.symbol_redeclarations(*symbol).iter().map(|again| again.flags);
        kinds.any(|kind| kind.is_class() || (kind.is_variable() && !kind.is_function_scoped_declaration()))
    });
    clashing.map(|symbol| scoping.symbol_name(symbol))
}

fn module_of<'a>(chain: &Chain<'a>) -> Option<&'a str> {
    match chain.words[..] {
        ["require", "()", ..] => chain.first_text(),
        ["pm", "require", "()", ..] => {
            let name = chain.first_text()?;
            let package = name.strip_prefix("npm:").and_then(|rest| rest.split('@').next());
            Some(package.filter(|package| !package.is_empty()).unwrap_or(name))
        }
        ["_", _, ..] => Some("lodash"),
        ["cheerio", ..] => Some("cheerio"),
        ["xml2Json", ..] => Some("xml2js"),
        ["Backbone", ..] => Some("backbone"),
        _ => None,
    }
}

fn about_module(name: &str) -> Option<String> {
    let limit = match name {
        _ if EVERYWHERE.contains(&name) => return None,
        _ if NOT_IN_SAFE_MODE.contains(&name) => "Bruno's own safe mode lacks",
        "csv-parse/lib/sync" => "only bruno-headless has",
        "postman-collection" => "has only its classes for requests, responses and URLs here",
        _ => "no sandbox has, and will fail",
    };
    Some(format!("a script needs the module `{name}`, which {limit}"))
}

fn about_member(chain: &Chain<'_>) -> Option<String> {
    let missing = match chain.words[..] {
        ["pm", "visualizer", ..] => return Some("`pm.visualizer` draws nothing".to_owned()),
        ["pm", "execution", "runRequest", ..] => "execution.runRequest",
        ["pm", member @ "vault", ..] | ["pm", member, "()", ..] if !MEMBERS_OF_PM.contains(&member) => member,
        _ => return None,
    };
    Some(format!("a script uses `pm.{missing}`, which no sandbox has, and will fail"))
}
