//! The unified diff of a transaction, without the values of secrets.

use std::time::Duration;

use aho_corasick::{AhoCorasick, MatchKind};
use similar::TextDiff;

use crate::model::MASK;
use crate::workspace::disk::location::Location;

/// After this time the diff of a file is still correct, but may not be the shortest.
const TIME_LIMIT: Duration = Duration::from_millis(500);
/// A shorter piece of a secret would match ordinary text, and is not masked.
const SHORTEST_PIECE: usize = 3;
const CONTEXT_LINES: usize = 3;

#[derive(Default)]
pub struct Diff {
    entries: Vec<Entry>,
    secrets: Vec<String>,
    omits_context: bool,
}

enum Entry {
    /// The text is `None` on the side where the file does not exist.
    File {
        path: String,
        before: Option<String>,
        after: Option<String>,
    },
    Rename {
        from: String,
        to: String,
    },
}

impl Diff {
    pub fn add_file(&mut self, file: &Location, before: Option<&str>, after: Option<&str>) {
        self.entries.push(Entry::File {
            path: file.to_string(),
            before: before.map(Into::into),
            after: after.map(Into::into),
        });
    }

    pub fn add_rename(&mut self, from: &Location, to: &Location) {
        self.entries.push(Entry::Rename { from: from.to_string(), to: to.to_string() });
    }

    /// Shows only the changed lines, without the lines around them.
    pub fn omit_context(&mut self) {
        self.omits_context = true;
    }

    /// A file may fold, quote or escape a secret, so each piece between such characters is masked too.
    pub fn mask(&mut self, secret: &str) {
        let pieces =
            secret.split(|letter: char| letter.is_whitespace() || letter.is_control() || "'\"\\".contains(letter));
        self.secrets.extend(pieces.filter(|piece| piece.len() >= SHORTEST_PIECE).map(Into::into));
        if !secret.trim().is_empty() {
            self.secrets.push(secret.to_owned());
        }
    }

    /// Returns the diff of each file in turn. Each is computed on demand, so a caller pays only for those that it shows.
    pub fn by_file(&self) -> impl Iterator<Item = String> {
        let secrets = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&self.secrets);
        let context = if self.omits_context { 0 } else { CONTEXT_LINES };
        self.entries.iter().map(move |entry| match (entry, &secrets) {
            (Entry::File { path, before, after }, Ok(secrets)) => file_diff(path, [before, after], context, secrets),
            (Entry::File { path, .. }, Err(_)) => format!("[the diff of {path} is left out, as it cannot be masked]\n"),
            (Entry::Rename { from, to }, _) => format!("rename from {from}\nrename to {to}\n"),
        })
    }
}

fn file_diff(path: &str, [before, after]: [&Option<String>; 2], context: usize, secrets: &AhoCorasick) -> String {
    let label = |side, text: &Option<_>| if text.is_some() { format!("{side}/{path}") } else { "/dev/null".into() };
    let mut text = format!("--- {}\n+++ {}\n", label("a", before), label("b", after));
    let [before, after] = [before, after].map(|text| text.as_deref().unwrap_or_default());
    let lines = TextDiff::configure().timeout(TIME_LIMIT).diff_lines(before, after);
    for hunk in lines.unified_diff().context_radius(context).iter_hunks() {
        for (number, line) in hunk.to_string().split_inclusive('\n').enumerate() {
            // A hunk's header and the sign before each line do not come from the file, so they are not masked.
            let (markup, content) =
                line.split_at_checked(if number == 0 { line.len() } else { 1 }).unwrap_or(("", line));
            text += markup;
            secrets.replace_all_with(content, &mut text, |_, _, text| {
                text.push_str(MASK);
                true
            });
        }
    }
    text
}
