//! Turns a tool's outcome into a reply. This is the only module that knows how large a reply may be.
//!
//! A handler returns a whole result that implements [`Reply`], and the result is cut to size as it becomes JSON.

mod brief;
mod collection_run;
mod comparison;
mod file_page;
mod files;
mod inspection;
mod limit;
mod lists;
mod query;
mod request_result;
mod run_head;
mod runs;
mod selection;
mod sync;

use rmcp::model::CallToolResult;
use serde_json::{Value, json};

pub use self::comparison::ComparisonPage;
pub use self::file_page::FilePage;
pub use self::files::{BulkEdit, MovedCollection};
pub use self::inspection::Introspection;
#[cfg(test)]
pub use self::limit::Limit;
pub use self::limit::{Reply, UNLIMITED_BYTES, Whole};
pub use self::lists::{Paging, Tree};
pub use self::query::parse as parse_json_path;
pub use self::runs::{ListedRun, RunReply, WithShortenedBodies};
pub use self::selection::{DetailChoice, Selection};
pub use self::sync::SyncReply;
use super::offer::Offer;
use super::wording::ToolWording;
use crate::blocking::in_background;
use crate::config::Config;
use crate::error::{NextStep, Result, Wording};

/// Writes `result` as JSON within `BRUNO_MAX_REPLY_BYTES`. A large result is written off the async threads.
pub async fn cut_to_size(result: impl Reply, config: &Config) -> Result<Value> {
    let limit = limit::Limit { bytes: config.max_reply_bytes };
    if result.is_small() {
        return result.into_json(limit);
    }
    in_background(move || result.into_json(limit)).await
}

/// The result holds one JSON object, as `structuredContent` and again as compact text.
pub fn from_outcome(outcome: Result<Value>, offer: Offer<'_>) -> CallToolResult {
    let is_error = outcome.is_err();
    let mut reply = outcome.unwrap_or_else(|error| json!({"error": error.worded(&ToolWording)}));
    add_repair_hint(&mut reply);
    offer.restrict(&mut reply);
    if is_error { CallToolResult::structured_error(reply) } else { CallToolResult::structured(reply) }
}

/// A reply that lists files which do not parse says once how to repair them.
fn add_repair_hint(reply: &mut Value) {
    let lists_one = |list: &str, field: &str| {
        reply[list].as_array().is_some_and(|entries| entries.iter().any(|entry| entry[field] == "parse_error"))
    };
    if lists_one("parse_failures", "code") || lists_one("findings", "rule") {
        let repair = ToolWording.describe(&NextStep::RepairFile);
        reply["hint"] = match reply["hint"].as_str() {
            Some(hint) => format!("{hint}; {repair}").into(),
            None => repair.into(),
        };
    }
}
