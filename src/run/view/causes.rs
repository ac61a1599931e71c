//! Groups a run's failures by their cause.

use std::cmp::Reverse;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;

use crate::error::Wording;
use crate::run::mask::Masker;
use crate::state::RequestResult;

/// The failures whose first message and whose status code are the same.
#[derive(Debug)]
pub struct Cause {
    pub message: String,
    pub status_code: Option<u16>,
    /// This is the hint of the first request's error.
    pub hint: Option<String>,
    pub requests: Vec<ResultRef>,
}

/// Names one result of a run.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize)]
pub struct ResultRef {
    pub index: usize,
    pub item_pathname: String,
    pub iteration: Option<usize>,
}

impl ResultRef {
    pub(super) fn new(index: usize, result: &RequestResult) -> Self {
        Self { index, item_pathname: result.item_pathname.clone(), iteration: result.iteration }
    }
}

/// Returns the causes with the most failures first.
pub(super) fn group(results: &[Arc<RequestResult>], masker: &Masker, wording: &dyn Wording) -> Vec<Cause> {
    let mut causes = IndexMap::new();
    for (index, result) in results.iter().enumerate().filter(|(_, result)| result.status.is_failure()) {
        let message = masker.text(&result.failure_message().unwrap_or_default());
        let status_code = result.response.as_ref().map(|response| response.status);
        let cause = causes.entry((message.clone(), status_code)).or_insert_with(|| {
            let hint = result.error.clone().and_then(|error| masker.error(&error.worded(wording)).hint);
            Cause { message, status_code, hint, requests: Vec::new() }
        });
        cause.requests.push(ResultRef::new(index, result));
    }
    let mut causes = Vec::from_iter(causes.into_values());
    causes.sort_by_key(|cause| Reverse(cause.requests.len()));
    causes
}
