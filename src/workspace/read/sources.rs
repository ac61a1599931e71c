//! Sorts a collection's visible files by what they are to Bruno, for a search or a rename.

use std::collections::HashSet;

use super::environment::Environments;
use super::files::VisibleFiles;
use super::visible_file::VisibleFile;
use crate::error::Result;
use crate::format::Document;
use crate::format::passage::FileKind;
use crate::model::{Format, Request};
use crate::workspace::catalog::bruno_file::BrunoFile;
use crate::workspace::catalog::layout::CollectionLayout;
use crate::workspace::disk::file_names::{BRU_ROOT_FILE, is_marker};
use crate::workspace::disk::files::EntryKind;
use crate::workspace::disk::location::Location;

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
pub struct SourceFiles {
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

impl SourceFiles {
    pub fn list(files: &VisibleFiles) -> Result<Self> {
        let layout = &files.layout;
        // Runs follow `environments` even if it is a link, which a listing does not.
        let environments = environment_files(layout).into_iter();
        let mut listed = Vec::from_iter(environments.filter_map(|file| files.locate(layout.pathname(&file)).ok()));
        listed.retain(|file| file.target.is_file());
        listed.extend(files.list(files.locate(".")?)?);
        let folders_and_names = listed.iter().filter_map(|file| file.path.rsplit_once('/'));
        let inner: HashSet<_> =
            folders_and_names.filter(|(_, name)| is_marker(name)).map(|(folder, _)| folder.to_owned()).collect();
        let (mut sources, mut targets) = (Self::default(), HashSet::new());
        for file in listed {
            if file.path.match_indices('/').any(|(slash, _)| inner.contains(&file.path[..slash])) {
                continue;
            }
            match kind_of(layout, &file.path) {
                Some(kind) if targets.insert(file.target.to_string()) => sources.files.push(SourceFile { file, kind }),
                Some(_) => {}
                None => sources.other_files.push(file),
            }
        }
        sources.files.sort_by(|a, b| a.file.path.cmp(&b.file.path));
        sources.inner_collections =
            inner.iter().map(|folder| layout.folder.child_unchecked(folder).to_string()).collect();
        sources.inner_collections.sort_unstable();
        Ok(sources)
    }

    /// Lists Bruno's files that a run reads although they are not visible, because of a dot or a link in their path.
    pub fn not_visible(files: &VisibleFiles) -> Vec<(Location, SourceKind)> {
        let layout = &files.layout;
        let (mut candidates, mut folders) = (environment_files(layout), vec![layout.folder.clone()]);
        while let Some(folder) = folders.pop() {
            for entry in folder.entries().unwrap_or_default() {
                let inner = folder.child_unchecked(&entry.name);
                match entry.kind {
                    EntryKind::Folder if layout.why_hidden(layout.pathname(&inner)).is_none() => folders.push(inner),
                    EntryKind::File if inner.is_hidden() => candidates.push(inner),
                    EntryKind::Link => candidates.extend(folder.child(&entry.name).ok()),
                    _ => {}
                }
            }
        }
        candidates.sort_by_cached_key(Location::to_string);
        candidates.dedup();
        let with_kind = |file: Location| {
            let kind = kind_of(layout, layout.pathname(&file)).filter(|kind| *kind != SourceKind::Module)?;
            files.locate(layout.pathname(&file)).is_err().then_some((file, kind))
        };
        candidates.into_iter().filter_map(with_kind).collect()
    }
}

fn environment_files(layout: &CollectionLayout) -> Vec<Location> {
    Environments::of_collection(layout).map(|environments| environments.files().collect()).unwrap_or_default()
}

fn kind_of(layout: &CollectionLayout, path: &str) -> Option<SourceKind> {
    let format = layout.format;
    if [".js", ".cjs", ".mjs"].iter().any(|extension| path.ends_with(extension)) {
        return Some(SourceKind::Module);
    }
    if format.stem(path).is_none() {
        return (path == format.marker()).then_some(SourceKind::BrunoJson);
    }
    // A run reads the collection's own file even if the `ignore` list names it.
    if path == BRU_ROOT_FILE || path == format.marker() {
        return Some(SourceKind::Document(FileKind::Root));
    }
    let kind = match BrunoFile::in_collection(layout, path, format)? {
        BrunoFile::Environment(_) => FileKind::Environment,
        BrunoFile::Folder(_) => FileKind::Root,
        BrunoFile::Request(_) => FileKind::Request,
        BrunoFile::Manifest | BrunoFile::Marker(_) | BrunoFile::CollectionRoot => return None,
    };
    Some(SourceKind::Document(kind))
}
