//! Finds, reads and safely changes the workspace's files.
//!
//! | Folder | Job |
//! | --- | --- |
//! | `operations` | The changes that a caller can ask for, each as a function that fills a [`Transaction`] |
//! | `transaction` | The write lock, all-or-nothing commits, the journal and recovery |
//! | `definition` | Applies a caller's [`Edit`] to a definition and validates it, with no I/O |
//! | `read` | Reads whole definitions, for a run or for a caller |
//! | `catalog`, `secrets` | Find and list collections and items; store the values of secret variables |
//! | `local` | The folders and files that a person names on the command line, which may lie anywhere |
//! | `disk` | The boundary, and reading files. Every file is reached through a [`Location`] |
//!
//! Every function that is not `async` blocks, and must be called off the async threads.

mod catalog;
mod definition;
mod disk;
pub mod local;
pub mod operations;
mod read;
mod secrets;
#[cfg(test)]
mod tests;
mod transaction;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;

pub use self::catalog::RequestChoice;
pub use self::catalog::discovery::{ListedCollection, RegisteredCollection};
pub use self::catalog::enclosing::PathInCollection;
pub use self::catalog::layout::CollectionLayout;
pub use self::catalog::listing::Listing;
pub use self::catalog::requests::{ListedRequest, TreeItem};
pub use self::catalog::tree::{next_folder_seq, next_request_seq, subfolders};
pub use self::definition::{Edit, Replacement, ScriptMode};
pub use self::disk::files::Fingerprint;
pub use self::disk::location::Location;
pub use self::disk::parallel::map as parallel_map;
pub use self::disk::parsed_file::{Saved, Uid};
pub use self::operations::builders::{CreatedRequests, CrudRequests, Dependency, TestSuite};
pub use self::operations::bulk::RequestSelection;
pub use self::operations::collections::{Destination, NewCollection, SavedCollection};
pub use self::operations::deleted::Deleted;
pub use self::operations::dotenv::{DotenvContent, SavedDotenv};
pub use self::operations::environments::{EnvironmentNaming, NewEnvironment, SavedEnvironment};
pub use self::operations::files::SavedFile;
pub use self::operations::folders::{NewFolder, SavedFolder};
pub use self::operations::items::{Move, Moved, Position, Resequenced};
pub use self::operations::requests::{Duplicate, NewRequest, Protocol, SavedRequest};
pub use self::operations::variables::{VariableChanges, VariableEdits};
pub use self::read::collection::{Collection, SettingOverrides};
pub use self::read::details::{CollectionDetails, EnvironmentDetails, FolderDetails, RequestDetails};
pub use self::read::dotenv::DotenvDetails;
pub use self::read::environment::{ActiveEnvironment, EnvironmentChoice, ListedEnvironment};
pub use self::read::file_content::{FileContent, FileDetails};
pub use self::read::files::{FileOrFolder, VisibleFiles};
pub use self::read::plan::{Item, RunPath};
pub use self::read::setters::files_by_variable_set;
pub use self::read::sources::{SourceFile, SourceFiles, SourceKind};
pub use self::read::stats::Stats;
pub use self::read::tags::{has_wanted_tags, with_inherited_tags};
pub use self::read::visible_file::VisibleFile;
pub use self::transaction::{Changed, Diff, EditedFiles, Transaction, WriteOptions};

use self::catalog::index::Index;
use self::catalog::{Catalog, discovery, lookup, requests};
use self::disk::boundary::Boundary;
use self::disk::manifest::ManifestFile;
use self::read::environment::Environments;
use self::read::{details, dotenv, report, stats};
use self::secrets::SecretStore;
use self::transaction::WriteQueue;
use crate::caller::Owner;
use crate::config::Config;
use crate::error::{Code, Error, Result};

/// A method that takes an optional collection acts on the workspace's own files if none is given.
#[derive(Clone)]
pub struct Workspace {
    name: String,
    catalog: Catalog,
    secrets: Arc<SecretStore>,
    writers: WriteQueue,
    is_read_only: bool,
}

impl Workspace {
    /// Scans nothing, and writes only to recover a change that was interrupted.
    pub fn open(config: &Config) -> Result<Self> {
        let boundary = Boundary::open(config)?;
        if !config.read_only
            && let Err(error) = transaction::recover_at_start(&boundary)
        {
            // Reads and runs still work, and each write reports this error to its caller.
            tracing::error!(%error, "an interrupted change was not recovered");
        }
        let root = &boundary.root;
        let listed_name = || ManifestFile::read(root).ok()??.value.name.filter(|name| !name.is_empty());
        Ok(Self {
            name: config.workspace_name.clone().or_else(listed_name).unwrap_or_else(|| root.name().to_owned()),
            secrets: Arc::new(SecretStore::open(root, config.secrets_key.as_ref())?),
            catalog: Catalog {
                boundary: Arc::new(boundary),
                index: Arc::new(Index::new(config.max_request_files)),
                accepts_bare_folders: false,
            },
            writers: WriteQueue::default(),
            is_read_only: config.read_only,
        })
    }

    /// Returns the same workspace, in which a folder that has no marker file counts as a `.yml` collection.
    pub fn with_bare_folders(&self) -> Self {
        Self { catalog: Catalog { accepts_bare_folders: true, ..self.catalog.clone() }, ..self.clone() }
    }

    /// Starts a transaction for one of the [`operations`]. This waits for the write lock without holding a thread,
    /// and fails with `busy` after 10 s. A dry run takes no lock.
    pub async fn begin(&self, options: WriteOptions) -> Result<Transaction> {
        self.check_writable()?;
        Transaction::begin(self.catalog.clone(), self.secrets.clone(), &self.writers, options).await
    }

    pub fn check_writable(&self) -> Result<()> {
        if self.is_read_only {
            return Err(Error::new(Code::ReadOnly, "BRUNO_READ_ONLY is set, so no file is written"));
        }
        Ok(())
    }

    pub fn name(&self) -> String {
        self.name.clone()
    }

    /// Returns the workspace's absolute path, without links.
    pub fn path(&self) -> String {
        self.catalog.boundary.root.absolute().to_string_lossy().into_owned()
    }

    /// Returns false once the workspace's folder has been removed or unmounted.
    pub fn is_present(&self) -> bool {
        self.catalog.boundary.root.is_mounted()
    }

    /// Returns the absolute form of a path inside the boundary.
    pub fn absolute(&self, path: &str) -> Result<PathBuf> {
        Ok(self.catalog.boundary.resolve(path)?.absolute())
    }

    /// Places `path` in the nearest collection around it.
    pub fn enclosed(&self, path: &str) -> Result<PathInCollection> {
        PathInCollection::nearest(&self.catalog.boundary, path)
    }

    /// Places `path` in the collection at `collection_path`.
    pub fn enclosed_in(&self, collection_path: &str, path: &str) -> Result<PathInCollection> {
        PathInCollection::within(&self.catalog.boundary, collection_path, path)
    }

    /// Reads any text file, by its path from the workspace.
    pub fn read_text(&self, path: &str) -> Result<String> {
        let file = self.catalog.boundary.resolve(path)?;
        let text = file.read_text()?.ok_or_else(|| file.not_found_error())?;
        self.catalog.boundary.refuse_daemon_secrets(&file, text.as_bytes())?;
        Ok(text)
    }

    /// Reads a report that a run has saved, by its path from the workspace.
    pub fn read_report(&self, owner: &Owner, path: &str) -> Result<String> {
        report::read(&self.catalog.boundary, owner, path)
    }

    pub fn report_size(&self, owner: &Owner, path: &str) -> usize {
        report::size(&self.catalog.boundary, owner, path)
    }

    /// Returns the path of the saved report with this file name, if there is one.
    pub fn find_report(&self, owner: &Owner, file_name: &str) -> Option<String> {
        report::find(&self.catalog.boundary, owner, file_name)
    }

    /// Returns the variables of the daemon's environment that requests may read.
    pub fn process_variables(&self) -> Arc<HashMap<String, String>> {
        self.catalog.boundary.daemon_secrets.process_variables()
    }

    /// Returns `None` if the file is missing, or changed too recently for its fingerprint to be trusted.
    pub fn fingerprint(&self, path: &str) -> Option<Fingerprint> {
        self.catalog.boundary.resolve(path).ok()?.reliable_fingerprint()
    }

    pub fn layout(&self, collection_path: &str) -> Result<CollectionLayout> {
        self.catalog.layout(collection_path)
    }

    /// Opens a collection for a run.
    pub fn collection(&self, collection_path: &str) -> Result<Collection> {
        Collection::open(self.layout(collection_path)?, self.catalog.boundary.clone())
    }

    /// Opens the collection of a request, and returns it with the request's `item_pathname`.
    pub fn locate(&self, choice: &RequestChoice) -> Result<(Collection, String)> {
        let (layout, file) = self.catalog.find_request(choice)?;
        let pathname = layout.pathname(&file).to_owned();
        Ok((Collection::open(layout, self.catalog.boundary.clone())?, pathname))
    }

    /// Opens the files of a collection that callers may list, search, read and write as plain files.
    pub fn visible_files(&self, collection_path: &str) -> Result<VisibleFiles> {
        VisibleFiles::open(&self.catalog, collection_path)
    }

    /// Tells whether `path`, which is relative to the workspace, is a visible file of some collection.
    pub fn is_visible_file(&self, path: &str) -> bool {
        let locate = |found: PathInCollection| self.visible_files(&found.collection_path)?.locate(&found.pathname);
        self.enclosed(path).and_then(locate).is_ok()
    }

    pub fn environments(&self, collection_path: Option<&str>) -> Result<Environments> {
        Environments::open(&self.catalog, collection_path)
    }

    /// Returns the path and the unmasked text of each global environment that can be read.
    pub fn global_environment_texts(&self) -> Vec<(String, String)> {
        let files =
            self.environments(None).map(|environments| Vec::from_iter(environments.files())).unwrap_or_default();
        let is_visible = |file: &&Location| matches!(file.resolved(), Ok(Some(target)) if !target.is_hidden());
        let read = |file: &Location| Some((file.to_string(), self.read_text(&file.shown()).ok()?));
        files.iter().filter(is_visible).filter_map(read).collect()
    }

    pub fn active_environment(
        &self,
        collection: Option<&Collection>,
        choice: &EnvironmentChoice,
    ) -> Result<ActiveEnvironment> {
        let environments = match collection {
            Some(collection) => Environments::of_collection(&collection.layout)?,
            None => self.environments(None)?,
        };
        environments.activate(environments.load(choice)?, &self.secrets)
    }

    pub fn stored_secrets(&self) -> Result<secrets::Secrets> {
        self.secrets.load()
    }

    /// Reads the variables of the workspace's `.env`, overridden by those of the collection's.
    pub fn dotenv_variables(&self, collection: &Collection) -> Result<IndexMap<String, String>> {
        dotenv::variables(&self.catalog.boundary, &collection.layout.folder)
    }

    /// Returns the path of the `.env` file that gives the collection its variable `name`.
    pub fn dotenv_file_defining(&self, collection: &Collection, name: &str) -> Option<String> {
        dotenv::file_defining(&self.catalog.boundary.root, &collection.layout.folder, name).map(|file| file.to_string())
    }

    pub fn list_collections(&self, query: &str) -> Listing<ListedCollection> {
        self.catalog.list_collections(query)
    }

    /// Lists the entries of `workspace.yml`. Without that file, it lists the collections on disk.
    pub fn registered_collections(&self) -> Result<Vec<RegisteredCollection>> {
        discovery::registered(&self.catalog.boundary, &self.catalog.index)
    }

    /// Lists the requests of one collection, or of all, in run order.
    pub fn list_requests(&self, collection_path: Option<&str>) -> Result<Listing<ListedRequest>> {
        self.catalog.list_requests(collection_path)
    }

    /// Lists the requests that hold every word of `query`, best first.
    pub fn search_requests(&self, query: &str, collection_path: Option<&str>) -> Result<Listing<ListedRequest>> {
        Ok(requests::search(self.list_requests(collection_path)?, query))
    }

    /// Lists the tree under `folder_path` in run order. Without a `depth`, it lists every level.
    pub fn list_items(
        &self,
        collection_path: &str,
        folder_path: &str,
        depth: Option<usize>,
    ) -> Result<Listing<TreeItem>> {
        requests::as_tree(&self.layout(collection_path)?, folder_path, depth)
    }

    pub fn collection_stats(&self, collection_path: &str) -> Result<Stats> {
        stats::count(&self.layout(collection_path)?)
    }

    pub fn get_collection(&self, collection_path: &str) -> Result<CollectionDetails> {
        details::collection(&self.layout(collection_path)?)
    }

    pub fn get_folder(&self, collection_path: &str, folder_path: &str) -> Result<FolderDetails> {
        let layout = self.layout(collection_path)?;
        details::folder(&layout, &lookup::subfolder(&layout, folder_path)?)
    }

    pub fn get_request(&self, choice: &RequestChoice) -> Result<RequestDetails> {
        let (layout, file) = self.catalog.find_request(choice)?;
        details::request(&layout, file)
    }

    pub fn get_environment(
        &self,
        collection_path: Option<&str>,
        choice: &EnvironmentChoice,
    ) -> Result<EnvironmentDetails> {
        let environments = self.environments(collection_path)?;
        details::environment(&environments, environments.file(choice)?, &self.secrets)
    }

    /// The default `filename` is `.env`.
    pub fn get_dotenv(&self, collection_path: Option<&str>, filename: Option<&str>) -> Result<DotenvDetails> {
        let file = dotenv::file(&self.catalog.collection_or_root(collection_path)?, filename)?;
        dotenv::details(&self.catalog.boundary, &file)
    }
}
