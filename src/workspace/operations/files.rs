//! Writes and deletes any visible file of a collection.

use serde::Serialize;

use super::deleted::Deleted;
use super::file_checks::{check_text, format_that_ignores};
use super::{names, secrets};
use crate::error::{Code, Error, NextStep, Result};
use crate::format::{Document as _, masking};
use crate::model::limits::FILE_BYTES;
use crate::model::{Environment, Format};
use crate::workspace::catalog::bruno_file::BrunoFile;
use crate::workspace::disk::errors::too_large;
use crate::workspace::disk::files::decode;
use crate::workspace::disk::parsed_file::{revision_of, revision_of_bytes};
use crate::workspace::read::file_content::FileContent;
use crate::workspace::read::files::VisibleFiles;
use crate::workspace::read::visible_file::{VisibleFile, lossy_text};
use crate::workspace::transaction::{Access, Changed, Checksum, Transaction};

const MAX_NOTES: usize = 20;

#[derive(Serialize)]
pub struct SavedFile {
    /// The path from the collection.
    pub path: String,
    pub revision: String,
}

/// Creates or replaces the file at `path`, and makes the folders that it needs.
pub fn set(
    mut transaction: Transaction,
    collection_path: &str,
    path: &str,
    mut content: Vec<u8>,
) -> Result<Changed<SavedFile>> {
    let old = OldFile::read(&transaction, collection_path, path)?;
    let VisibleFile { location, target, .. } = &old.file;
    if content.len() > FILE_BYTES {
        return Err(too_large(location, FILE_BYTES));
    }
    names::check_missing_folders(target)?;
    let mut kinds: Vec<_> =
        [location, target].iter().filter_map(|at| BrunoFile::at(&transaction.catalog, at)).collect();
    kinds.dedup();
    if old.checksum.is_none() && matches!(kinds[..], [BrunoFile::Marker(_)]) {
        let message = format!("`{path}` would mark a new collection, or change this one's format");
        return Err(Error::new(Code::InvalidArgument, message).hint("create a collection, or choose another name"));
    }
    let may_be_masked = old.file.has_bruno_extension() && str::from_utf8(&content).is_ok();
    if !kinds.is_empty() || old.environment.is_some() || may_be_masked {
        let checked = checked_text(&mut transaction, &old, &kinds, content);
        content =
            checked.map_err(|error| error.in_file(location.shown()).or_next_step(NextStep::ResendText))?.into_bytes();
    }

    if let Some(format) = format_that_ignores(location, &lossy_text(&content)) {
        let extension = format.extension();
        transaction
            .warn(format!("`{}` is never run, because its collection reads only {extension} files", old.file.path));
    }
    let access = if old.file.is_private_key(&content) { Access::OwnerOnly } else { Access::NotExecutable };
    let saved = SavedFile { path: old.file.path.clone(), revision: revision_of_bytes(&content) };
    if old.checksum != Some(Checksum::of_bytes(&content)) {
        if let Some(after) = old.shown(&content) {
            transaction.show_change(location, old.shown_before().as_deref(), Some(&after));
        }
        if target.is_executable() {
            transaction.warn(format!("`{}` is no longer executable", old.file.path));
        }
        transaction.write_bytes(target, old.checksum.clone(), content, access)?;
    }
    transaction.commit(saved)
}

/// Deletes the file at `path`. If that is a link, only the link is deleted.
pub fn delete(mut transaction: Transaction, collection_path: &str, path: &str) -> Result<Changed<Deleted>> {
    let old = OldFile::read(&transaction, collection_path, path).map_err(|error| match error.code {
        Code::InvalidArgument => error.next_step(NextStep::DeleteFolder),
        _ => error,
    })?;
    let location = &old.file.location;
    if old.checksum.is_none() {
        return Err(location.not_found_error());
    }
    if matches!(BrunoFile::at(&transaction.catalog, location), Some(BrunoFile::Marker(_) | BrunoFile::Manifest)) {
        let message = format!("`{path}` defines a collection or the workspace, and cannot be deleted");
        return Err(Error::new(Code::InvalidArgument, message).hint("replace its text, or delete the whole collection"));
    }
    transaction.show_change(location, old.shown_before().as_deref(), None);
    let expected = if location.is_link() { Checksum::of_entry(location)? } else { old.checksum.clone() };
    transaction.remove(location, expected)?;
    let deleted = !transaction.options().dry_run;
    transaction.commit(Deleted { deleted, path: old.file.path })
}

/// Returns the text to write, in which each mask has become what the file had. It must parse as each of `kinds`.
fn checked_text(transaction: &mut Transaction, old: &OldFile, kinds: &[BrunoFile], content: Vec<u8>) -> Result<String> {
    let old_text = lossy_text(&old.content);
    let text = masking::unmask(&decode(&old.file.location, content)?, &old_text, old.environment)?;
    for kind in kinds {
        let notes = check_text(*kind, &text, &old_text, &transaction.catalog.boundary.root)?;
        for note in notes.into_iter().take(MAX_NOTES) {
            transaction.warn(format!("line {}: {}", note.line, note.message));
        }
        if let BrunoFile::Environment(format) = kind {
            update_stored_secrets(transaction, old, &text, *format)?;
        }
    }
    Ok(text)
}

/// Drops the stored values of the secrets that the new `text` no longer has, as any edit of an environment does.
fn update_stored_secrets(transaction: &mut Transaction, old: &OldFile, text: &str, format: Format) -> Result<()> {
    let mut new = Environment::read(format, text)?.unwrap_or_default().value;
    if old.checksum.is_none() {
        // A file of this name that was deleted by hand may have left its secrets in the store.
        transaction.secrets()?.remove(&old.file.location);
    }
    if let Ok(Some(before)) = Environment::read(format, &lossy_text(&old.content)) {
        secrets::mask_in_diff(transaction, &before.value, &new);
    }
    secrets::move_to_store(transaction, &old.file.location, &mut new)
}

/// A file that is about to be written or deleted.
struct OldFile {
    file: VisibleFile,
    /// A file that does not exist has no checksum.
    checksum: Option<Checksum>,
    /// The content is left empty for a file that is too large to read.
    content: Vec<u8>,
    environment: Option<Format>,
}

impl OldFile {
    /// Also checks the file's revision.
    fn read(transaction: &Transaction, collection_path: &str, path: &str) -> Result<Self> {
        let files = VisibleFiles::open(&transaction.catalog, collection_path)?;
        let file = files.locate(path)?;
        if path.ends_with(['/', '\\']) || (file.target.exists() && !file.target.is_file()) {
            return Err(Error::new(Code::InvalidArgument, format!("`{path}` is a folder, or is not a plain file"))
                .hint("name one file at a time"));
        }
        let (checksum, content) = match files.read_bytes(&file) {
            Ok(content) => (content.as_deref().map(Checksum::of_bytes), content.unwrap_or_default()),
            Err(error) if error.code == Code::TooLarge => (Some(Checksum::of_content(&file.target)?), Vec::new()),
            Err(error) => return Err(error),
        };
        transaction.check_revision(&file.location, &checksum.as_ref().map_or(revision_of(""), Checksum::revision))?;
        Ok(Self { environment: files.environment_format(&file), file, checksum, content })
    }

    /// Returns what a diff may show of `content` in this file, if it is text that a caller may read.
    fn shown(&self, content: &[u8]) -> Option<String> {
        match FileContent::shown(&self.file, content.to_vec(), self.environment) {
            Ok((FileContent::Text(text), _)) => Some(text),
            _ => None,
        }
    }

    fn shown_before(&self) -> Option<String> {
        self.checksum.is_some().then(|| self.shown(&self.content).unwrap_or_default())
    }
}
