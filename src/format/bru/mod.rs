//! The `.bru` format.
//!
//! Reading goes from text to a [`tree`] to the model. Writing goes from the model to an [`outline`],
//! which is printed as a new file, or compared with the old one to [`splice`] a file that exists.

mod auth_keys;
mod grammar;
mod losses;
mod outline;
mod parse;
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
use tree::Block;
use write::Writer;

use super::{Difference, Syntax, Verdict, Written};
use crate::error::Result;
use crate::model::{CollectionDefinition, Environment, Parsed, Request, Root};

pub struct Bru;

/// A kind of `.bru` file.
trait File: Sized {
    const GRAMMAR: Grammar;
    /// What Bruno puts between two blocks.
    const GAP: &str = "\n\n";

    fn from_blocks(blocks: &[Block]) -> Option<Parsed<Self>>;
    fn outline(&self, writer: &mut Writer) -> Outline;

    /// `text` in a form that can take the change to `new`.
    fn prepare<'a>(&self, text: &'a str, _new: &Self) -> Result<Cow<'a, str>> {
        Ok(text.into())
    }

    /// Whether a field is kept somewhere else than in this file.
    fn leaves_out(_path: &str) -> bool {
        false
    }
}

impl<T: File> Syntax<T> for Bru {
    fn read(text: &str) -> Result<Option<Parsed<T>>> {
        Ok(T::from_blocks(&parse::blocks(text, &T::GRAMMAR)?))
    }

    fn create(value: &T) -> Result<Written> {
        let mut writer = Writer::for_new_file();
        let drafts = value.outline(&mut writer).into_iter().flat_map(|section| section.drafts);
        let text = drafts.map(|draft| draft.print(MARGIN)).collect::<Vec<_>>().join(T::GAP);
        Ok(Written { text: if text.is_empty() { text } else { text + "\n" }, warnings: writer.warnings })
    }

    fn splice(text: &str, old: &T, new: &T) -> Result<Written> {
        let text = old.prepare(text, new)?;
        let blocks = parse::blocks(&text, &T::GRAMMAR)?;
        let [old, new] = [old, new].map(|value| value.outline(&mut Writer::for_edit()));
        Ok(Written { text: splice::splice(&text, &blocks, &old, &new, T::GAP), warnings: Vec::new() })
    }

    fn judge(difference: &Difference) -> Verdict {
        if T::leaves_out(&difference.path) { Verdict::Respelled } else { losses::judge(difference) }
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

    /// An old, bare `body` block sets the mode, so it must get its present name before the mode can change.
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

    fn leaves_out(path: &str) -> bool {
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

    fn leaves_out(path: &str) -> bool {
        path == "name"
    }
}
