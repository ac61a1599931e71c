//! The findings of a check, and the set that collects them.

use indexmap::IndexSet;
use serde::Serialize;

use crate::error::Error;
use crate::run::{UnusedKind, UnusedPart};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    pub file: String,
    pub line: u32,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    ParseError,
    ScriptSyntax,
    MissingFile,
    MissingTarget,
    UnknownMode,
    UnknownOperator,
    UnknownGlobal,
    UndefinedVariable,
    SecretWithoutValue,
    ExpectOutsideTest,
    UnknownKey,
    UnsentBody,
    UnsentParam,
    RepeatedHeader,
    PlainCredential,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// A run cannot do what the file says.
    Error,
    Warning,
}

impl Rule {
    fn severity(self) -> Severity {
        use Rule::*;
        match self {
            ParseError | ScriptSyntax | MissingFile | MissingTarget | UnknownMode | UnknownOperator | UnknownGlobal => {
                Severity::Error
            }
            _ => Severity::Warning,
        }
    }
}

/// Collects findings. A fault that is found more than once, as in a file that many requests inherit, is kept once.
#[derive(Default)]
pub(super) struct Findings(IndexSet<Finding>);

impl Findings {
    pub fn add(&mut self, rule: Rule, file: &str, line: Option<u32>, message: impl Into<String>) {
        let (file, line) = (file.to_owned(), line.unwrap_or(1));
        self.0.insert(Finding { rule, severity: rule.severity(), file, line, message: message.into() });
    }

    pub fn add_parse_errors(&mut self, errors: impl IntoIterator<Item = Error>) {
        for error in errors {
            self.add(Rule::ParseError, error.file.as_deref().unwrap_or_default(), error.line, describe(&error));
        }
    }

    pub fn add_unused(&mut self, file: &str, part: UnusedPart) {
        let rule = match part.kind {
            UnusedKind::UnknownKey => Rule::UnknownKey,
            UnusedKind::UnsentBody => Rule::UnsentBody,
            UnusedKind::UnsentParam => Rule::UnsentParam,
            UnusedKind::RepeatedHeader => Rule::RepeatedHeader,
        };
        self.add(rule, file, part.line, part.message);
    }

    /// Returns the errors first and then the warnings, each sorted by file and line.
    pub fn into_sorted(self) -> Vec<Finding> {
        let mut findings = Vec::from_iter(self.0);
        findings.sort_by(|a, b| (a.severity, &a.file, a.line).cmp(&(b.severity, &b.file, b.line)));
        findings
    }
}

pub(super) fn describe(error: &Error) -> String {
    with_hint(&error.message, error.hint.as_deref())
}

pub(super) fn with_hint(message: &str, hint: Option<&str>) -> String {
    match hint {
        Some(hint) => format!("{message}; {hint}"),
        None => message.to_owned(),
    }
}
