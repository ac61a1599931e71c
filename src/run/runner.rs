//! The entry point of the module. It reads what a run needs from the files, and loads the run's context.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::download::download;
use super::inspect::{self, Api, Authorization, Preview};
use super::options::{RequestSource, RequestTarget, RunInputs, RunOptions, SuiteOptions};
use super::scope::{RunScope, ScopeFiles, Services, fetch_external_secrets};
use super::suite::{Plan, Selection};
use crate::blocking::in_background;
use crate::budget::Budget;
use crate::caller::{Caller, Owner};
use crate::config::Config;
use crate::error::Result;
use crate::protocol::Download;
use crate::script::SyntaxError;
use crate::state::{Context, Key, Store};
use crate::workspace::{Collection, Edit, Item, NewRequest, Workspace};

#[derive(Clone)]
pub struct Runner {
    services: Arc<Services>,
    /// Runs use the contexts of this caller.
    owner: Owner,
}

impl Runner {
    pub fn new(config: Arc<Config>, workspace: Arc<Workspace>, store: Arc<dyn Store>) -> Result<Self> {
        Ok(Self { services: Arc::new(Services::new(config, workspace, store)?), owner: Caller::default().owner })
    }

    /// Returns the same runner with another caller's contexts.
    pub fn for_owner(&self, owner: Owner) -> Self {
        Self { services: self.services.clone(), owner }
    }

    /// Waits for the refreshes of OAuth2 tokens that cancelled runs have left going.
    pub async fn drain(&self) {
        self.services.refreshes.close();
        self.services.refreshes.wait().await;
    }

    pub fn budget(&self) -> &Budget {
        &self.services.budget
    }

    pub async fn plan_request(&self, target: RequestTarget, inputs: RunInputs, options: RunOptions) -> Result<Plan> {
        let is_unsaved = matches!(target.request, RequestSource::Unsaved { .. });
        let (files, item, preloaded) = self.read_for_request(target, inputs).await?;
        self.require_store_before_fetching(&files).await?;
        let scope = self.open_scope(files, preloaded).await?;
        Ok(Plan::new(scope, Selection::single(item, is_unsaved), options))
    }

    /// If `stopping` fires, the plan may lack its external secrets, so it must be executed as a cancelled run.
    pub async fn plan_collection(
        &self,
        suite: SuiteOptions,
        inputs: RunInputs,
        options: RunOptions,
        stopping: &CancellationToken,
    ) -> Result<Plan> {
        let services = self.services.clone();
        let (mut files, selection) = in_background(move || {
            let collection = if suite.takes_bare_folder {
                services.workspace.with_bare_folders().collection(&suite.collection_path)?
            } else {
                services.workspace.collection(&suite.collection_path)?
            };
            let files = ScopeFiles::read(&services, collection, inputs)?;
            let selection = Selection::read(&files.collection, suite)?;
            Ok((files, selection))
        })
        .await?;
        self.require_store_before_fetching(&files).await?;
        stopping.run_until_cancelled(fetch_external_secrets(&self.services, &mut files)).await;
        Ok(Plan::new(RunScope::open(self.services.clone(), self.owner.clone(), files, None).await?, selection, options))
    }

    /// Shows a request as it would be sent. It sends nothing and runs no script.
    pub async fn preview(&self, target: RequestTarget, inputs: RunInputs) -> Result<Preview> {
        let (scope, item) = self.open_request(target, inputs).await?;
        in_background(move || Preview::of(&scope, &item)).await
    }

    /// Returns what the request's server offers, and the warnings that came up while asking.
    pub async fn introspect(&self, target: RequestTarget, inputs: RunInputs) -> Result<(Api, Vec<String>)> {
        let (scope, item) = self.open_request(target, inputs).await?;
        inspect::introspect(&scope, &item).await
    }

    /// Begins a browser authorization, or finishes it with the URL that the browser ended on. Also returns warnings.
    pub async fn authorize(
        &self,
        target: RequestTarget,
        inputs: RunInputs,
        redirect_url: Option<&str>,
    ) -> Result<(Authorization, Vec<String>)> {
        let (scope, item) = self.open_request(target, inputs).await?;
        scope.clear_context_if_fresh().await?;
        inspect::authorize(&scope, &item, redirect_url).await
    }

    /// Downloads a document through the outbound guard, outside any collection.
    pub async fn download(&self, url: &str) -> Result<Download> {
        download(&self.services, url).await
    }

    /// Returns the first syntax error in a script, with its line. The script is not run.
    pub async fn syntax_error(&self, code: &str) -> Result<Option<SyntaxError>> {
        self.services.engine.syntax_error(code).await
    }

    async fn open_request(&self, target: RequestTarget, inputs: RunInputs) -> Result<(RunScope, Item)> {
        let (files, item, preloaded) = self.read_for_request(target, inputs).await?;
        Ok((self.open_scope(files, preloaded).await?, item))
    }

    async fn open_scope(&self, mut files: ScopeFiles, preloaded: Option<Arc<Context>>) -> Result<RunScope> {
        fetch_external_secrets(&self.services, &mut files).await;
        RunScope::open(self.services.clone(), self.owner.clone(), files, preloaded).await
    }

    /// A run that the store would refuse sends nothing, not even to a secret manager.
    async fn require_store_before_fetching(&self, files: &ScopeFiles) -> Result<()> {
        if files.has_external_secrets() { self.services.store.ping().await } else { Ok(()) }
    }

    /// Also returns the context, unless the call needs no stored one.
    async fn read_for_request(
        &self,
        target: RequestTarget,
        inputs: RunInputs,
    ) -> Result<(ScopeFiles, Item, Option<Arc<Context>>)> {
        let services = self.services.clone();
        let context = if inputs.fresh { None } else { inputs.context.clone() };
        let reading = in_background(move || {
            let (collection, mut item) = read_request(&services.workspace, target.request)?;
            if let Some(changes) = target.changes {
                item.request.value = Edit::merging(changes).apply(&item.request.value)?;
            }
            Ok((ScopeFiles::read(&services, collection, inputs)?, item))
        });
        // A store on another machine answers while the files are read.
        let (read, preloaded) = tokio::join!(reading, self.load_context(context));
        let (files, item) = read?;
        Ok((files, item, preloaded?))
    }

    async fn load_context(&self, name: Option<String>) -> Result<Option<Arc<Context>>> {
        let Some(name) = name else { return Ok(None) };
        self.services.store.load_context(&Key { owner: self.owner.clone(), name }).await.map(Some)
    }
}

/// This function blocks.
fn read_request(workspace: &Workspace, source: RequestSource) -> Result<(Collection, Item)> {
    match source {
        RequestSource::Saved(choice) => {
            let (collection, pathname) = workspace.locate(&choice)?;
            let item = collection.item(&pathname)?;
            Ok((collection, item))
        }
        RequestSource::Unsaved { collection_path, folder_path, definition } => {
            let collection = workspace.collection(&collection_path)?;
            let request = NewRequest::unsaved(definition).build()?;
            let item = collection.unsaved_item(folder_path.as_deref().unwrap_or("."), request)?;
            Ok((collection, item))
        }
    }
}
