//! Checks the values that a saved request would send.

use std::sync::Arc;

use serde_json::Value;

use super::headers::check_lines;
use super::schema::{Direction, Fault, Schemas, check_value};
use crate::openapi::description::Description;
use crate::openapi::pointer::Pointer;

pub struct InputValidator(Arc<Schemas>);

impl InputValidator {
    pub fn new(description: Arc<Description>) -> Self {
        Self(Arc::new(Schemas::new(description)))
    }

    pub fn check_json(&self, schema: &Pointer, value: &Value) -> Vec<Fault> {
        check_value(&self.0, schema, Direction::Request, value).faults
    }

    /// Checks the texts of a parameter, which conform if any way of reading them does.
    pub fn check_text(&self, schema: &Pointer, texts: &[&str]) -> Vec<Fault> {
        check_lines(&self.0, schema, Direction::Request, texts).faults
    }
}
