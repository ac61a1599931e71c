//! Finds the places in which two JSON values differ.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::{Number, Value};
use serde_json_path::JsonPath;

/// A result lists this many changes. The rest are only counted.
const MAX_CHANGES: usize = 50;

/// One side is missing if only the other has something at `path`.
#[serde_with::skip_serializing_none]
#[derive(Debug, PartialEq, Serialize)]
pub struct Change {
    pub path: String,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

#[derive(Default)]
pub(super) struct Changes {
    pub listed: Vec<Change>,
    pub unlisted: usize,
}

impl Changes {
    /// Adds a change, unless the two sides are equal.
    pub fn compare<T: PartialEq + Serialize>(&mut self, path: &str, before: Option<T>, after: Option<T>) {
        if before == after {
            return;
        }
        if self.listed.len() == MAX_CHANGES {
            self.unlisted += 1;
            return;
        }
        let [before, after] = [before, after].map(|side| side.and_then(|value| serde_json::to_value(value).ok()));
        self.listed.push(Change { path: path.to_owned(), before, after });
    }

    /// Adds each difference between two documents, except in the values that `ignore` selects in either.
    pub fn compare_documents(&mut self, before: &Value, after: &Value, ignore: &[JsonPath]) {
        let selected = ignore.iter().flat_map(|path| [path.query(before), path.query(after)]).flatten();
        let ignored = selected.map(std::ptr::from_ref).collect();
        Walk { ignored, path: "$".to_owned(), changes: self }.visit(Some(before), Some(after));
    }
}

struct Walk<'a> {
    /// Values are known by their addresses, because equal values in other places are not ignored.
    ignored: HashSet<*const Value>,
    path: String,
    changes: &'a mut Changes,
}

impl Walk<'_> {
    /// The recursion is as deep as the values, whose nesting the JSON parser limits.
    fn visit(&mut self, before: Option<&Value>, after: Option<&Value>) {
        if before.into_iter().chain(after).any(|value| self.ignored.contains(&std::ptr::from_ref(value))) {
            return;
        }
        match (before, after) {
            (Some(Value::Object(before)), Some(Value::Object(after))) => {
                for key in before.keys().chain(after.keys().filter(|key| !before.contains_key(*key))) {
                    self.descend(&key_step(key), before.get(key), after.get(key));
                }
            }
            (Some(Value::Array(before)), Some(Value::Array(after))) => {
                for index in 0..before.len().max(after.len()) {
                    self.descend(&format!("[{index}]"), before.get(index), after.get(index));
                }
            }
            (Some(Value::Number(before)), Some(Value::Number(after))) if is_same_number(before, after) => {}
            _ => self.changes.compare(&self.path, before, after),
        }
    }

    fn descend(&mut self, step: &str, before: Option<&Value>, after: Option<&Value>) {
        let length = self.path.len();
        self.path += step;
        self.visit(before, after);
        self.path.truncate(length);
    }
}

/// `1.0` and `1` are the same number. Floats would also make long numbers equal that differ in a late digit.
fn is_same_number(one: &Number, other: &Number) -> bool {
    Decimal::of(one).is_some_and(|one| Some(one) == Decimal::of(other))
}

/// A number as its significant digits and a power of ten.
#[derive(Default, PartialEq)]
struct Decimal {
    is_negative: bool,
    digits: String,
    exponent: i64,
}

impl Decimal {
    /// Returns `None` if the exponent is out of range.
    fn of(number: &Number) -> Option<Self> {
        let text = number.as_str();
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all_digits = format!("{whole}{fraction}");
        let digits = all_digits.trim_end_matches('0');
        let shift = (all_digits.len() - digits.len()) as i64 - fraction.len() as i64;
        match digits.trim_start_matches(['-', '0']) {
            "" => Some(Self::default()),
            digits => Some(Self {
                is_negative: text.starts_with('-'),
                digits: digits.to_owned(),
                exponent: exponent.parse::<i64>().ok()?.checked_add(shift)?,
            }),
        }
    }
}

/// Writes a key as a step of a JSONPath, so that a change's path can be passed back as one to ignore.
fn key_step(key: &str) -> String {
    let is_word = key.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if is_word && key.starts_with(|first: char| !first.is_ascii_digit()) {
        format!(".{key}")
    } else {
        format!("[{}]", Value::from(key))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn changes(before: &Value, after: &Value, ignore: &[&str]) -> Value {
        let ignore = Vec::from_iter(ignore.iter().map(|path| JsonPath::parse(path).unwrap()));
        let mut changes = Changes::default();
        changes.compare_documents(before, after, &ignore);
        json!(changes.listed)
    }

    #[test]
    fn a_missing_value_differs_from_null() {
        let found = changes(&json!({"a": null, "list": [1]}), &json!({"list": [1, null], "b": 2}), &[]);
        let expected =
            json!([{"path": "$.a", "before": null}, {"path": "$.list[1]", "after": null}, {"path": "$.b", "after": 2}]);
        assert_eq!(found, expected);
    }

    #[test]
    fn numbers_are_compared_by_their_exact_value() {
        let differs =
            |one: &str, other: &str| changes(&one.parse().unwrap(), &other.parse().unwrap(), &[]) != json!([]);
        for (one, other) in [("1", "1.0"), ("100", "1e2"), ("0.050", "5E-2"), ("-0.0", "0"), ("-1.5", "-15e-1")] {
            assert!(!differs(one, other), "{one} and {other}");
        }
        for (one, other) in
            [("1", "10"), ("1", "-1"), ("0.1", "0.01"), ("1.000000000000000001", "1.000000000000000002")]
        {
            assert!(differs(one, other), "{one} and {other}");
        }
    }

    #[test]
    fn the_path_of_a_change_ignores_exactly_that_change() {
        for key in ["plain", "", "1st", "two words", "it's", "a.b", "say \"hi\"", "back\\slash", "line\nbreak", "é"] {
            let (before, after) = (json!({key: [1], "other": [1]}), json!({key: [2], "other": [2]}));
            let path = changes(&before, &after, &[])[0]["path"].clone();
            let rest = changes(&before, &after, &[path.as_str().unwrap()]);
            assert_eq!(rest, json!([{"path": "$.other[0]", "before": 1, "after": 2}]), "{key:?}");
        }
    }
}
