//! What a sync found and did.

use serde::Serialize;

use crate::model::{Field, LineIndex};
use crate::openapi::diff::Change;
use crate::workspace::Saved;

/// An assertion or a variable takes at most about this many lines of a file.
const ROW_LINES: u32 = 10;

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

/// Finds the line of a file for an offset in one of its fields, such as a script or a body.
pub struct FieldLines<'a> {
    file_lines: Vec<&'a str>,
    pub first_line: u32,
    source: &'a str,
    source_lines: Vec<&'a str>,
    index: LineIndex,
}

impl<'a> FieldLines<'a> {
    /// `text` is that of the whole file, and `source` is that of the field.
    pub fn new<T>(saved: &Saved<T>, text: &'a str, field: Field, source: &'a str) -> Self {
        let (file_lines, source_lines) = (text.lines().collect(), source.lines().collect());
        let first_line = saved.lines.of(field).unwrap_or(1);
        Self { file_lines, first_line, source, source_lines, index: LineIndex::new(source) }
    }

    pub fn line_at(&self, offset: usize) -> u32 {
        let has = |line: u32, text: &str| self.file_lines.get(line as usize - 1).is_some_and(|own| own.contains(text));
        let in_source = self.index.line_at(offset) - 1;
        let usual = self.first_line + in_source;
        if self.source_lines.get(in_source as usize).is_some_and(|text| has(usual, text.trim())) {
            return usual;
        }
        // The lines of a row, or of a text in quotes, are not those of its source.
        let mut words = self.source[offset..].split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let word = words.find(|word| !word.is_empty()).unwrap_or_default();
        (self.first_line..usual + ROW_LINES).find(|line| has(*line, word)).unwrap_or(self.first_line)
    }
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
