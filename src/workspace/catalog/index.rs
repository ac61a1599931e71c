//! Caches what lists need from each file. Every use checks the files' fingerprints, so the cache is never stale.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use parking_lot::Mutex;
use serde_json::Number;

use super::order;
use super::parsed_requests::ParsedRequests;
use crate::error::{Error, Result};
use crate::format::Document;
use crate::javascript;
use crate::model::{Format, Request, RequestKind, Root, RootMeta};
use crate::workspace::disk::file_names::FileRole;
use crate::workspace::disk::files::{DirEntry, EntryKind, Fingerprint, OpenFolder};
use crate::workspace::disk::location::Location;
use crate::workspace::disk::parallel;
use crate::workspace::disk::parsed_file::Uid;

/// One thread checks this many files at a time.
const BATCH: usize = 128;

pub struct Index {
    /// One listing looks at no more files than this.
    pub file_limit: usize,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    /// The key is a folder's path. Its records are in the byte order of their names.
    records: HashMap<String, Records>,
    files_by_uid: HashMap<Uid, Arc<str>>,
}

pub type Records = Arc<[Arc<Record>]>;

pub struct Record {
    pub name: String,
    /// A record without a fingerprint is read again on every use.
    fingerprint: Option<Fingerprint>,
    pub content: Content,
}

pub enum Content {
    Request(Arc<RequestSummary>),
    Folder(RootMeta),
    /// The file is not Bruno's, or is a link that leads to no file.
    Unrelated,
    /// The file was listed, but was gone when it was read.
    Vanished,
    Broken(Box<Error>),
}

pub struct RequestSummary {
    pub uid: Uid,
    /// The path from the workspace.
    pub file: Arc<str>,
    pub name: String,
    pub kind: RequestKind,
    pub method: String,
    pub url: String,
    pub seq: Option<Number>,
    pub rank: f64,
    pub tags: Vec<String>,
    pub has_tests: bool,
    /// The fields that a search looks at, in lower case, each on its own line.
    pub search_text: String,
    /// This is filled when an unresolved variable first needs it, so that a listing parses no script for it.
    pub setters: OnceLock<javascript::Setters>,
}

/// The files of one folder that may be requests or its folder file, sorted by name.
pub struct FolderFiles {
    pub folder: Location,
    pub files: Vec<DirEntry>,
}

impl Index {
    pub fn new(file_limit: usize) -> Self {
        Self { file_limit, cache: Mutex::default() }
    }

    /// Returns a record for each file of each listing. Only files that have changed are read, and `keep` gets the
    /// requests among them.
    pub fn records(&self, listings: &[FolderFiles], format: Format, keep: Option<&ParsedRequests>) -> Vec<Records> {
        let earlier: Vec<_> = {
            let cache = self.cache.lock();
            let of = |listing: &FolderFiles| cache.records.get(&*listing.folder.shown()).cloned().unwrap_or_default();
            listings.iter().map(of).collect()
        };
        let batches: Vec<_> = (listings.iter().zip(&earlier))
            .flat_map(|(listing, earlier)| listing.files.chunks(BATCH).map(move |files| (listing, earlier, files)))
            .collect();
        let now = SystemTime::now();
        let checked = parallel::map(&batches, |(listing, earlier, files)| {
            Batch { folder: &listing.folder, format, earlier, now, keep }.check(files)
        });
        let mut checked = checked.into_iter().flatten();
        let records: Vec<Records> =
            listings.iter().map(|listing| checked.by_ref().take(listing.files.len()).collect()).collect();
        self.store(listings, &earlier, &records);
        records
    }

    fn store(&self, listings: &[FolderFiles], earlier: &[Records], records: &[Records]) {
        let mut cache = self.cache.lock();
        // Nothing evicts the records of deleted folders, so the cache is emptied when it has grown too large.
        if cache.files_by_uid.len().max(cache.records.len()) > self.file_limit.saturating_mul(4) {
            *cache = Cache::default();
        }
        for ((listing, earlier), records) in listings.iter().zip(earlier).zip(records) {
            // The last level of a scan lists only the folder file, which must not evict the folder's requests.
            let is_partial = records.len() <= 1 && earlier.len() > 1;
            let is_same = records.iter().map(Arc::as_ptr).eq(earlier.iter().map(Arc::as_ptr));
            if is_same && cache.records.contains_key(&*listing.folder.shown()) {
                continue;
            }
            let requests = records.iter().filter_map(|record| record.request());
            cache.files_by_uid.extend(requests.map(|request| (request.uid, request.file.clone())));
            if !is_partial {
                cache.records.insert(listing.folder.to_string(), records.clone());
            }
        }
    }

    /// Returns the uid of `file`, and remembers it so that [`Self::file_with`] needs no scan.
    pub fn uid_for(&self, file: &Location) -> Uid {
        let uid = Uid::of(&file.shown());
        self.cache.lock().files_by_uid.entry(uid).or_insert_with(|| file.shown().into());
        uid
    }

    /// Returns the path that has this uid, whether or not a file is still there.
    pub fn file_with(&self, uid: Uid) -> Option<Arc<str>> {
        self.cache.lock().files_by_uid.get(&uid).cloned()
    }
}

impl Record {
    fn request(&self) -> Option<&Arc<RequestSummary>> {
        if let Content::Request(summary) = &self.content { Some(summary) } else { None }
    }
}

/// Checks some files of one folder against their earlier records.
struct Batch<'a> {
    folder: &'a Location,
    format: Format,
    earlier: &'a [Arc<Record>],
    now: SystemTime,
    keep: Option<&'a ParsedRequests>,
}

impl Batch<'_> {
    fn check(&self, files: &[DirEntry]) -> Vec<Arc<Record>> {
        let open = self.folder.open_folder();
        let record = |file: &DirEntry| match &open {
            Ok(Some(open)) => self.unchanged(open, &file.name).unwrap_or_else(|| self.read(open, file)),
            Ok(None) => self.record(file, None, Ok(Content::Vanished)),
            Err(error) => self.record(file, None, Err(error.clone())),
        };
        files.iter().map(record).collect()
    }

    fn unchanged(&self, open: &OpenFolder, name: &str) -> Option<Arc<Record>> {
        let record = self.earlier.get(self.earlier.binary_search_by(|record| record.name.as_str().cmp(name)).ok()?)?;
        (record.fingerprint? == open.fingerprint(name)?).then(|| record.clone())
    }

    fn read(&self, open: &OpenFolder, file: &DirEntry) -> Arc<Record> {
        match open.read_text(file) {
            Ok(Some((text, fingerprint))) => self.record(file, fingerprint, self.parse(&file.name, &text)),
            Ok(None) if file.kind == EntryKind::Link && open.fingerprint(&file.name).is_some() => {
                self.record(file, None, Ok(Content::Unrelated))
            }
            Ok(None) => self.record(file, None, Ok(Content::Vanished)),
            Err(error) => self.record(file, None, Err(error)),
        }
    }

    fn parse(&self, name: &str, text: &str) -> Result<Content> {
        let content = match self.format.role(name).unwrap_or(FileRole::Request) {
            FileRole::FolderFile => {
                Root::read(self.format, text)?.map(|parsed| Content::Folder(parsed.value.meta.unwrap_or_default()))
            }
            FileRole::Request => Request::read(self.format, text)?.map(|parsed| {
                let file = self.folder.child_unchecked(name);
                let summary = RequestSummary::of(&file, &parsed.value);
                if let Some(keep) = self.keep {
                    keep.insert(&file, parsed);
                }
                Content::Request(Arc::new(summary))
            }),
        };
        Ok(content.unwrap_or(Content::Unrelated))
    }

    fn record(&self, file: &DirEntry, fingerprint: Option<Fingerprint>, content: Result<Content>) -> Arc<Record> {
        let content = content.unwrap_or_else(|error| {
            Content::Broken(Box::new(error.in_file(self.folder.child_unchecked(&file.name).shown())))
        });
        let fingerprint = fingerprint.filter(|fingerprint| fingerprint.is_reliable(self.now));
        Arc::new(Record { name: file.name.clone(), fingerprint, content })
    }
}

impl RequestSummary {
    fn of(file: &Location, request: &Request) -> Self {
        let Request { kind, name, seq, tags, request: spec, .. } = request;
        let file = file.shown();
        let fields = [name.as_str(), &spec.method, &spec.url, search_words(*kind), &file];
        let fields: Vec<_> = fields.into_iter().chain(tags.iter().map(String::as_str)).collect();
        Self {
            uid: Uid::of(&file),
            search_text: fields.join("\n").to_lowercase(),
            file: file.as_ref().into(),
            has_tests: javascript::has_tests(spec),
            setters: OnceLock::new(),
            rank: order::request_rank(seq.as_ref()),
            name: name.clone(),
            kind: *kind,
            method: spec.method.clone(),
            url: spec.url.clone(),
            seq: seq.clone(),
            tags: tags.clone(),
        }
    }
}

fn search_words(kind: RequestKind) -> &'static str {
    match kind {
        RequestKind::Http => "http-request",
        RequestKind::Graphql => "graphql-request",
        RequestKind::WebSocket => "ws-request websocket",
        RequestKind::Grpc => "grpc-request",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listed_file_that_is_gone_has_vanished_but_a_dangling_link_has_not() {
        let root = tempfile::tempdir().unwrap();
        std::fs::write(root.path().join("gone.bru"), "").unwrap();
        std::os::unix::fs::symlink("nowhere", root.path().join("link.bru")).unwrap();
        let folder = Location::workspace(root.path()).unwrap();
        let listing = FolderFiles { files: folder.entries().unwrap(), folder };
        std::fs::remove_file(root.path().join("gone.bru")).unwrap();

        let records = Index::new(10).records(&[listing], Format::Bru, None);
        assert!(matches!([&records[0][0].content, &records[0][1].content], [Content::Vanished, Content::Unrelated]));
    }
}
