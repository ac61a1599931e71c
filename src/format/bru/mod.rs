//! The `.bru` format.

mod auth_keys;
mod grammar;
mod parse;
mod read;
mod text;
mod tree;

use super::{Syntax, Written};
use crate::error::Result;
use crate::model::{CollectionDefinition, Environment, Parsed, Request, Root};

pub struct Bru;

/// A kind of `.bru` file.
trait File: Sized {
    const GRAMMAR: grammar::Grammar;
    fn from_blocks(blocks: &[tree::Block]) -> Option<Parsed<Self>>;
}

impl<T: File> Syntax<T> for Bru {
    fn read(text: &str) -> Result<Option<Parsed<T>>> {
        Ok(T::from_blocks(&parse::blocks(text, &T::GRAMMAR)?))
    }
    fn create(value: &T) -> Result<Written> {
        unimplemented!()
    }
    fn splice(text: &str, old: &T, new: &T) -> Result<Written> {
        unimplemented!()
    }
}

impl File for Request {
    const GRAMMAR: grammar::Grammar = grammar::REQUEST;

    fn from_blocks(blocks: &[tree::Block]) -> Option<Parsed<Self>> {
        read::request(blocks)
    }
}

impl File for Root {
    const GRAMMAR: grammar::Grammar = grammar::ROOT;

    fn from_blocks(blocks: &[tree::Block]) -> Option<Parsed<Self>> {
        Some(read::root(blocks))
    }
}

/// `collection.bru` holds only the root; the config is in `bruno.json`.
impl File for CollectionDefinition {
    const GRAMMAR: grammar::Grammar = grammar::ROOT;

    fn from_blocks(blocks: &[tree::Block]) -> Option<Parsed<Self>> {
        let Parsed { value: root, lines, notes } = read::root(blocks);
        Some(Parsed { value: Self { root, ..Self::default() }, lines, notes })
    }
}

impl File for Environment {
    const GRAMMAR: grammar::Grammar = grammar::ENVIRONMENT;

    fn from_blocks(blocks: &[tree::Block]) -> Option<Parsed<Self>> {
        Some(read::environment(blocks))
    }
}
