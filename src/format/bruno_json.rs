//! `bruno.json`.

use crate::error::{Code, Error, Result};
use crate::model::{BrunoConfig, Parsed};

pub fn read(text: &str) -> Result<Parsed<BrunoConfig>> {
    let json = text.trim_start_matches('\u{feff}');
    let value = serde_json::from_str(json).map_err(|error| {
        Error::new(Code::ParseError, format!("not a JSON object: {error}"))
            .at_line(error.line().max(1) as u32)
            .hint("the file holds one JSON object, with no comments and no trailing commas")
    })?;
    Ok(Parsed { value, ..Parsed::default() })
}

pub fn create(config: &BrunoConfig) -> String {
    unimplemented!()
}

/// `text`, in which only the values that differ from `config` have changed.
pub fn edit(text: &str, config: &BrunoConfig) -> Result<String> {
    unimplemented!()
}
