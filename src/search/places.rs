//! Finds where a variable is defined, set and used.

use std::collections::HashSet;
use std::ops::Range;

use super::mentions::{self, Mention, PlaceRole};
use crate::error::{Code, Error, Result};
use crate::format::passage::{Passage, Purpose};
use crate::javascript::CodeOrigin;
use crate::model::Format;
use crate::workspace::{SourceFile, SourceKind, VisibleFiles, parallel_map};

/// A mention of the name, with its span in the file.
#[derive(Debug)]
pub(super) struct Found {
    pub span: Range<usize>,
    pub mention: Mention,
    pub is_unquoted_yaml: bool,
}

pub(super) struct FileMentions<'a> {
    pub source: &'a SourceFile,
    /// Nothing is masked in this text.
    pub text: String,
    pub found: Vec<Found>,
}

pub(super) struct CollectionMentions<'a> {
    pub files: Vec<FileMentions<'a>>,
    /// These files hold the name, and cannot be read.
    pub failures: Vec<Error>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    /// Only the files that hold the name are parsed.
    Places,
    /// Every file is parsed, because a script that computes the name need not hold it.
    PlacesAndComputedNames,
}

impl Found {
    /// Returns the role if the mention is a place of the variable.
    pub fn role(&self) -> Option<PlaceRole> {
        match self.mention {
            Mention::Place(role) => Some(role),
            Mention::Path(_) | Mention::Shorthand => Some(PlaceRole::Uses),
            _ => None,
        }
    }
}

pub(super) fn in_collection<'a>(
    files: &VisibleFiles,
    sources: &'a [SourceFile],
    name: &str,
    depth: Depth,
) -> CollectionMentions<'a> {
    let mut all = CollectionMentions { files: Vec::new(), failures: Vec::new() };
    for (source, outcome) in sources.iter().zip(parallel_map(sources, |source| read(files, source, name, depth))) {
        match outcome {
            Ok(Some((text, found))) => all.files.push(FileMentions { source, text, found }),
            Ok(None) => {}
            Err(error) => all.failures.push(error.in_file(source.file.location.shown())),
        }
    }
    let longer_name = |found: &Found| match &found.mention {
        Mention::LongerName(name) => Some(name.clone()),
        _ => None,
    };
    let longer_names: HashSet<_> = all.files.iter().flat_map(|file| &file.found).filter_map(longer_name).collect();
    for file in &mut all.files {
        file.found.retain(|found| !matches!(&found.mention, Mention::Path(path) if longer_names.contains(path)));
    }
    all
}

fn read(files: &VisibleFiles, source: &SourceFile, name: &str, depth: Depth) -> Result<Option<(String, Vec<Found>)>> {
    let format = files.layout.format;
    // A broken file matters only if it holds the name. That answer must not depend on a secret's value.
    let holds_name = || files.masked_text(&source.file).is_ok_and(|text| mentions::find_word(&text, name).is_some());
    let text = match files.unmasked_text(&source.file) {
        Ok(text) => text,
        Err(error) if error.code == Code::ParseError && !holds_name() => return Ok(None),
        // A module that is too large to read is also too large to require.
        Err(error) if error.code == Code::TooLarge && source.kind == SourceKind::Module => return Ok(None),
        Err(error) => return Err(error),
    };
    // An escape can spell the name, or break it over two lines.
    if depth == Depth::Places && !text.contains(name) && !text.contains('\\') {
        return Ok(None);
    }
    match in_text(source.kind, format, &text, name) {
        Ok(found) if found.is_empty() => Ok(None),
        _ if source.kind.is_unrelated(format, &text) => Ok(None),
        Ok(found) => Ok(Some((text, found))),
        Err(error) if holds_name() => Err(error),
        Err(_) => Ok(None),
    }
}

/// Returns the mentions in one file's text, in order.
pub(super) fn in_text(kind: SourceKind, format: Format, text: &str, name: &str) -> Result<Vec<Found>> {
    let origin = if kind == SourceKind::Module { CodeOrigin::Module } else { CodeOrigin::Script };
    let mut all = Vec::new();
    let mut visit = |passage: Passage<'_>| {
        let (spans, mentions): (Vec<_>, Vec<_>) =
            mentions::find(name, passage.purpose, origin, passage.text).into_iter().unzip();
        for ((in_file, in_passage), mention) in passage.in_file(&spans).into_iter().zip(&spans).zip(mentions) {
            all.push(Found { span: in_file, mention, is_unquoted_yaml: passage.is_unquoted_value(in_passage) });
        }
    };
    match kind {
        SourceKind::Document(document) => document.visit_passages(format, text, &mut visit)?,
        SourceKind::BrunoJson => visit(Passage::verbatim(Purpose::Text, text, 0..text.len())),
        SourceKind::Module => visit(Passage::verbatim(Purpose::Script, text, 0..text.len())),
    }
    // YAML aliases repeat a passage.
    all.sort_by_key(|found| found.span.start);
    all.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    Ok(all)
}
