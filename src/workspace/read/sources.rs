//! Sorts a collection's visible files by what they are to Bruno, for a search or a rename.

use std::collections::HashSet;

use super::files::VisibleFiles;
use super::visible_file::{VisibleFile, lossy_text};
use crate::error::Result;
use crate::format::passage::FileKind;
use crate::format::{Document, masking};
use crate::model::{Format, Request};
use crate::workspace::disk::file_names::{BRU_ROOT_FILE, ENVIRONMENTS, FileRole, is_marker};
use crate::workspace::disk::files::decode;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SourceKind {
    /// The file is in the collection's format.
    Document(FileKind),
    BrunoJson,
    Module,
}

pub struct SourceFile {
    pub file: VisibleFile,
    pub kind: SourceKind,
}

#[derive(Default)]
pub struct Sources {
    /// A file that several links lead to is listed once.
    pub files: Vec<SourceFile>,
    pub other_files: Vec<VisibleFile>,
    /// These are the paths from the workspace of the collections inside this one, whose files are left out.
    pub inner_collections: Vec<String>,
}

impl SourceKind {
    pub const ENVIRONMENT: Self = Self::Document(FileKind::Environment);

    /// Tells whether a file that is named like a request holds something else, such as an API description.
    pub fn is_unrelated(self, format: Format, text: &str) -> bool {
        self == Self::Document(FileKind::Request) && matches!(Request::read(format, text), Ok(None))
    }
}

impl VisibleFiles {
    pub fn sources(&self) -> Result<Sources> {
        let listed = self.list(self.locate(".")?)?;
        let folders_and_names = listed.iter().filter_map(|file| file.path.rsplit_once('/'));
        let inner: HashSet<_> =
            folders_and_names.filter(|(_, name)| is_marker(name)).map(|(folder, _)| folder.to_owned()).collect();
        let (mut sources, mut targets) = (Sources::default(), HashSet::new());
        for file in listed {
            if file.path.match_indices('/').any(|(slash, _)| inner.contains(&file.path[..slash])) {
                continue;
            }
            match self.kind_of(&file.path) {
                Some(kind) if targets.insert(file.target.to_string()) => sources.files.push(SourceFile { file, kind }),
                Some(_) => {}
                None => sources.other_files.push(file),
            }
        }
        sources.inner_collections =
            inner.iter().map(|folder| self.layout.folder.child_unchecked(folder).to_string()).collect();
        sources.inner_collections.sort_unstable();
        Ok(sources)
    }

    fn kind_of(&self, path: &str) -> Option<SourceKind> {
        let format = self.layout.format;
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        if [".js", ".cjs", ".mjs"].iter().any(|extension| name.ends_with(extension)) {
            return Some(SourceKind::Module);
        }
        if format.stem(name).is_none() {
            return (path == format.marker()).then_some(SourceKind::BrunoJson);
        }
        let kind = match format.role(name) {
            _ if folder == ENVIRONMENTS => FileKind::Environment,
            _ if path == BRU_ROOT_FILE || path == format.marker() => FileKind::Root,
            _ if self.layout.why_hidden(path).is_some() => return None,
            Some(FileRole::FolderFile) => FileKind::Root,
            Some(FileRole::Request) => FileKind::Request,
            None => return None,
        };
        Some(SourceKind::Document(kind))
    }

    /// Returns the text with nothing masked, which no caller may see. A file that has vanished is empty.
    pub fn unmasked_text(&self, file: &VisibleFile) -> Result<String> {
        decode(&file.location, self.read_bytes(file)?.unwrap_or_default())
    }

    /// Returns the masked text of a file that need not be UTF-8.
    pub fn lossy_masked_text(&self, file: &VisibleFile) -> String {
        self.masked(file, &lossy_text(&self.read_bytes(file).ok().flatten().unwrap_or_default()))
    }

    /// Masks the secrets' values and the private keys in a text of `file`. Every line keeps its number.
    pub fn masked(&self, file: &VisibleFile, text: &str) -> String {
        masking::mask(text, self.environment_format(file))
    }
}
