//! Checks the values that a saved request would send.

use std::sync::Arc;

use serde_json::Value;

use super::headers::{check_lines, typed};
use super::json_schema::{CompiledSchemas, Fault, check_value};
use crate::openapi::description::Description;
use crate::openapi::operation::Parameter;
use crate::openapi::pointer::Pointer;
use crate::openapi::schema::{Direction, Schema};

pub struct InputValidator(Arc<CompiledSchemas>);

impl InputValidator {
    pub fn new(description: Arc<Description>) -> Self {
        Self(Arc::new(CompiledSchemas::new(description)))
    }

    pub fn check_json(&self, schema: &Pointer, value: &Value) -> Vec<Fault> {
        check_value(&self.0, schema, Direction::Request, value).faults
    }

    /// Returns the first fault of a parameter's texts, which conform if any way of reading them does.
    pub fn check_texts(&self, parameter: &Parameter, texts: &[String]) -> Option<Fault> {
        let texts = Vec::from_iter(texts.iter().map(String::as_str));
        check_lines(&self.0, parameter, Direction::Request, &texts).faults.into_iter().next()
    }
}

/// Reads the texts of a form field as the value that `schema` describes.
pub fn field_value(schema: &Schema, texts: &[String]) -> Value {
    match (schema.kind(), texts) {
        ("array", _) => texts.iter().map(|text| field_value(&schema.items(), std::slice::from_ref(text))).collect(),
        ("string" | "", [text, ..]) => text.as_str().into(),
        (_, [text, ..]) => typed(text),
        (_, []) => Value::Null,
    }
}
