//! Evaluates a plain path into `res`, as JavaScript would.

use std::borrow::Cow;

use serde_json::Value;

use super::received::Received;
use crate::blocking::offload_if_large;
use crate::model::{json, json_text};
use crate::variables::{Step, steps};

/// Every JavaScript object inherits these properties.
const INHERITED: [&str; 7] =
    ["constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable", "toLocaleString", "toString", "valueOf"];

/// A list or an object with more values than this is not parsed.
const MAX_PARSED_VALUES: usize = 100_000;
/// The same limit for a list of which only the length matters. Messages show no items of a list this long anyway.
const MAX_COUNTED_VALUES: usize = 1_000;

/// What the caller needs of a list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Items,
    Length,
}

/// What a path leads to.
pub enum PathValue {
    /// `None` is JavaScript's `undefined`.
    Parsed(Option<Value>),
    LargeList {
        length: usize,
    },
    LargeObject,
}

/// Returns `None` if only JavaScript can evaluate the expression.
pub fn evaluate(received: &Received, expression: &str, need: Need) -> Option<PathValue> {
    let steps = steps(expression.trim()).filter(|steps| steps.iter().all(is_plain))?;
    let [Step::Word("res"), property, rest @ ..] = steps.as_slice() else { return None };
    let response = &received.response;
    let json: Cow<'_, str> = match property.key() {
        "status" => response.status.to_string().into(),
        "statusText" => Value::from(response.status_text.as_str()).to_string().into(),
        "responseTime" => response.duration_ms.round().to_string().into(),
        "headers" => Value::from(received.headers()).to_string().into(),
        "body" => offload_if_large(response.body.len(), || received.body_as_json())?,
        _ => return None,
    };
    offload_if_large(json.len(), || follow(&json, rest, need))
}

/// Narrows the text step by step and parses only where the path ends, so a large body takes no further memory.
fn follow(mut json: &str, steps: &[Step<'_>], need: Need) -> Option<PathValue> {
    for (taken, step) in steps.iter().enumerate() {
        let (key, is_last) = (step.key(), taken + 1 == steps.len());
        let Some(members) = json_text::members(json, Some(key), step.index()) else {
            if !is_last || key != "length" {
                return None;
            }
            let text: String = serde_json::from_str(json).ok()?;
            return Some(PathValue::Parsed(Some(text.encode_utf16().count().into())));
        };
        let Some(member) = members.sought else {
            // A further step into `undefined` throws, and only JavaScript has the right message for that.
            return if is_last { missing_member(json, step, members.count) } else { None };
        };
        json = member;
    }
    let is_list = json.starts_with('[');
    let max_values = if is_list && need == Need::Length { MAX_COUNTED_VALUES } else { MAX_PARSED_VALUES };
    if json.len() > max_values && json_text::count_values(json.as_bytes()) > max_values {
        let length = json_text::members(json, None, None)?.count;
        return Some(if is_list { PathValue::LargeList { length } } else { PathValue::LargeObject });
    }
    let mut value = serde_json::from_str(json).ok()?;
    json::respell_numbers(&mut value);
    Some(PathValue::Parsed(Some(value)))
}

/// Returns what JavaScript finds under a key that is not among the `count` members of a list or an object.
fn missing_member(json: &str, step: &Step<'_>, count: usize) -> Option<PathValue> {
    let (key, is_list) = (step.key(), json.starts_with('['));
    if is_list && key == "length" {
        return Some(PathValue::Parsed(Some(count.into())));
    }
    let is_undefined =
        if is_list { step.index().is_some() } else { !INHERITED.contains(&key) && !key.starts_with("__") };
    is_undefined.then_some(PathValue::Parsed(None))
}

/// Returns whether JavaScript reads the step as the same key.
fn is_plain(step: &Step<'_>) -> bool {
    match *step {
        Step::Word(word) => {
            word.starts_with(|first: char| !first.is_ascii_digit())
                && word.chars().all(|each| each.is_ascii_alphanumeric() || each == '_' || each == '$')
        }
        Step::Bracketed(_) => step.index().is_some(),
        Step::Quoted(key) => !key.contains(['\\', '\n', '\r']),
    }
}
