//! Reading JSON that may not keep to its schema: what is missing or of another type is empty.

use serde_json::Value;

use crate::model::json::to_text;

pub trait Loose {
    fn text(&self, key: &str) -> &str;
    fn list(&self, key: &str) -> &[Value];
    fn is_on(&self, key: &str) -> bool;
    fn fields(&self) -> impl Iterator<Item = (&str, &Value)>;
    /// Text as it is, null as nothing, and the rest as JSON.
    fn spelled(&self) -> String;
}

impl Loose for Value {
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

    fn spelled(&self) -> String {
        if self.is_null() { String::new() } else { to_text(self).into_owned() }
    }
}

/// The first of `texts` that is not blank.
pub fn first_filled<'a>(texts: impl IntoIterator<Item = &'a str>) -> &'a str {
    texts.into_iter().map(str::trim).find(|text| !text.is_empty()).unwrap_or_default()
}
