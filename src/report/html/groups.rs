//! The groups in which the page shows results: failures by their cause, and iterations by their request.

use std::collections::HashMap;

use serde::Serialize;

use crate::model::shortened;
use crate::run::{Cause, RequestStats, ResponseTimes, ResultView};
use crate::state::Status;

/// A heading has this much of its cause's message. Each result has the whole.
const HEADING_BYTES: usize = 300;

#[derive(Serialize)]
pub struct CauseGroup {
    message: String,
    status_code: Option<u16>,
    indexes: Vec<usize>,
}

#[derive(Serialize)]
pub struct RequestGroup<'a> {
    name: &'a str,
    path: &'a str,
    runs: usize,
    passed: usize,
    flaky: usize,
    /// The rate is rounded down, so that a request with one failure never shows 100%.
    percent_passed: Option<usize>,
    times: Option<ResponseTimes>,
    iterations: Vec<Iteration>,
}

#[derive(Serialize)]
struct Iteration {
    index: usize,
    number: Option<usize>,
    status: Status,
    /// A failed or flaky result is shown in a section of its own, and only linked here.
    is_linked: bool,
    is_flaky: bool,
}

impl CauseGroup {
    pub fn all(causes: Vec<Cause>) -> Vec<Self> {
        let group = |cause: Cause| Self {
            message: shortened(cause.message, HEADING_BYTES),
            status_code: cause.status_code,
            indexes: cause.requests.iter().map(|request| request.index).collect(),
        };
        causes.into_iter().map(group).collect()
    }
}

impl<'a> RequestGroup<'a> {
    pub fn all(stats: &'a [RequestStats], results: &'a [ResultView]) -> Vec<Self> {
        let mut indexes_by_path = HashMap::<&str, Vec<usize>>::new();
        for (index, result) in results.iter().enumerate() {
            indexes_by_path.entry(&result.item_pathname).or_default().push(index);
        }
        let groups = stats.iter().filter_map(|stats| {
            let indexes = indexes_by_path.get(stats.item_pathname.as_str())?;
            Some(Self {
                name: &results[*indexes.first()?].name,
                path: &stats.item_pathname,
                runs: stats.runs,
                passed: stats.passed,
                flaky: stats.flaky,
                percent_passed: (stats.passed * 100).checked_div(stats.runs),
                times: stats.times,
                iterations: indexes.iter().map(|index| Iteration::of(*index, &results[*index])).collect(),
            })
        });
        groups.collect()
    }
}

impl Iteration {
    fn of(index: usize, result: &ResultView) -> Self {
        let is_linked = result.status.is_failure() || result.flaky;
        Self { index, number: result.iteration, status: result.status, is_linked, is_flaky: result.flaky }
    }
}
