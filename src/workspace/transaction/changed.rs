//! What a committed transaction tells its caller.

use super::diff::Diff;

/// The outcome of a change to `subject`.
pub struct Changed<T> {
    pub subject: T,
    /// This is false if there was nothing to do.
    pub changed: bool,
    pub diff: Diff,
    pub dry_run: bool,
    pub warnings: Vec<String>,
}

/// The subject of an edit of many files.
pub struct EditedFiles {
    /// The paths of the changed files, from their collection.
    pub files: Vec<String>,
    /// A rename counts the places that it changed, and a bulk edit the files.
    pub count: usize,
}

impl<T> Changed<T> {
    pub fn with_subject<U>(self, subject: U) -> Changed<U> {
        Changed { subject, changed: self.changed, diff: self.diff, dry_run: self.dry_run, warnings: self.warnings }
    }
}
