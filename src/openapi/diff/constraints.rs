//! Compares what two schemas ask of one value: its type, its listed values and its bounds.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use serde_json::Value;

use super::changes::Changes;
use crate::openapi::Schema;

/// Each bound has its keyword, that of its exclusive form, and the sign that makes a tighter limit the greater one.
const BOUNDS: [(&str, &str, f64); 8] = [
    ("minimum", "exclusiveMinimum", 1.0),
    ("minLength", "", 1.0),
    ("minItems", "", 1.0),
    ("minProperties", "", 1.0),
    ("maximum", "exclusiveMaximum", -1.0),
    ("maxLength", "", -1.0),
    ("maxItems", "", -1.0),
    ("maxProperties", "", -1.0),
];
/// Any new value of these keywords can refuse an input that was allowed.
const RULES: [&str; 4] = ["pattern", "format", "multipleOf", "uniqueItems"];
/// These formats refuse nothing that the type alone, or a narrower format, allows in practice.
const WIDE_FORMATS: [&str; 4] = ["int64", "double", "float", "password"];
const VALUES_SHOWN: usize = 5;

/// The tightest of a schema's limits in one direction.
#[derive(Clone, Copy)]
struct Bound<'a> {
    /// This is the limit times its sign, and whether it is exclusive.
    tightness: (f64, bool),
    keyword: &'static str,
    limit: &'a Value,
}

pub fn compare_input(place: &str, old: &Schema, new: &Schema, changes: &mut Changes) {
    let (before, after) = (old.types(), new.types());
    if before != after {
        let is_narrowed = !after.is_empty() && (before.is_empty() || !before.iter().all(|kind| allows(&after, kind)));
        changes.add(retyped(place, &before, &after), is_narrowed);
    }
    compare_limits(place, old, new, changes);
}

/// Returns whether `new` has branches, and none of them takes all the values of some type that `old` took.
pub fn is_narrowed_by_branches(old: &Schema, new: &Schema) -> bool {
    let branches = new.branches();
    if branches.is_empty() || listed_values(new).is_some() {
        return false;
    }
    let is_as_wide = |branch: &&Schema| {
        let mut changes = Changes::default();
        compare_limits("", old, branch, &mut changes);
        !changes.is_breaking() && branch.required().is_subset(&old.required())
    };
    let wide = Vec::from_iter(branches.iter().filter(is_as_wide).map(Schema::types));
    // A branch for null is not among the branches.
    let is_lost = |kind: &String| kind != "null" && !wide.iter().any(|types| allows(types, kind));
    wide.is_empty() || old.types().iter().any(is_lost)
}

fn allows(types: &BTreeSet<String>, kind: &str) -> bool {
    types.is_empty() || types.contains(kind) || (kind == "integer" && types.contains("number"))
}

fn compare_limits(place: &str, old: &Schema, new: &Schema, changes: &mut Changes) {
    compare_values(place, old, new, true, changes);
    for keywords in BOUNDS {
        match (bound(old, keywords), bound(new, keywords)) {
            (Some(before), Some(after)) if before.tightness == after.tightness => {}
            (before, Some(Bound { tightness, keyword, limit })) => {
                let is_narrowed = before.is_none_or(|before| tightness > before.tightness);
                changes.add(format!("{place} now has the `{keyword}` {limit}"), is_narrowed);
            }
            (Some(Bound { keyword, .. }), None) => changes.add(format!("{place} no longer has a `{keyword}`"), false),
            (None, None) => {}
        }
    }
    for keyword in RULES {
        let (before, after) = (stated(old, keyword), stated(new, keyword));
        for value in after.iter().filter(|value| !before.contains(value)) {
            let divides =
                |earlier: &&Value| earlier.as_f64().zip(value.as_f64()).is_some_and(|(old, new)| old % new == 0.0);
            let is_wide_format = keyword == "format" && WIDE_FORMATS.iter().any(|wide| *value == wide);
            changes.add(
                format!("{place} now has the `{keyword}` {value}"),
                !is_wide_format && !before.iter().any(divides),
            );
        }
        if after.is_empty() && !before.is_empty() {
            changes.add(format!("{place} no longer has a `{keyword}`"), false);
        }
    }
    if new.get("additionalProperties") == false && old.get("additionalProperties") != false {
        changes.add(format!("{place} no longer takes properties that it does not list"), true);
    }
}

pub fn compare_response(place: &str, old: &Schema, new: &Schema, changes: &mut Changes) {
    let (before, mut after) = (old.types(), new.types());
    if before != after {
        let message = retyped(place, &before, &after);
        // A value that can no longer be null surprises no client.
        after.extend(before.get("null").cloned());
        changes.add(message, !before.is_empty() && before != after);
    }
    compare_values(place, old, new, false, changes);
}

/// Returns the values that the subschemas have for a keyword, without those that turn it off.
fn stated<'a>(schema: &Schema<'a>, keyword: &str) -> Vec<&'a Value> {
    schema.constraining().map(|part| &part[keyword]).filter(|value| !value.is_null() && **value != false).collect()
}

fn bound<'a>(
    schema: &Schema<'a>,
    (inclusive, exclusive, sign): (&'static str, &'static str, f64),
) -> Option<Bound<'a>> {
    let is_count = exclusive.is_empty();
    // Before 3.1, the exclusive keyword is a flag that changes the meaning of the inclusive one.
    let limits =
        schema.constraining().flat_map(|part| [(&part[inclusive], part[exclusive] == true), (&part[exclusive], true)]);
    let bounds = limits.filter_map(|(limit, is_exclusive)| {
        let keyword = if is_exclusive { exclusive } else { inclusive };
        Some(Bound { tightness: (limit.as_f64()? * sign, is_exclusive), keyword, limit })
    });
    let tightest = bounds.reduce(|one, other| if other.tightness > one.tightness { other } else { one })?;
    if is_count && sign > 0.0 && *tightest.limit == 0 { None } else { Some(tightest) }
}

fn retyped(place: &str, before: &BTreeSet<String>, after: &BTreeSet<String>) -> String {
    let words = |types: &BTreeSet<String>| {
        let mut names = Vec::from_iter(types.iter().map(String::as_str));
        names.sort_by_key(|name| *name == "null");
        if names.is_empty() { "any".to_owned() } else { names.join(" or ") }
    };
    format!("the type of {place} changed from {} to {}", words(before), words(after))
}

fn compare_values(place: &str, old: &Schema, new: &Schema, is_input: bool, changes: &mut Changes) {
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

/// Returns the values that the schema lists itself, or else in each of its branches.
fn listed_values(schema: &Schema) -> Option<IndexSet<String>> {
    own_values(schema).or_else(|| {
        let lists: Vec<_> = schema.branches().iter().map(own_values).collect::<Option<_>>()?;
        lists.into_iter().reduce(|all, more| &all | &more)
    })
}

fn own_values(schema: &Schema) -> Option<IndexSet<String>> {
    let lists = schema.constraining().filter_map(|part| match part.get("const") {
        Some(only) => Some(std::slice::from_ref(only)),
        None => part["enum"].as_array().map(Vec::as_slice),
    });
    lists.map(|list| IndexSet::from_iter(list.iter().map(Value::to_string))).reduce(|all, more| &all & &more)
}

fn shown<'a>(values: impl Iterator<Item = &'a String>) -> String {
    let values = Vec::from_iter(values.map(String::as_str));
    match values.split_at_checked(VALUES_SHOWN) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => values.join(", "),
    }
}
