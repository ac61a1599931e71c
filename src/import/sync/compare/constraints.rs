//! Compares what two schemas ask of one value: its type, its listed values and its bounds.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use serde_json::Value;

use super::changes::Changes;
use crate::openapi::Schema;

const LOWER_BOUNDS: [&str; 5] = ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"];
const UPPER_BOUNDS: [&str; 5] = ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"];
/// Any new value of these keywords can refuse an input that was allowed.
const RULES: [&str; 4] = ["pattern", "format", "multipleOf", "uniqueItems"];
/// These formats refuse nothing that the type alone, or a narrower format, allows in practice.
const WIDE_FORMATS: [&str; 4] = ["int64", "double", "float", "password"];
const VALUES_SHOWN: usize = 5;

/// Returns the types that a schema allows in any of its branches. It allows every type if there are none.
pub fn kinds(schema: &Schema) -> BTreeSet<String> {
    let schema = schema.with_all_branches();
    let declared =
        schema.all("type").flat_map(|kind| kind.as_array().map_or(std::slice::from_ref(kind), Vec::as_slice));
    let mut kinds = BTreeSet::from_iter(declared.filter_map(Value::as_str).map(str::to_lowercase));
    if kinds.is_empty() && !schema.kind().is_empty() {
        kinds.insert(schema.kind().to_owned());
    }
    if !kinds.is_empty() && schema.all("nullable").chain(schema.all("x-nullable")).any(|flag| flag == true) {
        kinds.insert("null".to_owned());
    }
    kinds
}

pub fn compare_input(place: &str, old: &Schema, new: &Schema, changes: &mut Changes) {
    let (before, after) = (kinds(old), kinds(new));
    if before != after {
        let is_kept = |kind: &String| after.contains(kind) || (kind == "integer" && after.contains("number"));
        let is_narrowed = !after.is_empty() && (before.is_empty() || !before.iter().all(is_kept));
        changes.add(retyped(place, &before, &after), is_narrowed);
    }
    compare_values(place, old, new, true, changes);
    for key in LOWER_BOUNDS.iter().chain(&UPPER_BOUNDS).chain(&RULES) {
        let (before, after) = (stated(old, key), stated(new, key));
        let is_lower = LOWER_BOUNDS.contains(key);
        let is_narrowed = match (before.and_then(Value::as_f64), after.and_then(Value::as_f64)) {
            _ if before == after => continue,
            (Some(before), Some(after)) if before == after => continue,
            (Some(before), Some(after)) if *key == "multipleOf" => before % after != 0.0,
            (Some(before), Some(after)) => (after > before) == is_lower,
            _ => after.is_some_and(|value| *key != "format" || !WIDE_FORMATS.iter().any(|wide| value == wide)),
        };
        match after {
            Some(value) => changes.add(format!("{place} now has the `{key}` {value}"), is_narrowed),
            None => changes.add(format!("{place} no longer has a `{key}`"), false),
        }
    }
    if new.get("additionalProperties") == false && old.get("additionalProperties") != false {
        changes.add(format!("{place} no longer takes properties that it does not list"), true);
    }
}

pub fn compare_response(place: &str, old: &Schema, new: &Schema, changes: &mut Changes) {
    let (before, mut after) = (kinds(old), kinds(new));
    if before != after {
        let message = retyped(place, &before, &after);
        // A value that can no longer be null surprises no client.
        after.extend(before.get("null").cloned());
        changes.add(message, !before.is_empty() && before != after);
    }
    compare_values(place, old, new, false, changes);
}

/// Returns the value of a keyword, unless it is absent or has no effect.
fn stated<'a>(schema: &Schema<'a>, key: &str) -> Option<&'a Value> {
    let value = schema.get(key);
    let is_empty_minimum = value == 0 && matches!(key, "minLength" | "minItems" | "minProperties");
    if value.is_null() || value == false || is_empty_minimum { None } else { Some(value) }
}

fn retyped(place: &str, before: &BTreeSet<String>, after: &BTreeSet<String>) -> String {
    let words = |kinds: &BTreeSet<String>| match Vec::from_iter(kinds.iter().map(String::as_str))[..] {
        [] => "any".to_owned(),
        ref names => names.join(" or "),
    };
    format!("the type of {place} changed from {} to {}", words(before), words(after))
}

fn compare_values(place: &str, old: &Schema, new: &Schema, is_input: bool, changes: &mut Changes) {
    if old.get("enum") == new.get("enum") && old.get("const") == new.get("const") {
        return;
    }
    match (listed_values(old), listed_values(new)) {
        (None, Some(after)) => changes.add(format!("{place} must now be one of {}", shown(after.iter())), is_input),
        (Some(_), None) => changes.add(format!("{place} is no longer limited to listed values"), false),
        (Some(before), Some(after)) => {
            if !before.is_subset(&after) {
                changes.add(format!("{place} can no longer be {}", shown(before.difference(&after))), is_input);
            }
            if !after.is_subset(&before) {
                changes.add(format!("{place} can now be {}", shown(after.difference(&before))), false);
            }
        }
        (None, None) => {}
    }
}

fn listed_values(schema: &Schema) -> Option<IndexSet<String>> {
    match (schema.get("const"), schema.get("enum")) {
        (Value::Null, listed) => Some(listed.as_array()?.iter().map(Value::to_string).collect()),
        (only, _) => Some([only.to_string()].into()),
    }
}

fn shown<'a>(values: impl Iterator<Item = &'a String>) -> String {
    let values = Vec::from_iter(values.map(String::as_str));
    match values.split_at_checked(VALUES_SHOWN) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => values.join(", "),
    }
}
