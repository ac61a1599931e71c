//! Where the parts of a definition stand in their file, so that a failure can point there.

use std::collections::BTreeMap;

use super::ScriptSlot;

/// A part of a definition. An index counts every entry of its list, disabled ones too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Url,
    Auth,
    /// The first line of the text of the body in use, or of any body where none is.
    Body,
    ProtoPath,
    Param(usize),
    Header(usize),
    /// A form field, a part, a file or a message, of the body in use.
    BodyEntry(usize),
    /// Of `vars.req`, or of an environment.
    Variable(usize),
    PostResponseVariable(usize),
    Assertion(usize),
    /// The first line of the script's text.
    Script(ScriptSlot),
    ClientCertificate(usize),
}

/// Lines are counted from 1.
#[derive(Clone, Debug, Default)]
pub struct Lines(BTreeMap<Field, u32>);

impl Lines {
    pub fn record(&mut self, field: Field, line: u32) {
        self.0.insert(field, line);
    }

    /// Where a field was recorded twice, the later one counts, as it does in the file.
    pub fn of(&self, field: Field) -> Option<u32> {
        self.0.get(&field).copied()
    }
}

/// Something in a file that has no effect, such as a misspelt key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub line: u32,
    pub message: String,
}

/// What a file holds.
#[derive(Clone, Debug, Default)]
pub struct Parsed<T> {
    pub value: T,
    pub lines: Lines,
    pub notes: Vec<Note>,
}
