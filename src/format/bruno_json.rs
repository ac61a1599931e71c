//! `bruno.json`.

use crate::error::Result;
use crate::model::{BrunoConfig, Parsed};

pub fn read(text: &str) -> Result<Parsed<BrunoConfig>> {
    unimplemented!()
}

pub fn create(config: &BrunoConfig) -> String {
    unimplemented!()
}

/// `text`, in which only the values that differ from `config` have changed.
pub fn edit(text: &str, config: &BrunoConfig) -> Result<String> {
    unimplemented!()
}
