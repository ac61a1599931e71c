//! Reads and writes Bruno's OpenCollection format (`.yml` files), on top of the plain YAML in [`yaml`].
//!
//! A definition is first converted to a *document*: a JSON value with the file's keys, in which null marks an omitted
//! key. A new file is that document as YAML. An edit splices the difference between two documents into the text.

mod assertions;
mod auth;
mod body;
mod collection;
mod document;
mod entries;
mod environment;
mod example;
mod folder;
mod losses;
pub mod manifest;
mod message;
mod oauth2;
mod passages;
mod reader;
mod request;
mod scripts;
mod settings;
#[cfg(test)]
mod tests;

pub use self::assertions::split as split_assertion;
use self::document::{Change, Purpose};
pub use self::passages::visit_passages;
use super::compare::Difference;
use super::syntax::{Syntax, Verdict, Written};
use super::yaml::{self, FileStyle, Node};
use crate::error::Result;
use crate::model::Parsed;

const FILE_STYLE: FileStyle = FileStyle {
    spaced_keys: &[
        "info",
        "http",
        "graphql",
        "grpc",
        "websocket",
        "runtime",
        "settings",
        "examples",
        "docs",
        "request",
    ],
    quotes_all_text: false,
    empty_list: " []",
};

pub struct OpenCollection;

/// Maps one kind of file to and from YAML.
trait Mapping: Sized {
    /// Returns `Ok(None)` for a file of another kind.
    fn read(documents: Vec<Node>) -> Result<Option<Parsed<Self>>>;
    /// Tells whether `text`, which is not valid YAML, was never meant to be this kind of file.
    fn is_plainly_unrelated(_text: &str) -> bool {
        false
    }
    fn write(&self, purpose: Purpose) -> Result<serde_json::Value>;
    /// Adapts the two documents of an edit to a file that expresses the same thing in another shape.
    fn adapt_to_file(_: &mut Change) {}
}

impl<T: Mapping> Syntax<T> for OpenCollection {
    fn read(text: &str) -> Result<Option<Parsed<T>>> {
        match yaml::parse_all(text) {
            Ok(documents) => T::read(documents),
            Err(_) if T::is_plainly_unrelated(text) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn create(value: &T) -> Result<Written> {
        Ok(Written { text: yaml::emit(&value.write(Purpose::Create)?, &FILE_STYLE), ..Written::default() })
    }

    fn splice(text: &str, old: &T, new: &T) -> Result<Written> {
        let (mut old, mut new) = (old.write(Purpose::Edit)?, new.write(Purpose::Edit)?);
        T::adapt_to_file(&mut Change { file: &yaml::parse(text)?, old: &mut old, new: &mut new });
        Ok(Written { text: yaml::splice(text, &old, &new, &FILE_STYLE)?, ..Written::default() })
    }

    fn classify(difference: &Difference) -> Verdict {
        losses::classify(difference)
    }
}
