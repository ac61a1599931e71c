//! Decides which files of a collection are visible, that is, may be listed, searched, read and written as plain files.
//!
//! A file is visible if it lies inside the collection, and no part of its path begins with a dot or is `node_modules`.
//! That must also hold for the path that its links lead to.

use std::sync::Arc;

use serde::Serialize;

use super::file_content::{FileContent, FileDetails};
use super::visible_file::{VisibleFile, lossy_text};
use crate::error::{Code, Error, NextStep, Result};
use crate::format::masking;
use crate::model::Format;
use crate::model::limits::FILE_BYTES;
use crate::workspace::catalog::Catalog;
use crate::workspace::catalog::layout::CollectionLayout;
use crate::workspace::disk::boundary::Boundary;
use crate::workspace::disk::file_names::ENVIRONMENTS;
use crate::workspace::disk::files::{EntryKind, decode};
use crate::workspace::disk::location::Location;
use crate::workspace::disk::parallel;
use crate::workspace::disk::parsed_file::revision_of_bytes;

/// The visible files of one collection.
pub struct VisibleFiles {
    pub layout: CollectionLayout,
    /// The collection's folder by a path without links.
    top: Location,
    /// The folder that `environments` leads to, which has another name if that is a link.
    environments: Option<Location>,
    boundary: Arc<Boundary>,
}

#[derive(Serialize)]
pub struct ListedFile {
    pub path: String,
    pub size: u64,
}

pub enum FileOrFolder {
    File(FileDetails),
    Folder(Vec<ListedFile>),
}

impl VisibleFiles {
    pub(in crate::workspace) fn open(catalog: &Catalog, collection_path: &str) -> Result<Self> {
        let layout = catalog.layout(collection_path)?;
        let top = layout.folder.resolved()?.ok_or_else(|| layout.folder.not_found_error())?;
        let environments = top.child_unchecked(ENVIRONMENTS).resolved().ok().flatten();
        Ok(Self { layout, top, environments, boundary: catalog.boundary.clone() })
    }

    /// Resolves a path from the collection. One that is not visible is `outside_workspace`.
    pub fn locate(&self, given: &str) -> Result<VisibleFile> {
        let location = self.layout.folder.join(given)?;
        refuse_hidden(given, location.below(&self.layout.folder).unwrap_or_default())?;
        let existing = location.self_and_ancestors().find(Location::exists).unwrap_or_else(|| location.clone());
        if existing == self.layout.folder {
            self.refuse_path_from_workspace(given)?;
        }
        let mut target = existing.resolved()?.ok_or_else(|| {
            Error::new(Code::OutsideWorkspace, format!("`{existing}` is a link that leads nowhere"))
                .hint("remove the link by hand")
        })?;
        for name in location.below(&existing).unwrap_or_default().split_terminator('/') {
            target = target.child(name)?;
        }
        let leads_out = || {
            let message = format!("`{given}` leads through a link to a place outside `{}`", self.layout.folder);
            Error::new(Code::OutsideWorkspace, message).hint("the file tools stay inside one collection")
        };
        refuse_hidden(given, target.below(&self.top).ok_or_else(leads_out)?)?;
        Ok(VisibleFile { path: self.layout.pathname(&location).to_owned(), location, target })
    }

    /// Errors, findings and matches name a file from the workspace, so callers are apt to pass that path on.
    fn refuse_path_from_workspace(&self, given: &str) -> Result<()> {
        let folder = &self.layout.folder;
        match given.strip_prefix(&format!("{folder}/")) {
            Some(rest) if folder.join(rest).is_ok_and(|file| file.is_file()) => {
                Err(Error::new(Code::NotFound, format!("there is no file `{given}` in the collection `{folder}`"))
                    .hint(format!("did you mean `{rest}`? A path starts at its collection")))
            }
            _ => Ok(()),
        }
    }

    /// Reads the file at `given`, or lists every file below the folder there.
    pub fn get(&self, given: &str) -> Result<FileOrFolder> {
        let file = self.locate(given)?;
        if file.target.is_folder() {
            let with_size =
                |file: &VisibleFile| Some(ListedFile { path: file.path.clone(), size: file.target.size()? });
            let files = parallel::map(&self.list(file)?, with_size);
            return Ok(FileOrFolder::Folder(files.into_iter().flatten().collect()));
        }
        let bytes = self.read_bytes(&file)?.ok_or_else(|| file.location.not_found_error())?;
        let revision = revision_of_bytes(&bytes);
        let (content, is_masked) = FileContent::shown(&file, bytes, self.environment_format(&file))?;
        Ok(FileOrFolder::File(FileDetails { path: file.path, revision, content, is_masked }))
    }

    /// Lists every file below `folder`, ordered by path. As in Bruno, a link to a folder is not followed.
    pub fn list(&self, folder: VisibleFile) -> Result<Vec<VisibleFile>> {
        let mut files = Vec::new();
        let mut unlisted = vec![(folder.target.entries()?, folder)];
        while let Some((entries, folder)) = unlisted.pop() {
            for entry in entries.iter().filter(|entry| !is_hidden(&entry.name)) {
                let location = folder.location.child_unchecked(&entry.name);
                let path = self.layout.pathname(&location).to_owned();
                let inner = VisibleFile { path, location, target: folder.target.child_unchecked(&entry.name) };
                match entry.kind {
                    EntryKind::File => files.push(inner),
                    // A subfolder that cannot be read must not hide the other files.
                    EntryKind::Folder => unlisted.push((inner.target.entries().unwrap_or_default(), inner)),
                    EntryKind::Link => files.extend(self.locate(&inner.path).ok().filter(|link| link.target.is_file())),
                    EntryKind::Special => {}
                }
            }
        }
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(files)
    }

    /// Returns the text with nothing masked, which no caller may see. A file that has vanished is empty.
    pub fn unmasked_text(&self, file: &VisibleFile) -> Result<String> {
        decode(&file.location, self.read_bytes(file)?.unwrap_or_default())
    }

    /// Returns the masked text of a file that need not be UTF-8.
    pub fn masked_text(&self, file: &VisibleFile) -> Result<String> {
        Ok(self.mask(file, &lossy_text(&self.read_bytes(file)?.unwrap_or_default())))
    }

    /// Masks the secrets' values and the private keys in a text of `file`. Every line keeps its number.
    pub fn mask(&self, file: &VisibleFile, text: &str) -> String {
        masking::mask(text, self.environment_format(file))
    }

    /// A `.yml` collection at the workspace's root has the global environments as its own.
    pub fn has_global_environments(&self) -> bool {
        self.layout.folder == self.boundary.root && self.layout.format == Format::Yml
    }

    /// Returns the bytes as they are on the disk, or `None` if there is no such file.
    pub fn read_bytes(&self, file: &VisibleFile) -> Result<Option<Vec<u8>>> {
        let Some(bytes) = file.target.read_bytes(FILE_BYTES)? else { return Ok(None) };
        self.boundary.refuse_daemon_secrets(&file.location, &bytes)?;
        Ok(Some(bytes))
    }

    /// Returns the file's format if it may hold an environment. That includes the environments of an inner collection
    /// and of the workspace, exports as JSON, and backups such as `dev.yml.orig`. It is wider than
    /// `BrunoFile::at` on purpose, because a file that Bruno does not read can still hold secrets.
    pub(in crate::workspace) fn environment_format(&self, file: &VisibleFile) -> Option<Format> {
        let holds_environments = |folder: Location| {
            folder.name().eq_ignore_ascii_case(ENVIRONMENTS) || Some(&folder) == self.environments.as_ref()
        };
        let mut paths = [&file.location, &file.target].into_iter();
        let name = paths.find(|path| path.parent().is_some_and(holds_environments))?.name().to_ascii_lowercase();
        name.rsplit('.').find_map(|extension| match extension.trim_end_matches('~') {
            "bru" => Some(Format::Bru),
            "yml" | "yaml" | "json" => Some(Format::Yml),
            _ => None,
        })
    }
}

/// Letter case is ignored, because some file systems ignore it.
fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name.eq_ignore_ascii_case("node_modules")
}

fn refuse_hidden(given: &str, path: &str) -> Result<()> {
    let Some(name) = path.split('/').find(|name| is_hidden(name)) else { return Ok(()) };
    let message = if given == name {
        format!("`{name}` is hidden")
    } else {
        format!("`{given}` leads to `{name}`, which is hidden")
    };
    let error = Error::new(Code::OutsideWorkspace, message)
        .hint("no part of a file's path may begin with a dot or be `node_modules`");
    Err(if name == ".env" || name.starts_with(".env.") { error.next_step(NextStep::UseDotenvTools) } else { error })
}
