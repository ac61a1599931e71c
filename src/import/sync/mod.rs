//! Brings a collection up to a new version of its OpenAPI description, without losing what its users wrote.
//!
//! | Part | Job |
//! | --- | --- |
//! | `kept_file` | The description that the collection kept at its import or its last sync |
//! | `routes`, `members` | Which operation each saved request belongs to |
//! | `update`, `merge` | The three-way merge of each request |
//! | `review` | The scripts and assertions that read what a response has lost |
//! | `additions`, `removal` | The requests of new and of removed operations |
//! | `servers` | What changed about the servers, which a sync only reports |
//! | `report`, `field_lines` | The result, and the lines of files that it names |
//!
//! [`crate::openapi::diff`] pairs the operations of the two versions, and says what changed about each.

mod additions;
mod field_lines;
mod kept_file;
mod members;
mod merge;
mod removal;
mod report;
mod review;
mod routes;
mod servers;
mod update;

use std::path::PathBuf;
use std::sync::Arc;

use self::additions::Destination;
use self::kept_file::{KeptFile, KeptFiles};
use self::members::Members;
pub use self::report::Synced;
use super::Input;
use super::kept::History;
use super::openapi::warn_of_broken_references;
use super::warnings::Warnings;
use crate::error::{Code, Error, Result};
use crate::openapi::Description;
use crate::openapi::diff::{Pairing, has_shifted_base_path};
use crate::workspace::operations::descriptions;
use crate::workspace::{Changed, Collection, CollectionLayout, Item, Transaction, Workspace};

pub struct SyncOptions {
    pub collection_path: String,
    /// This chooses among the descriptions that the collection keeps.
    pub openapi_path: Option<String>,
    pub delete_removed: bool,
    pub dry_run: bool,
    /// The caller can show this many bytes of the result. A longer one that needs decisions is also saved as a file.
    pub shown_bytes: Option<usize>,
}

pub struct NewDescription {
    description: Description,
    /// This is the absolute path of its file, if it has one.
    file: Option<PathBuf>,
}

/// The collection that is synced.
#[derive(Clone, Copy)]
struct SyncTarget<'a> {
    workspace: &'a Workspace,
    layout: &'a CollectionLayout,
    collection: &'a Collection,
}

/// Reads the new description. This can take seconds, so it is done before the write lock is taken.
pub fn read_description(workspace: &Workspace, input: Input) -> Result<NewDescription> {
    let file = match &input {
        Input::File(path) => Some(workspace.absolute(path)?),
        Input::Text(_) | Input::Download(_) => None,
    };
    input.read(workspace, |text, origin| {
        let description = Description::parse(&text, origin)?;
        if description.operations.is_empty() {
            return Err(Error::new(Code::InvalidArgument, "the description has no operation").hint("see its `paths`"));
        }
        Ok(NewDescription { description, file })
    })
}

pub fn sync(
    workspace: &Workspace,
    mut transaction: Transaction,
    NewDescription { description: mut new, file }: NewDescription,
    options: &SyncOptions,
) -> Result<Changed<Synced>> {
    let (layout, collection) =
        (workspace.layout(&options.collection_path)?, workspace.collection(&options.collection_path)?);
    let target = SyncTarget { workspace, layout: &layout, collection: &collection };
    let kept = KeptFiles::read(&layout, options.openapi_path.as_deref(), file.as_deref())?;
    let mut history = align(kept.base.as_ref(), &mut new);
    let (old, new) = (kept.base.as_ref().map(|base| &base.kept.description), Arc::new(new));
    let pairing = Pairing::of(old.map_or(&[], |old| &old.operations), &new.operations);

    let mut warnings = Warnings::default();
    warn_of_broken_references(&new, &mut warnings);
    if let Some(base) = &kept.base {
        base.refuse_new_broken_references(&new, &pairing)?;
        if options.openapi_path.is_none() {
            base.refuse_another_api(&new, &pairing)?;
        }
        servers::warn_of_changes(&base.kept.description, &new, &pairing, &mut warnings);
        if file == Some(base.file.absolute()) {
            warnings
                .add("the source is the kept description, so it is compared with itself; save a new version elsewhere");
        }
    }

    let items = read_items(&collection)?;
    let members = Members::sort(&items, &kept, &new, &pairing);
    let mut report = update::update_all(target, &mut transaction, old, &new, &pairing, &members)?;
    report.removed = match old {
        Some(_) => removal::list_removed(&members, options.delete_removed),
        None => removal::list_unmatched(&members),
    };
    if options.delete_removed {
        removal::delete(&members, &mut transaction, &layout)?;
    } else {
        history.removed = removal::still_removed(&members);
    }
    // The description comes first, so that no folder for a tag takes the name of its folder.
    report.openapi_path = layout.pathname(&kept.keep(&mut transaction, &layout, &new, &history)?).to_owned();
    let folder_name = kept.base.as_ref().and_then(KeptFile::folder_name);
    let destination = Destination { target, folder_name, members: &members };
    report.added = destination.add(&mut transaction, &new, &pairing, &mut warnings)?;

    if let (Some(shown_bytes), false) = (options.shown_bytes, options.dry_run) {
        report.result_path = save_long_result(&mut transaction, &layout, &report, shown_bytes)?;
    }
    let mut synced = transaction.commit(report)?;
    warnings.enter("");
    synced.warnings.iter().for_each(|warning| warnings.add(warning));
    synced.warnings = warnings.into_lines();
    Ok(synced)
}

/// Gives `new` the base path of the kept description if segments only moved between its servers and its paths, because
/// the environments still hold the old one. Returns the history to keep, without its removed operations.
fn align(base: Option<&KeptFile>, new: &mut Description) -> History {
    let Some(KeptFile { kept, .. }) = base else { return History { is_hand_made: true, ..History::default() } };
    let mut history = History { is_hand_made: kept.history.is_hand_made, ..History::default() };
    if has_shifted_base_path(&kept.description, new) {
        new.rebase(history.base_path.insert(kept.description.base_path()));
    }
    history
}

/// The next sync will not list again what needs a decision, so that must not be lost when a reply is cut.
fn save_long_result(
    transaction: &mut Transaction,
    layout: &CollectionLayout,
    report: &Synced,
    shown_bytes: usize,
) -> Result<Option<String>> {
    let needs_decisions = !report.review.is_empty() || report.changed.iter().any(|changed| changed.is_breaking());
    let result = serde_json::json!(report);
    if !needs_decisions || result.to_string().len() <= shown_bytes {
        return Ok(None);
    }
    let file = descriptions::save_sync_result(transaction, layout, format!("{result:#}\n"))?;
    Ok(Some(layout.pathname(&file).to_owned()))
}

/// A file that does not parse stops a sync. It would miss this merge, and no later sync could make up for that.
fn read_items(collection: &Collection) -> Result<Vec<Item>> {
    let plan = collection.plan(&[])?;
    match plan.parse_failures.into_iter().next() {
        Some(error) => Err(error.hint("nothing was changed; mend or delete this file, and sync again")),
        None => Ok(plan.items),
    }
}
