//! The rows of a request's tables: headers, params, variables and assertions.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;

use super::yes;

/// A `.bru` annotation other than a type or a description, which have fields of their own.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct Annotation {
    pub name: String,
    pub value: Option<String>,
}

/// A header, a form field or an assertion. In an assertion, `name` is the left side and `value` is the operator with
/// its operand.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub name: String,
    #[serde(default)]
    pub value: String,
    #[serde(default = "yes")]
    pub enabled: bool,
    pub description: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub annotations: Vec<Annotation>,
}

impl Entry {
    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self { name: name.into(), value: value.into(), enabled: true, description: None, annotations: Vec::new() }
    }
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Param {
    pub name: String,
    #[serde(default)]
    pub value: String,
    /// A `.yml` file may omit the kind.
    #[serde(rename = "type")]
    pub kind: Option<ParamKind>,
    #[serde(default = "yes")]
    pub enabled: bool,
    pub description: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub annotations: Vec<Annotation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ParamKind {
    Query,
    Path,
}

impl Param {
    /// A param without a kind belongs to the query.
    pub fn is_path(&self) -> bool {
        self.kind == Some(ParamKind::Path)
    }
}

/// A variable of a request, a folder or a collection. The value of a post-response variable is an expression.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Variable {
    pub name: String,
    /// The value is text, unless `data_type` is set and the text could be converted to that type.
    #[serde(default = "empty_text")]
    pub value: Value,
    #[serde(default = "yes")]
    pub enabled: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub local: bool,
    pub data_type: Option<DataType>,
    pub description: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub annotations: Vec<Annotation>,
}

/// Replaces each character that Bruno's scripts refuse in a variable name with `_`.
pub fn variable_name(name: &str) -> String {
    name.replace(|letter: char| !letter.is_alphanumeric() && !"_-.".contains(letter), "_")
}

impl Variable {
    pub fn new(name: impl Into<String>, value: Value) -> Self {
        Self {
            name: name.into(),
            data_type: DataType::of(&value),
            value,
            enabled: true,
            local: false,
            description: None,
            annotations: Vec::new(),
        }
    }
}

pub(super) fn empty_text() -> Value {
    Value::String(String::new())
}

/// The declared type of a variable that is not text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DataType {
    Number,
    Boolean,
    Object,
}

impl DataType {
    pub fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Number(_) => Some(Self::Number),
            Value::Bool(_) => Some(Self::Boolean),
            Value::Array(_) | Value::Object(_) => Some(Self::Object),
            Value::String(_) | Value::Null => None,
        }
    }

    /// Converts `text` to this type. Text that cannot be converted stays text.
    pub fn convert(self, text: &str) -> Value {
        let converted = match self {
            Self::Number if text.trim().is_empty() => None,
            Self::Number => super::json::number_from(text).map(Value::Number),
            Self::Boolean => text.parse().ok().map(Value::Bool),
            Self::Object => {
                serde_json::from_str(text).ok().filter(|value: &Value| value.is_object() || value.is_array())
            }
        };
        converted.unwrap_or_else(|| text.into())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Vars {
    pub req: Vec<Variable>,
    pub res: Vec<Variable>,
}
