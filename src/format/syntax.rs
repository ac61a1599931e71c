//! What each file syntax must provide, so that [`super::checked`] can write it and verify the result.

use super::compare::{self, Difference};
use crate::error::Result;
use crate::model::Parsed;

/// Reads and writes one kind of file in one syntax.
pub(super) trait Syntax<T> {
    /// Returns `Ok(None)` for a valid file of another kind, such as an `app` or YAML that is not Bruno's.
    fn read(text: &str) -> Result<Option<Parsed<T>>>;
    /// Returns the same bytes that Bruno writes for a new file.
    fn create(value: &T) -> Result<Written>;
    /// Returns `text` with only the lines of the fields that differ between `old` and `new` changed.
    fn splice(text: &str, old: &T, new: &T) -> Result<Written>;

    /// Classifies a field that reads back with another value than was written. This is where a syntax declares what
    /// it knowingly drops or writes in another form.
    fn classify(difference: &Difference) -> Verdict;

    /// Returns the group of a list item if the file stores the list in groups, so that regrouping is not a difference.
    fn rank(item: &serde_json::Value) -> u8 {
        compare::in_order(item)
    }
}

/// The new text of a file, with a warning for each field that the format could not hold.
#[derive(Debug, Default)]
pub struct Written {
    pub text: String,
    pub warnings: Vec<String>,
    /// This is the first warning about a field that was given a new value, and that the file has no place for.
    pub dropped_change: Option<String>,
}

/// What it means when a field reads back with another value than was asked for.
pub(super) enum Verdict {
    /// The value is the same in another form, or is a default that reading supplies.
    Equivalent,
    /// The loss is harmless. The text follows the field's name in a warning, as in "is not saved: …".
    Lost(&'static str),
    /// Nothing is written. The text is a hint that says what the format cannot hold.
    Refused(&'static str),
}

impl Verdict {
    /// Applies the rules that hold for every format.
    pub fn usual(difference: &Difference) -> Self {
        if difference.is_spacing() {
            Self::Lost("is saved with other line endings, or other blanks at its edges")
        } else if difference.is_filled_in() {
            Self::Equivalent
        } else {
            Self::Refused("Bruno would read back another value; change it, or leave it out")
        }
    }
}
