//! Collects what a schema has through `$ref` and `allOf`.

use std::ptr;

use serde_json::Value;

use crate::model::lenient::LenientJson;
use crate::openapi::description::Description;

const MAX_PARTS: usize = 128;

/// Returns the schema itself, and all the schemas that it includes.
pub fn parts<'a>(description: &'a Description, schema: &'a Value) -> Vec<&'a Value> {
    included(description, schema, &["allOf"])
}

/// Returns the names of the properties that the schema or any of its branches describes.
pub fn possible_properties<'a>(description: &'a Description, schema: &'a Value) -> impl Iterator<Item = &'a str> {
    let parts = included(description, schema, &["allOf", "oneOf", "anyOf"]);
    parts.into_iter().flat_map(|part| part["properties"].fields().map(|(name, _)| name))
}

fn included<'a>(description: &'a Description, schema: &'a Value, keywords: &[&str]) -> Vec<&'a Value> {
    let mut parts = vec![schema];
    let mut next = 0;
    while let Some(&part) = parts.get(next) {
        next += 1;
        let target = part["$ref"].as_str().and_then(|reference| description.target(reference));
        for inner in target.into_iter().chain(keywords.iter().flat_map(|keyword| part.list(keyword))) {
            if parts.len() == MAX_PARTS {
                return parts;
            }
            if !parts.iter().any(|known| ptr::eq(*known, inner)) {
                parts.push(inner);
            }
        }
    }
    parts
}
