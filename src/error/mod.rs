//! The one error type. It has a code for programs, a message and a location for people, and a hint.

mod next_step;
mod suggest;

use serde::{Deserialize, Serialize};

pub(crate) use self::next_step::{NextStep, Warning, Wording};
pub(crate) use self::suggest::{near_matches, suggestion};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    // The codes below describe a failed request in a run.
    Connection,
    Dns,
    Tls,
    Timeout,
    Blocked,
    Auth,
    Script,
    InvalidRequest,
    // The codes below are last, so that the others keep their numbers.
    /// The caller's role does not allow the call.
    Forbidden,
    /// The shared store is down, slow or full.
    Unavailable,
    /// The replica that executed a run stopped before the run ended.
    Interrupted,
}

/// A failure, with its location and a hint where those are known.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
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
    /// The part of the hint that depends on the front end. [`Error::worded`] moves it into `hint`.
    next_step: Option<NextStep>,
}

impl Error {
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: None, file: None, line: None, next_step: None }
    }

    pub(crate) fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    pub(crate) fn next_step(mut self, step: NextStep) -> Self {
        self.next_step = Some(step);
        self
    }

    /// Sets the next step, unless the error already has one.
    pub(crate) fn or_next_step(mut self, step: NextStep) -> Self {
        self.next_step.get_or_insert(step);
        self
    }

    pub(crate) fn has_next_step(&self, step: &NextStep) -> bool {
        self.next_step.as_ref() == Some(step)
    }

    /// Appends the next step to the hint, in the front end's words. A front end calls this before it shows an error.
    pub(crate) fn worded(mut self, wording: &dyn Wording) -> Self {
        if let Some(step) = self.next_step.take() {
            let advice = wording.describe(&step);
            self.hint = Some(match self.hint {
                Some(hint) => format!("{hint}; {advice}"),
                None => advice,
            });
        }
        self
    }

    /// Turns the error into a warning, for a failure that does not end anything. `consequence` comes first.
    pub(crate) fn into_warning(self, consequence: &str) -> Warning {
        Warning { message: format!("{consequence}: {}", self.message), next_step: self.next_step }
    }

    pub(crate) fn with_code(mut self, code: Code) -> Self {
        self.code = code;
        self
    }

    /// Replaces the message, and keeps everything else.
    pub(crate) fn with_message(mut self, message: impl Into<String>) -> Self {
        self.message = message.into();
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

    /// Replaces the hint with the `known` names that are most like `wrong`. With no known names, the hint stays.
    pub(crate) fn suggest<S: AsRef<str>>(mut self, wrong: &str, known: impl IntoIterator<Item = S>) -> Self {
        if let Some(suggested) = suggestion(wrong, known) {
            self.hint = Some(suggested);
            self.next_step = None;
        }
        self
    }
}
