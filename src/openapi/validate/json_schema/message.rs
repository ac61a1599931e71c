//! Words the library's errors as short sentences.

use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use jsonschema::paths::Location;
use jsonschema::{JsonType, JsonTypeSet, ValidationError};
use serde_json::Value;

use crate::model::lenient::LenientJson;

/// A longer value is not quoted at all. A part of it could be a part of a secret, which masking would not recognise.
const MAX_QUOTED_BYTES: usize = 80;
const MAX_OPTIONS: usize = 10;

/// A place where a value breaks its schema, with a sentence that says how.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Fault {
    pub pointer: String,
    /// This begins the sentence, and may quote the value, as in `"7"`.
    pub subject: String,
    /// This ends the sentence, and quotes nothing of the value, as in `is not an integer`.
    pub predicate: String,
}

impl Fault {
    /// Makes a fault of the value as a whole.
    pub(super) fn of(value: &Value, predicate: String) -> Self {
        Self { pointer: String::new(), subject: subject(value), predicate }
    }
}

/// Returns the faults that the error stands for.
pub fn faults(error: &ValidationError<'_>) -> Vec<Fault> {
    let path = error.instance_path();
    let fault = |pointer: &Location, subject: &str, predicate: &str| Fault {
        pointer: pointer.as_str().to_owned(),
        subject: subject.to_owned(),
        predicate: predicate.to_owned(),
    };
    match error.kind() {
        Kind::Required { property } => {
            vec![fault(&path.join(&property.to_plain_text()), "the required property", "is missing")]
        }
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            unexpected.iter().map(|name| fault(&path.join(name), "the property", "is not allowed")).collect()
        }
        Kind::PropertyNames { error } => {
            vec![fault(&path.join(&error.instance().to_plain_text()), "the property", "has a name that is not allowed")]
        }
        // Such a property is often a password, so its value is not quoted.
        Kind::Not { schema } if schema["writeOnly"] == true => {
            vec![fault(path, "the property", "is `writeOnly`, and must not be in a response")]
        }
        kind => vec![fault(path, &subject(error.instance()), &predicate(kind))],
    }
}

fn predicate(kind: &Kind) -> String {
    match kind {
        Kind::Type { kind: TypeKind::Single(only) } => wrong_type((*only).into()),
        Kind::Type { kind: TypeKind::Multiple(types) } => wrong_type(*types),
        Kind::FalseSchema => "is not allowed here".to_owned(),
        Kind::Constant { expected_value } => format!("is not {}", shortened(expected_value)),
        Kind::Enum { options } => format!("is not {}", one_of(options.as_array().map_or(&[], Vec::as_slice))),
        Kind::Format { format } if format.starts_with("int") => format!("is out of the range of {format}"),
        Kind::Format { format } => format!("is not a valid {format}"),
        Kind::Pattern { pattern } => format!("does not match the pattern `{pattern:.200}`"),
        Kind::Minimum { limit } => format!("is less than {limit}"),
        Kind::Maximum { limit } => format!("is greater than {limit}"),
        Kind::ExclusiveMinimum { limit } => format!("is not greater than {limit}"),
        Kind::ExclusiveMaximum { limit } => format!("is not less than {limit}"),
        Kind::MultipleOf { multiple_of } => format!("is not a multiple of {multiple_of}"),
        Kind::MinLength { limit } => format!("is shorter than the minimum length of {limit}"),
        Kind::MaxLength { limit } => format!("is longer than the maximum length of {limit}"),
        Kind::MinItems { limit } => format!("has fewer items than the minimum of {limit}"),
        Kind::MaxItems { limit } => format!("has more items than the maximum of {limit}"),
        Kind::MinProperties { limit } => format!("has fewer properties than the minimum of {limit}"),
        Kind::MaxProperties { limit } => format!("has more properties than the maximum of {limit}"),
        Kind::AdditionalItems { .. } | Kind::UnevaluatedItems { .. } => "has more items than are described".to_owned(),
        Kind::Contains | Kind::MinContains { .. } => "has too few items that match `contains`".to_owned(),
        Kind::MaxContains { .. } => "has too many items that match `contains`".to_owned(),
        Kind::UniqueItems => "has items that are equal".to_owned(),
        other => format!("breaks `{}`", other.keyword()),
    }
}

pub fn wrong_type(expected: JsonTypeSet) -> String {
    let mut types = Vec::from_iter(expected.iter());
    types.sort_by_key(|each| *each == JsonType::Null);
    let names = types.into_iter().map(|each| match each {
        JsonType::Null => "null".to_owned(),
        JsonType::Array | JsonType::Integer | JsonType::Object => format!("an {each}"),
        JsonType::Boolean | JsonType::Number | JsonType::String => format!("a {each}"),
    });
    format!("is not {}", Vec::from_iter(names).join(" or "))
}

/// Returns how a sentence refers to the value.
fn subject(value: &Value) -> String {
    match value {
        Value::Array(_) => "the array".to_owned(),
        Value::Object(_) => "the object".to_owned(),
        Value::String(text) if text.len() > MAX_QUOTED_BYTES => "the string".to_owned(),
        Value::Number(number) if number.as_str().len() > MAX_QUOTED_BYTES => "the number".to_owned(),
        _ => value.to_string(),
    }
}

fn one_of(options: &[Value]) -> String {
    let shown = Vec::from_iter(options.iter().take(MAX_OPTIONS).map(shortened)).join(", ");
    match options.len() {
        1 => shown,
        ..=MAX_OPTIONS => format!("one of {shown}"),
        count => format!("one of {shown} and {} more", count - MAX_OPTIONS),
    }
}

/// Writes a value from the description.
fn shortened(value: &Value) -> String {
    let text = value.to_string();
    if text.len() > MAX_QUOTED_BYTES { format!("{text:.MAX_QUOTED_BYTES$}…") } else { text }
}
