//! The result of one request, as it is stored: whole, and not yet masked.

use bytes::Bytes;
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Warning};
use crate::model::{
    AssertionResult, ContractResult, Headers, LogLine, Phase, RequestKind, Response, Sent, TestResult, Verdict, json,
};
use crate::variables::{Layer, Variables};

/// A trimmed result of a request that did not pass keeps this much of each body, to help explain the failure.
const KEPT_BODY_BYTES: usize = 2048;
const KEPT_LOG_LINES: usize = 8;
/// These estimate what an entry takes in memory beside its text.
const ENTRY_BYTES: usize = 160;
const HEADER_BYTES: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    /// A test or an assertion failed, or the response violates the run's description. An HTTP status alone fails nothing.
    Failed,
    /// No response came, or a script threw.
    Error,
    Skipped,
    #[default]
    Running,
    Cancelled,
}

impl Status {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Error)
    }
}

/// Why a run ended before it came to a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StopCause {
    Bail,
    /// A script called `bru.runner.stopExecution()`.
    Script,
    Cancellation,
}

/// The method and the URL of a request as its file has them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RequestLine {
    pub method: String,
    pub url: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RequestResult {
    pub status: Status,
    pub name: String,
    pub kind: RequestKind,
    pub collection_path: String,
    pub item_pathname: String,
    /// The iteration is given only if the run has several.
    pub iteration: Option<usize>,
    /// The attempts are counted only if the caller asked for retries.
    pub attempts: Option<u32>,
    /// If the request passed on a retry, this is why the attempt before failed.
    pub earlier_failure: Option<String>,
    pub duration_ms: f64,
    /// A finished run is sorted by this key, which groups results by lane and puts unreached requests last.
    pub order: usize,
    pub request: Option<Sent>,
    /// This is set only if `request` is not, because nothing was sent.
    pub unsent: Option<RequestLine>,
    /// This is set only if the run did not come to the request, or did not wait for it.
    pub stop_cause: Option<StopCause>,
    pub response: Option<Response>,
    /// This is set once the result has been trimmed.
    pub original_sizes: Option<BodySizes>,
    pub error: Option<Error>,
    /// The messages of the scripts that threw after the response came. The first may be that of `error` too.
    pub script_errors: Vec<(Phase, String)>,
    pub tests: Vec<TestResult>,
    pub assertions: Vec<AssertionResult>,
    /// This is set if the run is held to an OpenAPI description, and the request matched one of its operations.
    pub contract: Option<ContractResult>,
    pub logs: Vec<LogLine>,
    /// The variables that this request set.
    pub variables: IndexMap<Layer, Variables>,
    pub unresolved_variables: IndexSet<String>,
    pub warnings: IndexSet<Warning>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct BodySizes {
    pub request: usize,
    pub response: usize,
}

impl RequestResult {
    pub fn warn(&mut self, warning: impl Into<Warning>) {
        self.warnings.insert(warning.into());
    }

    pub fn warn_all(&mut self, warnings: impl IntoIterator<Item = impl Into<Warning>>) {
        self.warnings.extend(warnings.into_iter().map(Into::into));
    }

    /// Returns whether a reader who wants only failures should still see this result.
    pub fn needs_attention(&self) -> bool {
        self.status != Status::Passed || self.is_flaky() || !self.warnings.is_empty()
    }

    /// Returns whether the request passed only on a retry.
    pub fn is_flaky(&self) -> bool {
        self.status == Status::Passed && self.attempts.is_some_and(|attempts| attempts > 1)
    }

    /// Returns the message of the error, or else of the first assertion or test that failed, or else the first violation.
    pub fn failure_message(&self) -> Option<String> {
        if let Some(error) = &self.error {
            return Some(error.message.clone());
        }
        let assertions = self.assertions.iter().map(|assertion| (assertion.status, &assertion.error));
        let tests = self.tests.iter().map(|test| (test.status, &test.error));
        match assertions.chain(tests).find(|(verdict, _)| *verdict == Verdict::Fail) {
            Some((_, message)) => Some(message.as_deref().unwrap_or("failed").to_owned()),
            None => self.contract.as_ref()?.first_violation(),
        }
    }

    /// Returns the sizes that the result holds now.
    pub fn body_sizes(&self) -> BodySizes {
        BodySizes {
            request: self.request.as_ref().and_then(|sent| sent.body.as_ref()).map_or(0, Bytes::len),
            response: self.response.as_ref().map_or(0, |response| response.body.len()),
        }
    }

    /// Estimates the memory that the result takes.
    pub(in crate::state) fn bytes(&self) -> usize {
        let mut bytes = size_of::<Self>() + self.payload_bytes();
        if let Some(sent) = &self.request {
            bytes += sent.url.len() + header_bytes(&sent.headers);
        }
        if let Some(response) = &self.response {
            bytes += header_bytes(&response.headers);
        }
        for test in &self.tests {
            bytes += text_bytes(test.error.iter().chain([&test.description]));
            bytes += test.expected.iter().chain(&test.actual).map(json::weight).sum::<usize>();
        }
        for violation in self.contract.iter().flat_map(|contract| &contract.violations) {
            bytes += text_bytes(violation.pointer.iter().chain([&violation.message]));
        }
        bytes += text_bytes(self.assertions.iter().map(|assertion| &assertion.value));
        bytes += text_bytes(self.warnings.iter().map(|warning| &warning.message));
        bytes += text_bytes(&self.earlier_failure);
        bytes + text_bytes(&self.unresolved_variables)
    }

    pub(super) fn trimmable_bytes(&self) -> usize {
        if self.original_sizes.is_some() { 0 } else { self.payload_bytes() }
    }

    /// Returns a copy that keeps the verdicts and headers, and little or nothing of the bodies, logs and variables.
    pub(in crate::state) fn trimmed(&self) -> Self {
        let (body_bytes, log_lines) = if self.status.is_failure() { (KEPT_BODY_BYTES, KEPT_LOG_LINES) } else { (0, 0) };
        let mut trimmed = Self { original_sizes: Some(self.body_sizes()), ..self.clone() };
        if let Some(body) = trimmed.request.as_mut().and_then(|sent| sent.body.as_mut()) {
            *body = beginning(body, body_bytes);
        }
        if let Some(response) = &mut trimmed.response {
            response.body = beginning(&response.body, body_bytes);
            if let Some(stream) = &mut response.stream {
                stream.messages = Vec::new();
            }
        }
        trimmed.logs.truncate(log_lines);
        trimmed.variables.clear();
        trimmed
    }

    /// Estimates the memory of the parts that trimming cuts.
    fn payload_bytes(&self) -> usize {
        let bodies = self.body_sizes();
        let messages = self.response.iter().flat_map(|response| &response.stream).flat_map(|stream| &stream.messages);
        let values = messages.map(|message| &message.data).chain(self.variables.values().flat_map(Variables::values));
        let logs = text_bytes(self.logs.iter().map(|line| &line.message));
        bodies.request + bodies.response + values.map(json::weight).sum::<usize>() + logs
    }
}

fn header_bytes(headers: &Headers) -> usize {
    headers.iter().map(|(name, value)| name.len() + value.len() + HEADER_BYTES).sum()
}

fn text_bytes<'a>(texts: impl IntoIterator<Item = &'a String>) -> usize {
    texts.into_iter().map(|text| text.len() + ENTRY_BYTES).sum()
}

/// Copies the bytes, so that the rest of the body is freed. A character that the cut would split is left out.
fn beginning(body: &[u8], length: usize) -> Bytes {
    let kept = &body[..body.len().min(length)];
    match str::from_utf8(kept) {
        Err(fault) if fault.error_len().is_none() => Bytes::copy_from_slice(&kept[..fault.valid_up_to()]),
        _ => Bytes::copy_from_slice(kept),
    }
}
