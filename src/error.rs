//! One error type for tools and runs: a code for a program, a cause and a place for a person,
//! and something to do next.

use serde::Serialize;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Code {
    InvalidArgument,
    NotFound,
    AlreadyExists,
    OutsideWorkspace,
    Conflict,
    ParseError,
    ReadOnly,
    TooLarge,
    Busy,
    IoError,
    /// A fault of the daemon's own, such as a panic.
    Internal,
    // The rest end a run, not a tool call.
    Connection,
    Dns,
    Tls,
    Timeout,
    Blocked,
    Auth,
    Script,
    InvalidRequest,
}

/// A fault, with its place and the next step where those are known.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Error {
    pub code: Code,
    pub message: String,
    pub hint: Option<String>,
    /// Relative to the workspace.
    pub file: Option<String>,
    /// Counted from 1.
    pub line: Option<u32>,
}

impl Error {
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: None, file: None, line: None }
    }

    pub(crate) fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    pub(crate) fn in_file(mut self, file: impl Into<String>) -> Self {
        self.file = Some(file.into());
        self
    }

    pub(crate) fn at_line(mut self, line: impl Into<Option<u32>>) -> Self {
        self.line = line.into();
        self
    }

    /// Hints at the `known` names that are most like `wrong`, or lists some if none is.
    pub(crate) fn suggest<S: AsRef<str>>(mut self, wrong: &str, known: impl IntoIterator<Item = S>) -> Self {
        self.hint = suggestion(wrong, known).or(self.hint);
        self
    }
}

/// A hint for a wrong name: its near matches, else the first few valid names.
pub(crate) fn suggestion<S: AsRef<str>>(wrong: &str, known: impl IntoIterator<Item = S>) -> Option<String> {
    const NEAR_SHOWN: usize = 3;
    const VALID_SHOWN: usize = 20;
    const NEAR_ENOUGH: f64 = 0.6;
    // Edit distance is quadratic, and a wrong name may be megabytes long.
    let folded = |name: &str| name.chars().take(128).collect::<String>().to_lowercase();

    let given: Vec<S> = known.into_iter().collect();
    let known: indexmap::IndexSet<&str> = given.iter().map(AsRef::as_ref).collect();
    let wrong = folded(wrong);
    let mut near: Vec<(f64, &str)> = known
        .iter()
        .map(|name| (likeness(&wrong, &folded(name)), *name))
        .filter(|(score, _)| *score >= NEAR_ENOUGH)
        .collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    if !near.is_empty() {
        let names = near.iter().take(NEAR_SHOWN).map(|(_, name)| format!("`{name}`"));
        return Some(format!("did you mean {}?", names.collect::<Vec<_>>().join(" or ")));
    }
    let names: Vec<_> = known.iter().take(VALID_SHOWN).map(|name| format!("`{name}`")).collect();
    let more = if known.len() > VALID_SHOWN { ", …" } else { "" };
    (!names.is_empty()).then(|| format!("use one of {}{more}", names.join(", ")))
}

fn likeness(wrong: &str, name: &str) -> f64 {
    let edits = strsim::normalized_damerau_levenshtein(wrong, name);
    let is_part = wrong.len() >= 3 && name.contains(wrong);
    if is_part { edits.max(0.7) } else { edits }
}

#[cfg(test)]
mod tests {
    use super::suggestion;

    #[test]
    fn a_wrong_name_gets_near_matches_or_the_valid_ones() {
        let known = ["dev", "production", "users/get.bru", "dev"];
        assert_eq!(suggestion("dve", known).unwrap(), "did you mean `dev`?");
        assert_eq!(suggestion("GET.bru", known).unwrap(), "did you mean `users/get.bru`?");
        assert_eq!(suggestion("x", known).unwrap(), "use one of `dev`, `production`, `users/get.bru`");
        assert_eq!(suggestion("x", [""; 0]), None);
    }
}
