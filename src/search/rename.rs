//! Renames a variable in every file of a collection, or in none.

use std::collections::HashSet;

use super::mentions::{Mention, PlaceRole, checked_name};
use super::places::{self, Depth, FileMentions};
use super::warnings;
use crate::error::{Code, Error, Result};
use crate::format::passage::as_yaml_value;
use crate::model::{Format, LineIndex};
use crate::workspace::operations::rewrite;
use crate::workspace::{
    Changed, EditedFiles, SourceFiles, SourceKind, Transaction, VisibleFiles, Workspace, parallel_map,
};

pub struct Rename {
    pub collection_path: String,
    pub from: String,
    pub to: String,
}

pub fn rename(
    mut transaction: Transaction,
    workspace: &Workspace,
    Rename { collection_path, from, to }: &Rename,
) -> Result<Changed<EditedFiles>> {
    checked_name(from, "from")?;
    check_new_name(to)?;
    let files = rewrite::open(&transaction, collection_path)?;
    let sources = SourceFiles::list(&files)?;
    let mut mentions = read_all(&files, &sources, from, Depth::PlacesAndComputedNames)?;
    let mut warnings = warnings::outside_the_files(workspace, &files, &sources, from, to);
    warnings.extend(warnings::in_scripts(&mentions, from));

    for file in &mut mentions {
        file.found.retain(|found| found.role().is_some());
    }
    mentions.retain(|file| !file.found.is_empty());
    if mentions.is_empty() {
        let message = format!("the collection `{}` does not define, set or use `{from:.200}`", files.layout.folder);
        let hint = warnings.into_iter().find(|warning| warning.contains(from.as_str()));
        let hint = hint.unwrap_or_else(|| "check its spelling and its letter case".to_owned());
        return Err(Error::new(Code::NotFound, message).hint(hint));
    }
    refuse_name_in_use(&read_all(&files, &sources, to, Depth::Places)?, to)?;

    let new_texts = parallel_map(&mentions, |file| renamed(file, files.layout.format, to));
    let (mut paths, mut count) = (Vec::new(), 0);
    for (FileMentions { source, text, found }, new_text) in mentions.into_iter().zip(new_texts) {
        rewrite::replace_text(&mut transaction, &files, &source.file, &text, new_text?)?;
        let defines = found.iter().any(|found| found.role() == Some(PlaceRole::Defines));
        if defines && source.kind == SourceKind::ENVIRONMENT {
            rewrite::rename_secret(&mut transaction, &source.file.location, from, to)?;
        }
        paths.push(source.file.path.clone());
        count += found.len();
    }
    warnings.into_iter().for_each(|warning| transaction.warn(warning));
    transaction.commit_bulk(paths, count)
}

/// Bruno's setters take only these characters.
fn check_new_name(name: &str) -> Result<()> {
    const MAX_BYTES: usize = 200;
    let is_allowed = |character: char| character.is_ascii_alphanumeric() || "-_.".contains(character);
    if !(1..=MAX_BYTES).contains(&name.len()) || !name.chars().all(is_allowed) {
        let error = Error::new(Code::InvalidArgument, "`to` is not a name that Bruno allows for a variable");
        return Err(error.hint(format!("use at most {MAX_BYTES} of the letters a to z, digits, `-`, `_` and `.`")));
    }
    Ok(())
}

/// A file that holds the name and does not parse would be left behind, so it fails the rename.
fn read_all<'a>(
    files: &VisibleFiles,
    sources: &'a SourceFiles,
    name: &str,
    depth: Depth,
) -> Result<Vec<FileMentions<'a>>> {
    let mentions = places::in_collection(files, &sources.files, name, depth);
    match mentions.failures.into_iter().next() {
        Some(mut error) => {
            error
                .message
                .insert_str(0, &format!("nothing was renamed, because `{name:.200}` may be in a broken file: "));
            Err(error)
        }
        None => Ok(mentions.files),
    }
}

fn refuse_name_in_use(mentions: &[FileMentions<'_>], name: &str) -> Result<()> {
    for file in mentions {
        if let Some(place) = file.found.iter().find(|found| found.role().is_some()) {
            let error = Error::new(Code::AlreadyExists, format!("the variable `{name}` is already in use"));
            return Err(located(
                error.hint("choose another name, or rename that variable first"),
                file,
                place.span.start,
            ));
        }
    }
    Ok(())
}

/// Returns the file's new text, after checking that every place reads as a place of `to` in it.
fn renamed(file: &FileMentions<'_>, format: Format, to: &str) -> Result<String> {
    let (mut text, mut copied, mut new_ends) = (String::with_capacity(file.text.len()), 0, Vec::new());
    for place in &file.found {
        text += &file.text[copied..place.span.start];
        let written = if place.is_unquoted_yaml { as_yaml_value(to) } else { to.to_owned() };
        new_ends.push(text.len() + written.trim_end_matches('"').len());
        text += &written;
        copied = place.span.end;
    }
    text += &file.text[copied..];

    let found = places::in_text(file.source.kind, format, &text, to).unwrap_or_default();
    let found_ends: HashSet<_> =
        found.iter().filter(|found| found.role().is_some()).map(|found| found.span.end).collect();
    for (place, end) in file.found.iter().zip(new_ends) {
        let hint = match place.mention {
            Mention::Shorthand => "the name is also a key there; write it out as `{ key: name }` first",
            _ if found_ends.contains(&end) => continue,
            Mention::Path(_) => "a path such as `{{name.id}}` cannot start from a name with a dot",
            _ => "a bare name in an expression must be a JavaScript identifier that means nothing else there",
        };
        let error =
            Error::new(Code::InvalidArgument, format!("nothing was renamed, because this line cannot take `{to}`"));
        return Err(located(error.hint(hint), file, place.span.start));
    }
    Ok(text)
}

fn located(error: Error, file: &FileMentions<'_>, offset: usize) -> Error {
    error.in_file(file.source.file.location.shown()).at_line(LineIndex::new(&file.text).line_at(offset))
}
