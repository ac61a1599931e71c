//! Translates the keywords that hold no schema.

use std::sync::LazyLock;

use indexmap::IndexSet;
use regex::Regex;
use serde_json::{Map, Value};

use crate::model::json::one_or_many;

const TYPES: [&str; 7] = ["array", "boolean", "integer", "null", "number", "object", "string"];
/// `date-time` is checked too, as a unit of its own. Every other format passes.
const CHECKED_FORMATS: [&str; 8] = ["date", "uuid", "email", "uri", "ipv4", "ipv6", "int32", "int64"];

/// Adds the keyword to `translated`, unless it constrains nothing. An error says what is wrong with its value.
pub fn translate(
    schema: &Value,
    keyword: &str,
    value: &Value,
    translated: &mut Map<String, Value>,
) -> Result<(), &'static str> {
    let (keyword, value) = match keyword {
        // Swagger's `file` is any content.
        "type" if value == "file" => return Ok(()),
        "type" => (keyword, types(value).ok_or("is not a type of JSON Schema")?),
        "format" if is_checked_format(value) => (keyword, value.clone()),
        "const" => (keyword, value.clone()),
        "enum" => (keyword, checked(value, value.as_array().is_some_and(|all| !all.is_empty()), "lists no values")?),
        "uniqueItems" => (keyword, checked(value, value.is_boolean(), "is not a boolean")?),
        // Before 3.1, these are flags that change the meaning of `minimum` and `maximum`.
        "exclusiveMinimum" | "exclusiveMaximum" if value.is_boolean() => return Ok(()),
        "minimum" if schema["exclusiveMinimum"] == true => ("exclusiveMinimum", number(value)?),
        "maximum" if schema["exclusiveMaximum"] == true => ("exclusiveMaximum", number(value)?),
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => (keyword, number(value)?),
        "multipleOf" => (keyword, checked(value, value.as_f64() > Some(0.0), "is not a number above 0")?),
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties" | "minContains"
        | "maxContains" => {
            let is_count = value.as_f64().is_some_and(|count| count >= 0.0 && count.fract() == 0.0);
            (keyword, checked(value, is_count, "is not a count")?)
        }
        "$dynamicRef" | "$recursiveRef" => return Err("is not supported"),
        _ => return Ok(()),
    };
    translated.insert(keyword.to_owned(), value);
    Ok(())
}

pub fn is_checked_format(value: &Value) -> bool {
    CHECKED_FORMATS.iter().any(|format| value == format)
}

/// JavaScript reads the hyphen in a class such as `[\w-.]` as itself, while the library takes it for a faulty range.
pub fn with_literal_hyphens(pattern: &str) -> String {
    static CLASS_THEN_HYPHEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(\[[^\]]*\\[wds])-([^\]])").expect("the pattern is valid"));
    CLASS_THEN_HYPHEN.replace_all(pattern, r"$1\-$2").into_owned()
}

/// Reads a list of property names, and drops those that are repeated.
pub fn names(list: &Value) -> Option<IndexSet<&str>> {
    list.as_array()?.iter().map(Value::as_str).collect()
}

fn types(value: &Value) -> Option<Value> {
    let known = |name: &Value| {
        // YAML reads the name `null` as a null, unless it is quoted. Some generators write `String`.
        let name = if name.is_null() { "null" } else { name.as_str()? };
        TYPES.into_iter().find(|known| known.eq_ignore_ascii_case(name))
    };
    let listed = one_or_many(value);
    let types: IndexSet<_> = listed.iter().map(known).collect::<Option<_>>()?;
    (!types.is_empty()).then(|| types.into_iter().collect())
}

fn number(value: &Value) -> Result<Value, &'static str> {
    checked(value, value.is_number(), "is not a number")
}

fn checked(value: &Value, is_sound: bool, problem: &'static str) -> Result<Value, &'static str> {
    if is_sound { Ok(value.clone()) } else { Err(problem) }
}
