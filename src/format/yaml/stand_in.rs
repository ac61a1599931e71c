//! Gets the characters that YAML calls unprintable past the parser, since Bruno writes them as they are.
//!
//! Each is swapped for a printable one of the same length, so offsets hold, and is put back in the scalars.

use granit_parser::{Event, Span};

/// None if `text` has no such character.
pub fn hide(text: &str) -> Option<String> {
    text.contains(|c| stand_in(c) != c).then(|| text.chars().map(stand_in).collect())
}

/// An event from the hidden text, as it is in the `original`.
pub fn restore(event: Event, span: Span, original: &str) -> Event<'static> {
    let mut event = event.into_owned();
    if let Event::Scalar { value, .. } = &mut event {
        let source = span.byte_range().and_then(|range| original.get(range)).unwrap_or_default();
        let mut originals = source.chars().filter(|c| is_stand_in(stand_in(*c)));
        *value = value.chars().map(|c| if is_stand_in(c) { originals.next().unwrap_or(c) } else { c }).collect();
    }
    event
}

fn stand_in(c: char) -> char {
    match c {
        '\u{7f}' => '$',
        '\u{80}'..='\u{9f}' => '\u{7ff}',
        '\u{fffe}' | '\u{ffff}' => '\u{fdd0}',
        _ => c,
    }
}

fn is_stand_in(c: char) -> bool {
    matches!(c, '$' | '\u{7ff}' | '\u{fdd0}')
}
