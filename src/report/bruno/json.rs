//! The JSON report: a list of iterations, each with its results and their counts.

use serde::Serialize;

use super::shape::{Check, Outcome, RequestReport, SkipReason, Test};
use crate::error::Error;
use crate::model::Verdict;
use crate::run::{Coverage, RunView};

#[serde_with::skip_serializing_none]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Iteration<'a> {
    iteration_index: usize,
    environment: Option<&'a str>,
    results: &'a [RequestReport],
    summary: Summary,
    /// The last iteration carries the error that ended the run as a whole.
    error: Option<Error>,
    /// The last iteration also carries the coverage of the whole run.
    coverage: Option<Coverage>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Summary {
    total_requests: usize,
    passed_requests: usize,
    failed_requests: usize,
    error_requests: usize,
    skipped_requests: usize,
    skipped_by_bail: usize,
    total_assertions: usize,
    passed_assertions: usize,
    failed_assertions: usize,
    total_tests: usize,
    passed_tests: usize,
    failed_tests: usize,
    total_pre_request_tests: usize,
    passed_pre_request_tests: usize,
    failed_pre_request_tests: usize,
    total_post_response_tests: usize,
    passed_post_response_tests: usize,
    failed_post_response_tests: usize,
}

/// The `results` must be sorted by iteration. A run without results has one empty iteration.
pub fn render(run: &RunView, mut results: Vec<RequestReport>) -> serde_json::Result<Vec<u8>> {
    // Pipelines decide by the counts, so a run that broke off must have an error among them.
    if let Some(error) = run.error() {
        let last_iteration = results.last().map_or(0, |result| result.iteration_index);
        results.push(RequestReport::of_run_error(&run.info().subject.name, &error, last_iteration));
    }
    let mut groups = Vec::from_iter(results.chunk_by(|a, b| a.iteration_index == b.iteration_index));
    if groups.is_empty() {
        groups.push(&[]);
    }
    let mut iterations = Vec::from_iter(groups.into_iter().map(|results| Iteration {
        iteration_index: results.first().map_or(0, |result| result.iteration_index),
        environment: run.info().subject.environment.as_deref(),
        results,
        summary: Summary::of(results),
        error: None,
        coverage: None,
    }));
    if let Some(last) = iterations.last_mut() {
        last.error = run.error();
        last.coverage = run.coverage();
    }
    serde_json::to_vec_pretty(&iterations)
}

impl Summary {
    fn of(results: &[RequestReport]) -> Self {
        let count = |is_counted: fn(&RequestReport) -> bool| results.iter().filter(|result| is_counted(result)).count();
        let tests = |of_phase: fn(&RequestReport) -> &[Test]| {
            count_checks(results.iter().flat_map(of_phase).filter(|test| !test.is_script_error).map(|test| &test.check))
        };
        let assertions = results.iter().flat_map(|result| &result.assertion_results);
        let [total_assertions, passed_assertions, failed_assertions] =
            count_checks(assertions.map(|assertion| &assertion.check));
        let [total_tests, passed_tests, failed_tests] = tests(|result| &result.test_results);
        let [total_pre_request_tests, passed_pre_request_tests, failed_pre_request_tests] =
            tests(|result| &result.pre_request_test_results);
        let [total_post_response_tests, passed_post_response_tests, failed_post_response_tests] =
            tests(|result| &result.post_response_test_results);
        Self {
            total_requests: results.len(),
            passed_requests: count(|result| result.status == Outcome::Pass && !has_failed_check(result)),
            failed_requests: count(has_failed_check),
            error_requests: count(|result| result.status == Outcome::Error && !has_failed_check(result)),
            skipped_requests: count(|result| result.status == Outcome::Skipped),
            skipped_by_bail: count(|result| result.skip_reason == Some(SkipReason::Bail)),
            total_assertions,
            passed_assertions,
            failed_assertions,
            total_tests,
            passed_tests,
            failed_tests,
            total_pre_request_tests,
            passed_pre_request_tests,
            failed_pre_request_tests,
            total_post_response_tests,
            passed_post_response_tests,
            failed_post_response_tests,
        }
    }
}

fn has_failed_check(result: &RequestReport) -> bool {
    let assertions = result.assertion_results.iter().map(|assertion| &assertion.check);
    assertions.chain(result.tests().map(|test| &test.check)).any(|check| check.status == Verdict::Fail)
}

/// Returns how many checks there are, how many passed and how many failed.
fn count_checks<'a>(checks: impl Iterator<Item = &'a Check> + Clone) -> [usize; 3] {
    let (total, passed) = (checks.clone().count(), checks.filter(|check| check.status == Verdict::Pass).count());
    [total, passed, total - passed]
}
