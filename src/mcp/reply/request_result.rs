//! Cuts one request's result until it fits a reply, and says how to get the rest.

use serde_json::{Map, Value, json};

use super::limit::{FRAME_BYTES, size_of, to_value};
use crate::error::Result;
use crate::model::json::joined;
use crate::run::{BodyWindow, ResultView};

/// The JSON Pointers of the lists that may be cut.
const LISTS: [&str; 14] = [
    "/response/headers",
    "/logs",
    "/response/messages",
    "/variables/runtime",
    "/variables/environment",
    "/variables/collection",
    "/variables/global",
    "/tests",
    "/assertions",
    "/warnings",
    "/unresolved_variables",
    "/stats",
    "/coverage/missing",
    "/contract/violations",
];

/// `view` returns the reply's first fields, and the result with its bodies cut to the window that it is given.
pub fn cut(mut window: BodyWindow, budget: usize, view: impl Fn(BodyWindow) -> (Value, ResultView)) -> Result<Value> {
    window.length = window.length.min(budget);
    loop {
        let (head, view) = view(window);
        let next_offset = view.response.as_ref().and_then(|response| response.body.next_offset);
        let mut reply = joined(head, to_value(view)?);
        if let Some(next_offset) = next_offset {
            reply["next_offset"] = next_offset.into();
        }
        if size_of(&reply) <= budget {
            return Ok(reply);
        }
        let reply = cut_lists(reply, budget / 2);
        let size = size_of(&reply);
        if size <= budget || window.length == 0 {
            return Ok(reply);
        }
        // Escapes make a body longer in a reply, so what fits is found by trying.
        window.length = (window.length * budget / size).saturating_sub(FRAME_BYTES);
    }
}

/// Halves the largest list until all of them together fit `budget`. Entries about failures are cut last.
pub fn cut_lists(mut reply: Value, budget: usize) -> Value {
    let mut sizes = LISTS.map(|pointer| reply.pointer(pointer).map_or(0, size_of));
    let mut omitted = Map::new();
    while sizes.iter().sum::<usize>() > budget {
        let Some((size, pointer)) = sizes.iter_mut().zip(LISTS).max_by_key(|(size, _)| **size) else { break };
        let Some(list) = reply.pointer_mut(pointer) else { break };
        let cut = halve(list);
        if cut == 0 {
            break;
        }
        *size = size_of(list);
        let part = pointer.split('/').find(|step| !matches!(*step, "" | "response")).unwrap_or(pointer);
        let before = omitted.get(part).and_then(Value::as_u64).unwrap_or(0);
        omitted.insert(part.to_owned(), json!(before + cut as u64));
    }
    if !omitted.is_empty() {
        reply["omitted"] = omitted.into();
        reply["hint"] = "bruno_get_request_run with `part` pages through a list that was cut".into();
    }
    reply
}

/// Removes half of the entries, and returns how many that was.
fn halve(list: &mut Value) -> usize {
    match list {
        Value::Array(items) => {
            items.sort_by_key(|item| !is_about_a_failure(item));
            items.drain(items.len() / 2..).count()
        }
        Value::Object(fields) => {
            let all = fields.len();
            *fields = std::mem::take(fields).into_iter().take(all / 2).collect();
            all - fields.len()
        }
        _ => 0,
    }
}

/// Returns whether an entry is a test or an assertion that failed, or the statistics of a request that sometimes did.
fn is_about_a_failure(entry: &Value) -> bool {
    entry["status"] == "fail" || entry["passed"] != entry["runs"] || entry["flaky"].is_u64()
}
