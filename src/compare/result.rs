//! Compares two results of one request.

use indexmap::IndexMap;
use serde_json::Value;
use serde_json_path::JsonPath;

use super::json::Changes;
use super::recorded::{RecordedCheck, RecordedResponse, RecordedResult};
use crate::model::{Verdict, json_text};

pub(super) struct ResultChanges {
    pub changes: Changes,
    /// This says why the bodies could not be compared.
    pub body_problem: Option<String>,
}

pub(super) fn compare(before: &RecordedResult<'_>, after: &RecordedResult<'_>, ignore: &[JsonPath]) -> ResultChanges {
    let mut changes = Changes::default();
    changes.compare("status", Some(before.status), Some(after.status));
    let [status_before, status_after] = [before, after].map(|side| Some(side.response.as_ref()?.status));
    changes.compare("response.status", status_before, status_after);
    if let (Some(error_before), Some(error_after)) = (&before.error, &after.error) {
        changes.compare("error.code", Some(&error_before.code), Some(&error_after.code));
    }

    // Without a response no check runs, and listing each as missing would tell nothing.
    let (Some(response_before), Some(response_after)) = (&before.response, &after.response) else {
        return ResultChanges { changes, body_problem: None };
    };
    compare_checks("assertions", &before.assertions, &after.assertions, &mut changes);
    compare_checks("tests", &before.tests, &after.tests, &mut changes);
    let body_problem = compare_bodies(response_before, response_after, ignore, &mut changes).err();
    ResultChanges { changes, body_problem }
}

/// Checks pair by name. Those that share a name pair in their order.
fn compare_checks(prefix: &str, before: &[RecordedCheck], after: &[RecordedCheck], changes: &mut Changes) {
    let mut verdicts = IndexMap::<&str, [Vec<Verdict>; 2]>::new();
    for (side, checks) in [before, after].into_iter().enumerate() {
        for check in checks {
            verdicts.entry(&check.name).or_default()[side].push(check.status);
        }
    }
    for (name, [before, after]) in verdicts {
        for index in 0..before.len().max(after.len()) {
            changes.compare(&format!("{prefix}.{name}"), before.get(index), after.get(index));
        }
    }
}

/// The error says why the bodies cannot be compared.
fn compare_bodies(
    before: &RecordedResponse<'_>,
    after: &RecordedResponse<'_>,
    ignore: &[JsonPath],
    changes: &mut Changes,
) -> Result<(), String> {
    if before.truncated || after.truncated {
        return Err(format!("it was not kept whole ({} bytes before, and {} after)", before.size, after.size));
    }
    if before.body.get() != after.body.get() {
        changes.compare_documents(&parse_body(before)?, &parse_body(after)?, ignore);
    }
    Ok(())
}

/// A body that is not JSON was recorded as a JSON string.
fn parse_body(response: &RecordedResponse<'_>) -> Result<Value, String> {
    json_text::parse_bounded(response.body.get()).ok_or_else(|| "it is too large or too deeply nested".to_owned())
}
