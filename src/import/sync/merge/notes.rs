//! What the merge of one request has to tell. Places become lines only once the file has its new text.

use indexmap::IndexMap;

use crate::openapi::diff::Changes;
use crate::openapi::{ParameterLocation, Pointer};

#[derive(PartialEq, Eq, Hash)]
pub enum ReviewPlace {
    /// The name is as [`ParameterLocation::key`] gives it.
    Row(ParameterLocation, String),
    Body,
    Json(Pointer),
}

#[derive(Default)]
pub struct MergeNotes {
    /// The comparison of two descriptions cannot find these changes.
    pub changes: Changes,
    /// These explain the edits, in case that comparison does not.
    pub edits: Changes,
    pub(super) review: IndexMap<ReviewPlace, String>,
}

impl MergeNotes {
    /// A place keeps its first message.
    pub(super) fn review(&mut self, place: ReviewPlace, message: impl Into<String>) {
        self.review.entry(place).or_insert_with(|| message.into());
    }

    pub fn has_reviews(&self) -> bool {
        !self.review.is_empty()
    }
}
