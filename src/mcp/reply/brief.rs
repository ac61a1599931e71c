//! The parts of a brief reply, which gives each cause of failure and each warning once.

use std::cmp::Reverse;
use std::collections::HashSet;

use serde::Serialize;
use serde_json::{Value, json};

use crate::model::shortened;
use crate::run::{Cause, ResultRef, RunView};

const MAX_REQUESTS: usize = 10;
const MAX_MESSAGE_BYTES: usize = 500;

#[serde_with::skip_serializing_none]
#[derive(Serialize)]
struct Failure<'a> {
    message: String,
    status_code: Option<u16>,
    hint: Option<&'a str>,
    count: usize,
    requests: Vec<&'a ResultRef>,
}

pub fn failure(cause: &Cause) -> Value {
    json!(Failure {
        message: shortened(cause.message.clone(), MAX_MESSAGE_BYTES),
        status_code: cause.status_code,
        hint: cause.hint.as_deref(),
        count: cause.requests.len(),
        requests: sample(&cause.requests),
    })
}

/// Picks a few of `results`. Different requests come before further iterations of one.
pub fn sample(results: &[ResultRef]) -> Vec<&ResultRef> {
    let mut seen = HashSet::new();
    let (firsts, repeats): (Vec<_>, Vec<_>) = results.iter().partition(|result| seen.insert(&result.item_pathname));
    firsts.into_iter().chain(repeats).take(MAX_REQUESTS).collect()
}

/// Returns the run's own warnings, and then those of its results, the most frequent first.
pub fn warnings(run: &RunView) -> Vec<String> {
    let mut counted = Vec::from_iter(run.result_warnings());
    counted.sort_by_key(|(_, (_, count))| Reverse(*count));
    let of_results = counted.into_iter().map(|(warning, (first, count))| match count {
        1 if warning.contains(&first.item_pathname) => warning,
        1 => format!("{warning} (in `{}`)", first.item_pathname),
        _ => format!("{warning} ({count} times, first in `{}`)", first.item_pathname),
    });
    run.warnings().into_iter().chain(of_results).collect()
}
