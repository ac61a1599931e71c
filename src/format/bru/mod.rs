//! The `.bru` format.

use super::{Syntax, Written};
use crate::error::Result;
use crate::model::Parsed;

pub struct Bru;

impl<T> Syntax<T> for Bru {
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
