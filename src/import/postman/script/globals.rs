//! Tells which of Postman's globals a script uses.

use std::collections::{HashMap, HashSet};

use super::chain::Chain;
use super::survey::Event;
use crate::javascript::Script;

const IN_EVERY_SCRIPT: [&str; 8] = ["pm", "postman", "tests", "environment", "globals", "data", "iteration", "request"];
const OF_THE_RESPONSE: [&str; 5] =
    ["responseBody", "responseCode", "responseHeaders", "responseTime", "responseCookies"];
const TOOLS: [&str; 14] = [
    "_",
    "CryptoJS",
    "cheerio",
    "tv4",
    "xml2Json",
    "atob",
    "btoa",
    "require",
    "setTimeout",
    "setInterval",
    "setImmediate",
    "clearTimeout",
    "clearInterval",
    "clearImmediate",
];
/// Evaluated code finds the others as real globals, but Bruno's safe mode declares its own `setTimeout` around a script.
pub const WITH_EVAL: [&str; 2] = ["pm", "setTimeout"];

/// Returns the names that the script's function must take from its argument.
pub fn used_by(script: &Script<'_>, chains: &[Chain<'_>], event: Event) -> Vec<&'static str> {
    let scoping = script.semantic.scoping();
    let at_top = scoping.symbol_ids().filter(|symbol| scoping.symbol_scope_id(*symbol) == scoping.root_scope_id());
    let declared: HashMap<_, _> =
        at_top.map(|symbol| (scoping.symbol_name(symbol), scoping.symbol_flags(symbol))).collect();
    let mut used: HashSet<_> = chains.iter().map(Chain::global).collect();
    if used.contains("eval") {
        used.extend(WITH_EVAL.into_iter().filter(|name| !declared.contains_key(name)));
    }
    // In Postman a `var` at the top keeps the global's value, as `var request = JSON.parse(request.data)` needs.
    let is_var = |name: &str| declared.get(name).is_some_and(|flags| flags.is_function_scoped_declaration());
    let of_the_response = if event == Event::Test { OF_THE_RESPONSE.as_slice() } else { &[] };
    let values = IN_EVERY_SCRIPT.iter().chain(of_the_response).copied();
    let values = values.filter(|name| used.contains(name) || is_var(name));
    values.chain(TOOLS.into_iter().filter(|name| used.contains(name))).collect()
}
