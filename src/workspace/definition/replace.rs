//! Replaces plain text within the values of a definition.

use serde_json::Value;

use super::errors::invalid;
use crate::error::{Code, Error, Result};
use crate::model::Operator;
use crate::model::limits::FILE_BYTES;

/// These fields hold one of Bruno's own words, which a change from `http` to `https` must not touch.
const KEYWORD_FIELDS: [&str; 12] = [
    "type",
    "mode",
    "dataType",
    "methodType",
    "timeout",
    "grantType",
    "placement",
    "credentialsPlacement",
    "tokenPlacement",
    "tokenSource",
    "sendIn",
    "privateKeyType",
];

#[derive(Clone, Debug)]
pub struct Replacement {
    pub from: String,
    pub to: String,
}

impl Replacement {
    pub fn check(&self) -> Result<()> {
        if self.from.is_empty() { Err(invalid("`replace.from` cannot be empty")) } else { Ok(()) }
    }

    pub fn apply(&self, definition: &mut Value) -> Result<()> {
        self.check()?;
        let operators = Vec::from_iter(assertion_values(definition).map(|value| operator_of(value).map(str::to_owned)));
        let mut added_bytes = 0;
        for text in texts(definition) {
            added_bytes += text.matches(&self.from).count() * self.to.len();
            if added_bytes > FILE_BYTES {
                let message = format!("the replaced text would be over the limit of {} MiB", FILE_BYTES >> 20);
                return Err(Error::new(Code::TooLarge, message));
            }
            *text = text.replace(&self.from, &self.to);
        }
        // An operator is one of Bruno's own words, so it may only become another operator.
        for (value, operator) in assertion_values(definition).zip(operators) {
            if let Some(operator) = operator
                && operator_of(value).is_none()
                && let Some(operand) = value.trim_start().strip_prefix(&operator.replace(&self.from, &self.to))
            {
                *value = operator + operand;
            }
        }
        Ok(())
    }
}

fn assertion_values(definition: &mut Value) -> impl Iterator<Item = &mut String> {
    let assertions = definition.pointer_mut("/request/assertions").and_then(Value::as_array_mut);
    assertions.into_iter().flatten().filter_map(|assertion| match assertion.get_mut("value") {
        Some(Value::String(value)) => Some(value),
        _ => None,
    })
}

fn operator_of(assertion: &str) -> Option<&str> {
    assertion.split_whitespace().next().filter(|word| Operator::named(word).is_some())
}

/// Returns every text that a user wrote. Within a `value`, all fields are the user's own data.
fn texts(definition: &mut Value) -> Vec<&mut String> {
    let (mut texts, mut unvisited) = (Vec::new(), vec![(definition, false)]);
    while let Some((value, is_data)) = unvisited.pop() {
        match value {
            Value::String(text) => texts.push(text),
            Value::Array(items) => unvisited.extend(items.iter_mut().map(|item| (item, is_data))),
            Value::Object(fields) => {
                let is_written = |key: &str| is_data || !(KEYWORD_FIELDS.contains(&key) || key == "annotations");
                let fields = fields.iter_mut().filter(|(key, _)| is_written(key));
                unvisited.extend(fields.map(|(key, field)| (field, is_data || key == "value")));
            }
            _ => {}
        }
    }
    texts
}
