//! Treats users' JSON as JavaScript would, except that big integers stay exact.

use std::borrow::Cow;

use serde_json::{Number, Value};

const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// Returns whether JavaScript would round this integer.
pub fn is_big_integer(number: &Number) -> bool {
    let digits = number.as_str().trim_start_matches('-');
    digits.bytes().all(|byte| byte.is_ascii_digit())
        && digits.parse::<u64>().map_or(true, |size| size > MAX_SAFE_INTEGER)
}

/// Returns whether JavaScript would round a number anywhere in `value`.
pub fn holds_big_integer(value: &Value) -> bool {
    match value {
        Value::Number(number) => is_big_integer(number),
        Value::Array(items) => items.iter().any(holds_big_integer),
        Value::Object(fields) => fields.values().any(holds_big_integer),
        _ => false,
    }
}

/// Converts text as JavaScript's `Number(text)` does, if the result is finite. A big integer keeps its digits.
pub fn number_from(text: &str) -> Option<Number> {
    let text = text.trim();
    if let Some(exact) = text.parse::<Number>().ok().filter(|number| number.is_u64() || is_big_integer(number)) {
        return Some(exact);
    }
    let radix = match text.get(..2) {
        Some("0x" | "0X") => Some(16),
        Some("0o" | "0O") => Some(8),
        Some("0b" | "0B") => Some(2),
        _ => None,
    };
    let float = match radix {
        Some(_) if text[2..].starts_with('+') => return None,
        Some(radix) => u128::from_str_radix(&text[2..], radix).ok()? as f64,
        None if text.is_empty() => 0.0,
        None => text.parse().ok()?,
    };
    float_text(float)?.parse().ok()
}

fn float_text(float: f64) -> Option<String> {
    float.is_finite().then(|| ryu_js::Buffer::new().format_finite(float).to_owned())
}

/// Rewrites every number as JavaScript prints it, so `1.10` becomes `1.1`. Big integers are left alone.
pub fn respell_numbers(value: &mut Value) {
    match value {
        Value::Number(number) => {
            if let Some(respelled) = number_from(number.as_str()) {
                *number = respelled;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(respell_numbers),
        Value::Object(fields) => fields.values_mut().for_each(respell_numbers),
        _ => {}
    }
}

/// Returns a string unchanged, and any other value as compact JSON.
pub fn to_text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => Cow::Borrowed(text),
        other => Cow::Owned(other.to_string()),
    }
}

/// Returns the items of a list, or else the value as the only item.
pub fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// Lets `skip_serializing_if` leave out a count of nothing.
pub fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// Returns the fields of `first` followed by the fields of `second`.
pub fn joined(mut first: Value, second: Value) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}

/// Estimates how many bytes of memory a value holds.
pub fn weight(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(weight).sum(),
            Value::Object(fields) => fields.iter().map(|(key, field)| key.len() + weight(field)).sum(),
            _ => 0,
        }
}

/// Replaces every string inside `value`, including keys, for which `rewrite` returns a new one.
pub fn rewrite_texts<E>(
    value: &mut Value,
    rewrite: &mut impl FnMut(&str) -> Result<Option<String>, E>,
) -> Result<(), E> {
    match value {
        Value::String(text) => {
            if let Some(rewritten) = rewrite(text)? {
                *text = rewritten;
            }
        }
        Value::Array(items) => items.iter_mut().try_for_each(|item| rewrite_texts(item, rewrite))?,
        Value::Object(fields) => {
            for (key, mut field) in std::mem::take(fields) {
                rewrite_texts(&mut field, rewrite)?;
                fields.insert(rewrite(&key)?.unwrap_or(key), field);
            }
        }
        _ => {}
    }
    Ok(())
}

/// Reads an optional field in which `null` differs from having no value. The field must be left out when it is `None`.
pub fn null_is_a_value<'de, D, T>(deserializer: D) -> Result<Option<T>, D::Error>
where
    D: serde::Deserializer<'de>,
    T: serde::Deserialize<'de>,
{
    T::deserialize(deserializer).map(Some)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_becomes_the_number_that_javascript_reads() {
        for (text, expected) in [
            ("1.10", Some("1.1")),
            (" 007 ", Some("7")),
            ("1e3", Some("1000")),
            (".5", Some("0.5")),
            ("0x1F", Some("31")),
            ("", Some("0")),
            ("9007199254740993", Some("9007199254740993")),
            ("-123456789012345678901234", Some("-123456789012345678901234")),
            ("inf", None),
            ("NaN", None),
            ("1_000", None),
            ("1,5", None),
        ] {
            assert_eq!(number_from(text).as_ref().map(Number::as_str), expected, "{text:?}");
        }
    }
}
