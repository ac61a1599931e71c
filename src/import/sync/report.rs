//! What a sync found and did.

use serde::Serialize;

use crate::openapi::diff::Change;

#[derive(Default, Serialize)]
pub struct Synced {
    /// The description is kept at this path from the collection.
    pub openapi_path: String,
    pub added: Vec<Added>,
    pub removed: Vec<Removed>,
    pub changed: Vec<ChangedOperation>,
    pub review: Vec<Review>,
    /// This many existing requests were edited.
    pub updated: usize,
    /// A result that may be too long for its caller is saved whole at this path from the collection.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result_path: Option<String>,
}

#[derive(Serialize)]
pub struct Added {
    pub operation: String,
    pub item_pathname: String,
}

#[derive(Serialize)]
pub struct Removed {
    pub operation: String,
    pub item_pathnames: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub deleted: bool,
}

#[derive(Serialize)]
pub struct ChangedOperation {
    pub operation: String,
    pub item_pathnames: Vec<String>,
    pub changes: Vec<Change>,
}

/// A line about which someone has to decide.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Review {
    /// This is the path from the workspace.
    pub file: String,
    pub line: u32,
    pub message: String,
}

impl Synced {
    /// Returns whether any request was added, edited or deleted.
    pub fn touches_requests(&self) -> bool {
        self.updated > 0 || !self.added.is_empty() || self.removed.iter().any(|removed| removed.deleted)
    }
}

impl ChangedOperation {
    pub fn is_breaking(&self) -> bool {
        self.changes.iter().any(|change| change.breaking)
    }
}
