//! The `.yml` format.

use super::{Syntax, Written};
use crate::error::Result;
use crate::model::Parsed;

pub struct Yml;

impl<T> Syntax<T> for Yml {
    fn read(text: &str) -> Result<Option<Parsed<T>>> {
        unimplemented!()
    }
    fn create(value: &T) -> Result<Written> {
        unimplemented!()
    }
    fn splice(text: &str, old: &T, new: &T) -> Result<Written> {
        unimplemented!()
    }
}

pub mod manifest;

/// Any YAML document as JSON, under the same limits as Bruno's files.
pub fn to_json(text: &str) -> Result<serde_json::Value> {
    unimplemented!()
}
