//! Names the parts of a description that a collection has no place for.

use crate::import::warnings::Warnings;
use crate::model::lenient::LenientJson;
use crate::openapi::{BrokenReference, Description, Operation};

/// OpenAPI 3.2 describes a body that is a sequence of items with these keys.
const SEQUENCE_KEYS: [&str; 3] = ["itemSchema", "itemEncoding", "prefixEncoding"];

pub fn warn_of_broken_references(description: &Description, warnings: &mut Warnings) {
    for BrokenReference { reference, place, problem, .. } in &description.broken_references {
        warnings.add_for(&format!("{reference} at {place}"), format!("a `$ref` {problem}"));
    }
}

pub fn warn_of_description(description: &Description, warnings: &mut Warnings) {
    let root = description.root();
    warnings.enter("");
    for (name, _) in root["webhooks"].fields().chain(root["x-webhooks"].fields()) {
        warnings.add_for(name, "webhooks are requests that the API sends, and are not imported");
    }
    for tag in root.list("tags").iter().filter(|tag| tag.get("parent").is_some()) {
        warnings.add_for(tag.text("name"), "a tag's `parent` is not carried over, so its folder lies at the top");
    }
    if root.get("$self").is_some() {
        warnings.add("`$self` is not used: a `$ref` is resolved against the file that holds it");
    }
}

pub fn warn_of_operation(description: &Description, operation: &Operation, warnings: &mut Warnings) {
    if description.at(&operation.pointer)["callbacks"].fields().next().is_some() {
        warnings.add("callbacks are requests that the API sends, and are not imported");
    }
    for media in operation.body.iter().flat_map(|body| &body.content) {
        for key in SEQUENCE_KEYS.iter().filter(|key| description.at(&media.pointer).get(key).is_some()) {
            warnings.add(format!("a request body's `{key}` is not carried over, so write its items by hand"));
        }
    }
}
