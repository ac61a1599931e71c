//! Applies a caller's edit to a definition, with no I/O.
//!
//! An edit works on the definition as JSON, and the result is decoded into the model again. Only what changed is
//! validated, so whatever was read from a file can be sent back.

mod append;
mod config;
mod decode;
mod edit;
mod errors;
mod field_path;
mod merge;
mod mistakes;
mod modes;
mod params;
mod replace;
mod rules;
mod scripts;
#[cfg(test)]
mod tests;

pub use self::decode::decode;
pub use self::edit::Edit;
pub use self::field_path::FieldPath;
pub use self::merge::fill_in;
pub use self::mistakes::new_mistakes;
pub use self::modes::with_implied_modes;
pub use self::replace::Replacement;
pub use self::rules::Definition;
pub use self::scripts::ScriptMode;
