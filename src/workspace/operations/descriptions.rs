//! Finds and writes the OpenAPI descriptions that a collection keeps in `resources/spec`.

use super::{collections, names};
use crate::error::Result;
use crate::workspace::catalog::layout::CollectionLayout;
use crate::workspace::catalog::tree;
use crate::workspace::definition::Edit;
use crate::workspace::disk::location::Location;
use crate::workspace::transaction::Transaction;

/// The config of a collection that keeps a description lists this folder under `ignore`.
pub const RESOURCES: &str = "resources";
/// The description of a collection as a whole has this name. One that was added to it is named after its folder.
pub const MAIN_NAME: &str = "openapi";
const EXTENSION: &str = ".json";

fn folder(layout: &CollectionLayout) -> Result<Location> {
    layout.folder.child(RESOURCES)?.child("spec")
}

pub fn file(layout: &CollectionLayout, name: &str) -> Result<Location> {
    folder(layout)?.child(&format!("{name}{EXTENSION}"))
}

pub fn list(layout: &CollectionLayout) -> Result<Vec<Location>> {
    let folder = folder(layout)?;
    let entries = if folder.is_folder() { folder.entries()? } else { Vec::new() };
    let files = entries.iter().filter(|entry| entry.name.ends_with(EXTENSION) && !entry.name.starts_with('.'));
    let mut files = files.map(|entry| folder.child(&entry.name)).collect::<Result<Vec<_>>>()?;
    files.sort_by(|one, other| one.name().cmp(other.name()));
    Ok(files)
}

/// Finds a free location at the top of the collection for the folder of an import. A sync ties a description to the
/// folder of its name, so the name of one whose folder was deleted is not free.
pub fn free_folder_location(transaction: &Transaction, layout: &CollectionLayout, title: &str) -> Result<Location> {
    names::first_free(transaction, &top_name(names::derived(title).as_deref().unwrap_or("folder")), |name| {
        let kept = file(layout, name)?;
        if kept.exists() { Ok(kept) } else { names::folder_location(layout, &layout.folder, name) }
    })
}

/// Returns a name for an item at the top of a collection that keeps a description. Some versions of Bruno's app hide
/// every path that begins with an entry of `ignore`.
pub fn top_name(name: &str) -> String {
    if name.starts_with(RESOURCES) { format!("_{name}") } else { name.to_owned() }
}

/// Saves the whole result of a sync in place of the last one, and returns its file.
pub fn save_sync_result(transaction: &mut Transaction, layout: &CollectionLayout, text: String) -> Result<Location> {
    let file = layout.folder.child(RESOURCES)?.child("sync-result.json")?;
    transaction.write_without_diff(&file, file.read_text()?.as_deref(), text)?;
    Ok(file)
}

pub fn name_of(file: &Location) -> &str {
    file.name().strip_suffix(EXTENSION).unwrap_or(file.name())
}

/// Makes the folder `resources`, and lists it under `ignore` unless it holds requests. No new folder of requests
/// can take its name afterwards.
pub fn add_folder(transaction: &mut Transaction, layout: &CollectionLayout) -> Result<()> {
    let resources = layout.folder.child(RESOURCES)?;
    if !transaction.is_taken(&resources) {
        transaction.make_folder(&resources)?;
    }
    if layout.why_hidden(RESOURCES).is_some() || holds_items(layout, &resources) {
        return Ok(());
    }
    let files = layout.read_definition_files()?;
    let mut ignored = files.marker.value.bruno_config.ignore();
    ignored.push(RESOURCES.to_owned());
    collections::edit(transaction, layout, &files, &Edit::default().setting("brunoConfig.ignore", Some(ignored)))?;
    Ok(())
}

fn holds_items(layout: &CollectionLayout, folder: &Location) -> bool {
    let scan = tree::scan(layout, folder, tree::ScanLimits::usual(layout));
    scan.top.all_requests().next().is_some() || !scan.notes.parse_failures.is_empty()
}

/// Adds a description under `name`, with a number if that is taken.
pub fn add(transaction: &mut Transaction, layout: &CollectionLayout, name: &str, text: String) -> Result<Location> {
    let file = names::first_free(transaction, name, |name| file(layout, name))?;
    transaction.write_without_diff(&file, None, text)?;
    Ok(file)
}
