//! Applies a transaction's steps to the disk, all or nothing. The caller holds the write lock.
//!
//! Everything that needs disk space comes first: the journal, new folders, and a synced temporary file for each new
//! content. After that only renames are left, each of which is atomic and can be undone.

use std::io::{self, Write as _};

use cap_std::fs::{
    File, Metadata, MetadataExt as _, OpenOptions, OpenOptionsExt as _, Permissions, PermissionsExt as _,
};
use indexmap::IndexMap;

use super::checksum::Checksum;
use super::journal::{Entry, Journal, JournalFile, Phase};
use super::step::{Access, Content, Step};
use super::{flush, recovery};
use crate::error::{Code, Error, Result};
use crate::workspace::disk::boundary::Boundary;
use crate::workspace::disk::errors::write_error;
use crate::workspace::disk::location::Location;
use crate::workspace::disk::parallel;

const OWNER_ONLY: u32 = 0o600;

/// Without `keeps_journal` a failure is still undone, but a kill is not.
pub fn all_or_nothing(boundary: &Boundary, steps: &[Step], keeps_journal: bool) -> Result<()> {
    if steps.is_empty() {
        return Ok(());
    }
    let mut commit = Commit::begin(boundary, steps, keeps_journal)?;
    match commit.prepare().and_then(|()| commit.apply_all()) {
        Ok(()) => {
            commit.clean_up();
            Ok(())
        }
        Err(error) => Err(commit.roll_back(error)),
    }
}

pub(super) struct Commit<'a> {
    boundary: &'a Boundary,
    new_folders: Vec<Location>,
    /// These are all the steps but `MakeFolder`. Each has the journal's entry at the same index.
    steps: Vec<&'a Step>,
    journal: Journal,
    journal_file: Option<JournalFile>,
    /// The number of `steps` whose rename has happened.
    applied: usize,
}

impl<'a> Commit<'a> {
    /// Writes the journal, and changes nothing else.
    pub(super) fn begin(boundary: &'a Boundary, all_steps: &'a [Step], keeps_journal: bool) -> Result<Self> {
        let new_folders = missing_folders(all_steps);
        let (mut steps, mut entries) = (Vec::new(), Vec::new());
        for step in all_steps {
            if let Some(entry) = entry_for(step)? {
                steps.push(step);
                entries.push(entry);
            }
        }
        let journal = Journal::new(new_folders.iter().map(Location::to_string).collect(), entries);
        let journal_file = if keeps_journal { Some(JournalFile::create(&boundary.root, &journal)?) } else { None };
        Ok(Self { boundary, new_folders, steps, journal, journal_file, applied: 0 })
    }

    pub(super) fn prepare(&mut self) -> Result<()> {
        for folder in &self.new_folders {
            folder.handle().create_dir(folder.path()).map_err(|cause| write_error(folder, &cause))?;
        }
        let indexes: Vec<_> = (0..self.steps.len()).collect();
        parallel::map(&indexes, |index| self.stage(*index)).into_iter().collect::<Result<()>>()?;
        if flush::is_done_together(self.steps.len()) {
            let writes = self.steps.iter().filter(|step| matches!(step, Step::Write { .. }));
            flush::file_systems(writes.filter_map(|step| step.target().parent()))?;
        }
        if !self.is_one_rename() {
            // Recovery takes a missing temporary file for an applied step, so they must all survive a power cut.
            recovery::sync_folders(self.boundary, &self.journal);
        }
        self.advance(Phase::Applying)
    }

    fn stage(&self, index: usize) -> Result<()> {
        let Step::Write { file, content, access, .. } = self.steps[index] else { return Ok(()) };
        let staged = self.journal.staged(index, file);
        let output = write_staged(&staged, file, content, *access).map_err(|cause| write_error(file, &cause))?;
        if !flush::is_done_together(self.steps.len()) {
            output.sync_all().map_err(|cause| write_error(file, &cause))?;
        }
        if let (Content::CopyOf(source), Entry::Write { checksum, .. }) = (content, &self.journal.entries[index])
            && Checksum::of_content(&staged)? != *checksum
        {
            return Err(conflict(source));
        }
        Ok(())
    }

    pub(super) fn apply_all(&mut self) -> Result<()> {
        while self.applied < self.steps.len() {
            self.apply_next()?;
        }
        recovery::sync_folders(self.boundary, &self.journal);
        self.advance(Phase::Done)
    }

    /// Editors and git take no lock, so each step checks just before its rename that nothing has changed.
    pub(super) fn apply_next(&mut self) -> Result<()> {
        let index = self.applied;
        match self.steps[index] {
            Step::MakeFolder(_) => self.applied += 1,
            Step::Write { file, expected, .. } => {
                let backup = self.journal.backup(index, file);
                if expected.is_some() && file.exists() {
                    keep_backup(file, &backup).map_err(|cause| write_error(file, &cause))?;
                }
                check(file, expected)?;
                self.rename(&self.journal.staged(index, file), file, file)?;
                check_backup(&backup, expected, file)?;
            }
            Step::Rename { from, to } => {
                if !from.exists() {
                    return Err(conflict(from));
                }
                check(to, &None)?;
                self.rename(from, to, to)?;
            }
            Step::Remove { entry, expected } => {
                check(entry, expected)?;
                let backup = self.journal.backup(index, entry);
                self.rename(entry, &backup, entry)?;
                check_backup(&backup, expected, entry)?;
            }
        }
        Ok(())
    }

    /// Makes the one rename of a step. An error names `subject`, since the other path may be a temporary one.
    fn rename(&mut self, from: &Location, to: &Location, subject: &Location) -> Result<()> {
        from.handle().rename(from.path(), to.handle(), to.path()).map_err(|cause| write_error(subject, &cause))?;
        self.applied += 1;
        Ok(())
    }

    /// Returns `error`, which says so if the change could not be undone.
    fn roll_back(mut self, error: Error) -> Error {
        let undone =
            recovery::undo(self.boundary, &self.journal, self.applied).and_then(|()| self.advance(Phase::Preparing));
        if let Err(cause) = undone {
            // A backup may be the only copy of a file, so the temporary files and the journal stay.
            tracing::error!(%cause, "a failed write could not be undone");
            return error
                .hint(format!("the change is only partly undone, because {cause}; the next write tries again"));
        }
        recovery::remove_temporaries(self.boundary, &self.journal);
        recovery::remove_new_folders(self.boundary, &self.journal);
        self.remove_journal();
        error
    }

    fn clean_up(self) {
        recovery::remove_temporaries(self.boundary, &self.journal);
        self.remove_journal();
    }

    fn remove_journal(self) {
        if let Some(Err(cause)) = self.journal_file.map(JournalFile::remove) {
            tracing::warn!(%cause, "the journal could not be removed");
        }
    }

    fn advance(&mut self, phase: Phase) -> Result<()> {
        let is_one_rename = self.is_one_rename();
        match &mut self.journal_file {
            Some(file) if !is_one_rename && file.phase != phase => file.advance(phase),
            _ => Ok(()),
        }
    }

    /// One rename is atomic by itself. Its journal only leads to the temporary files, and is never synced.
    fn is_one_rename(&self) -> bool {
        self.steps.len() == 1 && self.new_folders.is_empty()
    }
}

/// A save into the old file since its last check is now in the backup, and undoing the step restores it.
fn check_backup(backup: &Location, expected: &Option<Checksum>, original: &Location) -> Result<()> {
    if backup.is_file() && !backup.is_link() && Checksum::of_entry(backup)? != *expected {
        return Err(conflict(original));
    }
    Ok(())
}

/// Returns the folders that the steps need and that do not exist, each after its parent.
fn missing_folders(steps: &[Step]) -> Vec<Location> {
    let mut missing = IndexMap::new();
    for step in steps {
        let innermost = if let Step::MakeFolder(folder) = step { Some(folder.clone()) } else { step.target().parent() };
        let chain: Vec<_> = (innermost.iter().flat_map(Location::self_and_ancestors))
            .take_while(|folder| !missing.contains_key(&*folder.shown()) && !folder.exists())
            .collect();
        missing.extend(chain.into_iter().rev().map(|folder| (folder.to_string(), folder)));
    }
    missing.into_values().collect()
}

fn entry_for(step: &Step) -> Result<Option<Entry>> {
    Ok(Some(match step {
        Step::MakeFolder(_) => return Ok(None),
        Step::Write { file, content, expected, .. } => {
            let checksum = match content {
                Content::Bytes(bytes) => Checksum::of_bytes(bytes),
                Content::CopyOf(source) => Checksum::of_content(source)?,
            };
            Entry::Write { path: file.to_string(), checksum, is_new: expected.is_none() }
        }
        Step::Rename { from, to } => Entry::Rename { from: from.to_string(), to: to.to_string() },
        Step::Remove { entry, .. } => Entry::Remove { path: entry.to_string() },
    }))
}

fn check(entry: &Location, expected: &Option<Checksum>) -> Result<()> {
    if Checksum::of_entry(entry)? == *expected { Ok(()) } else { Err(conflict(entry)) }
}

fn conflict(entry: &Location) -> Error {
    Error::new(Code::Conflict, format!("another program changed `{entry}` while this change was being made"))
        .hint("nothing was written; read it again, and repeat the change")
        .in_file(entry.shown())
}

/// Gives `file` a second name. It is copied on a file system that has no hard links.
fn keep_backup(file: &Location, backup: &Location) -> io::Result<()> {
    let handle = file.handle();
    (handle.hard_link(file.path(), handle, backup.path()))
        .or_else(|_| handle.copy(file.path(), handle, backup.path()).map(drop))
}

/// Writes what `file` is to hold into `staged`, with the mode and owner of the file that it replaces or copies.
fn write_staged(staged: &Location, file: &Location, content: &Content, access: Access) -> io::Result<File> {
    let original = match content {
        Content::Bytes(_) => file.handle().metadata(file.path()).ok(),
        Content::CopyOf(source) => Some(source.handle().metadata(source.path())?),
    };
    // The original may be private, so nobody else may open the new file before it has the original's mode.
    let starts_private = original.is_some() || access == Access::OwnerOnly;
    let mut options = OpenOptions::new();
    options.write(true).create_new(true).mode(if starts_private { OWNER_ONLY } else { 0o666 });
    let mut output = staged.handle().open_with(staged.path(), &options)?;
    match content {
        Content::Bytes(bytes) => output.write_all(bytes)?,
        Content::CopyOf(source) => drop(io::copy(&mut source.open_for_reading()?, &mut output)?),
    }
    if let Some(original) = original {
        copy_owner_and_mode(&output, &original, access)?;
    }
    Ok(output)
}

fn copy_owner_and_mode(file: &File, original: &Metadata, access: Access) -> io::Result<()> {
    // Changing the owner fails for everyone but root, and only root needs it.
    std::os::unix::fs::fchown(file, Some(original.uid()), Some(original.gid())).ok();
    let mode = match access {
        Access::Unchanged => original.mode() & 0o777,
        Access::NotExecutable => original.mode() & 0o666,
        Access::OwnerOnly => OWNER_ONLY,
    };
    file.set_permissions(Permissions::from_mode(mode))
}
