//! What scripts and assertions found.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;

use super::json::null_is_a_value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Fail,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    PreRequest,
    PostResponse,
    Tests,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestResult {
    pub description: String,
    pub status: Verdict,
    pub phase: Phase,
    pub error: Option<String>,
    #[serde(default, deserialize_with = "null_is_a_value")]
    pub expected: Option<Value>,
    #[serde(default, deserialize_with = "null_is_a_value")]
    pub actual: Option<Value>,
    pub file: Option<String>,
    pub line: Option<u32>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AssertionResult {
    pub name: String,
    pub value: String,
    pub status: Verdict,
    pub error: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
}

/// One call of `console`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LogLine {
    pub level: String,
    pub message: String,
}

/// Defines the operators together with the list of their names, so that the two cannot differ.
macro_rules! operators {
    ($($variant:ident = $name:literal,)*) => {
        /// An assertion's operator.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        pub enum Operator {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Operator {
            pub const NAMES: &[&str] = &[$($name),*];
        }
    };
}

operators! {
    Eq = "eq",
    Neq = "neq",
    Gt = "gt",
    Gte = "gte",
    Lt = "lt",
    Lte = "lte",
    In = "in",
    NotIn = "notIn",
    Contains = "contains",
    NotContains = "notContains",
    Length = "length",
    Matches = "matches",
    NotMatches = "notMatches",
    StartsWith = "startsWith",
    EndsWith = "endsWith",
    Between = "between",
    IsEmpty = "isEmpty",
    IsNotEmpty = "isNotEmpty",
    IsNull = "isNull",
    IsUndefined = "isUndefined",
    IsDefined = "isDefined",
    IsTruthy = "isTruthy",
    IsFalsy = "isFalsy",
    IsJson = "isJson",
    IsNumber = "isNumber",
    IsString = "isString",
    IsBoolean = "isBoolean",
    IsArray = "isArray",
}

impl Operator {
    pub fn named(word: &str) -> Option<Self> {
        Self::deserialize(serde::de::value::StrDeserializer::<serde::de::value::Error>::new(word)).ok()
    }

    /// Splits an assertion's value into operator and operand. With no operator, the whole value is the operand of `eq`.
    pub fn split(value: &str) -> (Self, &str) {
        let value = value.trim();
        let (word, operand) = value.split_once(' ').unwrap_or((value, ""));
        Self::named(word).map_or((Self::Eq, value), |operator| (operator, operand))
    }
}
