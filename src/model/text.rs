//! Shortens a text for display.

/// A body is shown up to this size, unless the caller asks for another.
pub const DEFAULT_MAX_BODY_BYTES: usize = 10_240;

/// Returns `text`, or its first `max_bytes` followed by an ellipsis.
pub fn shortened(mut text: String, max_bytes: usize) -> String {
    if text.len() > max_bytes {
        text.replace_range(text.floor_char_boundary(max_bytes).., "…");
    }
    text
}

/// Returns `text`, or its first `max_chars` characters followed by an ellipsis.
pub fn shortened_to_chars(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => [&text[..end], "…"].concat(),
        None => text.to_owned(),
    }
}
