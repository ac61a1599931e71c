//! Finds where scripts go with `setNextRequest`. If several requests have one name, Postman goes to the last and Bruno
//! to the first, so all but the last are renamed.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use oxc_ast::AstKind;
use oxc_ast::ast::Argument;
use oxc_span::GetSpan;
use serde_json::Value;

use crate::import::lenient::LenientJson;
use crate::import::parts::one_line;
use crate::import::warnings::Warnings;
use crate::javascript::{self, Script};

/// An item that has been renamed keeps its name from the export under this key.
pub const EXPORTED_NAME: &str = "exported name";
pub const ID_KEYS: [&str; 2] = ["id", "_postman_id"];

#[derive(Default)]
pub struct Jumps {
    /// Scripts give these names and ids as plain strings.
    pub literals: IndexSet<String>,
    /// Some script computes its target, which may therefore be any request.
    pub has_computed: bool,
}

impl Jumps {
    pub fn of(code: &[String]) -> Self {
        let mut jumps = Self::default();
        for source in code.iter().filter(|source| source.contains("setNextRequest")) {
            let is_read = javascript::parse(source, |script| jumps.add(script)).is_ok();
            jumps.has_computed |= !is_read;
        }
        jumps
    }

    pub fn is_empty(&self) -> bool {
        self.literals.is_empty() && !self.has_computed
    }

    fn add(&mut self, script: &Script<'_>) {
        let nodes = script.semantic.nodes();
        for node in nodes.iter() {
            match (node.kind(), nodes.parent_kind(node.id())) {
                (AstKind::StaticMemberExpression(member), AstKind::CallExpression(call))
                    if member.property.name == "setNextRequest" && call.callee.span() == member.span =>
                {
                    match call.arguments.first() {
                        Some(Argument::StringLiteral(target)) => _ = self.literals.insert(target.value.to_string()),
                        None | Some(Argument::NullLiteral(_)) => {}
                        Some(_) => self.has_computed = true,
                    }
                }
                (AstKind::StaticMemberExpression(member), _) => {
                    self.has_computed |= member.property.name == "setNextRequest";
                }
                (AstKind::IdentifierReference(name), _) => self.has_computed |= name.name == "setNextRequest",
                // A script may keep code in a string, to evaluate it later.
                (AstKind::StringLiteral(text), _) => self.has_computed |= text.value.contains("setNextRequest"),
                _ => {}
            }
        }
    }

    /// Renames each request that has the name of a later one, if a script may go to either. Returns whether any was.
    pub fn make_names_unique(&self, export: &mut Value, warnings: &mut Warnings) -> bool {
        let mut requests = Vec::new();
        collect_requests(export, &mut requests);
        let names: Vec<_> = requests.iter().map(|item| one_line(item.text("name"))).collect();
        let mut taken: HashSet<_> = names.iter().cloned().collect();
        let mut last_of_target = HashMap::new();
        let last: HashMap<_, _> = names.iter().enumerate().map(|(index, name)| (name, index)).collect();
        for (item, name) in requests.iter().zip(&names) {
            let is_named = ID_KEYS.iter().chain(&["name"]).any(|key| self.literals.contains(item.text(key)));
            if is_named || self.has_computed {
                last_of_target.insert(name, last[name]);
            }
        }

        let mut numbers: HashMap<&str, usize> = HashMap::new();
        for (index, (item, name)) in requests.into_iter().zip(&names).enumerate() {
            if last_of_target.get(name).is_none_or(|last| *last == index) {
                continue;
            }
            let number = numbers.entry(name).or_default();
            let unique = loop {
                *number += 1;
                let candidate = format!("{name} ({number})");
                if taken.insert(candidate.clone()) {
                    break candidate;
                }
            };
            item[EXPORTED_NAME] = std::mem::replace(&mut item["name"], unique.into());
            warnings.add_for(name, "of several requests with one name, all but the last got a number, so that `setNextRequest` goes to the last, as in Postman");
        }
        !numbers.is_empty()
    }
}

fn collect_requests<'a>(item: &'a mut Value, requests: &mut Vec<&'a mut Value>) {
    if item["item"].is_array() {
        for inner in item["item"].as_array_mut().into_iter().flatten() {
            collect_requests(inner, requests);
        }
    } else if !item["request"].is_null() {
        requests.push(item);
    }
}
