//! Keeps the OpenAPI descriptions that runs used last, with their compiled schemas, while they are unchanged.

use std::cell::RefCell;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;
use url::Url;

use crate::error::Result;
use crate::openapi::{Contract, Description, Origin, ReferencedFiles};
use crate::workspace::{Fingerprint, Workspace};

const MAX_ENTRIES: usize = 16;
/// This limits the text of the kept descriptions. Parsed, they take several times as much.
const MAX_TEXT_BYTES: usize = 32 << 20;

/// The entry that was used last is at the end. Every method blocks.
#[derive(Default)]
pub struct Contracts {
    entries: Mutex<IndexMap<Name, Arc<Slot>>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Name {
    File(String),
    Url(Url),
}

/// A slot is locked while its description is read, so that runs which start together read it only once.
type Slot = Mutex<Option<Entry>>;

struct Entry {
    contract: Arc<Contract>,
    /// The first is the description itself, and the others are the files that it refers to.
    sources: Vec<SourceText>,
}

struct SourceText {
    path: String,
    /// A file that could not be read has no text.
    text: Option<String>,
    fingerprint: Option<Fingerprint>,
}

impl Contracts {
    /// `path` is relative to the workspace.
    pub fn of_file(&self, workspace: &Workspace, path: &str) -> Result<Arc<Contract>> {
        let is_current = |sources: &mut [SourceText]| sources.iter_mut().all(|source| source.is_current(workspace));
        self.get(Name::File(path.to_owned()), is_current, || {
            let sources = RefCell::new(Vec::new());
            let read = |path: &str| {
                // The fingerprint is taken first, so that a change during the read is noticed next time.
                let fingerprint = workspace.fingerprint(path);
                let text = workspace.read_text(path);
                sources.borrow_mut().push(SourceText { path: path.to_owned(), text: text.clone().ok(), fingerprint });
                text
            };
            let description = Description::parse(&read(path)?, Origin::File(ReferencedFiles { path, read: &read }))?;
            Ok((description, sources.take()))
        })
    }

    /// `text` is what `url` has just served.
    pub fn of_download(&self, url: &Url, text: &str) -> Result<Arc<Contract>> {
        let is_current = |sources: &mut [SourceText]| sources.iter().all(|source| source.text.as_deref() == Some(text));
        self.get(Name::Url(url.clone()), is_current, || {
            let source = SourceText { path: String::new(), text: Some(text.to_owned()), fingerprint: None };
            Ok((Description::parse(text, Origin::Url(url))?, vec![source]))
        })
    }

    fn get(
        &self,
        name: Name,
        is_current: impl FnOnce(&mut [SourceText]) -> bool,
        read: impl FnOnce() -> Result<(Description, Vec<SourceText>)>,
    ) -> Result<Arc<Contract>> {
        let slot = {
            let mut entries = self.entries.lock();
            let slot = entries.shift_remove(&name).unwrap_or_default();
            entries.insert(name.clone(), slot.clone());
            slot
        };
        let mut entry = slot.lock();
        if let Some(Entry { contract, sources }) = &mut *entry
            && is_current(sources)
        {
            return Ok(contract.clone());
        }
        *entry = None;
        let (description, sources) = read().inspect_err(|_| drop(self.entries.lock().shift_remove(&name)))?;
        let contract = Arc::new(Contract::new(description));
        *entry = Some(Entry { contract: contract.clone(), sources });
        drop(entry);
        self.drop_oldest();
        Ok(contract)
    }

    fn drop_oldest(&self) {
        let mut entries = self.entries.lock();
        // A slot that is in use is not waited for, and counts as empty.
        let bytes = |slot: &Arc<Slot>| slot.try_lock().map_or(0, |entry| entry.as_ref().map_or(0, Entry::text_bytes));
        let mut dropped = Vec::new();
        while entries.len() > MAX_ENTRIES
            || (entries.len() > 1 && entries.values().map(bytes).sum::<usize>() > MAX_TEXT_BYTES)
        {
            dropped.push(entries.shift_remove_index(0));
        }
        // Freeing a large description takes a while, which other runs should not wait for.
        drop(entries);
    }
}

impl Entry {
    fn text_bytes(&self) -> usize {
        self.sources.iter().filter_map(|source| source.text.as_ref()).map(String::len).sum()
    }
}

impl SourceText {
    fn is_current(&mut self, workspace: &Workspace) -> bool {
        let fingerprint = workspace.fingerprint(&self.path);
        if fingerprint.is_some() && fingerprint == self.fingerprint {
            return true;
        }
        self.fingerprint = fingerprint;
        workspace.read_text(&self.path).ok() == self.text
    }
}
