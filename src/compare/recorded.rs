//! Reads the parts of a JSON report that are compared. Every version of the report has them.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::error::{Code, Error, NextStep, Result};
use crate::model::{ContractResult, Verdict};
use crate::report::JSON_REPORT_VERSION;
use crate::state::Status;

/// A run that borrows its bodies from the report's text, so that only one pair of them is parsed at a time.
pub struct RecordedRun<'a> {
    pub(super) label: RunLabel,
    pub(super) results: Vec<RecordedResult<'a>>,
}

/// Tells a reader which run was compared.
#[serde_with::skip_serializing_none]
#[derive(Clone, Serialize, Deserialize)]
pub struct RunLabel {
    pub run_id: String,
    pub environment: Option<String>,
    pub started_at: String,
    pub status: Status,
}

#[derive(Deserialize)]
struct Version {
    version: Option<u32>,
}

#[derive(Deserialize)]
struct Results<'a> {
    #[serde(borrow)]
    results: Vec<RecordedResult<'a>>,
}

#[derive(Deserialize)]
pub(super) struct RecordedResult<'a> {
    pub item_pathname: String,
    pub iteration: Option<usize>,
    pub status: Status,
    pub error: Option<RecordedError>,
    #[serde(default)]
    pub tests: Vec<RecordedCheck>,
    #[serde(default)]
    pub assertions: Vec<RecordedCheck>,
    pub contract: Option<ContractResult>,
    #[serde(borrow)]
    pub response: Option<RecordedResponse<'a>>,
}

#[derive(Deserialize)]
pub(super) struct RecordedError {
    pub code: String,
    pub message: String,
}

/// A test or an assertion.
#[derive(Deserialize)]
pub(super) struct RecordedCheck {
    #[serde(alias = "description")]
    pub name: String,
    pub status: Verdict,
    pub error: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct RecordedResponse<'a> {
    pub status: u16,
    #[serde(borrow)]
    pub body: &'a RawValue,
    #[serde(default)]
    pub truncated: bool,
    pub size: usize,
}

impl<'a> RecordedRun<'a> {
    /// Errors call the report by its `name`.
    pub fn read(report: &'a str, name: &str) -> Result<Self> {
        // Serde's own message is not used, because it could quote a file that is no report and holds a secret.
        let unreadable = |fault: serde_json::Error| {
            let cause = if fault.is_data() { "its fields are not those of one" } else { "it is not valid JSON" };
            Error::new(Code::ParseError, format!("`{name}` is not the JSON report of a run: {cause}"))
                .in_file(name)
                .at_line(u32::try_from(fault.line()).ok())
                .next_step(NextStep::UseSavedReport)
        };
        let report = report.trim_start_matches('\u{feff}');
        let version = serde_json::from_str::<Version>(report).map_err(unreadable)?.version.unwrap_or(1);
        if version > JSON_REPORT_VERSION {
            let message = format!("`{name}` is a report of version {version}, which only a later release can read");
            return Err(Error::new(Code::ParseError, message).in_file(name));
        }
        Ok(Self {
            label: serde_json::from_str(report).map_err(unreadable)?,
            results: serde_json::from_str::<Results<'a>>(report).map_err(unreadable)?.results,
        })
    }
}

impl RecordedResult<'_> {
    /// Returns the message of the error, or else of the first assertion or test that failed, or else the first violation.
    pub fn failure_message(&self) -> Option<String> {
        if let Some(error) = &self.error {
            return Some(error.message.clone());
        }
        let failed_check = self.assertions.iter().chain(&self.tests).find(|check| check.status == Verdict::Fail);
        let message = failed_check.map(|check| check.error.clone().unwrap_or_else(|| "failed".to_owned()));
        message.or_else(|| self.contract.as_ref()?.first_violation())
    }
}
