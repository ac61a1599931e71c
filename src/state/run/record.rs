//! A whole run, and the updates by which it grows.

use std::sync::Arc;
use std::time::SystemTime;

use indexmap::IndexSet;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::result::{RequestResult, Status};
use super::summary::{ContractCounts, Summary};
use crate::error::{Error, Warning};
use crate::model::{DEFAULT_MAX_BODY_BYTES, DescribedOperation, millis};

const TRIMMED_WARNING: &str =
    "the run is too large to keep whole, so some bodies and logs were cut, those of passed requests first";

/// A record is unmasked, so that a secret which the run meets late can still be hidden in its early results.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunRecord {
    pub info: RunInfo,
    pub view_options: ViewOptions,
    pub results: Vec<Arc<RequestResult>>,
    pub parse_failures: Vec<Error>,
    /// These warnings are about the run as a whole. Each result has its own.
    pub warnings: IndexSet<Warning>,
    /// This error ended the run as a whole.
    pub error: Option<Error>,
    pub report_paths: Vec<String>,
    /// The coverage of a collection run is measured against these operations of its description.
    pub operations: Option<Arc<[DescribedOperation]>>,
    /// Views of the run mask these values.
    pub secrets: Vec<String>,
    bytes: usize,
    trimmable_bytes: usize,
}

/// What a list of runs shows of each.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunInfo {
    pub id: String,
    pub correlation_id: Option<String>,
    pub subject: Subject,
    started_at: SystemTime,
    pub status: Status,
    summary: Summary,
}

/// The request or the collection that is run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Subject {
    pub name: String,
    pub collection_path: String,
    /// A collection run has no pathname.
    pub item_pathname: Option<String>,
    /// The caller gave the request's definition, and no file holds it.
    pub is_unsaved: bool,
    pub environment: Option<String>,
}

/// How the caller that started a run asked to see it. Later readers get the same unless they ask otherwise.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ViewOptions {
    pub max_body_bytes: usize,
    pub detail: Detail,
}

/// Which results of a collection run are shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Detail {
    /// Shows the requests that did not pass, that are flaky, or that have warnings.
    #[default]
    Failures,
    /// Shows each cause of failure and each warning once, and no result.
    Brief,
    Summary,
    Full,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum RunUpdate {
    Secrets(Vec<String>),
    Warning(Warning),
    Result(Arc<RequestResult>),
    /// Replaces the result at this index with a copy that has lost its bodies.
    Trimmed(usize, Arc<RequestResult>),
    /// This is the last update of a run.
    End(RunEnd),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RunEnd {
    pub status: Status,
    pub error: Option<Error>,
    pub duration_ms: f64,
    pub report_paths: Vec<String>,
}

impl RunRecord {
    pub fn new(id: String, correlation_id: Option<String>, subject: Subject, view_options: ViewOptions) -> Self {
        let (started_at, status, summary) = (SystemTime::now(), Status::Running, Summary::default());
        Self {
            info: RunInfo { id, correlation_id, subject, started_at, status, summary },
            view_options,
            results: Vec::new(),
            parse_failures: Vec::new(),
            warnings: IndexSet::new(),
            error: None,
            report_paths: Vec::new(),
            operations: None,
            secrets: Vec::new(),
            bytes: 0,
            trimmable_bytes: 0,
        }
    }

    /// Marks a run that has no results yet as one that is held to a description with these operations.
    pub fn set_operations(&mut self, operations: Arc<[DescribedOperation]>) {
        self.info.summary.contract = Some(ContractCounts::default());
        if !self.info.subject.is_single_request() {
            self.bytes += operations.iter().map(DescribedOperation::bytes).sum::<usize>();
            self.operations = Some(operations);
        }
    }

    /// Estimates the memory that the record takes.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Estimates how much of that memory is in results that [`Self::trim`] can still cut.
    pub fn trimmable_bytes(&self) -> usize {
        self.trimmable_bytes
    }

    pub fn apply(&mut self, update: RunUpdate) {
        match update {
            RunUpdate::Secrets(secrets) => {
                self.bytes += secrets.iter().map(String::len).sum::<usize>();
                self.secrets.extend(secrets);
            }
            RunUpdate::Warning(warning) => {
                self.warnings.insert(warning);
            }
            RunUpdate::Result(result) => {
                self.info.summary.count(&result);
                self.bytes += result.bytes();
                self.trimmable_bytes += result.trimmable_bytes();
                self.results.push(result);
            }
            RunUpdate::Trimmed(index, trimmed) => {
                let Some(result) = self.results.get_mut(index) else { return };
                // A stored record may have been counted by a release that estimated sizes differently.
                self.bytes = self.bytes.saturating_sub(result.bytes()) + trimmed.bytes();
                self.trimmable_bytes = self.trimmable_bytes.saturating_sub(result.trimmable_bytes());
                *result = trimmed;
            }
            RunUpdate::End(end) => {
                self.results.sort_by_key(|result| result.order);
                self.info.status = end.status;
                self.info.summary.duration_ms = end.duration_ms;
                self.error = end.error;
                self.report_paths = end.report_paths;
            }
        }
    }

    pub fn apply_all(&mut self, updates: Vec<RunUpdate>) {
        for update in updates {
            self.apply(update);
        }
    }

    /// Cuts about `bytes` of bodies, if there are any to cut.
    pub fn cut_bodies(&mut self, bytes: usize) {
        if bytes > 0 && self.trimmable_bytes > 0 {
            self.apply_all(self.trim(bytes));
            self.trimmable_bytes = self.results.iter().map(|result| result.trimmable_bytes()).sum();
        }
    }

    /// Returns the updates that cut about `bytes` of bodies. Passed requests lose theirs first, from the last one back.
    pub fn trim(&self, bytes: usize) -> Vec<RunUpdate> {
        let last_first = self.results.iter().enumerate().rev().filter(|(_, result)| result.trimmable_bytes() > 0);
        let passed = last_first.clone().filter(|(_, result)| !result.status.is_failure());
        let failed = last_first.filter(|(_, result)| result.status.is_failure());

        let mut updates = vec![RunUpdate::Warning(TRIMMED_WARNING.to_owned().into())];
        let mut freed = 0;
        for (index, result) in passed.chain(failed) {
            if freed >= bytes {
                break;
            }
            freed += result.trimmable_bytes();
            updates.push(RunUpdate::Trimmed(index, Arc::new(result.trimmed())));
        }
        updates
    }
}

impl RunInfo {
    pub fn started_at(&self) -> Timestamp {
        Timestamp::try_from(self.started_at).unwrap_or_default()
    }

    /// For a run that is under way, the duration is the time since it started.
    pub fn summary(&self) -> Summary {
        if self.status != Status::Running {
            return self.summary;
        }
        Summary { duration_ms: millis(self.started_at.elapsed().unwrap_or_default()), ..self.summary }
    }
}

impl Subject {
    pub fn is_single_request(&self) -> bool {
        self.item_pathname.is_some()
    }
}

impl Default for ViewOptions {
    fn default() -> Self {
        Self { max_body_bytes: DEFAULT_MAX_BODY_BYTES, detail: Detail::default() }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::error::{Code, NextStep};
    use crate::model::{Phase, Response, Sent, TestResult, Verdict};

    #[test]
    fn a_record_reads_back_as_it_was_written() {
        let test = TestResult {
            description: "is null".into(),
            status: Verdict::Fail,
            phase: Phase::Tests,
            error: None,
            expected: Some(Value::Null),
            actual: None,
            file: None,
            line: None,
        };
        let result = RequestResult {
            request: Some(Sent::default()),
            response: Some(Response { body: b"\xff\x00"[..].into(), ..Response::default() }),
            error: Some(Error::new(Code::Auth, "no token").next_step(NextStep::Authorize)),
            tests: vec![test],
            ..RequestResult::default()
        };
        let mut record = RunRecord::new("id".into(), None, Subject::default(), ViewOptions::default());
        record.apply(RunUpdate::Result(Arc::new(result)));
        record.apply(RunUpdate::Secrets(vec!["hunter2".into()]));

        let read: RunRecord = serde_json::from_str(&json!(record).to_string()).unwrap();
        assert_eq!(format!("{read:?}"), format!("{record:?}"));
    }
}
