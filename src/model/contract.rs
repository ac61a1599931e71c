//! What holding a response to an OpenAPI description finds.

use std::fmt;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::json::is_zero;
use super::outcome::Verdict;

/// A result keeps this many violations, and only counts the rest.
pub const MAX_VIOLATIONS: usize = 20;

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ContractResult {
    /// This is the operation that the request matched, such as `GET /pets/{id}`.
    pub operation: String,
    /// The operation lists the response's status under this code or range. Only coverage reads it, and views leave it out.
    pub listed_status: Option<String>,
    pub violations: Vec<Violation>,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub more_violations: usize,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Violation {
    pub rule: ContractRule,
    /// This is a JSON Pointer into the body. Only a violation of [`ContractRule::Schema`] has one.
    pub pointer: Option<String>,
    /// A message that quotes a value of the body begins with that value, as JSON.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ContractRule {
    Status,
    ContentType,
    Header,
    Body,
    Schema,
}

/// An operation with the statuses that it lists, such as `200` and `4XX`. `default` is not among them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DescribedOperation {
    pub name: String,
    pub statuses: Vec<String>,
}

impl DescribedOperation {
    /// Estimates the memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.name.len() + self.statuses.len() * size_of::<String>()
    }
}

impl ContractResult {
    pub fn is_violated(&self) -> bool {
        !self.violations.is_empty()
    }

    pub fn verdict(&self) -> Verdict {
        if self.is_violated() { Verdict::Fail } else { Verdict::Pass }
    }

    /// Returns the name under which reports list this result among a request's tests.
    pub fn title(&self) -> String {
        format!("conforms to {}", self.operation)
    }

    /// The text quotes no value, so that responses with the same fault are grouped under one cause.
    pub fn first_violation(&self) -> Option<String> {
        let mut first = self.violations.first()?.clone();
        first.hide_value();
        Some(first.to_string())
    }

    /// Returns a line for each violation, and one that counts those that were not kept.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::from_iter(self.violations.iter().map(Violation::to_string));
        if self.more_violations > 0 {
            lines.push(format!("… and {} more", self.more_violations));
        }
        lines
    }

    /// Returns the message of the check as a test, if it failed.
    pub fn failure(&self) -> Option<String> {
        self.is_violated().then(|| self.lines().join("\n"))
    }
}

impl Violation {
    /// Takes the value that the message quotes out of it.
    pub fn hide_value(&mut self) {
        let mut values = serde_json::Deserializer::from_str(&self.message).into_iter::<IgnoredAny>();
        if let Some(Ok(_)) = values.next() {
            let end = values.byte_offset();
            self.message.replace_range(..end, "the value");
        }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.pointer.as_deref() {
            None => formatter.write_str(&self.message),
            Some("") => write!(formatter, "the body: {}", self.message),
            Some(pointer) => write!(formatter, "{pointer}: {}", self.message),
        }
    }
}
