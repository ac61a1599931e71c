//! Shortens a text for display.

/// Returns `text`, or its first `max_bytes` followed by an ellipsis.
pub fn shortened(mut text: String, max_bytes: usize) -> String {
    if text.len() > max_bytes {
        text.replace_range(text.floor_char_boundary(max_bytes).., "…");
    }
    text
}
