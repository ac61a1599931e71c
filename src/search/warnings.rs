//! Names what a rename cannot follow.

use super::mentions::{Mention, Role};
use super::places::{self, FileMentions};
use crate::model::{Format, LineIndex};
use crate::run::has_data_column;
use crate::workspace::{SourceKind, Sources, VisibleFile, VisibleFiles, Workspace, parallel_map};

/// Warns of the data files, the global environments and the inner collections, none of which a rename changes.
pub(super) fn outside_the_files(
    workspace: &Workspace,
    files: &VisibleFiles,
    sources: &Sources,
    name: &str,
) -> Vec<String> {
    let in_data_file = |file: &VisibleFile| {
        let has_column = has_data_column(&file.path, name, || files.read_bytes(file).ok()?);
        has_column.then(|| format!("{}: the data file still has a column `{name}`", file.location))
    };
    let mut warnings: Vec<_> = parallel_map(&sources.other_files, in_data_file).into_iter().flatten().collect();
    // A `.yml` collection at the workspace's root has the global environments as its own.
    if files.layout.folder.shown() != "." || files.layout.format != Format::Yml {
        for (file, text) in workspace.global_environment_texts() {
            let found = places::in_text(SourceKind::ENVIRONMENT, Format::Yml, &text, name).unwrap_or_default();
            if let Some(place) = found.iter().find(|found| found.role().is_some()) {
                let line = LineIndex::new(&text).line_at(place.span.start);
                warnings.push(format!(
                    "{file}:{line}: the global environment still has `{name}`, since other collections share it"
                ));
            }
        }
    }
    for path in &sources.inner_collections {
        warnings.push(format!("{path}: this is a collection of its own, in which nothing was renamed"));
    }
    warnings
}

/// Warns of the values that earlier runs have set, and of each place in a script that may mean the variable.
pub(super) fn in_scripts(files: &[FileMentions<'_>], name: &str, has_contexts: bool) -> Vec<String> {
    let mut warnings = Vec::new();
    let mut mentions = files.iter().flat_map(|file| &file.found).map(|found| &found.mention);
    if has_contexts && mentions.any(|mention| matches!(mention, Mention::Place(Role::Sets) | Mention::Computed)) {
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
