//! Reads the requests of a run in run order, each with the folders that it inherits from.

use std::collections::HashSet;
use std::sync::Arc;

use crate::error::{Code, Error, Result};
use crate::model::limits::REQUESTS_PER_RUN;
use crate::model::{Request, Root};
use crate::workspace::catalog::layout::CollectionLayout;
use crate::workspace::catalog::lookup;
use crate::workspace::catalog::parsed_requests::ParsedRequests;
use crate::workspace::catalog::tree::{self, Folder, FolderFileState, ScanLimits};
use crate::workspace::disk::location::Location;
use crate::workspace::disk::parallel;
use crate::workspace::disk::parsed_file::{ParsedFile, Saved};

/// One thread reads this many requests at a time.
const BATCH: usize = 32;
/// This stands for the file's name in the results of a request that is not saved. No request's file can have it.
const UNSAVED_FILE: &str = "(unsaved)";

/// Folder files, from the outermost to the innermost. A folder that has no folder file is left out.
type FolderChain = Vec<Arc<Saved<Root>>>;

/// A request with the folders that it inherits from.
pub struct Item {
    /// The path from the collection.
    pub pathname: String,
    pub request: Saved<Request>,
    pub folders: FolderChain,
}

/// A folder or a request to run.
pub struct RunPath {
    /// The path from the collection.
    pub pathname: String,
    pub includes_subfolders: bool,
}

impl Item {
    pub fn is_unsaved(&self) -> bool {
        self.pathname.rsplit('/').next() == Some(UNSAVED_FILE)
    }
}

impl RunPath {
    pub fn with_subfolders(pathname: String) -> Self {
        Self { pathname, includes_subfolders: true }
    }
}

/// The requests under some paths, in run order.
#[derive(Default)]
pub struct Plan {
    pub items: Vec<Item>,
    /// Each error names a file that does not parse, or that was listed and then could not be read.
    /// If that is a folder file, the requests below it are not in `items`.
    pub parse_failures: Vec<Error>,
}

/// Reads one request. A folder file above it that does not parse is an error.
pub fn item(layout: &CollectionLayout, item_pathname: &str) -> Result<Item> {
    let file = lookup::request_file(layout, item_pathname)?;
    let folders = folders_above(layout, &file)?;
    let pathname = layout.pathname(&file).to_owned();
    Ok(Item { pathname, request: layout.read_request(file)?.into_saved(), folders })
}

/// Reads the folder files that `request` would inherit from if it were saved in the folder at `folder_path`.
pub fn unsaved_item(layout: &CollectionLayout, folder_path: &str, request: Request) -> Result<Item> {
    let file = lookup::folder(layout, folder_path)?.child_unchecked(UNSAVED_FILE);
    let folders = folders_above(layout, &file)?;
    let pathname = layout.pathname(&file).to_owned();
    Ok(Item { pathname, request: ParsedFile::unsaved(file, String::new(), request).into_saved(), folders })
}

/// Reads the folders and requests at `paths`, in the order given. With no paths, it reads the whole collection.
pub fn read(layout: &CollectionLayout, paths: &[RunPath]) -> Result<Plan> {
    Ok(select(layout, paths, Some(&ParsedRequests::default()))?.read())
}

/// Lists the requests that [`read`] would read, and the files that do not parse.
pub fn list(layout: &CollectionLayout, paths: &[RunPath]) -> Result<(Vec<SelectedRequest>, Vec<Error>)> {
    select(layout, paths, None).map(|selection| (selection.requests, selection.failures))
}

fn select<'a>(
    layout: &'a CollectionLayout,
    paths: &[RunPath],
    parsed: Option<&'a ParsedRequests>,
) -> Result<Selection<'a>> {
    let mut selection = Selection { layout, parsed, requests: Vec::new(), failures: Vec::new() };
    if paths.is_empty() {
        selection.add(&layout.folder, true)?;
    }
    for path in paths {
        selection.add(&lookup::folder_or_request(layout, &path.pathname)?, path.includes_subfolders)?;
    }
    Ok(selection)
}

/// A request that has been listed but not read.
pub struct SelectedRequest {
    pub file: Location,
    pub folders: FolderChain,
}

/// The requests of a run once they have been listed, and before they are read.
struct Selection<'a> {
    layout: &'a CollectionLayout,
    parsed: Option<&'a ParsedRequests>,
    requests: Vec<SelectedRequest>,
    failures: Vec<Error>,
}

impl Selection<'_> {
    fn add(&mut self, start: &Location, includes_subfolders: bool) -> Result<()> {
        let folders = match folders_above(self.layout, start) {
            Ok(folders) => folders,
            Err(error) => {
                self.failures.push(error);
                return Ok(());
            }
        };
        if !start.is_folder() {
            self.requests.push(SelectedRequest { file: start.clone(), folders });
            return Ok(());
        }
        let files = REQUESTS_PER_RUN.saturating_sub(self.requests.len());
        let usual = ScanLimits::usual(self.layout);
        let levels = if includes_subfolders { usual.levels } else { 1 };
        let mut scan = tree::scan_keeping(self.layout, start, ScanLimits { files, levels, ..usual }, self.parsed);
        if !includes_subfolders {
            // The scan has read the subfolders' folder files, which no selected request inherits from.
            let subfolders = std::mem::take(&mut scan.top.folders);
            let subfolders: HashSet<_> = subfolders.iter().map(|folder| folder.location.shown()).collect();
            scan.notes.parse_failures.retain(|error| {
                let parent = error.file.as_deref().and_then(|file| file.rsplit_once('/'));
                parent.is_none_or(|(parent, _)| !subfolders.contains(parent))
            });
        }
        if scan.notes.truncated {
            let error = Error::new(Code::TooLarge, format!("a run may have at most {REQUESTS_PER_RUN} requests"));
            return Err(error.hint("name fewer folders"));
        }
        self.failures.extend(scan.notes.parse_failures);
        self.failures.extend(scan.notes.vanished.iter().map(vanished));
        self.add_folder(&scan.top, folders);
        Ok(())
    }

    /// Without its folder file a request would go out with the wrong auth and headers, so it is left out.
    fn add_folder(&mut self, folder: &Folder, mut chain: FolderChain) {
        match folder.folder_file {
            FolderFileState::Absent => {}
            FolderFileState::Unreadable => return,
            FolderFileState::Parsed => match self.read_listed_folder_file(&folder.location) {
                Ok(saved) => chain.push(Arc::new(saved)),
                Err(error) => return self.failures.push(error),
            },
        }
        for subfolder in &folder.folders {
            self.add_folder(subfolder, chain.clone());
        }
        for request in &folder.requests {
            let file = self.layout.folder.child_unchecked(self.layout.pathname_of(request));
            self.requests.push(SelectedRequest { file, folders: chain.clone() });
        }
    }

    fn read_listed_folder_file(&self, folder: &Location) -> Result<Saved<Root>> {
        match self.layout.read_folder_file(folder)? {
            Some(parsed) => Ok(parsed.into_saved()),
            None => Err(vanished(&folder.child_unchecked(&format!("folder{}", self.layout.format.extension())))),
        }
    }

    fn read_listed_request(&self, file: &Location) -> Result<Saved<Request>> {
        if let Some(request) = self.parsed.and_then(|parsed| parsed.take(file)) {
            return Ok(request);
        }
        match self.layout.read_request(file.clone()) {
            Err(_) if !file.exists() => Err(vanished(file)),
            outcome => Ok(outcome?.into_saved()),
        }
    }

    fn read(self) -> Plan {
        let read_item = |SelectedRequest { file, folders }: &SelectedRequest| {
            let request = self.read_listed_request(file)?;
            Ok(Item { pathname: self.layout.pathname(file).to_owned(), request, folders: folders.clone() })
        };
        let batches: Vec<_> = self.requests.chunks(BATCH).collect();
        let outcomes = parallel::map(&batches, |batch| batch.iter().map(read_item).collect::<Vec<_>>());
        let mut plan = Plan { items: Vec::new(), parse_failures: self.failures };
        for outcome in outcomes.into_iter().flatten() {
            match outcome {
                Ok(item) => plan.items.push(item),
                Err(error) => plan.parse_failures.push(error),
            }
        }
        plan
    }
}

fn folders_above(layout: &CollectionLayout, item: &Location) -> Result<FolderChain> {
    let is_subfolder = |folder: &Location| folder.below(&layout.folder).is_some_and(|path| !path.is_empty());
    let folders: Vec<_> = item.ancestors().take_while(is_subfolder).collect();
    let mut chain = Vec::new();
    for folder in folders.iter().rev() {
        chain.extend(layout.read_folder_file(folder)?.map(ParsedFile::into_saved).map(Arc::new));
    }
    Ok(chain)
}

fn vanished(item: &Location) -> Error {
    Error::new(Code::NotFound, format!("`{item}` was listed for the run, but was gone when it was read"))
        .hint("another program, such as `git checkout`, was changing the collection; run it again")
        .in_file(item.shown())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::workspace::catalog::index::Index;

    #[test]
    fn what_vanishes_after_it_was_listed_is_a_failure_by_name() {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join("f")).unwrap();
        fs::write(root.path().join("bruno.json"), "{}").unwrap();
        for name in ["stays.bru", "gone.bru", "f/folder.bru", "f/r.bru"] {
            fs::write(root.path().join(name), "meta {\n  name: r\n}\n").unwrap();
        }
        let top = Location::workspace(root.path()).unwrap();
        let layout = CollectionLayout::open(&top, &Arc::new(Index::new(100))).unwrap();
        let scan = tree::scan_all(&layout);
        for name in ["gone.bru", "f/folder.bru"] {
            fs::remove_file(root.path().join(name)).unwrap();
        }

        let mut selection = Selection { layout: &layout, parsed: None, requests: Vec::new(), failures: Vec::new() };
        selection.add_folder(&scan.top, Vec::new());
        let plan = selection.read();
        assert_eq!(plan.items.iter().map(|item| &item.pathname).collect::<Vec<_>>(), ["stays.bru"]);
        let failures: Vec<_> = plan.parse_failures.iter().map(|error| error.message.as_str()).collect();
        assert_eq!(
            failures,
            ["f/folder.bru", "gone.bru"]
                .map(|file| format!("`{file}` was listed for the run, but was gone when it was read"))
        );
    }
}
