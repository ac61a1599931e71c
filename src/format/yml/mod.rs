//! The `.yml` format: Bruno's keys, on top of the syntax in [`yaml`].

mod auth;
mod body;
mod collection;
mod entries;
mod environment;
mod example;
mod folder;
pub mod manifest;
mod message;
mod oauth2;
mod reader;
mod request;
mod scripts;
mod settings;

use super::yaml::{self, Node};
use super::{Syntax, Written};
use crate::error::Result;
use crate::model::Parsed;

pub struct Yml;

/// How one kind of file lies in YAML.
trait Mapping: Sized {
    /// `Ok(None)` for a file of another kind.
    fn read(documents: Vec<Node>) -> Result<Option<Parsed<Self>>>;
}

impl<T: Mapping> Syntax<T> for Yml {
    fn read(text: &str) -> Result<Option<Parsed<T>>> {
        T::read(yaml::parse_all(text)?)
    }
    fn create(value: &T) -> Result<Written> {
        unimplemented!()
    }
    fn splice(text: &str, old: &T, new: &T) -> Result<Written> {
        unimplemented!()
    }
}
