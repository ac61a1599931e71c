//! Parses a document that may be JSON or YAML, such as an API description.

use serde_json::Value;

use super::yaml;
use crate::error::{Code, Error, Result};

pub fn parse_data(text: &str) -> Result<Value> {
    let text = text.trim_start_matches('\u{feff}');
    let start = text.trim_start().get(.."<!doctype html".len()).unwrap_or_default().to_lowercase();
    if start == "<!doctype html" || start.starts_with("<html") {
        return Err(Error::new(Code::ParseError, "the source is an HTML page, not JSON or YAML")
            .hint("name the document that the page shows, such as `/openapi.json`"));
    }
    let as_yaml = || yaml::to_json(&text.replace("\r\n", "\n"));
    if !text.trim_start().starts_with(['{', '[']) {
        return as_yaml();
    }
    // YAML may also begin with a bracket, but if both parsers fail, the JSON error is the more useful one.
    serde_json::from_str(text).or_else(|json_error| {
        as_yaml().map_err(|_| {
            Error::new(Code::ParseError, format!("the source is not valid JSON: {json_error}"))
                .at_line(u32::try_from(json_error.line()).ok())
        })
    })
}
