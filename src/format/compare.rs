//! Compares two definitions, field by field. An absent, null, empty or default value is the same value.

use std::fmt::Write;

use serde::Serialize;
use serde_json::{Map, Value};

use crate::model::json::respell_numbers;

/// Whether two definitions mean the same, so that saving one over the other changes no byte.
#[cfg(test)]
pub fn same<T: Serialize>(one: &T, other: &T) -> bool {
    differences(&definition(one), &definition(other), in_order).is_empty()
}

pub(super) fn definition<T: Serialize>(value: &T) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

/// A field that has another value than it was asked to have. Lists of unequal length differ as a whole.
#[derive(Debug)]
pub(super) struct Difference<'a> {
    /// Such as `request.headers[2].value`.
    pub path: String,
    pub asked: &'a Value,
    pub found: &'a Value,
}

impl Difference<'_> {
    /// Whether the path has these keys in a row, leaving out indexes: `headers.value`, or just `auth`.
    pub fn is_in(&self, keys: &str) -> bool {
        let path: Vec<_> = self.path.split('.').map(|step| step.split('[').next().unwrap_or(step)).collect();
        let keys: Vec<_> = keys.split('.').collect();
        path.windows(keys.len()).any(|window| window == keys)
    }

    /// Whether nothing was asked for, and reading supplied a value.
    pub fn is_filled_in(&self) -> bool {
        is_empty(self.asked)
    }

    /// Whether the field was left out.
    pub fn is_dropped(&self) -> bool {
        is_empty(self.found)
    }

    /// Whether both are text that differs only in line endings, or in blanks at the edges of lines.
    pub fn is_spacing(&self) -> bool {
        fn words(value: &Value) -> Option<impl Iterator<Item = &str>> {
            let text = if value.is_null() { "" } else { value.as_str()? };
            let lines = text.split(['\n', '\r']).map(|line| line.trim().trim_matches('\u{feff}').trim());
            Some(lines.filter(|line| !line.is_empty()))
        }
        words(self.asked).zip(words(self.found)).is_some_and(|(asked, found)| asked.eq(found))
    }
}

/// Sorts the items of a list before they are compared, for a file that keeps them in groups.
pub(super) type Rank = fn(&Value) -> u8;

pub(super) fn in_order(_: &Value) -> u8 {
    0
}

pub(super) fn differences<'a>(asked: &'a Value, found: &'a Value, rank: Rank) -> Vec<Difference<'a>> {
    let mut walk = Walk { rank, path: String::new(), differences: Vec::new() };
    walk.compare(Place::TOP, asked, found);
    walk.differences
}

/// `new`, with the very value of `old` wherever the two mean the same.
pub(super) fn with_unchanged_kept(old: &Value, mut new: Value) -> Value {
    keep(Place::TOP, old, &mut new);
    new
}

fn keep(place: Place, old: &Value, new: &mut Value) {
    let mut walk = Walk { rank: in_order, path: String::new(), differences: Vec::new() };
    walk.compare(place, old, new);
    if walk.differences.is_empty() {
        return new.clone_from(old);
    }
    match (old, new) {
        _ if place.is_data() => {}
        (Value::Object(old), Value::Object(new)) => {
            for (key, old) in old {
                let was_absent = !new.contains_key(key);
                let field = new.entry(key).or_insert(Value::Null);
                keep(place.of(key), old, field);
                if was_absent && field != old {
                    new.swap_remove(key);
                }
            }
            new.retain(|key, field| old.contains_key(key) || !place.of(key).is_unset(field));
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).for_each(|(old, new)| keep(place, old, new));
        }
        _ => {}
    }
}

/// Where a value stands, as far as that decides what it means.
#[derive(Clone, Copy)]
struct Place<'a> {
    key: &'a str,
    /// A collection's config is the user's own JSON, whose keys have no defaults that we know.
    in_config: bool,
}

impl Place<'_> {
    const TOP: Self = Self { key: "", in_config: false };

    fn of(self, key: &str) -> Place<'_> {
        Place { key, in_config: self.in_config || key == "brunoConfig" }
    }

    /// The value of a variable, in which a null or an empty list counts.
    fn is_data(self) -> bool {
        self.key == "value"
    }

    fn is_unset(self, value: &Value) -> bool {
        match (self.key, value) {
            (_, Value::Object(fields)) => fields.iter().all(|(key, field)| self.of(key).is_unset(field)),
            _ if is_empty(value) => true,
            _ if self.in_config => false,
            // Of the fields called `enabled`, only an app's can be absent.
            ("encodeUrl" | "includeBodyHash" | "pkce" | "autoRefreshToken" | "enabled", _) => value == false,
            ("followRedirects" | "autoFetchToken", _) => value == true,
            ("timeout" | "keepAliveInterval", _) => value == 0,
            ("maxRedirects", _) => value == 5,
            ("privateKeyType", _) => value == "text",
            ("tokenSource", _) => value == "access_token",
            _ => false,
        }
    }
}

fn is_empty(value: &Value) -> bool {
    value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty)
}

struct Walk<'a> {
    rank: Rank,
    path: String,
    differences: Vec<Difference<'a>>,
}

impl<'a> Walk<'a> {
    fn compare(&mut self, place: Place, asked: &'a Value, found: &'a Value) {
        let is_container = |value: &Value| value.is_object() || value.is_array();
        let is_same = match (asked, found) {
            _ if asked == found => true,
            _ if place.is_data() && (is_container(asked) || is_container(found)) => {
                respelled(asked) == respelled(found)
            }
            (Value::Object(_), Value::Object(_) | Value::Null) | (Value::Null, Value::Object(_)) => {
                return self.compare_fields(place, asked.as_object(), found.as_object());
            }
            (Value::Array(_), Value::Array(_) | Value::Null) | (Value::Null, Value::Array(_)) => {
                self.compare_items(place, asked, found)
            }
            (Value::Number(_), Value::Number(_)) => respelled(asked) == respelled(found),
            _ => place.is_unset(asked) && place.is_unset(found),
        };
        if !is_same {
            self.differences.push(Difference { path: self.path.clone(), asked, found });
        }
    }

    fn compare_fields(&mut self, place: Place, asked: Option<&'a Fields>, found: Option<&'a Fields>) {
        let field = |fields: Option<&'a Fields>, key: &str| fields.and_then(|fields| fields.get(key));
        let keys = |fields: Option<&'a Fields>| fields.into_iter().flat_map(Map::keys);
        let length = self.path.len();
        for key in keys(asked).chain(keys(found).filter(|key| field(asked, key).is_none())) {
            self.path.extend([if length == 0 { "" } else { "." }, key]);
            let [asked, found] = [asked, found].map(|fields| field(fields, key).unwrap_or(&Value::Null));
            self.compare(place.of(key), asked, found);
            self.path.truncate(length);
        }
    }

    /// False if they cannot be compared one by one.
    fn compare_items(&mut self, place: Place, asked: &'a Value, found: &'a Value) -> bool {
        let [asked, found] = [asked, found].map(|list| {
            let items = list.as_array().into_iter().flatten().enumerate();
            let mut items: Vec<_> = items.filter(|(_, item)| !repeats_a_field(place, item)).collect();
            items.sort_by_cached_key(|(_, item)| (self.rank)(item));
            items
        });
        if asked.len() != found.len() {
            return false;
        }
        let length = self.path.len();
        for ((index, asked), (_, found)) in asked.into_iter().zip(found) {
            let _ = write!(self.path, "[{index}]");
            self.compare(place, asked, found);
            self.path.truncate(length);
        }
        true
    }
}

type Fields = Map<String, Value>;

/// Bruno's own definitions have a description and a type both as a field and as an annotation.
fn repeats_a_field(place: Place, item: &Value) -> bool {
    let name = item["name"].as_str();
    place.key == "annotations" && matches!(name, Some("description" | "string" | "number" | "boolean" | "object"))
}

fn respelled(value: &Value) -> Value {
    let mut value = value.clone();
    respell_numbers(&mut value);
    value
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_means_something_else_differs() {
        for (asked, found, paths) in [
            (json!({"a": null, "b": "", "c": {"d": []}, "timeout": 0}), json!({}), vec![]),
            (json!({"a": [{"b": 1}, {"b": 2}]}), json!({"a": [{"b": 1}, {"b": 3}], "c": 1}), vec!["a[1].b", "c"]),
            (json!({"a": [1]}), json!({"a": [1, 2]}), vec!["a"]),
            (json!({"value": {"a": null}}), json!({"value": {}}), vec!["value"]),
            (json!({"forwardAuthorizationHeader": true}), json!({}), vec!["forwardAuthorizationHeader"]),
            (json!({"brunoConfig": {"enabled": false}}), json!({}), vec!["brunoConfig.enabled"]),
            (json!({"annotations": [{"name": "number"}]}), json!({}), vec![]),
        ] {
            let differences = differences(&asked, &found, in_order);
            assert_eq!(differences.iter().map(|difference| &difference.path).collect::<Vec<_>>(), paths);
        }
    }
}
