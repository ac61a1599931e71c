//! The data that every kind of report is made from.

use serde::Serialize;

use crate::error::{Code, Error};
use crate::model::Verdict;
use crate::run::{Coverage, RequestStats, ResultView, RunView};
use crate::state::{Status, Summary};

/// Everything about a run but its results. The JSON report begins with these fields.
#[serde_with::skip_serializing_none]
#[derive(Serialize)]
pub(super) struct Contents<'a> {
    pub run_id: &'a str,
    pub correlation_id: Option<&'a str>,
    pub name: &'a str,
    pub collection_path: &'a str,
    pub environment: Option<&'a str>,
    pub started_at: String,
    pub status: Status,
    pub error: Option<Error>,
    pub summary: Summary,
    pub coverage: Option<Coverage>,
    pub parse_failures: &'a [Error],
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stats: Vec<RequestStats>,
}

impl<'a> Contents<'a> {
    pub fn new(run: &'a RunView) -> Self {
        let info = run.info();
        Self {
            run_id: &info.id,
            correlation_id: info.correlation_id.as_deref(),
            name: &info.subject.name,
            collection_path: &info.subject.collection_path,
            environment: info.subject.environment.as_deref(),
            started_at: format!("{:.0}", info.started_at()),
            status: info.status,
            error: run.error(),
            summary: info.summary(),
            coverage: run.coverage(),
            parse_failures: run.parse_failures(),
            warnings: run.warnings(),
            stats: run.stats(),
        }
    }
}

pub(super) fn unwritable(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::Internal, format!("the report cannot be written: {cause}"))
}

/// Formats a location such as `users/get.bru:12`. The text is empty if the file is not known.
pub(super) fn place(file: Option<&str>, line: Option<u32>) -> String {
    match (file, line) {
        (Some(file), Some(line)) => format!("{file}:{line}"),
        _ => file.unwrap_or_default().to_owned(),
    }
}

/// A test, an assertion or the check against an OpenAPI description, which reports treat alike.
#[derive(Serialize)]
pub(super) struct Check {
    pub name: String,
    /// A check that passed has no failure message.
    pub failure: Option<String>,
    pub place: String,
}

impl Check {
    pub fn all_of(result: &ResultView) -> Vec<Self> {
        let assertions = result.assertions.iter().map(|assertion| {
            let name = format!("{} {}", assertion.name, assertion.value);
            Self::new(name, assertion.status, &assertion.error, place(assertion.file.as_deref(), assertion.line))
        });
        let tests = result.tests.iter().map(|test| {
            Self::new(test.description.clone(), test.status, &test.error, place(test.file.as_deref(), test.line))
        });
        let contract = result.contract.iter().map(|contract| Self {
            name: contract.title(),
            failure: contract.failure(),
            place: String::new(),
        });
        assertions.chain(tests).chain(contract).collect()
    }

    fn new(name: String, verdict: Verdict, error: &Option<String>, place: String) -> Self {
        Self {
            name,
            failure: (verdict == Verdict::Fail).then(|| error.as_deref().unwrap_or("failed").to_owned()),
            place,
        }
    }
}

/// Formats an error's message, location and hint, each on its own line.
pub(super) fn describe(error: &Error) -> String {
    let place = place(error.file.as_deref(), error.line);
    let lines = [error.message.as_str(), &place, error.hint.as_deref().unwrap_or_default()];
    lines.into_iter().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Says that a request passed only on a retry, and why it had failed. Returns `None` for any other request.
pub(super) fn flaky_note(result: &ResultView) -> Option<String> {
    let (attempts, failure) = result.attempts.zip(result.earlier_failure.as_ref())?;
    Some(format!("flaky: it passed only on attempt {attempts}. The attempt before failed with: {failure}"))
}
