//! Finds the line of a file for an offset in one of its fields, such as a script or a body.

use crate::model::{Field, LineIndex};
use crate::workspace::Saved;

/// An assertion or a variable takes at most about this many lines of a file.
const ROW_LINES: u32 = 10;

pub struct FieldLines<'a> {
    file_lines: Vec<&'a str>,
    pub first_line: u32,
    source: &'a str,
    source_lines: Vec<&'a str>,
    index: LineIndex,
}

impl<'a> FieldLines<'a> {
    /// `text` is that of the whole file, and `source` is that of the field.
    pub fn new<T>(saved: &Saved<T>, text: &'a str, field: Field, source: &'a str) -> Self {
        let (file_lines, source_lines) = (text.lines().collect(), source.lines().collect());
        let first_line = saved.lines.of(field).unwrap_or(1);
        Self { file_lines, first_line, source, source_lines, index: LineIndex::new(source) }
    }

    pub fn line_at(&self, offset: usize) -> u32 {
        let has = |line: u32, text: &str| self.file_lines.get(line as usize - 1).is_some_and(|own| own.contains(text));
        let in_source = self.index.line_at(offset) - 1;
        let usual = self.first_line + in_source;
        if self.source_lines.get(in_source as usize).is_some_and(|text| has(usual, text.trim())) {
            return usual;
        }
        // The lines of a row, or of a text in quotes, are not those of its source.
        let mut words = self.source[offset..].split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let word = words.find(|word| !word.is_empty()).unwrap_or_default();
        (self.first_line..usual + ROW_LINES).find(|line| has(*line, word)).unwrap_or(self.first_line)
    }
}
