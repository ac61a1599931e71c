//! Undoes a change that failed or was interrupted, and removes its temporary files. The caller holds the write lock.
//!
//! A journal may have come from anywhere, such as a `git pull`. So each of its paths is checked against the boundary
//! just before it is used, and not earlier, because undoing one rename can put a link on the way to the next path.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};

use super::checksum::Checksum;
use super::journal::{Entry, Journal, JournalFile, Phase, sync_folder};
use crate::error::{Code, Error, Result};
use crate::workspace::disk::boundary::Boundary;
use crate::workspace::disk::errors::write_error;
use crate::workspace::disk::location::{Location, OWN_PREFIX, is_reserved, path_below};
use crate::workspace::disk::parallel;
use crate::workspace::secrets::STORE_FILE;

pub const REPORTS_FOLDER: &str = "reports";

/// Deals with the journal of an interrupted change, if there is one.
pub fn recover(boundary: &Boundary) -> Result<()> {
    while let Some(file) = JournalFile::find(&boundary.root)? {
        let journal = file.location.clone();
        recover_from(boundary, file).map_err(|cause| {
            Error::new(cause.code, format!("an interrupted change cannot be recovered, so nothing is written: {cause}"))
                .hint(format!("mend that cause, or delete `{journal}` to leave the files as they are"))
                .in_file(journal.shown())
        })?;
    }
    Ok(())
}

fn recover_from(boundary: &Boundary, mut file: JournalFile) -> Result<()> {
    let Some(journal) = file.read()? else {
        // A kill can cut a journal short only while it is being written, which is before anything else is done.
        return if file.phase == Phase::Preparing { file.remove() } else { reject(file, "it is damaged") };
    };
    let was_done = file.phase == Phase::Done;
    if file.phase == Phase::Applying {
        match undo(boundary, &journal, journal.entries.len()) {
            Err(error) if error.code == Code::OutsideWorkspace => return reject(file, &error.message),
            outcome => outcome?,
        }
        file.advance(Phase::Preparing)?;
    }
    remove_temporaries(boundary, &journal);
    if !was_done {
        remove_new_folders(boundary, &journal);
    }
    tracing::warn!(files = journal.entries.len(), finished = was_done, "recovered from an interrupted change");
    file.remove()
}

fn reject(file: JournalFile, reason: &str) -> Result<()> {
    let kept = file.set_aside()?;
    tracing::error!(path = %kept, reason, "the journal of an interrupted change cannot be used, and was set aside");
    Ok(())
}

/// Undoes the first `count` entries, last first. An entry that was never applied, or is already undone, is skipped.
///
/// What a person or another program has changed since is left as it is.
pub fn undo(boundary: &Boundary, journal: &Journal, count: usize) -> Result<()> {
    for (index, entry) in journal.entries.iter().enumerate().take(count).rev() {
        match entry {
            Entry::Write { path, checksum, is_new } => {
                let file = locate_own_or_user_entry(boundary, path)?;
                let was_applied = !journal.staged(index, &file).exists();
                if !was_applied || !file.is_file() || Checksum::of_entry(&file)?.as_ref() != Some(checksum) {
                    continue;
                }
                if *is_new {
                    unless_gone(&file, file.handle().remove_file(file.path()))?;
                } else {
                    rename(&journal.backup(index, &file), &file)?;
                }
            }
            Entry::Rename { from, to } => {
                let (from, to) = (locate_user_entry(boundary, from)?, locate_user_entry(boundary, to)?);
                if !from.exists() {
                    rename(&to, &from)?;
                }
            }
            Entry::Remove { path } => {
                let entry = locate_user_entry(boundary, path)?;
                if !entry.exists() {
                    rename(&journal.backup(index, &entry), &entry)?;
                }
            }
        }
    }
    sync_folders(boundary, journal);
    Ok(())
}

pub fn sync_folders(boundary: &Boundary, journal: &Journal) {
    for folder in changed_folders(boundary, journal) {
        sync_folder(&folder);
    }
}

/// Removes the temporary files in the folders that the change touched.
pub fn remove_temporaries(boundary: &Boundary, journal: &Journal) {
    let mut leftovers = Vec::new();
    for folder in changed_folders(boundary, journal) {
        let entries = folder.entries().unwrap_or_default().into_iter().filter(|entry| journal.may_remove(&entry.name));
        leftovers.extend(entries.map(|entry| folder.child_unchecked(&entry.name)));
    }
    // On a disk that discards freed blocks, each removal waits about a millisecond.
    parallel::for_each_waiting(&leftovers, |leftover| {
        let handle = leftover.handle();
        if let Err(cause) = handle.remove_file(leftover.path()).or_else(|_| handle.remove_dir_all(leftover.path())) {
            tracing::warn!(path = %leftover, %cause, "a temporary file could not be removed");
        }
    });
}

/// A folder into which someone has since put a file cannot be removed, and stays.
pub fn remove_new_folders(boundary: &Boundary, journal: &Journal) {
    for path in journal.folders.iter().rev() {
        if let Ok(folder) = locate_own_or_user_entry(boundary, path) {
            folder.handle().remove_dir(folder.path()).ok();
        }
    }
}

/// Returns the folders whose entries the change alters. One that the change moves is given at both its paths.
fn changed_folders(boundary: &Boundary, journal: &Journal) -> Vec<Location> {
    let parent = |path: &String| split(path).0.to_owned();
    let mut paths: BTreeSet<_> = journal.folders.iter().map(parent).collect();
    for entry in &journal.entries {
        match entry {
            Entry::Write { path, .. } | Entry::Remove { path } => paths.extend([parent(path)]),
            Entry::Rename { from, to } => {
                let moved: Vec<_> =
                    paths.iter().filter_map(|path| Some(format!("{to}/{}", path_below(path, from)?))).collect();
                paths.extend(moved.iter().map(|path| path.trim_end_matches('/').to_owned()));
                paths.extend([parent(from), parent(to)]);
            }
        }
    }
    paths.iter().filter_map(|path| locate_folder(boundary, path).ok()).filter(Location::is_folder).collect()
}

/// In the daemon's own folder, a change writes only the secret store and reports.
fn locate_own_or_user_entry(boundary: &Boundary, path: &str) -> Result<Location> {
    match path.split('/').collect::<Vec<_>>()[..] {
        [OWN_PREFIX, name @ (STORE_FILE | REPORTS_FOLDER)] => boundary.root.in_own_folder(&[name]),
        [OWN_PREFIX, REPORTS_FOLDER, name] if is_plain(name) => boundary.root.in_own_folder(&[REPORTS_FOLDER, name]),
        _ => locate_user_entry(boundary, path),
    }
}

/// The entry itself may be any link, because undoing moves or removes a link and never follows it.
fn locate_user_entry(boundary: &Boundary, path: &str) -> Result<Location> {
    let (folder, name) = split(path);
    if !is_plain(name) || is_reserved(name) || path_below(path, OWN_PREFIX).is_some() {
        return Err(boundary.root.outside_error(path));
    }
    Ok(locate_folder(boundary, folder)?.child_unchecked(name))
}

fn locate_folder(boundary: &Boundary, path: &str) -> Result<Location> {
    let root = &boundary.root;
    let external = boundary.external_collections.iter().find_map(|top| Some((top, path_below(path, &top.shown())?)));
    let (top, rest) = external.unwrap_or((root, path));
    match rest.split('/').collect::<Vec<_>>()[..] {
        [""] => Ok(top.clone()),
        [OWN_PREFIX] => root.in_own_folder(&[]),
        [OWN_PREFIX, REPORTS_FOLDER] => root.in_own_folder(&[REPORTS_FOLDER]),
        ref names if names.iter().all(|name| is_plain(name)) => {
            names.iter().try_fold(top.clone(), |folder, name| folder.child(name))
        }
        _ => Err(root.outside_error(path)),
    }
}

/// Splits a path into its folder and its name. The workspace's own folder is the empty path.
fn split(path: &str) -> (&str, &str) {
    match path.rsplit_once('/') {
        Some(("", name)) => ("/", name),
        Some(parts) => parts,
        None => ("", path),
    }
}

fn is_plain(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains('\0')
}

fn rename(from: &Location, to: &Location) -> Result<()> {
    unless_gone(to, from.handle().rename(from.path(), to.handle(), to.path()))
}

/// What is gone has been undone already, or was deleted by a person.
fn unless_gone(entry: &Location, outcome: io::Result<()>) -> Result<()> {
    match outcome {
        Err(cause) if !matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Err(write_error(entry, &cause))
        }
        _ => Ok(()),
    }
}
