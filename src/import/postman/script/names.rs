//! Which names are a script's own, and which are Postman's.

use super::{Script, prelude};
use crate::model::javascript::Kind;

/// Free for a Postman script to use, as `const res = pm.response.json()` does, but needed by its translation.
const BRUNO_GLOBALS: [&str; 5] = ["bru", "req", "res", "test", "expect"];

impl Script<'_> {
    /// Gives the script's own variables other names where they would hide Bruno's.
    pub(super) fn free_bruno_globals(&mut self) {
        for name in BRUNO_GLOBALS {
            if !self.is_own(name) {
                continue;
            }
            for at in self.uses_of(name).collect::<Vec<_>>() {
                let is_shorthand = self.is_key(at) && matches!(self.text(at + 1), "," | "}" | "=");
                self.replace(at..at + 1, if is_shorthand { format!("{name}: {name}_") } else { format!("{name}_") });
            }
        }
    }

    /// The definitions of those of Postman's globals that the script uses.
    pub(super) fn used_globals(&self) -> Vec<&'static str> {
        let is_used = |name: &str| {
            let is_value = name.starts_with("response");
            let is_postmans = if is_value { self.has_response && !self.is_declared(name) } else { !self.is_own(name) };
            is_postmans && self.uses_of(name).any(|at| self.replaced[at].is_none())
        };
        prelude::globals().filter(|(name, _)| is_used(name)).map(|(_, definition)| definition).collect()
    }

    pub(super) fn is_declared(&self, name: &str) -> bool {
        self.uses_of(name).any(|at| matches!(self.before(at), "var" | "let" | "const" | "function" | "class"))
    }

    /// A global is only called or looked into; a parameter or a variable also stands alone somewhere.
    fn is_own(&self, name: &str) -> bool {
        self.is_declared(name) || self.uses_of(name).any(|at| !matches!(self.text(at + 1), "." | "?." | "[" | "("))
    }

    fn uses_of(&self, name: &str) -> impl Iterator<Item = usize> {
        (0..self.tokens.len()).filter(move |at| self.text(*at) == name && self.is_variable(*at))
    }

    /// Whether the token names a variable, not a property.
    pub(super) fn is_variable(&self, at: usize) -> bool {
        let is_property = self.is_key(at) && matches!(self.text(at + 1), ":" | "(");
        self.tokens[at].kind == Kind::Word && !matches!(self.before(at), "." | "?.") && !is_property
    }

    /// Whether the token begins a member of an object, or of the pattern of one.
    fn is_key(&self, at: usize) -> bool {
        let opens_block =
            |open| matches!(self.before(open), "" | ")" | "=>" | ";" | "{" | "}" | "else" | "try" | "do" | "finally");
        let is_in_object = self.tokens[at].inside.is_some_and(|open| self.text(open) == "{" && !opens_block(open));
        is_in_object && matches!(self.before(at), "{" | ",")
    }
}
