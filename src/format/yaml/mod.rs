//! Parses, writes and edits YAML 1.2. Nothing here knows Bruno's keys.
//!
//! The input for writing is a JSON value, in which a null field means that the key is left out.

mod core_schema;
mod editor;
mod emit;
mod json;
mod pairing;
mod parse;
mod positions;
mod scalar;
mod scan;
mod splice;
#[cfg(test)]
pub mod tests;
mod tree;
mod unprintable;

pub use emit::{FileStyle, emit, items};
pub use json::to_json;
pub use parse::{only_document, parse, parse_all};
pub use positions::spans_in_source;
pub use scalar::on_one_line;
pub use splice::splice;
pub use tree::{Anchors, Entry, Kind, Node, Style};
