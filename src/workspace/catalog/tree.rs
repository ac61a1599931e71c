//! Walks a collection's folders, and gives its items in run order.

use std::sync::Arc;

use serde_json::Number;

use super::index::{Content, FolderFiles, Records, RequestSummary};
use super::layout::CollectionLayout;
use super::order;
use super::parsed_requests::ParsedRequests;
use crate::error::Error;
use crate::model::limits::NESTING;
use crate::workspace::disk::file_names::{FileRole, is_marker};
use crate::workspace::disk::files::{DirEntry, EntryKind};
use crate::workspace::disk::location::Location;
use crate::workspace::disk::parallel;

#[derive(Clone, Copy)]
pub struct ScanLimits {
    /// With one level, a scan finds only the items directly in its first folder.
    pub levels: usize,
    /// A scan looks at no more request files than this.
    pub files: usize,
    /// Bruno treats a collection inside another as a folder of the outer one.
    pub enters_collections: bool,
}

pub struct Scan {
    pub top: Folder,
    pub notes: ScanNotes,
}

/// What a scan found beside the items.
#[derive(Default)]
pub struct ScanNotes {
    pub parse_failures: Vec<Error>,
    /// The files and folders that were listed, but were gone when the scan came to read them.
    pub vanished: Vec<Location>,
    /// The number of files that were counted against [`ScanLimits::files`].
    pub files: usize,
    pub truncated: bool,
    /// The collections that the scan did not enter.
    pub inner_collections: Vec<Location>,
}

pub struct Folder {
    pub location: Location,
    /// The path from the collection.
    pub pathname: String,
    pub name: String,
    pub seq: Option<Number>,
    pub folder_file: FolderFileState,
    pub folders: Vec<Folder>,
    pub requests: Vec<Arc<RequestSummary>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FolderFileState {
    Absent,
    Parsed,
    /// The file does not parse, or has vanished. [`ScanNotes`] says which.
    Unreadable,
}

/// Scans the whole collection.
pub fn scan_all(layout: &CollectionLayout) -> Scan {
    scan(layout, &layout.folder, ScanLimits::usual(layout))
}

pub fn scan(layout: &CollectionLayout, start: &Location, limits: ScanLimits) -> Scan {
    scan_keeping(layout, start, limits, None)
}

/// Scans like [`scan`], and gives `keep` the requests that it had to parse.
pub fn scan_keeping(
    layout: &CollectionLayout,
    start: &Location,
    limits: ScanLimits,
    keep: Option<&ParsedRequests>,
) -> Scan {
    let mut walk = Walk { layout, limits, listings: Vec::new(), parents: Vec::new(), notes: ScanNotes::default() };
    let mut level = vec![(0, start.clone())];
    for depth in 0..=limits.levels.min(NESTING) {
        level = walk.list_level(level, depth);
    }
    walk.into_tree(start, keep)
}

/// Returns the `seq` that puts a new request after the others in `folder`.
pub fn next_request_seq(layout: &CollectionLayout, folder: &Location) -> usize {
    next_seq(direct_items(layout, folder).requests.iter().map(|request| &request.seq))
}

/// Returns the `seq` that puts a new folder after the others in `parent`.
pub fn next_folder_seq(layout: &CollectionLayout, parent: &Location) -> usize {
    let folders = direct_items(layout, parent).folders;
    next_seq(folders.iter().map(|folder| &folder.seq)).max(folders.len() + 1)
}

/// Returns the folders directly in `parent`, each with the name that Bruno shows.
pub fn subfolders(layout: &CollectionLayout, parent: &Location) -> Vec<(Location, String)> {
    direct_items(layout, parent).folders.into_iter().map(|folder| (folder.location, folder.name)).collect()
}

fn direct_items(layout: &CollectionLayout, folder: &Location) -> Folder {
    scan(layout, folder, ScanLimits { levels: 1, ..ScanLimits::usual(layout) }).top
}

fn next_seq<'a>(taken: impl Iterator<Item = &'a Option<Number>>) -> usize {
    let highest = taken.map(|seq| order::request_rank(seq.as_ref())).fold(0.0, f64::max);
    (highest as usize).saturating_add(1)
}

impl ScanLimits {
    /// Allows every level, and `BRUNO_MAX_REQUEST_FILES` files.
    pub fn usual(layout: &CollectionLayout) -> Self {
        Self { levels: NESTING, files: layout.index.file_limit, enters_collections: true }
    }
}

impl Folder {
    /// Returns this folder and all folders below it, each before its subfolders.
    pub fn all_folders(&self) -> Box<dyn Iterator<Item = &Self> + '_> {
        Box::new(std::iter::once(self).chain(self.folders.iter().flat_map(Self::all_folders)))
    }

    /// Returns all requests in and below this folder, in run order.
    pub fn all_requests(&self) -> Box<dyn Iterator<Item = &Arc<RequestSummary>> + '_> {
        Box::new(self.folders.iter().flat_map(Self::all_requests).chain(&self.requests))
    }
}

/// A walk goes level by level, so that the folders of each level can be listed in parallel.
struct Walk<'a> {
    layout: &'a CollectionLayout,
    limits: ScanLimits,
    listings: Vec<FolderFiles>,
    /// For each of the `listings`, this holds the index of its parent folder's.
    parents: Vec<usize>,
    notes: ScanNotes,
}

impl Walk<'_> {
    /// Lists the folders of one level, and returns those of the next, each with the index of its parent.
    fn list_level(&mut self, level: Vec<(usize, Location)>, depth: usize) -> Vec<(usize, Location)> {
        let listed = parallel::map(&level, |(_, folder)| folder.entries_if_present());
        let mut next = Vec::new();
        for ((parent, folder), outcome) in level.into_iter().zip(listed) {
            let mut entries = Vec::new();
            match outcome {
                Ok(Some(found)) => entries = found,
                Ok(None) => self.notes.vanished.push(folder.clone()),
                Err(error) => self.notes.parse_failures.push(error),
            }
            if depth > 0 && !self.limits.enters_collections && entries.iter().any(|entry| is_marker(&entry.name)) {
                self.notes.inner_collections.push(folder);
                continue;
            }
            let is_last_level = depth == self.limits.levels.min(NESTING);
            if !is_last_level && !self.notes.truncated {
                next.extend(self.subfolders(&folder, &entries).map(|subfolder| (self.listings.len(), subfolder)));
            }
            entries.retain(|entry| self.admit_file(&folder, entry, is_last_level));
            self.parents.push(parent);
            self.listings.push(FolderFiles { folder, files: entries });
        }
        next
    }

    /// A link to a folder is not followed, as in Bruno.
    fn subfolders(&self, folder: &Location, entries: &[DirEntry]) -> impl Iterator<Item = Location> {
        (entries.iter().filter(|entry| entry.kind == EntryKind::Folder))
            .map(|entry| folder.child_unchecked(&entry.name))
            .filter(|subfolder| self.layout.why_hidden(self.layout.pathname(subfolder)).is_none())
    }

    /// Decides whether the file is read, and counts it against the limit if it may be a request.
    fn admit_file(&mut self, folder: &Location, entry: &DirEntry, is_last_level: bool) -> bool {
        let layout = self.layout;
        if !matches!(entry.kind, EntryKind::File | EntryKind::Link) {
            return false;
        }
        match layout.format.role(&entry.name) {
            None => false,
            Some(FileRole::FolderFile) => *folder != layout.folder,
            Some(FileRole::Request) => {
                if is_last_level || layout.ignores_file(layout.pathname(folder), &entry.name) {
                    return false;
                }
                if self.notes.files == self.limits.files {
                    self.notes.truncated = true;
                    return false;
                }
                self.notes.files += 1;
                true
            }
        }
    }

    fn into_tree(mut self, start: &Location, keep: Option<&ParsedRequests>) -> Scan {
        let records = self.layout.index.records(&self.listings, self.layout.format, keep);
        let mut folders = Vec::new();
        for (listing, records) in std::mem::take(&mut self.listings).into_iter().zip(&records) {
            folders.push(self.folder(listing.folder, records));
        }
        // Each folder was listed after its parent, so the last one already has all its subfolders.
        while let Some(mut folder) = folders.pop() {
            folder.folders = order::sort_folders(folder.folders, |inner| (inner.location.name(), inner.seq.as_ref()));
            match self.parents.pop().and_then(|parent| folders.get_mut(parent)) {
                Some(parent) => parent.folders.push(folder),
                None => return Scan { top: folder, notes: self.notes },
            }
        }
        Scan { top: self.folder(start.clone(), &Records::default()), notes: self.notes }
    }

    fn folder(&mut self, location: Location, records: &Records) -> Folder {
        let mut folder = Folder {
            pathname: self.layout.pathname(&location).to_owned(),
            name: location.name().to_owned(),
            location,
            seq: None,
            folder_file: FolderFileState::Absent,
            folders: Vec::new(),
            requests: Vec::with_capacity(records.len()),
        };
        for record in records.iter() {
            match &record.content {
                Content::Request(summary) => folder.requests.push(summary.clone()),
                Content::Folder(meta) => {
                    // A folder can have both `folder.yml` and `folder.yaml`, and an unreadable one counts.
                    folder.folder_file = folder.folder_file.max(FolderFileState::Parsed);
                    folder.seq.clone_from(&meta.seq);
                    folder.name = meta.name.clone().filter(|name| !name.is_empty()).unwrap_or(folder.name);
                }
                Content::Broken(error) => self.notes.parse_failures.push(Error::clone(error)),
                Content::Vanished => self.notes.vanished.push(folder.location.child_unchecked(&record.name)),
                Content::Unrelated => {}
            }
            if matches!(record.content, Content::Broken(_) | Content::Vanished)
                && self.layout.format.role(&record.name) == Some(FileRole::FolderFile)
            {
                folder.folder_file = FolderFileState::Unreadable;
            }
        }
        order::sort_requests(&mut folder.requests, |request| request.rank);
        folder
    }
}
