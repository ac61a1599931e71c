//! Limits the size of an import. References and defaults let a small source expand to any amount of text.

use serde::Serialize;

use crate::error::{Code, Error, Result};
use crate::model::limits::{IMPORTED_BYTES, IMPORTED_ITEMS};

/// Counts the items and bytes that a reader has produced so far.
#[derive(Default)]
pub struct SizeLimit {
    items: usize,
    bytes: usize,
}

impl SizeLimit {
    /// Counts `item`, and returns its size.
    pub fn count(&mut self, item: &impl Serialize) -> usize {
        let bytes = serde_json::to_vec(item).map_or(0, |json| json.len());
        self.items += 1;
        self.bytes += bytes;
        bytes
    }

    pub fn is_exceeded(&self) -> bool {
        self.items > IMPORTED_ITEMS || self.bytes > IMPORTED_BYTES
    }

    pub fn charge(&mut self, item: &impl Serialize) -> Result<()> {
        self.count(item);
        if !self.is_exceeded() {
            return Ok(());
        }
        let message = format!("the import is over the limit of {IMPORTED_ITEMS} items or {} MiB", IMPORTED_BYTES >> 20);
        Err(Error::new(Code::TooLarge, message).hint("split the source, and import its parts"))
    }
}
