//! Text helpers that all the formats share.

use std::borrow::Cow;

use serde_json::Value;

/// Decodes UTF-8, or UTF-16 that begins with a byte order mark, and leaves the mark out. Other bytes give `None`.
pub fn decode_text(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed || text.contains('\0') { None } else { Some(text) }
}

/// Returns the line break that most lines end with, so that added lines can match them.
pub fn line_break_of(text: &str) -> &'static str {
    if text.matches("\r\n").count() * 2 > text.matches('\n').count() { "\r\n" } else { "\n" }
}

/// Returns the text that a file holds for a variable's value.
pub fn variable_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => format!("{other:#}"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn one_odd_line_does_not_decide_the_line_break() {
        assert_eq!(["a\r\nb\nc\n", "a\nb\r\nc\r\n", "a"].map(super::line_break_of), ["\n", "\r\n", "\n"]);
    }
}
