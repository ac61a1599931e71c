//! `.env` files.

use indexmap::IndexMap;

use crate::error::Result;

pub fn read(text: &str) -> IndexMap<String, String> {
    unimplemented!()
}

/// Refuses a name or a value that would not read back.
pub fn create(variables: &IndexMap<String, String>) -> Result<String> {
    unimplemented!()
}
