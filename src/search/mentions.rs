//! Finds a variable's name in one passage of a file.

use std::ops::Range;

use serde::Serialize;

use crate::error::{Code, Error, Result};
use crate::format::passage::Purpose;
use crate::javascript::{CodeOrigin, Outline, Text};
use crate::variables::{first_step, placeholders};

/// In an expression these names are the sandbox's own, even if a variable has one of them.
const NEVER_VARIABLES: [&str; 4] = ["bru", "req", "res", "undefined"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PlaceRole {
    Defines,
    Sets,
    Uses,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Mention {
    Place(PlaceRole),
    /// The name begins this path, as in `user.id`. That is a use unless a variable has the whole path as its name.
    Path(String),
    /// The name is both a key and a use, as in `{ name }`.
    Shorthand,
    /// A variable is defined or set whose name is this path.
    LongerName(String),
    /// A script computes a variable's name, which could be this one.
    Computed,
    /// A string in a script equals the name, and is not passed straight to one of Bruno's methods.
    OtherString,
    /// A script holds the name, and cannot be read for this reason.
    Unreadable(String),
}

/// Refuses what is plainly not a variable's name. `argument` is the name that the caller knows it by.
pub(super) fn checked_name<'a>(name: &'a str, argument: &str) -> Result<&'a str> {
    if name.is_empty() || name.trim() != name || name.contains(['{', '}', '\n']) {
        let error = Error::new(Code::InvalidArgument, format!("`{argument}` is not the name of a variable"));
        return Err(error.hint("give the name alone, without braces or blanks around it"));
    }
    Ok(name)
}

/// Returns the mentions of `name`, in order and apart.
pub(super) fn find(name: &str, purpose: Purpose, origin: CodeOrigin, text: &str) -> Vec<(Range<usize>, Mention)> {
    let mut finder = Finder { name, found: Vec::new() };
    match purpose {
        Purpose::DefinedName => finder.name(text, 0..text.len(), PlaceRole::Defines),
        Purpose::SetName => finder.name(text, 0..text.len(), PlaceRole::Sets),
        Purpose::Text => finder.placeholders(text, 0),
        Purpose::Script => finder.script(text, origin),
        // The wrapping is that of the sandbox. An expression that does not parse reads no variable.
        Purpose::Expression if text.contains(name) || text.contains("bru") => {
            finder.expression(text, &format!("({}\n)", text.trim_end().trim_end_matches(';')));
        }
        Purpose::Operand if text.contains("${") => finder.expression(text, &format!("`{text}`")),
        Purpose::Expression | Purpose::Operand => finder.placeholders(text, 0),
    }
    let mut found = finder.found;
    found.sort_by_key(|(span, _)| span.start);
    found.dedup_by(|(later, _), (earlier, _)| later.start < earlier.end);
    found
}

/// Finds a name in text that cannot be parsed, where it is not part of a longer word.
pub(super) fn find_word(text: &str, name: &str) -> Option<usize> {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut starts = text.match_indices(name).map(|(start, _)| start);
    starts.find(|start| !text[..*start].ends_with(is_word) && !text[start + name.len()..].starts_with(is_word))
}

struct Finder<'a> {
    name: &'a str,
    found: Vec<(Range<usize>, Mention)>,
}

impl Finder<'_> {
    /// Looks at a whole name, which `span` spells.
    fn name(&mut self, name: &str, span: Range<usize>, role: PlaceRole) {
        if name == self.name {
            self.found.push((span, Mention::Place(role)));
        } else if role != PlaceRole::Uses && self.begins_path(name) {
            self.found.push((span, Mention::LongerName(name.to_owned())));
        }
    }

    /// A path starts from the variable before its first dot, so a name with a dot begins none.
    fn begins_path(&self, path: &str) -> bool {
        path != self.name && first_step(path) == self.name && !path.starts_with("process.env.")
    }

    fn placeholders(&mut self, text: &str, offset: usize) {
        for placeholder in placeholders(text) {
            self.reference(placeholder.name, offset + placeholder.span.start + "{{".len());
        }
    }

    /// Looks at a name or a path that is written at `start`. `$secrets.` may stand before a row of external secrets.
    fn reference(&mut self, written: &str, start: usize) {
        let path = written.strip_prefix("$secrets.").unwrap_or(written);
        if written == self.name {
            self.found.push((start..start + written.len(), Mention::Place(PlaceRole::Uses)));
        } else if self.begins_path(path) || path == self.name {
            let start = start + written.len() - path.len();
            self.found.push((start..start + self.name.len(), Mention::Path(written.to_owned())));
        }
    }

    fn script(&mut self, code: &str, origin: CodeOrigin) {
        match Outline::of(code, origin) {
            Ok(outline) => {
                self.calls(&outline);
                for span in outline.strings {
                    self.placeholders(&code[span.clone()], span.start);
                    // `find` keeps the first of the mentions at one offset, so an argument found above beats this one.
                    if code[span.clone()] == *self.name {
                        self.found.push((span, Mention::OtherString));
                    }
                }
            }
            Err(error) => {
                let unreadable = |start| (start..start + self.name.len(), Mention::Unreadable(error.message));
                self.found.extend(find_word(code, self.name).map(unreadable));
            }
        }
    }

    fn calls(&mut self, outline: &Outline) {
        for call in &outline.calls {
            let role = if call.sets_variable() { PlaceRole::Sets } else { PlaceRole::Uses };
            match &call.first_argument {
                Text::Literal { .. } if call.is_guess => {}
                Text::Literal { value, span } if call.callee == "bru.getSecretVar" && value.len() == span.len() => {
                    self.reference(value, span.start);
                }
                _ if !call.sets_variable() && !call.uses_variable() => {}
                Text::Literal { value, span } => self.name(value, span.clone(), role),
                Text::Computed(patterns) if patterns.iter().any(|pattern| pattern.matches(self.name)) => {
                    self.found.push((call.offset..call.offset + 1, Mention::Computed));
                }
                Text::Computed(_) => {}
            }
        }
    }

    /// Looks at an expression, in which every variable is a bare name. `code` has one character before `text`.
    fn expression(&mut self, text: &str, code: &str) {
        if let Ok(outline) = Outline::of(code, CodeOrigin::Script) {
            self.calls(&outline);
            for free in outline.free_names {
                if free.name == self.name && !NEVER_VARIABLES.contains(&self.name) {
                    let mention = if free.is_shorthand { Mention::Shorthand } else { Mention::Place(PlaceRole::Uses) };
                    self.found.push((free.span, mention));
                }
            }
            for (span, _) in &mut self.found {
                *span = span.start.saturating_sub(1)..span.end - 1;
            }
        }
        self.placeholders(text, 0);
    }
}
