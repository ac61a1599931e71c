//! Splits a file into the texts that can name a variable, and maps a position in one of them back to the file.

use std::ops::Range;

use super::yaml::{self, Style};
use super::{bru, opencollection};
use crate::error::Result;
use crate::model::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Request,
    /// The file defines a folder or a collection.
    Root,
    Environment,
}

/// What a passage is to a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The passage is the name of an environment's variable, a pre-request variable or a row of external secrets.
    DefinedName,
    /// The passage is the name of a post-response variable.
    SetName,
    Script,
    /// The passage is the left side of an assertion, or the value of a post-response variable.
    Expression,
    /// The passage is the right side of an assertion.
    Operand,
    Text,
}

pub struct Passage<'a> {
    pub purpose: Purpose,
    /// YAML's quotes, escapes and folding are resolved in this text.
    pub text: &'a str,
    /// This is the passage as the file spells it, from the offset `start` on.
    pub(super) source: &'a str,
    pub(super) start: usize,
    /// A passage of a `.bru` file has no style, and its text is its source.
    pub(super) style: Option<Style>,
}

impl FileKind {
    /// Calls `visit` with each passage. One that YAML aliases repeat is visited once for each of them.
    pub fn visit_passages(self, format: Format, text: &str, visit: &mut dyn FnMut(Passage<'_>)) -> Result<()> {
        match format {
            Format::Bru => bru::visit_passages(self, text, visit),
            Format::Yml => opencollection::visit_passages(text, visit),
        }
    }
}

impl<'a> Passage<'a> {
    /// Takes a part of a file as it is written.
    pub fn verbatim(purpose: Purpose, file: &'a str, span: Range<usize>) -> Self {
        let text = &file[span.clone()];
        Self { purpose, text, source: text, start: span.start, style: None }
    }

    /// Converts spans of the text to spans of the file. They must be in order and apart, and have no whitespace at
    /// either end.
    pub fn in_file(&self, spans: &[Range<usize>]) -> Vec<Range<usize>> {
        let in_source = match self.style {
            Some(style) => yaml::spans_in_source(self.text, self.source, style, spans),
            None => spans.to_vec(),
        };
        in_source.into_iter().map(|span| self.start + span.start..self.start + span.end).collect()
    }

    /// Tells whether a span is the whole of a YAML value without quotes. See [`as_yaml_value`].
    pub fn is_unquoted_value(&self, span: &Range<usize>) -> bool {
        self.style == Some(Style::Plain) && span.len() == self.text.len()
    }
}

/// Writes a text as a YAML value, in quotes if it would otherwise read as something else, such as a number.
pub fn as_yaml_value(text: &str) -> String {
    yaml::on_one_line(text, Style::Plain, true)
}
