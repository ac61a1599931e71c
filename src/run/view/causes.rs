//! Groups a run's failures by their cause.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use crate::error::Wording;
use crate::model::Verdict;
use crate::run::mask::Masker;
use crate::state::RequestResult;

/// One check of one request that fails with more messages than this is one cause. Its messages hold an id or a time.
const MAX_CAUSES_PER_CHECK: usize = 10;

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

/// The assertion or test that gives a result its message.
#[derive(PartialEq, Eq, Hash)]
struct FailedCheck<'a> {
    item_pathname: &'a str,
    name: &'a str,
}

impl<'a> FailedCheck<'a> {
    fn of(result: &'a RequestResult) -> Option<Self> {
        let assertions = result.assertions.iter().map(|assertion| (assertion.status, &assertion.name));
        let tests = result.tests.iter().map(|test| (test.status, &test.description));
        let (_, name) = assertions.chain(tests).find(|(verdict, _)| *verdict == Verdict::Fail)?;
        result.error.is_none().then_some(Self { item_pathname: &result.item_pathname, name })
    }
}

/// Returns the causes with the most failures first.
pub(super) fn group(results: &[Arc<RequestResult>], masker: &Masker, wording: &dyn Wording) -> Vec<Cause> {
    let failures = Vec::from_iter(results.iter().enumerate().filter(|(_, result)| result.status.is_failure()));
    let mut messages_by_check = HashMap::<_, IndexSet<_>>::new();
    for (_, result) in &failures {
        if let Some(check) = FailedCheck::of(result) {
            messages_by_check.entry(check).or_default().extend(result.failure_message());
        }
    }
    let mut causes = IndexMap::new();
    for (index, result) in failures {
        let message = match FailedCheck::of(result).and_then(|check| messages_by_check.get_key_value(&check)) {
            Some((check, messages)) if messages.len() > MAX_CAUSES_PER_CHECK => {
                format!("`{}` fails with {} different messages, such as: {}", check.name, messages.len(), messages[0])
            }
            _ => result.failure_message().unwrap_or_default(),
        };
        let message = masker.text(&message);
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
