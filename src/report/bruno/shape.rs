//! A request's result in the shape that Bruno's CLI reports. Fields that Bruno lacks are left out when they are empty.

use std::path::Path;

use serde::Serialize;
use serde_json::{Map, Value};

use super::redaction::Omissions;
use crate::error::Error;
use crate::model::{AssertionResult, BinaryEncoding, ContractResult, Operator, Phase, Verdict};
use crate::report::contents::{describe, place};
use crate::run::{ResponseView, ResultView, RunView};
use crate::state::{Status, StopCause};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RequestReport {
    pub test: RequestFile,
    pub name: String,
    /// This path from the collection drops `.bru` and keeps `.yml`.
    path: String,
    suitename: String,
    pub iteration_index: usize,
    /// The duration is in seconds.
    pub run_duration: f64,
    request: Request,
    response: Response,
    pub status: Outcome,
    pub error: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    skipped: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skip_reason: Option<SkipReason>,
    pub assertion_results: Vec<Assertion>,
    pub test_results: Vec<Test>,
    pub pre_request_test_results: Vec<Test>,
    pub post_response_test_results: Vec<Test>,
    #[serde(skip_serializing_if = "Option::is_none")]
    attempts: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    contract: Option<ContractResult>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub flaky: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    /// This holds the error's message, place and hint.
    #[serde(skip)]
    pub explanation: String,
}

#[derive(Default, Serialize)]
pub struct RequestFile {
    pub filename: String,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// A response came. Its tests and assertions may still have failed.
    Pass,
    #[default]
    Error,
    Skipped,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum SkipReason {
    Bail,
    StopExecution,
    Interrupted,
}

#[derive(Default, Serialize)]
struct Request {
    method: Option<String>,
    url: Option<String>,
    headers: Map<String, Value>,
    #[serde(flatten)]
    body: Body,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Response {
    status: ResponseStatus,
    status_text: Option<String>,
    headers: Map<String, Value>,
    #[serde(flatten)]
    body: Body,
    url: Option<String>,
    response_time: u64,
    duration: u64,
    size: usize,
}

#[derive(Serialize)]
#[serde(untagged)]
enum ResponseStatus {
    Code(u16),
    Missing(Outcome),
}

#[serde_with::skip_serializing_none]
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Body {
    data: Option<Value>,
    data_encoding: Option<BinaryEncoding>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Assertion {
    pub lhs_expr: String,
    pub rhs_expr: String,
    rhs_operand: String,
    operator: Operator,
    #[serde(flatten)]
    pub check: Check,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Test {
    pub description: String,
    /// The entry stands for a script that threw. It fails its request, but is not counted as a test.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_script_error: bool,
    #[serde(flatten)]
    pub check: Check,
}

/// The fields that assertions and tests share.
#[serde_with::skip_serializing_none]
#[derive(Serialize)]
pub struct Check {
    uid: String,
    pub status: Verdict,
    pub error: Option<String>,
    /// A failure's file and line, such as `users/get.bru:12`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub location: String,
}

/// Converts the results, and adds an error for each selected file that does not parse.
pub fn results(
    run: &RunView,
    results: impl Iterator<Item = ResultView>,
    collection_folder: &Path,
    omissions: &Omissions,
) -> Vec<RequestReport> {
    let mut reports = Vec::from_iter(results.map(|result| RequestReport::of(result, collection_folder, omissions)));
    let first_iteration = reports.first().map_or(0, |report| report.iteration_index);
    for error in run.parse_failures() {
        let file = error.file.as_deref().unwrap_or_default();
        let inside = Path::new(file).strip_prefix(&run.info().subject.collection_path).ok().and_then(Path::to_str);
        let pathname = inside.unwrap_or(file);
        let mut report = RequestReport::blank(pathname.to_owned(), pathname, first_iteration, collection_folder);
        report.set_error(error);
        reports.push(report);
    }
    reports.sort_by_key(|report| report.iteration_index);
    reports
}

pub fn without_extension(pathname: &str) -> &str {
    pathname.rsplit_once('.').map_or(pathname, |(stem, _)| stem)
}

impl RequestReport {
    fn of(result: ResultView, collection_folder: &Path, omissions: &Omissions) -> Self {
        let status = outcome(&result);
        let mut report = Self {
            status,
            skipped: status == Outcome::Skipped,
            skip_reason: result.stop_cause.map(SkipReason::from),
            run_duration: result.duration_ms / 1000.0,
            assertion_results: result.assertions.into_iter().map(Assertion::of).collect(),
            attempts: result.attempts,
            flaky: result.flaky,
            warnings: result.warnings,
            ..Self::blank(result.name, &result.item_pathname, result.iteration.unwrap_or(0), collection_folder)
        };
        if let Some(sent) = result.request {
            let has_body = !omissions.request_body && sent.body.body != "";
            let data = has_body.then_some(sent.body.body);
            let body = Body { data, data_encoding: sent.body.body_encoding, truncated: sent.body.truncated };
            report.request = Request { method: Some(sent.method), url: Some(sent.url), headers: sent.headers, body };
        } else if let Some(line) = result.unsent {
            report.request = Request { method: Some(line.method), url: Some(line.url), ..Request::default() };
        }
        report.response = result.response.map_or_else(|| Response::missing(status), Response::of);
        if omissions.response_body {
            report.response.body = Body::default();
        }

        for test in result.tests {
            let check = Check::new(test.status, test.error, place(test.file.as_deref(), test.line));
            report.tests_of(test.phase).push(Test { description: test.description, is_script_error: false, check });
        }
        // As a test, the check against the description reaches the counts and the JUnit cases that pipelines read.
        if let Some(contract) = result.contract {
            let check = Check::new(contract.verdict(), contract.failure(), String::new());
            report.test_results.push(Test { description: contract.title(), is_script_error: false, check });
            report.contract = Some(contract);
        }
        let mut error_place = result.error.as_ref().map(|error| place(error.file.as_deref(), error.line));
        if let (Outcome::Error, Some(error)) = (status, &result.error) {
            report.set_error(error);
            error_place = None;
        }
        for (phase, message) in result.script_errors {
            let description = if phase == Phase::Tests { "Test Script Error" } else { "Post-Response Script Error" };
            // Only the first error of a request has its place recorded.
            let check = Check::new(Verdict::Fail, Some(message), error_place.take().unwrap_or_default());
            report.tests_of(phase).push(Test { description: description.to_owned(), is_script_error: true, check });
        }
        report
    }

    /// Stands for an error that ended the run as a whole. It has the collection's name, and no file.
    pub fn of_run_error(name: &str, error: &Error, iteration_index: usize) -> Self {
        let mut report = Self { name: name.to_owned(), iteration_index, ..Self::default() };
        report.set_error(error);
        report
    }

    fn blank(name: String, pathname: &str, iteration_index: usize, collection_folder: &Path) -> Self {
        Self {
            test: RequestFile { filename: pathname.to_owned() },
            name,
            path: pathname.strip_suffix(".bru").unwrap_or(pathname).to_owned(),
            suitename: collection_folder.join(without_extension(pathname)).to_string_lossy().into_owned(),
            iteration_index,
            ..Self::default()
        }
    }

    fn set_error(&mut self, error: &Error) {
        self.error = Some(error.message.clone());
        self.explanation = describe(error);
    }

    fn tests_of(&mut self, phase: Phase) -> &mut Vec<Test> {
        match phase {
            Phase::PreRequest => &mut self.pre_request_test_results,
            Phase::PostResponse => &mut self.post_response_test_results,
            Phase::Tests => &mut self.test_results,
        }
    }

    /// Returns the tests of all phases, in the order of Bruno's JUnit report.
    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        self.pre_request_test_results.iter().chain(&self.test_results).chain(&self.post_response_test_results)
    }
}

/// Bruno reports a script that threw after the response as a failed test, and not as the request's error.
fn outcome(result: &ResultView) -> Outcome {
    let late_script_error = result.script_errors.first().map(|(_, message)| message);
    match &result.error {
        Some(error) if Some(&error.message) != late_script_error => Outcome::Error,
        _ if result.response.is_some() => Outcome::Pass,
        // A request that a script skipped can still have failed a pre-request test.
        _ if result.status == Status::Failed => Outcome::Error,
        _ => Outcome::Skipped,
    }
}

impl Response {
    fn of(response: ResponseView) -> Self {
        let (milliseconds, body) = (response.duration_ms.round() as u64, response.body);
        Self {
            status: ResponseStatus::Code(response.status),
            status_text: Some(response.status_text),
            headers: with_cookie_list(response.headers),
            body: Body { data: Some(body.body), data_encoding: body.body_encoding, truncated: body.truncated },
            url: Some(response.url),
            response_time: milliseconds,
            duration: milliseconds,
            size: response.size,
        }
    }

    fn missing(outcome: Outcome) -> Self {
        let body = Body { data: Some(Value::Null), ..Body::default() };
        Self { status: ResponseStatus::Missing(outcome), body, ..Self::default() }
    }
}

/// Node gives `set-cookie` as a list even if it came once, and pipelines index that list.
fn with_cookie_list(mut headers: Map<String, Value>) -> Map<String, Value> {
    if let Some(cookie @ Value::String(_)) = headers.get_mut("set-cookie") {
        *cookie = vec![cookie.take()].into();
    }
    headers
}

impl Assertion {
    fn of(assertion: AssertionResult) -> Self {
        let (operator, operand) = Operator::split(&assertion.value);
        let check = Check::new(assertion.status, assertion.error, place(assertion.file.as_deref(), assertion.line));
        Self { lhs_expr: assertion.name, rhs_operand: operand.to_owned(), rhs_expr: assertion.value, operator, check }
    }
}

impl Check {
    fn new(status: Verdict, error: Option<String>, location: String) -> Self {
        Self { uid: format!("{:016x}", rand::random::<u64>()), status, error, location }
    }
}

impl Default for ResponseStatus {
    fn default() -> Self {
        Self::Missing(Outcome::Error)
    }
}

impl From<StopCause> for SkipReason {
    fn from(cause: StopCause) -> Self {
        match cause {
            StopCause::Bail => Self::Bail,
            StopCause::Script => Self::StopExecution,
            StopCause::Cancellation => Self::Interrupted,
        }
    }
}
