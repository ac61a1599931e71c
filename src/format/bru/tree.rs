//! The syntax tree of a `.bru` file. It borrows from the file, and knows where each part stands in it.

use std::borrow::Cow;
use std::ops::Range;

use super::text::{self, trim};
use crate::model::Annotation;

#[derive(Debug)]
pub struct Block<'a> {
    pub name: &'a str,
    pub line: u32,
    /// From the name to the closing bracket, inclusive.
    pub span: Range<usize>,
    pub content: Content<'a>,
}

#[derive(Debug)]
pub enum Content<'a> {
    /// Also the entries of a `[ … ]` block, which have no values.
    Pairs(Vec<Pair<'a>>),
    /// Still indented, and without its last line break.
    Text { raw: &'a str, start: usize, line: u32 },
    /// What follows the colon, where there are no brackets.
    Value(Value<'a>),
}

#[derive(Debug)]
pub struct Pair<'a> {
    pub annotations: Vec<Annotation>,
    /// Unquoted, with its leading `~` and `@`.
    pub key: Cow<'a, str>,
    pub value: Value<'a>,
    /// Of the key.
    pub line: u32,
    /// Whole lines, from the first annotation to the last line break.
    pub span: Range<usize>,
    pub key_span: Range<usize>,
    pub value_span: Range<usize>,
}

#[derive(Debug)]
pub enum Value<'a> {
    Line(&'a str),
    /// What stands between two `'''`, and the `@contentType(…)` after them.
    Fenced {
        raw: &'a str,
        suffix: &'a str,
    },
    List(Vec<&'a str>),
}

impl<'a> Block<'a> {
    pub fn pairs(&self) -> &[Pair<'a>] {
        match &self.content {
            Content::Pairs(pairs) => pairs,
            _ => &[],
        }
    }

    pub fn first(&self, key: &str) -> Option<&Pair<'a>> {
        self.pairs().iter().find(|pair| pair.key == key)
    }

    pub fn last(&self, key: &str) -> Option<&Pair<'a>> {
        self.pairs().iter().rfind(|pair| pair.key == key)
    }

    pub fn text(&self) -> String {
        match &self.content {
            Content::Text { raw, .. } => text::outdent(raw, "  "),
            Content::Value(Value::Fenced { raw, .. }) => trim(&text::outdent(raw, "  ")).to_owned(),
            Content::Value(value) => value.text(),
            Content::Pairs(_) => String::new(),
        }
    }

    /// Where its text starts, or else the block itself.
    pub fn content_line(&self) -> u32 {
        match self.content {
            Content::Text { line, .. } => line,
            _ => self.line,
        }
    }
}

impl Pair<'_> {
    /// The key without its `~`, and whether it had none.
    pub fn name_and_enabled(&self) -> (&str, bool) {
        self.key.strip_prefix('~').map_or((&self.key, true), |name| (name, false))
    }
}

impl Value<'_> {
    pub fn text(&self) -> String {
        match self {
            Self::Line(line) => (*line).to_owned(),
            Self::Fenced { raw, suffix: "" } => trim(&unfence(raw.split('\n'))).to_owned(),
            Self::Fenced { raw, suffix } => trim(&format!("{} {suffix}", unfence(raw.split('\n')))).to_owned(),
            Self::List(items) => items.join(","),
        }
    }

    /// As [`Self::text`], but with LF for every line break, which is how an environment is read.
    pub fn text_with_lf(&self) -> String {
        match self {
            Self::Fenced { raw, .. } => trim(&unfence(text::lines(raw))).to_owned(),
            other => other.text(),
        }
    }

    pub fn list(&self) -> Vec<String> {
        match self {
            Self::List(items) => items.iter().map(|item| (*item).to_owned()).collect(),
            _ => Vec::new(),
        }
    }
}

/// Bruno drops the first four characters of each line, whatever they are.
fn unfence<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    text::join(lines.map(|line| line.char_indices().nth(4).map_or("", |(start, _)| &line[start..])), "\n")
}
