//! Finds what lies between the values of a YAML text: indicators, comments and line ends.

/// The first offset from `at` that is neither white space nor part of a comment.
pub fn next_token(text: &str, mut at: usize) -> usize {
    loop {
        at = text.len() - after(text, at).trim_start_matches([' ', '\t', '\r', '\n']).len();
        if !after(text, at).starts_with('#') {
            return at;
        }
        at = line_end(text, at);
    }
}

/// The end of the anchor, tag or indicator that begins at `at`.
pub fn token_end(text: &str, at: usize) -> usize {
    after(text, at).find([' ', '\t', '\r', '\n']).map_or(text.len(), |length| at + length)
}

/// The first token from `at` that `is_wanted`, where only anchors, tags and indicators come before it.
pub fn find_token(text: &str, mut at: usize, is_wanted: impl Fn(&str) -> bool) -> std::ops::Range<usize> {
    loop {
        let start = next_token(text, at);
        at = token_end(text, start);
        if start == at || is_wanted(&text[start..at]) {
            return start..at;
        }
    }
}

/// The offset of the line break that ends the line of `at`.
pub fn line_end(text: &str, at: usize) -> usize {
    after(text, at).find(['\r', '\n']).map_or(text.len(), |length| at + length)
}

pub fn after(text: &str, at: usize) -> &str {
    text.get(at..).unwrap_or_default()
}

/// The start of the line after that of `at`.
pub fn next_line(text: &str, at: usize) -> usize {
    after(text, at).find('\n').map_or(text.len(), |length| at + length + 1)
}

pub fn line_start(text: &str, at: usize) -> usize {
    text.get(..at).and_then(|before| before.rfind('\n')).map_or(0, |found| found + 1)
}

/// What stands on the line of `at`, before it.
pub fn line_before(text: &str, at: usize) -> &str {
    text.get(line_start(text, at)..at).unwrap_or_default()
}

/// What stands on the line of `at`, from there on.
pub fn line_after(text: &str, at: usize) -> &str {
    text.get(at..line_end(text, at)).unwrap_or_default()
}

/// The offset after the spaces at `at`.
pub fn skip_spaces(text: &str, at: usize) -> usize {
    text.len() - after(text, at).trim_start_matches(' ').len()
}

/// The start of the run of lines that pass `test` and end just before the line of `at`, but not before `limit`.
pub fn lines_above(text: &str, at: usize, limit: usize, test: impl Fn(&str) -> bool) -> usize {
    let mut start = line_start(text, at);
    while start > limit && test(line_before(text, start - 1).trim()) {
        start = line_start(text, start - 1);
    }
    start
}
