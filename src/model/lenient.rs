//! Reads JSON that may not follow its schema. A value that is missing or has the wrong type reads as empty.

use serde_json::Value;

use crate::model::json::to_text;

pub trait LenientJson {
    fn text(&self, key: &str) -> &str;
    fn list(&self, key: &str) -> &[Value];
    fn is_on(&self, key: &str) -> bool;
    fn fields(&self) -> impl Iterator<Item = (&str, &Value)>;
    /// Returns a string unchanged, null as empty text, and any other value as JSON.
    fn to_plain_text(&self) -> String;
}

impl LenientJson for Value {
    fn text(&self, key: &str) -> &str {
        self[key].as_str().unwrap_or_default()
    }

    fn list(&self, key: &str) -> &[Value] {
        self[key].as_array().map_or(&[], Vec::as_slice)
    }

    fn is_on(&self, key: &str) -> bool {
        self[key] == true || self[key] == "true"
    }

    fn fields(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
    }

    fn to_plain_text(&self) -> String {
        if self.is_null() { String::new() } else { to_text(self).into_owned() }
    }
}

/// Returns the first of `texts` that is not blank.
pub fn first_non_blank<'a>(texts: impl IntoIterator<Item = &'a str>) -> &'a str {
    texts.into_iter().map(str::trim).find(|text| !text.is_empty()).unwrap_or_default()
}
