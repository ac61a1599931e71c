//! What the formats spell alike.

use serde_json::Value;

/// New lines end as a file's first line does.
pub fn line_break_of(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" }
}

/// A variable's value as a file holds it.
pub fn variable_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => format!("{other:#}"),
    }
}
