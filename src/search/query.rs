//! Matches a text or a regular expression against lines, within limits on time and on the number of matches.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use regex::{Regex, RegexBuilder};

use crate::error::{Code, Error, Result};

const MAX_QUERY_BYTES: usize = 4096;
const MAX_COMPILED_BYTES: usize = 4 << 20;
/// Matching is linear in the text, but a large expression multiplies that time.
const MAX_TIME: Duration = Duration::from_secs(10);
const MAX_MATCHES: usize = 500_000;
/// A match cannot be interrupted, so a line longer than this is first tried in parts.
const LONG_LINE_BYTES: usize = 4096;

pub(super) struct Query {
    pattern: Regex,
    nanoseconds_spent: AtomicU64,
    matches: AtomicUsize,
}

impl Query {
    /// Letter case is ignored, unless a regular expression turns that off.
    pub fn new(text: &str, is_regex: bool) -> Result<Self> {
        if text.is_empty() || text.contains('\n') {
            let error = Error::new(Code::InvalidArgument, "`query` must be one line that is not empty");
            return Err(error.hint("a match never spans lines"));
        }
        if text.len() > MAX_QUERY_BYTES {
            return Err(Error::new(Code::TooLarge, format!("`query` is longer than {MAX_QUERY_BYTES} bytes")));
        }
        let source = if is_regex { text.to_owned() } else { regex::escape(text) };
        match RegexBuilder::new(&source).case_insensitive(true).size_limit(MAX_COMPILED_BYTES).build() {
            Ok(pattern) => Ok(Self { pattern, nanoseconds_spent: AtomicU64::new(0), matches: AtomicUsize::new(0) }),
            Err(regex::Error::CompiledTooBig(_)) => {
                Err(too_costly("it is too large once its repetitions are expanded"))
            }
            Err(cause) => {
                // The library's message draws the expression first, and gives the reason in its last line.
                let cause = cause.to_string();
                let reason = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
                let message = format!("`query` is not a valid regular expression: {reason}");
                Err(Error::new(Code::InvalidArgument, message).hint("escape it with `\\`, or leave `regex` out"))
            }
        }
    }

    /// Returns the first match in a line.
    pub fn find(&self, line: &str) -> Result<Option<Range<usize>>> {
        // Each part is twice as long as the one before, so all of them together cost no more than the line.
        let mut length = LONG_LINE_BYTES;
        while length < line.len() {
            self.timed_find(&line[..line.floor_char_boundary(length)])?;
            length *= 2;
        }
        let found = self.timed_find(line)?;
        if found.is_some() && self.matches.fetch_add(1, Ordering::Relaxed) >= MAX_MATCHES {
            let error = Error::new(Code::TooLarge, format!("more than {MAX_MATCHES} lines match"));
            return Err(error.hint("search for a longer text, or in one collection"));
        }
        Ok(found)
    }

    fn timed_find(&self, text: &str) -> Result<Option<Range<usize>>> {
        if Duration::from_nanos(self.nanoseconds_spent.load(Ordering::Relaxed)) > MAX_TIME {
            return Err(too_costly(&format!("matching it took more than {} s", MAX_TIME.as_secs())));
        }
        let start = Instant::now();
        let found = self.pattern.find(text);
        self.nanoseconds_spent.fetch_add(start.elapsed().as_nanos() as u64, Ordering::Relaxed);
        Ok(found.map(|found| found.range()))
    }
}

fn too_costly(reason: &str) -> Error {
    Error::new(Code::TooLarge, format!("the regular expression is too costly: {reason}"))
        .hint("use smaller counts in `{n}`, and ranges such as `[a-z0-9]` in place of `\\w`")
}
