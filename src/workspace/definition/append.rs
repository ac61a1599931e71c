//! Adds entries to a list, or text to a script, unless they are there already.

use serde_json::Value;

use super::decode::{decode, is_table, rows_of, to_json};
use super::errors::{invalid, kind_of};
use super::field_path::FieldPath;
use super::rules::Definition;
use crate::error::Result;
use crate::format::split_assertion;
use crate::javascript::comments;
use crate::model::json::to_text;

/// These fields hold lines of text. Every other text, such as a URL, is one value.
const SCRIPTS: [&str; 8] =
    ["req", "res", "tests", "docs", "beforeCallStart", "beforeMessageSend", "afterMessageReceive", "afterCallEnd"];

/// Adds `addition` to the field at `path` of `json`, which is the edited form of the definition `old`.
pub fn append<T: Definition>(old: &T, json: &mut Value, path: &FieldPath, addition: &Value) -> Result<()> {
    let is_script = SCRIPTS.contains(&path.last_key());
    let extended = match (path.get(json).unwrap_or(&Value::Null), addition) {
        (Value::String(script), Value::String(text)) if is_script => {
            with_text(script, text, path.last_key() != "docs").into()
        }
        (Value::Null, Value::String(text)) if is_script => text.as_str().into(),
        (Value::String(_), _) if is_script => {
            return Err(invalid(format!("`{path}` takes text to append, not {}", kind_of(addition))));
        }
        (present @ (Value::Array(_) | Value::Null), _) => {
            let mut entries = present.as_array().cloned().unwrap_or_default();
            for entry in completed_entries(old, json.clone(), path, addition)? {
                match entries.iter_mut().find(|present| is_equal(path, present, &entry)) {
                    // A secret's saved value is in the store, where the new one must go too.
                    Some(secret) if secret["secret"] == true => secret["value"] = entry["value"].clone(),
                    Some(_) => {}
                    None => entries.push(entry),
                }
            }
            entries.into()
        }
        _ => {
            let error = invalid(format!("`{path}` is neither a list nor a script, so nothing can be appended to it"));
            return Err(error.hint("use `set` to give it a value"));
        }
    };
    path.set(json, extended)
}

/// The script keeps the whitespace at its end, so that only the new lines differ in its file.
fn with_text(script: &str, text: &str, is_code: bool) -> String {
    let text = text.replace("\r\n", "\n");
    let code = script.trim_end();
    if holds(&script.replace("\r\n", "\n"), text.trim(), is_code) {
        script.to_owned()
    } else if code.is_empty() {
        text
    } else {
        format!("{code}\n{}{}", text.trim_end(), &script[code.len()..])
    }
}

/// Text in a comment does not count, and neither does text that only ends a longer word.
fn holds(script: &str, text: &str, is_code: bool) -> bool {
    if text.is_empty() || !script.contains(text) {
        return text.is_empty();
    }
    let comments = if is_code { comments(script) } else { Vec::new() };
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    script.match_indices(text).any(|(at, _)| {
        let next_to_end = comments.get(comments.partition_point(|comment| comment.end <= at));
        let is_in_word = text.starts_with(is_word) && script[..at].ends_with(is_word);
        !is_in_word && next_to_end.is_none_or(|comment| comment.start >= at)
    })
}

/// Returns the entries as a definition holds them, with their defaults, so that they can be compared with saved ones.
fn completed_entries<T: Definition>(old: &T, mut json: Value, path: &FieldPath, given: &Value) -> Result<Vec<Value>> {
    let entries = match given {
        Value::Array(entries) => entries.clone(),
        Value::Object(table) if is_table(path.last_key()) && !(table.contains_key("name") && table.len() > 1) => {
            rows_of(table)
        }
        entry => vec![entry.clone()],
    };
    path.set(&mut json, entries.into())?;
    old.keep_secret_flags(&mut json);
    let completed = to_json(&decode::<T>(&json)?)?;
    Ok(path.get(&completed).and_then(Value::as_array).cloned().unwrap_or_default())
}

/// A saved entry may have further fields, such as a description, that the caller did not give.
fn is_equal(path: &FieldPath, saved: &Value, new: &Value) -> bool {
    let Some(fields) = new.as_object() else { return saved == new };
    fields.iter().all(|(key, new)| match (path.last_key(), key.as_str(), &saved[key], new) {
        (_, "value", ..) if saved["secret"] == true => true,
        ("headers", "name", Value::String(saved), Value::String(new)) => saved.eq_ignore_ascii_case(new),
        ("assertions", "value", Value::String(saved), Value::String(new)) => {
            split_assertion(saved) == split_assertion(new)
        }
        // A file does not keep the blanks at the edges of a value, or the type of every value.
        (_, _, Value::String(saved), new) => saved.trim() == to_text(new).trim(),
        (_, _, saved, new) => saved == new,
    })
}
