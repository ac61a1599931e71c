//! Reads and writes the `.bru` format.
//!
//! Reading turns text into a [`tree`] and then into the model. Writing turns the model into an [`outline`], which is
//! either printed as a new file or compared with the old outline to [`splice`] the changes into an existing file.

mod auth_keys;
mod grammar;
mod losses;
mod outline;
mod parse;
mod passages;
mod read;
mod splice;
#[cfg(test)]
mod tests;
mod text;
mod tree;
mod write;

use std::borrow::Cow;

use grammar::Grammar;
use outline::{MARGIN, Outline};
pub use passages::visit_passages;
use tree::Block;
use write::Writer;

use super::compare::Difference;
use super::syntax::{Syntax, Verdict, Written};
use crate::error::Result;
use crate::model::{CollectionDefinition, Environment, Parsed, Request, Root};

pub struct Bru;

/// A kind of `.bru` file.
trait File: Sized {
    const GRAMMAR: Grammar;
    /// Bruno puts this text between two blocks.
    const GAP: &str = "\n\n";

    fn from_blocks(blocks: &[Block]) -> Option<Parsed<Self>>;
    fn outline(&self, writer: &mut Writer) -> Outline;

    /// Rewrites `text`, where necessary, into a form that the change to `new` can be spliced into.
    fn prepare<'a>(&self, text: &'a str, _new: &Self) -> Result<Cow<'a, str>> {
        Ok(text.into())
    }

    /// Returns whether the field at this path is stored outside this file.
    fn is_stored_elsewhere(_path: &str) -> bool {
        false
    }
}

impl<T: File> Syntax<T> for Bru {
    fn read(text: &str) -> Result<Option<Parsed<T>>> {
        Ok(T::from_blocks(&parse::blocks(text, &T::GRAMMAR)?))
    }

    fn create(value: &T) -> Result<Written> {
        let mut writer = Writer::for_new_file();
        let blocks = value.outline(&mut writer).into_iter().flat_map(|section| section.blocks);
        let text = blocks.map(|block| block.print(MARGIN)).collect::<Vec<_>>().join(T::GAP);
        Ok(Written {
            text: if text.is_empty() { text } else { text + "\n" },
            warnings: writer.warnings,
            dropped_change: None,
        })
    }

    fn splice(text: &str, old: &T, new: &T) -> Result<Written> {
        let text = old.prepare(text, new)?;
        let blocks = parse::blocks(&text, &T::GRAMMAR)?;
        let [old, new] = [old, new].map(|value| value.outline(&mut Writer::for_edit()));
        Ok(Written { text: splice::splice(&text, &blocks, &old, &new, T::GAP), ..Written::default() })
    }

    fn classify(difference: &Difference) -> Verdict {
        if T::is_stored_elsewhere(&difference.path) { Verdict::Equivalent } else { losses::classify(difference) }
    }

    fn rank(item: &serde_json::Value) -> u8 {
        losses::rank(item)
    }
}

impl File for Request {
    const GRAMMAR: Grammar = grammar::REQUEST;

    fn from_blocks(blocks: &[Block]) -> Option<Parsed<Self>> {
        read::request(blocks)
    }

    fn outline(&self, writer: &mut Writer) -> Outline {
        write::request(writer, self)
    }

    /// Renames a legacy `body` block to `body:json` before the mode changes, because the legacy block forces the mode.
    fn prepare<'a>(&self, text: &'a str, new: &Self) -> Result<Cow<'a, str>> {
        if self.request.body.mode == new.request.body.mode {
            return Ok(text.into());
        }
        let blocks = parse::blocks(text, &Self::GRAMMAR)?;
        let ends = blocks.iter().filter(|block| block.name == "body").map(|bare| bare.span.start + bare.name.len());
        let cuts: Vec<_> = [0].into_iter().chain(ends).chain([text.len()]).collect();
        Ok(text::join(cuts.windows(2).map(|cut| &text[cut[0]..cut[1]]), ":json").into())
    }
}

impl File for Root {
    const GRAMMAR: Grammar = grammar::ROOT;

    fn from_blocks(blocks: &[Block]) -> Option<Parsed<Self>> {
        Some(read::root(blocks))
    }

    fn outline(&self, writer: &mut Writer) -> Outline {
        write::root(writer, self)
    }
}

impl File for CollectionDefinition {
    const GRAMMAR: Grammar = grammar::ROOT;

    fn from_blocks(blocks: &[Block]) -> Option<Parsed<Self>> {
        let Parsed { value: root, lines, notes } = read::root(blocks);
        Some(Parsed { value: Self { root, ..Self::default() }, lines, notes })
    }

    fn outline(&self, writer: &mut Writer) -> Outline {
        write::root(writer, &self.root)
    }

    fn is_stored_elsewhere(path: &str) -> bool {
        path.starts_with("brunoConfig")
    }
}

impl File for Environment {
    const GRAMMAR: Grammar = grammar::ENVIRONMENT;
    const GAP: &str = "\n";

    fn from_blocks(blocks: &[Block]) -> Option<Parsed<Self>> {
        Some(read::environment(blocks))
    }

    fn outline(&self, _: &mut Writer) -> Outline {
        write::environment(self)
    }

    fn is_stored_elsewhere(path: &str) -> bool {
        path == "name"
    }
}
