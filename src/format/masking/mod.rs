//! Hides what a caller may not read in a file's text, and puts it back when the caller writes that text.
//!
//! Two things are hidden: a value on a secret in an environment, and the body of a PEM private key. Each of their lines
//! becomes `********`, so the text keeps its line numbers. The text need not parse.

mod bru_rows;
mod private_keys;
mod secrets;
mod spans;
#[cfg(test)]
mod tests;
mod yaml_rows;

use crate::error::Result;
use crate::model::Format;

/// Returns the text that a caller may see. `environment` is the file's format if it holds an environment.
pub fn mask(text: &str, environment: Option<Format>) -> String {
    private_keys::mask(&secrets::mask(text, environment))
}

/// Returns `new` with each mask replaced by what `old` has in that place. Any other value on a secret is refused.
pub fn unmask(new: &str, old: &str, environment: Option<Format>) -> Result<String> {
    let with_keys = private_keys::unmask(new, &secrets::mask(old, environment))?;
    match environment {
        Some(format) => secrets::unmask(&with_keys, old, format),
        None => Ok(with_keys),
    }
}

pub fn has_private_key(text: &str) -> bool {
    !private_keys::bodies(text).is_empty()
}
