//! Records the line of each part of a definition, so that an error can point to it.

use std::collections::BTreeMap;

use super::ScriptSlot;

/// A part of a definition. An index counts every entry of its list, including disabled entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Field {
    Url,
    Auth,
    /// This is the first line of the text of the body in use, or of any body if none is in use.
    Body,
    ProtoPath,
    Param(usize),
    Header(usize),
    /// This is a form field, a part, a file or a message of the body in use.
    BodyEntry(usize),
    /// This is a pre-request variable or an environment's variable.
    Variable(usize),
    /// This is an environment's `variables` when it holds something other than a list.
    MalformedVariables,
    PostResponseVariable(usize),
    Assertion(usize),
    /// This is the first line of the script's text.
    Script(ScriptSlot),
    ClientCertificate(usize),
}

/// The line of each field in its file, counted from 1.
#[derive(Clone, Debug, Default)]
pub struct Lines(BTreeMap<Field, u32>);

impl Lines {
    pub fn record(&mut self, field: Field, line: u32) {
        self.0.insert(field, line);
    }

    /// Returns a field's line. If the field was recorded twice, the later line wins, as it does in the file.
    pub fn of(&self, field: Field) -> Option<u32> {
        self.0.get(&field).copied()
    }
}

/// Finds the line of an offset in a text, without counting from the start each time.
pub struct LineIndex {
    line_breaks: Vec<usize>,
}

impl LineIndex {
    pub fn new(text: &str) -> Self {
        Self { line_breaks: text.match_indices('\n').map(|(offset, _)| offset).collect() }
    }

    /// Lines are counted from 1.
    pub fn line_at(&self, offset: usize) -> u32 {
        self.line_breaks.partition_point(|line_break| *line_break < offset) as u32 + 1
    }
}

/// Something in a file that has no effect, such as a misspelt key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub line: u32,
    pub message: String,
}

/// The value that was read from a file, with the lines of its parts and notes about content that has no effect.
#[derive(Clone, Debug, Default)]
pub struct Parsed<T> {
    pub value: T,
    pub lines: Lines,
    pub notes: Vec<Note>,
}
