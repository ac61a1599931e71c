//! Finds a `$ref` that leads nowhere, at a place where the old version of a description could be read.

use super::pairing::Pairing;
use crate::model::lenient::LenientJson;
use crate::openapi::bundle::BUNDLED;
use crate::openapi::{BrokenReference, Description};

/// These keywords hold text or values, and no part of an operation.
const DATA_KEYWORDS: [&str; 7] = ["description", "summary", "example", "examples", "default", "const", "enum"];
/// The keys in these objects are names, and no keywords.
const NAME_MAPS: [&str; 7] = ["properties", "schemas", "definitions", "responses", "headers", "parameters", BUNDLED];

/// A comparison would take what such a reference stands for as removed.
pub fn newly_broken_reference<'a>(
    old: &Description,
    new: &'a Description,
    pairing: &Pairing,
) -> Option<&'a BrokenReference> {
    if new.broken_references.is_empty() {
        return None;
    }
    // An operation that has moved lies at another place in each document.
    let operations = pairing.pairs(&old.operations, &new.operations);
    let operations = operations.map(|[before, after]| [old.at(&before.pointer), new.at(&after.pointer)]);
    let mut pending = Vec::from_iter(operations.chain([[old.root(), new.root()]]).map(|values| (values, "")));
    while let Some(([before, after], own_key)) = pending.pop() {
        let Some(reference) = after["$ref"].as_str() else {
            let before = old.resolve(before);
            let items = before.as_array().into_iter().flatten().zip(after.as_array().into_iter().flatten());
            pending.extend(items.map(|(before, after)| ([before, after], "")));
            let fields = after.fields().filter(|(key, _)| NAME_MAPS.contains(&own_key) || !is_data(key));
            pending.extend(fields.filter_map(|(key, after)| Some(([before.get(key)?, after], key))));
            continue;
        };
        if new.resolve(after).is_null()
            && !old.resolve(before).is_null()
            && let Some(broken) = new.broken_references.iter().find(|broken| broken.rewritten == reference)
        {
            return Some(broken);
        }
    }
    None
}

fn is_data(key: &str) -> bool {
    DATA_KEYWORDS.contains(&key) || (key.starts_with("x-") && key != BUNDLED)
}
