//! Keeps the server's instructions and the hints in replies to the tools that a caller can use.

use serde_json::Value;

use super::registry::Registry;
use crate::caller::Caller;

/// Each line is a unit that is dropped if it names a tool that is not on offer.
const INSTRUCTIONS: &str = include_str!("instructions.md");
const TOOL_PREFIX: &str = "bruno_";
/// The clauses of a hint or a warning are joined with this.
const CLAUSE_SEPARATOR: &str = "; ";
/// These fields of a reply hold advice as text.
const ADVICE_FIELDS: [&str; 2] = ["hint", "warnings"];
/// These fields hold objects that can have advice of their own. Users' data lies in other fields, and is never changed.
const NESTED_FIELDS: [&str; 5] = ["error", "results", "failures", "parse_failures", "findings"];

/// The tools that one caller can use.
#[derive(Clone, Copy)]
pub struct Offer<'a> {
    registry: &'a Registry,
    caller: &'a Caller,
}

impl<'a> Offer<'a> {
    pub fn new(registry: &'a Registry, caller: &'a Caller) -> Self {
        Self { registry, caller }
    }

    /// Returns `None` if none of the tools that the instructions teach is on offer.
    pub fn instructions(&self) -> Option<String> {
        let lines = Vec::from_iter(INSTRUCTIONS.lines().filter(|line| self.can_follow(line)));
        lines.iter().any(|line| line.contains(TOOL_PREFIX)).then(|| lines.join("\n"))
    }

    /// Removes the clauses of a reply's hints and warnings that name a tool which is not on offer.
    pub fn restrict(&self, reply: &mut Value) {
        match reply {
            Value::Array(entries) => entries.iter_mut().for_each(|entry| self.restrict(entry)),
            Value::Object(fields) => fields.retain(|name, field| {
                if NESTED_FIELDS.contains(&name.as_str()) {
                    self.restrict(field);
                }
                !ADVICE_FIELDS.contains(&name.as_str()) || self.restrict_advice(field)
            }),
            _ => {}
        }
    }

    /// Returns `text` without the clauses that name a tool which is not on offer.
    pub fn usable_clauses(&self, text: &str) -> String {
        Vec::from_iter(text.split(CLAUSE_SEPARATOR).filter(|clause| self.can_follow(clause))).join(CLAUSE_SEPARATOR)
    }

    /// Returns whether anything is left of the advice, which is a text or a list of texts.
    fn restrict_advice(&self, advice: &mut Value) -> bool {
        match advice {
            Value::Array(texts) => texts.retain_mut(|text| self.restrict_advice(text)),
            Value::String(text) if !self.can_follow(text) => {
                *text = self.usable_clauses(text);
                return !text.is_empty();
            }
            _ => {}
        }
        true
    }

    /// Returns whether every tool that `text` names is on offer.
    fn can_follow(&self, text: &str) -> bool {
        let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
        let mut tools = words.filter(|word| word.starts_with(TOOL_PREFIX) && self.registry.knows(word));
        tools.all(|name| self.registry.find(name, self.caller).is_ok())
    }
}
