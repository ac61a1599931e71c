//! Names what a rename cannot follow.

use serde_json::Value;

use super::mentions::{Mention, PlaceRole};
use super::places::{self, FileMentions};
use crate::model::json::to_text;
use crate::model::{Format, LineIndex};
use crate::run::rows_of_data_file;
use crate::variables::{first_step, placeholders};
use crate::workspace::{SourceFiles, SourceKind, VisibleFile, VisibleFiles, Workspace, parallel_map};

/// Warns of everything that runs read and a rename does not change, if it has the old name or already the new one.
pub(super) fn outside_the_files(
    workspace: &Workspace,
    files: &VisibleFiles,
    sources: &SourceFiles,
    from: &str,
    to: &str,
) -> Vec<String> {
    let mut warnings = parallel_map(&sources.other_files, |file| in_data_file(files, file, from, to)).concat();
    let mut look_at = |file: &str, kind: SourceKind, format: Format, text: &str, subject: &str, reason: &str| {
        for (name, verb) in [(from, "still has"), (to, "already has")] {
            let found = places::in_text(kind, format, text, name).unwrap_or_default();
            if let Some(place) = found.iter().find(|found| found.role().is_some()) {
                let line = LineIndex::new(text).line_at(place.span.start);
                warnings.push(format!("{file}:{line}: {subject} {verb} `{name}`, {reason}"));
            }
        }
    };
    for (file, kind) in SourceFiles::not_visible(files) {
        let text = workspace.read_text(&file.shown()).unwrap_or_default();
        if !kind.is_unrelated(files.layout.format, &text) {
            let reason = "and was left because it is hidden or lies outside the collection";
            look_at(&file.shown(), kind, files.layout.format, &text, "this file, which runs read,", reason);
        }
    }
    if !files.has_global_environments() {
        for (file, text) in workspace.global_environment_texts() {
            let reason = "and other collections share it";
            look_at(&file, SourceKind::ENVIRONMENT, Format::Yml, &text, "the global environment", reason);
        }
    }
    warnings.extend(in_hidden_values(workspace, files, sources, from));
    for path in &sources.inner_collections {
        warnings.push(format!("{path}: this is a collection of its own, in which nothing was renamed"));
    }
    warnings
}

fn in_data_file(files: &VisibleFiles, file: &VisibleFile, from: &str, to: &str) -> Vec<String> {
    let rows = rows_of_data_file(&file.path, || files.read_bytes(file).ok()?);
    let has_column = |name: &str| rows.iter().any(|row| row.contains_key(name));
    let mut problems = Vec::new();
    if has_column(from) {
        problems.push(format!("still has a column `{from}`"));
    }
    if has_column(to) {
        problems.push(format!("already has a column `{to}`, which overrides the variable in a run with this data"));
    }
    if rows.iter().flat_map(|row| row.values()).any(|cell| uses(cell, from)) {
        problems.push(format!("still uses `{from}` in a cell"));
    }
    problems.into_iter().map(|problem| format!("{}: the data file {problem}", file.location)).collect()
}

/// Names the stored secrets and the variables of `.env` whose values use `name`. No value is shown.
fn in_hidden_values(workspace: &Workspace, files: &VisibleFiles, sources: &SourceFiles, name: &str) -> Vec<String> {
    let mut users = Vec::new();
    let stored = workspace.stored_secrets().unwrap_or_default();
    for source in sources.files.iter().filter(|source| source.kind == SourceKind::ENVIRONMENT) {
        let file = source.file.location.to_string();
        let using = stored.of(&file).filter(|(_, value)| uses(value, name));
        users.extend(using.map(|(secret, _)| (file.clone(), secret.clone())));
    }
    if let Ok(collection) = workspace.collection(&files.layout.folder.shown()) {
        for (variable, value) in workspace.dotenv_variables(&collection).unwrap_or_default() {
            if uses(&value.into(), name) {
                users.push((workspace.dotenv_file_defining(&collection, &variable).unwrap_or_default(), variable));
            }
        }
    }
    users.into_iter().map(|(file, user)| format!("{file}: the value of `{user}` still uses `{name}`")).collect()
}

fn uses(value: &Value, name: &str) -> bool {
    placeholders(&to_text(value)).any(|found| found.name == name || first_step(found.name) == name)
}

/// Warns of the values that earlier runs have set, and of each place in a script that may mean the variable.
pub(super) fn in_scripts(files: &[FileMentions<'_>], name: &str) -> Vec<String> {
    let mut warnings = Vec::new();
    let mut mentions = files.iter().flat_map(|file| &file.found).map(|found| &found.mention);
    if mentions.any(|mention| matches!(mention, Mention::Place(PlaceRole::Sets) | Mention::Computed)) {
        warnings.push(format!("a value that a run left in a context is still named `{name}`; run what sets it again"));
    }
    for FileMentions { source, text, found } in files {
        let index = LineIndex::new(text);
        for found in found {
            let problem = match &found.mention {
                Mention::Computed => format!("a computed name may be `{name}`"),
                Mention::OtherString => format!("the string \"{name}\" was left as it is"),
                Mention::Unreadable(reason) => format!("`{name}` was left in a script that cannot be read: {reason}"),
                _ => continue,
            };
            warnings.push(format!("{}:{}: {problem}", source.file.location, index.line_at(found.span.start)));
        }
    }
    warnings.dedup();
    warnings
}
