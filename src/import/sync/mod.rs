//! Brings a collection up to a new version of its OpenAPI description, without losing what its users wrote.
//!
//! | Part | Job |
//! | --- | --- |
//! | `base` | The description that the collection kept at its import or its last sync |
//! | `pairing`, `template` | Which old operation is which new one, and likewise for path parameters |
//! | `routes`, `members` | Which operation each saved request belongs to |
//! | `compare` | What changed about an operation, and whether that breaks its clients |
//! | `update`, `merge` | The three-way merge of each request |
//! | `review`, `reads` | The scripts and assertions that read what a response has lost |
//! | `additions`, `removal` | The requests of new and of removed operations |

mod additions;
mod base;
mod compare;
mod members;
mod merge;
mod pairing;
mod reads;
mod removal;
mod report;
mod review;
mod routes;
mod template;
mod update;

use std::path::PathBuf;
use std::sync::Arc;

use self::additions::Destination;
use self::base::Base;
use self::compare::{Comparer, Described};
use self::members::Members;
use self::merge::{Readers, Validators};
use self::pairing::Pairing;
pub use self::report::Synced;
use self::update::Updater;
use super::Input;
use super::openapi::{Reader, base_url, warn_of_broken_references};
use super::warnings::Warnings;
use crate::error::{Code, Error, Result};
use crate::openapi::{Description, InputValidator};
use crate::workspace::{Changed, Collection, Item, Transaction, Workspace};

pub struct SyncOptions {
    pub collection_path: String,
    /// This chooses among the descriptions that the collection keeps.
    pub openapi_path: Option<String>,
    pub delete_removed: bool,
    pub dry_run: bool,
}

pub struct NewDescription {
    description: Arc<Description>,
    /// This is the absolute path of its file, if it has one.
    file: Option<PathBuf>,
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
        Ok(NewDescription { description: Arc::new(description), file })
    })
}

pub fn sync(
    workspace: &Workspace,
    mut transaction: Transaction,
    NewDescription { description: new, file }: &NewDescription,
    options: &SyncOptions,
) -> Result<Changed<Synced>> {
    let (layout, collection) =
        (workspace.layout(&options.collection_path)?, workspace.collection(&options.collection_path)?);
    let (base, others) = base::read(&layout, options.openapi_path.as_deref())?;
    let old = base.as_ref().map(|base| &base.kept.description);
    let mut warnings = Warnings::default();
    warn_of_broken_references(new, &mut warnings);
    if let Some(base) = &base {
        base.refuse_new_broken_references(new)?;
        warn_of_servers(&base.kept.description, new, &mut warnings);
        if *file == Some(base.file.absolute()) {
            warnings
                .add("the source is the kept description, so it is compared with itself; save a new version elsewhere");
        }
    }
    let items = read_items(&collection)?;
    let pairing = Pairing::of(old.map_or(&[], |old| &old.operations), &new.operations);
    let members = Members::sort(&items, base.as_ref(), &others, new, &pairing);

    let mut report = Synced::default();
    // The samples are only compared, so what import would say about them is of no interest.
    let (mut old_remarks, mut new_remarks) = (Warnings::default(), Warnings::default());
    let mut updater = Updater {
        transaction: &mut transaction,
        report: &mut report,
        workspace,
        layout: &layout,
        collection: &collection,
        readers: Readers {
            old: old.map(|old| Reader::new(old, &mut old_remarks)),
            new: Reader::new(new, &mut new_remarks),
        },
        validators: Validators { old: old.cloned().map(InputValidator::new), new: InputValidator::new(new.clone()) },
        comparer: Comparer::default(),
    };
    let mut missing = Vec::new();
    for ((operation, partner), requests) in new.operations.iter().zip(&pairing.old_of_new).zip(&members.of_operation) {
        let earlier = old.zip(*partner).map(|(old, at)| Described { description: old, operation: &old.operations[at] });
        // An old operation that has no request lost it to a user, and so does not get it back.
        if earlier.is_none() && requests.is_empty() {
            missing.push(operation);
        } else {
            updater.update(earlier, Described { description: new, operation }, requests)?;
        }
    }
    report.review.sort();
    report.review.dedup();

    report.removed =
        if base.is_some() { members.list_removed(options.delete_removed) } else { members.list_unmatched() };
    let mut still_removed = Vec::new();
    if options.delete_removed {
        members.delete_removed(&mut transaction, &layout)?;
    } else {
        still_removed = members.still_removed(new);
    }
    // The description comes first, so that no folder for a tag takes the name of its folder.
    let kept = base::keep(&mut transaction, &layout, base.as_ref(), new, &still_removed)?;
    report.openapi_path = layout.pathname(&kept).to_owned();
    let folder_name = base.as_ref().and_then(Base::folder_name);
    let destination =
        Destination { workspace, layout: &layout, collection: &collection, folder_name, members: &members };
    report.added = destination.add(&mut transaction, new, &missing, &mut warnings)?;

    let mut synced = transaction.commit(report)?;
    warnings.enter("");
    synced.warnings.iter().for_each(|warning| warnings.add(warning));
    synced.warnings = warnings.into_lines();
    Ok(synced)
}

/// A file that does not parse stops a sync. It would miss this merge, and no later sync could make up for that.
fn read_items(collection: &Collection) -> Result<Vec<Item>> {
    let plan = collection.plan(&[])?;
    match plan.parse_failures.into_iter().next() {
        Some(error) => Err(error.hint("nothing was changed; mend or delete this file, and sync again")),
        None => Ok(plan.items),
    }
}

/// Environments are left alone, since they decide where credentials are sent.
fn warn_of_servers(old: &Description, new: &Description, warnings: &mut Warnings) {
    let urls = |description: &Description| {
        Vec::from_iter(description.servers.iter().map(|server| server.url.trim_end_matches('/').to_owned()))
    };
    let before = urls(old);
    for (server, _) in new.servers.iter().zip(urls(new)).filter(|(_, url)| !before.contains(url)) {
        warnings.add_for(&base_url(server), "the description has a new server; a sync does not change `baseUrl`");
    }
}
