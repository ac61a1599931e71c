//! Writing that is checked: the new text is read again, and compared with what was asked for.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::compare::{self, Difference, definition};
use super::{Syntax, Written};
use crate::error::{Code, Error, Result};

/// What it means that a field reads back with another value than was asked for.
pub(super) enum Verdict {
    /// The same value in other words, or a default that reading supplies.
    Respelled,
    /// A harmless loss. The text follows the field's name in a warning: "is not saved: …".
    Lost(&'static str),
    /// Nothing is written. The text is the hint: what the format cannot hold there.
    Refused(&'static str),
}

impl Verdict {
    /// What holds for any format.
    pub fn usual(difference: &Difference) -> Self {
        if difference.is_spacing() {
            Self::Lost("is saved with other line endings, or other blanks at its edges")
        } else if difference.is_filled_in() {
            Self::Respelled
        } else {
            Self::Refused("Bruno would read back another value; change it, or leave it out")
        }
    }
}

pub(super) fn create<S: Syntax<T>, T: Serialize>(value: &T) -> Result<Written> {
    check::<S, T>(S::create(value)?, &Value::Null, &definition(value))
}

pub(super) fn edit<S: Syntax<T>, T: Serialize + DeserializeOwned + Default>(text: &str, new: &T) -> Result<Written> {
    let old = S::read(text)?.unwrap_or_default().value;
    let before = definition(&old);
    let asked = compare::with_unchanged_kept(&before, definition(new));
    if asked == before {
        return Ok(Written { text: text.to_owned(), warnings: Vec::new() });
    }
    let new = T::deserialize(&asked).map_err(|error| Error::new(Code::Internal, error.to_string()))?;
    check::<S, T>(S::splice(text, &old, &new)?, &before, &asked)
}

fn check<S: Syntax<T>, T: Serialize>(mut written: Written, before: &Value, asked: &Value) -> Result<Written> {
    const MOST_WARNINGS: usize = 20;
    let found = match S::read(&written.text) {
        Ok(Some(parsed)) => definition(&parsed.value),
        Ok(None) => return Err(unreadable(before, asked, "it would be a file of another kind")),
        Err(error) => return Err(unreadable(before, asked, &error.message)),
    };
    for difference in compare::differences(asked, &found, S::rank) {
        match S::judge(&difference) {
            Verdict::Respelled => {}
            Verdict::Lost(how) => written.warnings.push(format!("`{}` {how}", difference.path)),
            Verdict::Refused(why) => return Err(refusal(&difference.path).hint(why)),
        }
    }
    if written.warnings.len() > MOST_WARNINGS {
        let more = written.warnings.drain(MOST_WARNINGS..).count();
        written.warnings.push(format!("{more} more fields are not saved as given"));
    }
    Ok(written)
}

pub(super) fn refusal(field: &str) -> Error {
    Error::new(Code::InvalidArgument, format!("`{field}` cannot be saved as it is in this file's format"))
}

/// The fault cannot be traced to one field, so all that changed are named.
fn unreadable(before: &Value, asked: &Value, why: &str) -> Error {
    const MOST_NAMED: usize = 5;
    let changes = compare::differences(asked, before, compare::in_order);
    let fields: Vec<_> = changes.iter().take(MOST_NAMED).map(|change| change.path.as_str()).collect();
    refusal(&fields.join("`, `")).hint(format!("the file could not be read afterwards: {why}"))
}
