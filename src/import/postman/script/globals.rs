//! Tells which of Postman's globals a script uses.

use std::collections::{HashMap, HashSet};

use oxc_semantic::SymbolFlags;

use super::chain::Chain;
use crate::import::postman::api::API;
use crate::import::postman::survey::Event;
use crate::javascript::Script;

/// Evaluated code finds the others as real globals, but Bruno's safe mode declares its own `setTimeout` around a script.
pub const WITH_EVAL: [&str; 2] = ["pm", "setTimeout"];

/// Returns the names that the script's function must take from its argument.
pub fn used_by(script: &Script<'_>, chains: &[Chain<'_>], event: Event) -> Vec<&'static str> {
    let declared = declared_at_top(script);
    let mut used: HashSet<_> = chains.iter().map(Chain::global).collect();
    if used.contains("eval") {
        used.extend(WITH_EVAL.into_iter().filter(|name| !declared.contains_key(name)));
    }
    // In Postman a `var` at the top keeps the global's value, as `var request = JSON.parse(request.data)` needs.
    let is_var = |name: &str| declared.get(name).is_some_and(|flags| flags.is_function_scoped_declaration());
    let values = values_in(event).filter(|name| used.contains(name) || is_var(name));
    values.chain(API.global_tools.iter().copied().filter(|name| used.contains(name))).collect()
}

/// Finds one of Postman's globals that the script declares at its top with `let`, `const` or `class`.
pub fn redeclared(script: &Script<'_>, event: Event) -> Option<&'static str> {
    let declared = declared_at_top(script);
    let mut names = values_in(event).chain(API.global_tools.iter().copied().filter(|name| *name != "require"));
    let is_lexical = |flags: &SymbolFlags| flags.intersects(SymbolFlags::BlockScopedVariable | SymbolFlags::Class);
    names.find(|name| declared.get(name).is_some_and(is_lexical))
}

fn values_in(event: Event) -> impl Iterator<Item = &'static str> {
    let of_the_response = if event == Event::Test { API.globals_of_the_response.as_slice() } else { &[] };
    API.globals_of_every_script.iter().chain(of_the_response).copied()
}

fn declared_at_top<'s>(script: &'s Script<'_>) -> HashMap<&'s str, SymbolFlags> {
    let scoping = script.semantic.scoping();
    let at_top = scoping.symbol_ids().filter(|symbol| scoping.symbol_scope_id(*symbol) == scoping.root_scope_id());
    at_top.map(|symbol| (scoping.symbol_name(symbol), scoping.symbol_flags(symbol))).collect()
}
