//! The application: one typed operation for each thing that a user can ask, with its policy.
//!
//! The operations are grouped by subject, as in `app.requests.update(..)`. Front ends translate their input into
//! these operations and word the results. Nothing here knows MCP, a terminal or the size of a reply.

mod by_path;
mod collections;
mod comparisons;
mod environments;
mod examples;
mod files;
mod folders;
mod imports;
mod patch;
mod plain_files;
mod replicas;
mod requests;
mod runs;
mod status;
mod tabs;

use std::sync::Arc;

pub use self::by_path::{ByPath, Inventory, PatchedRequest, Written};
pub use self::collections::{CollectionChange, Collections};
pub use self::comparisons::ComparedRuns;
pub use self::environments::Environments;
pub use self::examples::NewExample;
pub use self::folders::{FolderChange, Folders};
pub use self::patch::RequestPatch;
pub use self::plain_files::PlainFiles;
pub use self::replicas::Replicas;
pub use self::requests::{RequestChange, Requests};
pub use self::runs::{Launch, Listener, RunHandle, Runs};
pub use self::status::{Status, WorkspaceInfo};
pub use self::tabs::{CollectionTab, FolderTab, RequestTab};

use self::files::Files;
use crate::caller::Caller;
use crate::check::{self, CheckResult};
use crate::compare::Comparison;
use crate::config::Config;
use crate::error::{Result, Wording};
use crate::search::{self, Match, Rename, Wanted};
use crate::workspace::{Changed, EditedFiles, Listing, SavedRequest, Workspace, WriteOptions};

/// Everything that a front end needs to serve one workspace to one caller.
pub struct App {
    pub config: Arc<Config>,
    pub caller: Caller,
    pub replicas: Replicas,
    workspace: Arc<Workspace>,
    pub runs: Runs,
    pub collections: Collections,
    pub folders: Folders,
    pub requests: Requests,
    pub environments: Environments,
    pub by_path: ByPath,
    pub plain_files: PlainFiles,
    files: Files,
}

impl App {
    /// Opens the workspace for the default caller, who may do everything.
    pub fn open(config: Config) -> Result<Self> {
        let config = Arc::new(config);
        let workspace = Arc::new(Workspace::open(&config)?);
        let replicas = Replicas::open(&config)?;
        let runs = Runs::new(config.clone(), workspace.clone(), replicas.store.clone())?;
        Ok(Self::assemble(config, Caller::default(), replicas, runs, Files::new(workspace)))
    }

    /// Returns the same application with another caller's role, contexts and stored runs. This is cheap.
    pub fn for_caller(&self, caller: Caller) -> Self {
        let runs = self.runs.for_caller(caller.clone());
        let files = self.files.for_caller(caller.clone());
        Self::assemble(self.config.clone(), caller, self.replicas.clone(), runs, files)
    }

    fn assemble(config: Arc<Config>, caller: Caller, replicas: Replicas, runs: Runs, files: Files) -> Self {
        Self {
            config,
            caller,
            replicas,
            workspace: files.workspace(),
            runs,
            collections: Collections(files.clone()),
            folders: Folders(files.clone()),
            requests: Requests(files.clone()),
            environments: Environments(files.clone()),
            plain_files: PlainFiles(files.clone()),
            by_path: ByPath(files.with_bare_folders()),
            files,
        }
    }

    /// Finds the faults in a collection without sending anything. Without an `environment`, a variable of any
    /// environment counts as defined.
    pub async fn check(&self, collection_path: &str, environment: Option<&str>) -> Result<CheckResult> {
        let (config, path, environment) =
            (self.config.clone(), collection_path.to_owned(), environment.map(str::to_owned));
        let checking =
            self.files.read(move |workspace| check::begin(&config, workspace, &path, environment.as_deref()));
        checking.await?.finish(&self.runs.runner).await
    }

    /// Finds the lines that hold a text or a variable, in one collection or in the whole workspace.
    pub async fn search(&self, collection_path: Option<String>, wanted: Wanted) -> Result<Listing<Match>> {
        self.files.read(move |workspace| search::search(workspace, collection_path.as_deref(), &wanted)).await
    }

    pub async fn rename_variable(&self, rename: Rename, options: WriteOptions) -> Result<Changed<EditedFiles>> {
        let workspace = self.workspace.clone();
        self.files.write(options, move |transaction| search::rename(transaction, &workspace, &rename)).await
    }

    /// Finds what differs between two runs.
    pub async fn compare_runs(&self, given: ComparedRuns, wording: Arc<dyn Wording>) -> Result<Comparison> {
        comparisons::compare(&self.runs, &self.files, given, wording).await
    }

    /// Saves a response of a stored run in its request's file, as an example.
    pub async fn save_example(
        &self,
        run_id: &str,
        new: NewExample,
        options: WriteOptions,
        wording: Arc<dyn Wording>,
    ) -> Result<Changed<SavedRequest>> {
        let record = self.runs.find(run_id).await?;
        examples::save(&self.files, record, new, options, wording, self.config.mask_secrets).await
    }

    pub async fn status(&self) -> Status {
        let store_error = self.replicas.store_fault().await;
        Status::new(&self.config, self.caller.clone(), self.workspace_info(), self.runs.in_flight(), store_error)
    }

    pub fn workspace_info(&self) -> WorkspaceInfo {
        WorkspaceInfo::of(&self.workspace)
    }

    /// Returns false once the workspace's folder has been removed or unmounted.
    pub async fn is_healthy(&self) -> bool {
        self.files.read(|workspace| Ok(workspace.is_present())).await == Ok(true)
    }

    /// Waits for the writes and the runs that are under way, including those whose callers have gone.
    pub async fn drain(&self) {
        self.files.drain().await;
        self.runs.drain().await;
    }
}
