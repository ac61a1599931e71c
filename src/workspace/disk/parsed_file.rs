//! A file together with what it holds, and the hashes that identify it.

use std::fmt;

use openssl::sha::sha256;
use serde::{Serialize, Serializer};

use super::location::Location;
use crate::error::Result;
use crate::format::Document;
use crate::model::{Format, Lines, Note, Parsed};

/// A revision is this many bytes from the start of the content's SHA-256.
pub const REVISION_BYTES: usize = 8;

/// What a file held when it was read.
#[derive(Clone, Debug, Default)]
pub struct Saved<T> {
    /// The path from the workspace.
    pub file: String,
    pub value: T,
    pub lines: Lines,
    pub notes: Vec<Note>,
}

/// A parsed file that keeps its text, so that it can be edited.
#[derive(Clone)]
pub struct ParsedFile<T> {
    pub file: Location,
    pub text: String,
    pub value: T,
    pub lines: Lines,
    pub notes: Vec<Note>,
}

impl<T> ParsedFile<T> {
    /// Returns `None` if there is no such file, or if it holds another kind of document.
    pub fn read_with(file: Location, parse: impl FnOnce(&str) -> Result<Option<Parsed<T>>>) -> Result<Option<Self>> {
        let Some(text) = file.read_text()? else { return Ok(None) };
        let parsed = parse(&text).map_err(|error| error.in_file(file.shown()))?;
        Ok(parsed.map(|Parsed { value, lines, notes }| Self { file, text, value, lines, notes }))
    }

    /// Describes a file that is not on the disk.
    pub fn unsaved(file: Location, text: String, value: T) -> Self {
        Self { file, text, value, lines: Lines::default(), notes: Vec::new() }
    }

    pub fn revision(&self) -> String {
        revision_of(&self.text)
    }

    pub fn into_saved(self) -> Saved<T> {
        Saved { file: self.file.to_string(), value: self.value, lines: self.lines, notes: self.notes }
    }
}

impl<T: Document> ParsedFile<T> {
    /// Returns `None` if there is no such file, or if it holds another kind of document.
    pub fn load(file: Location, format: Format) -> Result<Option<Self>> {
        Self::read_with(file, |text| T::read(format, text))
    }
}

/// A file that does not exist has the revision of empty text.
pub fn revision_of(text: &str) -> String {
    revision_of_bytes(text.as_bytes())
}

pub fn revision_of_bytes(content: &[u8]) -> String {
    hex::encode(&sha256(content)[..REVISION_BYTES])
}

/// A short hash of a path. The path is relative to the workspace, so a uid is the same on every replica.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Uid([u8; 8]);

impl Uid {
    pub fn of(path: &str) -> Self {
        Self(sha256(path.as_bytes()).first_chunk().copied().unwrap_or_default())
    }

    pub fn parse(text: &str) -> Option<Self> {
        hex::FromHex::from_hex(text).ok().map(Self)
    }
}

impl fmt::Display for Uid {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}", u64::from_be_bytes(self.0))
    }
}

impl Serialize for Uid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
