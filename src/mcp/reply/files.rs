//! Cuts the results of the tools that read and change files: diffs, a collection's items, and its statistics.

use serde::Serialize;
use serde_json::{Value, json};

use super::limit::{Limit, Reply, cut_list, fitting_prefix, to_value};
use crate::error::Result;
use crate::workspace::{Changed, CollectionDetails, Diff, EditedFiles, Stats};

/// A collection is shown with at most this many of its top-level items.
const MAX_COLLECTION_ITEMS: usize = 100;
/// One entry of each list in the statistics takes about this many bytes together.
const STATS_ENTRY_BYTES: usize = 320;

impl<T: Serialize + Send + 'static> Reply for Changed<T> {
    fn into_json(self, limit: Limit) -> Result<Value> {
        let mut reply = to_value(self.subject)?;
        reply["changed"] = self.changed.into();
        // A reply holds more than the diff.
        reply["diff"] = cut_diff(&self.diff, limit.bytes / 2).into();
        if self.dry_run {
            reply["dry_run"] = true.into();
        }
        if !self.warnings.is_empty() {
            reply["warnings"] = self.warnings.into();
        }
        Ok(reply)
    }
}

pub(super) fn cut_diff(diff: &Diff, max_bytes: usize) -> String {
    let mut text = String::new();
    for file in diff.by_file() {
        text += &file;
        if text.len() > max_bytes {
            break;
        }
    }
    let fitting = fitting_prefix(&text, max_bytes);
    if fitting.len() < text.len() { format!("{fitting}\n[the diff is cut here]\n") } else { text }
}

/// The reply to an edit of many files. Its `count` stays complete when the lists are cut.
pub struct BulkEdit(pub Changed<EditedFiles>);

impl Reply for BulkEdit {
    fn into_json(self, limit: Limit) -> Result<Value> {
        let mut edit = self.0;
        let mut files = std::mem::take(&mut edit.subject.files);
        let more_files = cut_list(&mut files, limit.bytes / 4);
        let more_warnings = cut_list(&mut edit.warnings, limit.bytes / 8);
        let mut subject = json!({"files": files, "count": edit.subject.count});
        for (name, more) in [("more_files", more_files), ("more_warnings", more_warnings)] {
            if more > 0 {
                subject[name] = more.into();
            }
        }
        edit.with_subject(subject).into_json(limit)
    }
}

impl Reply for CollectionDetails {
    fn into_json(mut self, _: Limit) -> Result<Value> {
        let warning = cut_items(&mut self);
        self.warnings.extend(warning);
        to_value(self)
    }
}

/// The reply to a move, which shows the collection in its new place beside the diff.
pub struct MovedCollection(pub Changed<CollectionDetails>);

impl Reply for MovedCollection {
    fn into_json(self, limit: Limit) -> Result<Value> {
        let mut moved = self.0;
        moved.warnings.extend(cut_items(&mut moved.subject));
        moved.into_json(limit)
    }
}

/// Returns a warning if any item was left out.
fn cut_items(collection: &mut CollectionDetails) -> Option<String> {
    let total = collection.items.len();
    if total <= MAX_COLLECTION_ITEMS {
        return None;
    }
    collection.items.truncate(MAX_COLLECTION_ITEMS);
    Some(format!("{MAX_COLLECTION_ITEMS} of {total} items are shown; bruno_list_collection_items has all"))
}

/// The counts stay complete when the lists are cut.
impl Reply for Stats {
    fn into_json(mut self, limit: Limit) -> Result<Value> {
        let length = limit.bytes / STATS_ENTRY_BYTES;
        self.folders.truncate(length);
        self.requests_without_tests.truncate(length);
        self.parse_failures.truncate(length);
        to_value(self)
    }
}
