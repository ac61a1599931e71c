//! Safe writes. A [`Transaction`] collects changes to any number of files, and they all happen or none does.
//!
//! It holds the write lock from before its first read, so no other daemon changes what it has read. Editors and git
//! take no lock, so [`commit`] checks each file again just before it replaces it.

mod changed;
mod checksum;
mod commit;
mod diff;
mod flush;
mod folders;
mod journal;
mod lock;
mod previous;
mod recovery;
mod step;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::sync::Arc;

pub use self::changed::{Changed, EditedFiles};
pub use self::checksum::Checksum;
pub use self::diff::Diff;
pub use self::lock::{WriteQueue, own_folder, remove_lock_file};
pub use self::previous::Previous;
pub use self::recovery::REPORTS_FOLDER;
pub use self::step::Access;

use self::journal::JournalFile;
use self::lock::WriteLock;
use self::step::{Content, Step};
use super::catalog::Catalog;
use super::disk::boundary::Boundary;
use super::disk::errors::too_large;
use super::disk::location::Location;
use super::disk::parsed_file::ParsedFile;
use super::secrets::{SecretStore, Secrets};
use crate::error::{Code, Error, Result};
use crate::format::{Document, Written};
use crate::model::Format;
use crate::model::limits::FILE_BYTES;

/// What a caller may ask of any change to an existing file.
#[derive(Clone, Debug, Default)]
pub struct WriteOptions {
    pub expected_revision: Option<String>,
    pub dry_run: bool,
}

/// Nothing is written before [`Transaction::commit`]. Dropping a transaction abandons it. Its methods block.
pub struct Transaction {
    pub(in crate::workspace) catalog: Catalog,
    pub(in crate::workspace) secret_store: Arc<SecretStore>,
    options: WriteOptions,
    /// A dry run has no lock.
    lock: Option<WriteLock>,
    steps: Vec<Step>,
    /// The paths that the steps will fill. They are in lower case, because some file systems ignore case.
    claimed: HashSet<String>,
    secrets: Option<SecretsChange>,
    diff: Diff,
    warnings: Vec<String>,
}

struct SecretsChange {
    before: Secrets,
    after: Secrets,
}

/// Recovers an interrupted change, unless another daemon holds the lock and so does that itself.
pub fn recover_at_start(boundary: &Boundary) -> Result<()> {
    if JournalFile::find(&boundary.root)?.is_some()
        && let Some(_lock) = WriteLock::try_take(&boundary.root)?
    {
        recovery::recover(boundary)?;
    }
    Ok(())
}

impl Transaction {
    /// Waits for the write lock, unless this is a dry run, and then recovers any change that was interrupted.
    pub(in crate::workspace) async fn begin(
        catalog: Catalog,
        secret_store: Arc<SecretStore>,
        queue: &WriteQueue,
        options: WriteOptions,
    ) -> Result<Self> {
        let mut lock = None;
        if !options.dry_run {
            let (taken, boundary) = (queue.lock(&catalog.boundary.root).await?, catalog.boundary.clone());
            let recovered = tokio::task::spawn_blocking(move || recovery::recover(&boundary).map(|()| taken)).await;
            lock = Some(recovered.map_err(|cause| Error::new(Code::Internal, cause.to_string()))??);
        }
        Ok(Self {
            catalog,
            secret_store,
            options,
            lock,
            steps: Vec::new(),
            claimed: HashSet::new(),
            secrets: None,
            diff: Diff::default(),
            warnings: Vec::new(),
        })
    }

    /// Writes everything, unless this is a dry run, and gives up the lock.
    pub fn commit<T>(mut self, subject: T) -> Result<Changed<T>> {
        let secrets = self.secrets.take().filter(|change| change.before != change.after).map(|change| change.after);
        let changed = secrets.is_some() || !self.steps.is_empty();
        if let Some(lock) = self.lock.take() {
            if let Some(secrets) = &secrets
                && let Some((file, sealed)) = self.secret_store.seal(secrets)?
            {
                self.write_own(file, sealed, Access::OwnerOnly)?;
            }
            commit::all_or_nothing(&self.catalog.boundary, &self.steps, lock.has_own_folder())?;
            if let Some(secrets) = secrets {
                self.secret_store.remember(secrets);
            }
        }
        Ok(Changed { subject, changed, diff: self.diff, dry_run: self.options.dry_run, warnings: self.warnings })
    }

    /// Commits an edit of many `files`, whose diff shows only the changed lines.
    pub fn commit_bulk(mut self, files: Vec<String>, count: usize) -> Result<Changed<EditedFiles>> {
        self.diff.omit_context();
        self.commit(EditedFiles { files, count })
    }

    pub fn options(&self) -> &WriteOptions {
        &self.options
    }

    /// Fails if the caller expects `subject` to have another revision than `current`.
    pub fn check_revision(&self, subject: &Location, current: &str) -> Result<()> {
        check_revision(subject, self.options.expected_revision.as_deref(), current)
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
    }

    /// Keeps `secret` out of the diff.
    pub fn mask(&mut self, secret: &str) {
        self.diff.mask(secret);
    }

    /// Tells whether something is at `location`, or will be once the transaction is committed.
    pub fn is_taken(&self, location: &Location) -> bool {
        location.exists() || self.claimed.contains(&location.shown().to_lowercase())
    }

    /// Edits the file that `parsed` was read from so that it holds `new`, and returns its new text.
    pub fn save<T: Document>(&mut self, parsed: &ParsedFile<T>, new: &T, format: Format) -> Result<String> {
        let text = self.take_text(&parsed.file, new.edit(format, &parsed.text))?;
        self.replace(&parsed.file, Previous::Text(&parsed.text), &text, Access::Unchanged)?;
        Ok(text)
    }

    /// Adds `file`, which must not exist, and returns its text.
    pub fn create<T: Document>(&mut self, file: &Location, value: &T, format: Format) -> Result<String> {
        let text = self.take_text(file, value.create(format))?;
        self.create_text(file, &text)?;
        Ok(text)
    }

    pub fn create_text(&mut self, file: &Location, text: &str) -> Result<()> {
        self.claim(file)?;
        self.replace(file, Previous::Missing, text, Access::Unchanged)
    }

    /// Returns the text that a format has produced for `file`, and keeps the format's warnings.
    pub fn take_text(&mut self, file: &Location, written: Result<Written>) -> Result<String> {
        let Written { text, warnings, .. } = written.map_err(|error| error.in_file(file.shown()))?;
        self.warnings.extend(warnings.into_iter().map(|warning| format!("{file}: {warning}")));
        Ok(text)
    }

    /// Gives `file` the content `text`. If `file` is a link, its target is written.
    pub fn replace(&mut self, file: &Location, previous: Previous, text: &str, access: Access) -> Result<()> {
        if text.len() > FILE_BYTES {
            let hint = "nothing was written; move large bodies into files of their own";
            return Err(too_large(file, FILE_BYTES).hint(hint));
        }
        let is_new_text = !matches!(previous, Previous::Text(old) if old == text);
        if is_new_text {
            self.diff.add_file(file, previous.shown(), Some(text));
        }
        if is_new_text || (access == Access::OwnerOnly && !file.is_private()) {
            let file = file.resolved_if_link()?.unwrap_or_else(|| file.clone());
            let expected = previous.checksum(&file)?;
            self.steps.push(Step::Write { file, content: Content::Bytes(text.into()), access, expected });
        }
        Ok(())
    }

    /// Writes a large generated file, which would drown the rest of the diff. `previous` is its text, if it exists.
    pub fn write_without_diff(&mut self, file: &Location, previous: Option<&str>, text: String) -> Result<()> {
        let file = file.resolved_if_link()?.unwrap_or_else(|| file.clone());
        let expected = previous.map_or(Previous::Missing, Previous::Text).checksum(&file)?;
        self.write_bytes(&file, expected, text.into_bytes(), Access::Unchanged)
    }

    /// Gives `file` the content `bytes`, and adds nothing to the diff. `previous` is `None` for a new file.
    pub(in crate::workspace) fn write_bytes(
        &mut self,
        file: &Location,
        previous: Option<Checksum>,
        bytes: Vec<u8>,
        access: Access,
    ) -> Result<()> {
        if previous.is_none() {
            self.claim(file)?;
        }
        self.steps.push(Step::Write { file: file.clone(), content: Content::Bytes(bytes), access, expected: previous });
        Ok(())
    }

    /// Adds to the diff a change whose step shows nothing. A side on which the file does not exist is `None`.
    pub(in crate::workspace) fn show_change(&mut self, file: &Location, before: Option<&str>, after: Option<&str>) {
        self.diff.add_file(file, before, after);
    }

    /// Writes a file in the daemon's own folder. It does not show in the diff.
    pub(in crate::workspace) fn write_own(&mut self, file: Location, bytes: Vec<u8>, access: Access) -> Result<()> {
        let expected = Checksum::of_entry(&file)?;
        self.steps.push(Step::Write { file, content: Content::Bytes(bytes), access, expected });
        Ok(())
    }

    pub fn make_folder(&mut self, folder: &Location) -> Result<()> {
        self.claim(folder)?;
        self.steps.push(Step::MakeFolder(folder.clone()));
        Ok(())
    }

    /// Moves a file or a folder with its secrets. The move happens after the steps that were added before it.
    pub fn rename(&mut self, from: &Location, to: &Location) -> Result<()> {
        if from == to {
            return Ok(());
        }
        folders::refuse_nesting(from, to)?;
        self.claim(to)?;
        folders::affected_files(from)?;
        let secrets = self.secrets()?;
        secrets.copy(from, to);
        secrets.remove(from);
        self.diff.add_rename(from, to);
        self.steps.push(Step::Rename { from: from.clone(), to: to.clone() });
        Ok(())
    }

    /// Copies a folder with its secrets and its files' modes, but without `.git` and `node_modules`.
    pub fn copy_folder(&mut self, from: &Location, to: &Location) -> Result<()> {
        folders::refuse_nesting(from, to)?;
        self.claim(to)?;
        self.secrets()?.copy(from, to);
        let copy = folders::copy(from, to)?;
        self.steps.extend(copy.steps);
        for entry in copy.left_out {
            self.warn(format!("`{entry}` is not copied: it is not a plain file"));
        }
        Ok(())
    }

    /// Deletes a file with its secrets. If `file` is a link, only the link is deleted.
    pub fn remove_file(&mut self, file: &Location, previous: Previous) -> Result<()> {
        self.diff.add_file(file, previous.shown(), None);
        let expected = if file.is_link() { Checksum::of_entry(file)? } else { previous.checksum(file)? };
        self.remove(file, expected)
    }

    /// Deletes a folder with everything in it, and their secrets.
    pub fn remove_folder(&mut self, folder: &Location) -> Result<()> {
        let expected = Checksum::of_entry(folder)?;
        for file in folders::affected_files(folder)? {
            self.diff.add_file(&file, Some(""), None);
        }
        self.remove(folder, expected)
    }

    /// Deletes `entry` if it still has the `expected` checksum, and adds nothing to the diff.
    pub(in crate::workspace) fn remove(&mut self, entry: &Location, expected: Option<Checksum>) -> Result<()> {
        self.secrets()?.remove(entry);
        self.steps.push(Step::Remove { entry: entry.clone(), expected });
        Ok(())
    }

    /// Returns the values of all secrets. Changes to them are committed together with the files.
    pub(in crate::workspace) fn secrets(&mut self) -> Result<&mut Secrets> {
        let change = match self.secrets.take() {
            Some(change) => change,
            None => self.secret_store.load().map(|before| SecretsChange { after: before.clone(), before })?,
        };
        Ok(&mut self.secrets.insert(change).after)
    }

    /// Reserves a path for something new.
    fn claim(&mut self, location: &Location) -> Result<()> {
        if self.is_taken(location) {
            let error = Error::new(Code::AlreadyExists, format!("`{location}` already exists"));
            return Err(error.hint("choose another name, or update what is there"));
        }
        if let Some(nearest) = location.ancestors().find(Location::exists)
            && !nearest.is_folder()
        {
            let message = format!("`{location}` cannot be made: `{nearest}` is not a folder");
            return Err(Error::new(Code::InvalidArgument, message));
        }
        self.claimed.insert(location.shown().to_lowercase());
        Ok(())
    }
}

pub fn check_revision(subject: &Location, expected: Option<&str>, current: &str) -> Result<()> {
    if expected.is_some_and(|expected| expected != current) {
        return Err(Error::new(Code::Conflict, format!("`{subject}` has changed since `expected_revision` was read"))
            .hint("get it again, and make the change on what it holds now")
            .in_file(subject.shown()));
    }
    Ok(())
}
