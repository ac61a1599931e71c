//! Applies one edit to many requests, all or nothing.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use indexmap::IndexMap;

use crate::error::{Code, Error, Result};
use crate::format::{Document as _, Written};
use crate::model::limits::BULK_EDIT_BYTES;
use crate::workspace::catalog::layout::CollectionLayout;
use crate::workspace::definition::{Edit, new_mistakes};
use crate::workspace::disk::location::Location;
use crate::workspace::disk::parallel;
use crate::workspace::read::plan::{self, RunPath, SelectedRequest};
use crate::workspace::read::tags::{has_wanted_tags, with_inherited_tags};
use crate::workspace::transaction::{Access, Changed, EditedFiles, Previous, Transaction};

/// Chooses requests as a run does. With no `paths`, the whole collection is chosen.
pub struct RequestSelection {
    pub paths: Vec<String>,
    /// A request needs one of these tags, unless there are none. A folder's tags count for its requests.
    pub tags: Vec<String>,
    pub exclude_tags: Vec<String>,
}

enum Outcome {
    NotChosen,
    Edited { old_text: String, new: Written, mistakes: Vec<String> },
}

pub fn update_requests(
    mut transaction: Transaction,
    collection_path: &str,
    selection: &RequestSelection,
    edit: &Edit,
) -> Result<Changed<EditedFiles>> {
    if edit.is_empty() {
        return Err(Error::new(Code::InvalidArgument, "there is nothing to change")
            .hint("give `changes`, `set`, `unset`, `append` or `replace`"));
    }
    if let Some(replacement) = &edit.replace {
        replacement.check()?;
    }
    let layout = transaction.catalog.layout(collection_path)?;
    let requests = select(&layout, &selection.paths)?;
    let written_bytes = AtomicUsize::new(0);
    let outcomes = parallel::map(&requests, |request| {
        // Many requests times one long value could fill the memory.
        if written_bytes.load(Ordering::Relaxed) > BULK_EDIT_BYTES {
            let message = format!("the edited files would hold more than {} MiB", BULK_EDIT_BYTES >> 20);
            return Err(Error::new(Code::TooLarge, message).hint("choose fewer requests with `paths` or `tags`"));
        }
        let outcome = edit_request(&layout, request, selection, edit);
        if let Ok(Outcome::Edited { new, .. }) = &outcome {
            written_bytes.fetch_add(new.text.len(), Ordering::Relaxed);
        }
        outcome.map_err(|error| blame(error, &layout, &request.file))
    });

    let (mut files, mut chosen, mut all_mistakes) = (Vec::new(), 0, IndexMap::new());
    for (SelectedRequest { file, .. }, outcome) in requests.iter().zip(outcomes) {
        let Outcome::Edited { old_text, new, mistakes } = outcome? else { continue };
        chosen += 1;
        for mistake in mistakes {
            all_mistakes.entry(mistake).or_insert((file, 0)).1 += 1;
        }
        let text = transaction.take_text(file, Ok(new))?;
        if text != old_text {
            transaction.replace(file, Previous::Text(&old_text), &text, Access::Unchanged)?;
            files.push(layout.pathname(file).to_owned());
        }
    }
    for (mistake, (first, count)) in all_mistakes {
        let others = if count > 1 { format!(" and {} more", count - 1) } else { String::new() };
        transaction.warn(format!("{first}{others}: {mistake}"));
    }
    if chosen == 0 {
        transaction.warn("no request matches `paths`, `tags` and `exclude_tags`");
    }
    let count = files.len();
    transaction.commit_bulk(files, count)
}

/// Lists each file once, even if several paths or links lead to it. A file that does not parse may have been meant
/// too, so it stops the edit.
fn select(layout: &CollectionLayout, paths: &[String]) -> Result<Vec<SelectedRequest>> {
    let paths: Vec<_> = paths.iter().cloned().map(RunPath::with_subfolders).collect();
    let (mut requests, failures) = plan::list(layout, &paths)?;
    if let Some(failure) = failures.into_iter().next() {
        return Err(failure);
    }
    let mut seen = HashSet::new();
    requests.retain(|SelectedRequest { file, .. }| {
        seen.insert(file.resolved_if_link().ok().flatten().as_ref().unwrap_or(file).to_string())
    });
    Ok(requests)
}

fn edit_request(
    layout: &CollectionLayout,
    request: &SelectedRequest,
    selection: &RequestSelection,
    edit: &Edit,
) -> Result<Outcome> {
    let old = layout.read_request(request.file.clone())?;
    let tags = with_inherited_tags(&old.value, &request.folders);
    if !has_wanted_tags(&tags, &selection.tags, &selection.exclude_tags) {
        return Ok(Outcome::NotChosen);
    }
    let edited = edit.apply(&old.value)?;
    let new = edited.edit(layout.format, &old.text)?;
    if let Some(loss) = new.dropped_change {
        let hint = "leave such requests out with `paths`, `tags` or `exclude_tags`";
        return Err(Error::new(Code::InvalidArgument, loss).hint(hint));
    }
    Ok(Outcome::Edited { mistakes: new_mistakes(&old.value.request, &edited.request), old_text: old.text, new })
}

fn blame(error: Error, layout: &CollectionLayout, file: &Location) -> Error {
    let message = format!("`{}` cannot take the change, so no file was changed: {error}", layout.pathname(file));
    error.with_message(message).in_file(file.shown())
}
