//! Finds where a part of a scalar's value is written in its source.
//!
//! Folding and indentation change only whitespace. So the other characters of the value are those of the source, in
//! the same order, once quotes and escapes are accounted for.

use std::ops::Range;

use super::tree::Style;

/// The spans must be in order and apart, and have no whitespace at either end. A block's source has no header.
pub fn spans_in_source(value: &str, source: &str, style: Style, spans: &[Range<usize>]) -> Vec<Range<usize>> {
    let in_value = value.char_indices().filter(|(_, character)| !character.is_whitespace());
    let mut pairs = in_value.zip(visible_characters(source, style)).peekable();
    let convert = |span: &Range<usize>| {
        while pairs.next_if(|((offset, _), _)| *offset < span.start).is_some() {}
        let (_, mut found) = pairs.next()?;
        while let Some((_, next)) = pairs.next_if(|((offset, _), _)| *offset < span.end) {
            found.end = next.end;
        }
        Some(found)
    };
    spans.iter().map_while(convert).collect()
}

/// Returns the span of each character or escape that stands for something other than whitespace.
fn visible_characters(source: &str, style: Style) -> impl Iterator<Item = Range<usize>> {
    let mut offset = usize::from(matches!(style, Style::SingleQuoted | Style::DoubleQuoted));
    std::iter::from_fn(move || {
        loop {
            let (start, rest) = (offset, source.get(offset..)?);
            let first = rest.chars().next()?;
            let (length, is_visible) = match (first, style) {
                ('\'', Style::SingleQuoted) => (2, true),
                ('\\', Style::DoubleQuoted) => escape(rest)?,
                _ => (first.len_utf8(), !first.is_whitespace()),
            };
            offset += length;
            if is_visible {
                return Some(start..offset);
            }
        }
    })
}

/// Returns the length of the escape at the start of `text`, and whether it adds a character other than whitespace.
fn escape(text: &str) -> Option<(usize, bool)> {
    let letter = text[1..].chars().next()?;
    let length = match letter {
        'x' => 4,
        'u' => 6,
        'U' => 10,
        _ => return Some((1 + letter.len_utf8(), !letter.is_whitespace() && !"tnvfrN_LP".contains(letter))),
    };
    let code = u32::from_str_radix(text.get(2..length)?, 16).ok()?;
    let is_second_surrogate = (0xDC00..0xE000).contains(&code);
    Some((length, !is_second_surrogate && !char::from_u32(code).is_some_and(char::is_whitespace)))
}
