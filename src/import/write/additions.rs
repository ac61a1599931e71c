//! Adds requests to a folder that exists, and to those of its subfolders that exist.

use super::adapt::Adapter;
use super::{Writer, add_sample_file, file_stem};
use crate::error::Result;
use crate::import::outline::{Folder, Outline};
use crate::import::warnings::Warnings;
use crate::model::AuthMode;
use crate::workspace::operations::names;
use crate::workspace::{CollectionLayout, Location, Transaction, next_folder_seq, subfolders};

/// Returns the paths of the requests, folder by folder and then those of the outline's top.
pub fn add_to_folder(
    transaction: &mut Transaction,
    layout: &CollectionLayout,
    place: &Location,
    outline: Outline,
    warnings: &mut Warnings,
) -> Result<Vec<String>> {
    if outline.uses_sample_file {
        add_sample_file(transaction, layout)?;
    }
    // As in an import, the requests of a second API must not inherit the auth that is meant for the first.
    let has_no_auth = |mode: &AuthMode| matches!(mode, AuthMode::Inherit | AuthMode::None);
    let lacks_auth = *place != layout.folder
        && layout.read_folder_file(place)?.is_none_or(|file| has_no_auth(&file.value.request.auth.mode));
    let adapter = Adapter { format: layout.format, warnings };
    let mut writer = Writer { transaction, layout, adapter, pathnames: Vec::new(), keeps_description: true };
    writer.environments(outline.environments)?;

    let (existing, mut seq) = (subfolders(layout, place), next_folder_seq(layout, place));
    for folder in outline.top.folders {
        match find_subfolder(&existing, &folder.name) {
            Some(found) => writer.fill(found, folder, lacks_auth)?,
            None => {
                let stem = writer.visible_name(place, file_stem(&folder.name));
                let free = names::free_folder_location(writer.transaction, layout, place, &stem)?;
                writer.folder(&free, folder, seq, lacks_auth)?;
                seq += 1;
            }
        }
    }
    writer.fill(place, Folder { requests: outline.top.requests, ..Folder::default() }, lacks_auth)?;
    Ok(writer.pathnames)
}

/// Finds the folder for a tag among `existing`, by its title or else by its name on disk.
pub fn find_subfolder<'a>(existing: &'a [(Location, String)], tag: &str) -> Option<&'a Location> {
    let (title, stem) = (Adapter::title(tag), file_stem(tag).to_lowercase());
    let by_title = existing.iter().find(|(_, name)| *name == title);
    by_title.or_else(|| existing.iter().find(|(found, _)| found.name().to_lowercase() == stem)).map(|(found, _)| found)
}
