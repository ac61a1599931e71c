//! Verified writing: the new text is read again and compared with what was asked for.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::compare::{self, definition};
use super::syntax::{Syntax, Verdict, Written};
use crate::error::{Code, Error, Result};

pub(super) fn create<S: Syntax<T>, T: Serialize>(value: &T) -> Result<Written> {
    check::<S, T>(S::create(value)?, &Value::Null, &definition(value))
}

pub(super) fn edit<S: Syntax<T>, T: Serialize + DeserializeOwned + Default>(text: &str, new: &T) -> Result<Written> {
    let old = S::read(text)?.unwrap_or_default().value;
    let before = definition(&old);
    let given = definition(new);
    let max_redirects = given.pointer("/settings/maxRedirects").cloned();
    let mut asked = compare::with_unchanged_kept(&before, given);
    // This is the one setting that differs from an absent one at its default, because it overrides a script's limit.
    if let Some(Value::Object(settings)) = asked.get_mut("settings") {
        settings.shift_remove("maxRedirects");
        settings.extend(max_redirects.map(|limit| ("maxRedirects".to_owned(), limit)));
    }
    if asked == before {
        return Ok(Written { text: text.to_owned(), ..Written::default() });
    }
    let new = T::deserialize(&asked).map_err(|error| Error::new(Code::Internal, error.to_string()))?;
    check::<S, T>(S::splice(text, &old, &new)?, &before, &asked)
}

fn check<S: Syntax<T>, T: Serialize>(mut written: Written, before: &Value, asked: &Value) -> Result<Written> {
    const MAX_WARNINGS: usize = 20;
    let found = match S::read(&written.text) {
        Ok(Some(parsed)) => definition(&parsed.value),
        Ok(None) => return Err(unreadable(before, asked, "it would be a file of another kind")),
        Err(error) => return Err(unreadable(before, asked, &error.message)),
    };
    for difference in compare::differences(asked, &found, S::rank) {
        match S::classify(&difference) {
            Verdict::Equivalent => {}
            Verdict::Lost(how) => {
                let warning = format!("{} {how}", described(&difference.path, asked));
                let is_dropped = difference.is_dropped() && !difference.is_spacing();
                if is_dropped && written.dropped_change.is_none() && is_changed(&difference.path, before, asked) {
                    written.dropped_change = Some(warning.clone());
                }
                written.warnings.push(warning);
            }
            Verdict::Refused(why) => return Err(refusal(&difference.path).hint(why)),
        }
    }
    if written.warnings.len() > MAX_WARNINGS {
        let more = written.warnings.drain(MAX_WARNINGS..).count();
        written.warnings.push(format!("{more} more fields are not saved as given"));
    }
    Ok(written)
}

/// An unchanged field can be dropped too, as the old auth is when its mode changes.
fn is_changed(path: &str, before: &Value, asked: &Value) -> bool {
    let pointer = pointer_to(path);
    before.pointer(&pointer) != asked.pointer(&pointer)
}

fn pointer_to(path: &str) -> String {
    format!("/{}", path.replace(']', "").replace(['.', '['], "/"))
}

/// Quotes the path of a field. The value of a row gets the row's name too, because its index is not in the file.
fn described(path: &str, definition: &Value) -> String {
    let pointer = path.strip_suffix("].value").map(|row| pointer_to(row) + "/name");
    match pointer.and_then(|pointer| definition.pointer(&pointer)?.as_str()) {
        Some(name) => format!("`{path}`, the value of `{name:.100}`,"),
        None => format!("`{path}`"),
    }
}

pub(super) fn refusal(field: &str) -> Error {
    Error::new(Code::InvalidArgument, format!("`{field}` cannot be saved as it is in this file's format"))
}

/// Builds the error for new text that cannot be parsed. No single field is known to be the cause, so the error names
/// the fields that changed.
fn unreadable(before: &Value, asked: &Value, why: &str) -> Error {
    const MAX_NAMED: usize = 5;
    let changes = compare::differences(asked, before, compare::in_order);
    let fields: Vec<_> = changes.iter().take(MAX_NAMED).map(|change| change.path.as_str()).collect();
    refusal(&fields.join("`, `")).hint(format!("the file could not be read afterwards: {why}"))
}
