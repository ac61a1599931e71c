//! Finds and replaces parts of a text by their byte offsets.

use std::ops::Range;

use crate::model::{LineIndex, MASK};

/// A variable of an environment, as it stands in the file's text.
pub struct Row {
    /// The name is empty if it could not be told.
    pub name: String,
    pub is_secret: bool,
    /// The value with its quotes. An empty value has no span.
    pub value: Option<Range<usize>>,
}

/// A line that is not blank, without the whitespace at its edges.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    pub column: usize,
    pub end: usize,
}

impl Line<'_> {
    /// Returns the span of `rest`, which is the end of this line, unless it is blank.
    pub fn span_of(self, rest: &str) -> Option<Range<usize>> {
        let length = rest.trim_start().len();
        (length > 0).then(|| self.end - length..self.end)
    }
}

pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let mut start = 0;
    text.split_inclusive(['\n', '\r']).filter_map(move |whole| {
        let end = start + whole.trim_end().len();
        start += whole.len();
        let line = whole.trim_start_matches('\u{feff}').trim_end();
        let text = line.trim_start();
        (!text.is_empty()).then_some(Line { text, column: line.len() - text.len(), end })
    })
}

/// Replaces the content of each line by the mask, and keeps the whitespace around it.
pub fn mask_lines(text: &str) -> String {
    replace(text, lines(text).filter_map(|line| Some((line.span_of(line.text)?, MASK.to_owned()))).collect())
}

/// Puts each text in the place of its span. Of spans that overlap, only the first is replaced.
pub fn replace(text: &str, mut replacements: Vec<(Range<usize>, String)>) -> String {
    replacements.sort_by_key(|(span, _)| span.start);
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for (span, replacement) in replacements {
        if span.start >= copied {
            result.extend([&text[copied..span.start], &replacement]);
        }
        copied = copied.max(span.end);
    }
    result + &text[copied..]
}

/// Returns the number of the line that holds the byte at `offset`, counted from 1.
pub fn line_at(text: &str, offset: usize) -> u32 {
    LineIndex::new(text).line_at(offset)
}
