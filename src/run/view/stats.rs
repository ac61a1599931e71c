//! The pass rate and the response times of each request over a run's iterations.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;

use crate::model::json::is_zero;
use crate::state::{RequestResult, Status};

#[derive(Debug, Serialize)]
pub struct RequestStats {
    pub item_pathname: String,
    /// A request that was skipped or cancelled does not count as run.
    pub runs: usize,
    pub passed: usize,
    /// This counts the runs that passed only after a retry.
    #[serde(skip_serializing_if = "is_zero")]
    pub flaky: usize,
    /// A request that never got a response has no times.
    #[serde(flatten)]
    pub times: Option<ResponseTimes>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ResponseTimes {
    pub p50_ms: f64,
    pub p95_ms: f64,
    pub max_ms: f64,
}

impl ResponseTimes {
    /// Percentiles are by nearest rank, so each is a time that was measured.
    pub fn of(mut durations_ms: Vec<f64>) -> Option<Self> {
        durations_ms.sort_by(f64::total_cmp);
        let max_ms = *durations_ms.last()?;
        let percentile = |percent: usize| durations_ms[(durations_ms.len() * percent).div_ceil(100) - 1];
        Some(Self { p50_ms: percentile(50), p95_ms: percentile(95), max_ms })
    }
}

/// Returns the requests in the order in which they first ran. A run with one iteration has no statistics.
pub(super) fn by_request(results: &[Arc<RequestResult>]) -> Vec<RequestStats> {
    let mut groups = IndexMap::<&str, Vec<&RequestResult>>::new();
    for result in results.iter().filter(|result| result.iteration.is_some()) {
        groups.entry(&result.item_pathname).or_default().push(result);
    }
    let stats = groups.into_iter().map(|(pathname, results)| {
        let passed = results.iter().filter(|result| result.status == Status::Passed).count();
        let failed = results.iter().filter(|result| result.status.is_failure()).count();
        let flaky = results.iter().filter(|result| result.is_flaky()).count();
        let responses = results.iter().filter_map(|result| result.response.as_ref());
        let times = ResponseTimes::of(responses.map(|response| response.duration_ms).collect());
        RequestStats { item_pathname: pathname.to_owned(), runs: passed + failed, passed, flaky, times }
    });
    stats.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentile_is_the_time_at_its_nearest_rank() {
        for (count, p50_ms, p95_ms) in [(1, 1.0, 1.0), (2, 1.0, 2.0), (10, 5.0, 10.0), (101, 51.0, 96.0)] {
            let times = ResponseTimes::of((1..=count).rev().map(f64::from).collect());
            assert_eq!(times, Some(ResponseTimes { p50_ms, p95_ms, max_ms: count.into() }));
        }
        assert_eq!(ResponseTimes::of(Vec::new()), None);
    }
}
