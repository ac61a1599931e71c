//! Finds the lines that hold a text, or a place of a variable. A caller sees, and can match, only masked text.

use std::collections::HashSet;

use serde::Serialize;

use super::excerpt::excerpt;
use super::mentions::{Mention, PlaceRole, checked_name, find_word};
use super::places::{self, Depth, FileMentions, Found};
use super::query::Query;
use crate::error::{Code, Error, Result};
use crate::format::masking;
use crate::model::{Format, LineIndex};
use crate::workspace::{Listing, SourceFile, SourceFiles, SourceKind, VisibleFiles, Workspace, parallel_map};

pub enum Wanted {
    Text { query: String, is_regex: bool },
    Variable(String),
}

#[derive(Serialize)]
pub struct Match {
    /// The path from the workspace.
    pub file: String,
    pub line: u32,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<PlaceRole>,
}

enum Matcher<'a> {
    Text(Query),
    Variable(&'a str),
}

/// Searches one collection, or else every collection and the global environments. Matches are ordered by file and line.
pub fn search(workspace: &Workspace, collection_path: Option<&str>, wanted: &Wanted) -> Result<Listing<Match>> {
    let matcher = match wanted {
        Wanted::Text { query, is_regex } => Matcher::Text(Query::new(query, *is_regex)?),
        Wanted::Variable(name) => Matcher::Variable(checked_name(name, "variable")?),
    };
    let mut found = Listing::default();
    let mut pending = match collection_path {
        Some(path) => vec![path.to_owned()],
        None => {
            let listed = workspace.list_collections("");
            found.truncated = listed.truncated;
            listed.entries.into_iter().filter(|entry| entry.served).map(|entry| entry.collection_path).collect()
        }
    };
    let (mut searched, mut are_globals_wanted) = (HashSet::new(), collection_path.is_none());
    while let Some(path) = pending.pop() {
        let opened = workspace.visible_files(&path).and_then(|files| Ok((SourceFiles::list(&files)?, files)));
        match opened {
            Ok((sources, files)) if searched.insert(files.layout.folder.to_string()) => {
                are_globals_wanted &= !files.has_global_environments();
                pending.extend(sources.inner_collections);
                matcher.search_collection(&files, &sources.files, &mut found)?;
            }
            Ok(_) => {}
            Err(error) if collection_path == Some(&path) => return Err(error),
            // One collection that cannot be listed must not hide the matches in the others.
            Err(error) => found.parse_failures.push(error),
        }
    }
    if are_globals_wanted {
        for (file, text) in workspace.global_environment_texts() {
            matcher.search_global_environment(&file, &text, &mut found)?;
        }
    }
    found.entries.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    Ok(found)
}

impl Matcher<'_> {
    fn search_collection(&self, files: &VisibleFiles, sources: &[SourceFile], all: &mut Listing<Match>) -> Result<()> {
        match self {
            Self::Text(query) => {
                let search_file = |source: &SourceFile| -> Result<Listing<Match>> {
                    let (file, mut found) = (source.file.location.shown(), Listing::default());
                    match files.masked_text(&source.file) {
                        Ok(text) => {
                            found.entries = matching_lines(query, &file, &text)?;
                            if !found.entries.is_empty() && source.kind.is_unrelated(files.layout.format, &text) {
                                found.entries.clear();
                            }
                        }
                        Err(error) => found.parse_failures.push(error.in_file(file)),
                    }
                    Ok(found)
                };
                for found in parallel_map(sources, search_file) {
                    let found = found?;
                    all.entries.extend(found.entries);
                    all.parse_failures.extend(found.parse_failures);
                }
            }
            Self::Variable(name) => {
                let mentions = places::in_collection(files, sources, name, Depth::Places);
                all.parse_failures.extend(mentions.failures);
                for FileMentions { source, text, found } in mentions.files {
                    let (file, shown) = (source.file.location.shown(), files.mask(&source.file, &text));
                    add_places(&file, [&text, &shown], &found, all);
                }
            }
        }
        Ok(())
    }

    fn search_global_environment(&self, file: &str, text: &str, all: &mut Listing<Match>) -> Result<()> {
        let shown = masking::mask(text, Some(Format::Yml));
        match self {
            Self::Text(query) => all.entries.extend(matching_lines(query, file, &shown)?),
            Self::Variable(name) => match places::in_text(SourceKind::ENVIRONMENT, Format::Yml, text, name) {
                Ok(found) => add_places(file, [text, &shown], &found, all),
                Err(error) if find_word(&shown, name).is_some() => all.parse_failures.push(error.in_file(file)),
                Err(_) => {}
            },
        }
        Ok(())
    }
}

fn matching_lines(query: &Query, file: &str, text: &str) -> Result<Vec<Match>> {
    let mut matches = Vec::new();
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        if let Some(span) = query.find(line)? {
            matches.push(Match { file: file.to_owned(), line: number, text: excerpt(line, span), role: None });
        }
    }
    Ok(matches)
}

/// Adds one match for each role on a line. The masked text `shown` has the same lines as `text`.
fn add_places(file: &str, [text, shown]: [&str; 2], found: &[Found], all: &mut Listing<Match>) {
    let (index, shown_lines) = (LineIndex::new(text), Vec::from_iter(shown.split('\n')));
    let mut added = HashSet::new();
    for place in found {
        let line = index.line_at(place.span.start);
        if let Mention::Unreadable(reason) = &place.mention {
            let error = Error::new(Code::ParseError, format!("a script holds the name, and cannot be read: {reason}"));
            all.parse_failures.push(error.in_file(file).at_line(line));
        }
        if place.role().is_none() || !added.insert((line, place.role())) {
            continue;
        }
        let before = text[..place.span.start].rsplit('\n').next().unwrap_or_default();
        let written = text[place.span.clone()].lines().next().unwrap_or_default();
        let shown_line = shown_lines.get(line as usize - 1).copied().unwrap_or_default();
        // A mask earlier on the line moves the name, and one over the name hides the place.
        let column = if shown_line.starts_with(&[before, written].concat()) {
            Some(before.len())
        } else {
            shown_line.find(written)
        };
        if let Some(column) = column {
            let text = excerpt(shown_line, column..column + written.len());
            all.entries.push(Match { file: file.to_owned(), line, text, role: place.role() });
        }
    }
}
