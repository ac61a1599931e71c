//! Cuts a long line to the part around a match.

use std::ops::Range;

const MAX_BYTES: usize = 200;
const BYTES_BEFORE: usize = 60;

/// Returns the line without its indentation. A `…` marks each end at which it was cut.
pub(super) fn excerpt(line: &str, found: Range<usize>) -> String {
    if line.trim().len() <= MAX_BYTES {
        return line.trim().to_owned();
    }
    let start = line.floor_char_boundary(found.start.saturating_sub(BYTES_BEFORE));
    // A long match is shown whole, unless it is much longer than an excerpt.
    let end = line.floor_char_boundary(found.end.clamp(start + MAX_BYTES, start + 5 * MAX_BYTES));
    let mark = |left_out: &str| if left_out.trim().is_empty() { "" } else { "…" };
    [mark(&line[..start]), line[start..end].trim(), mark(&line[end..])].concat()
}
