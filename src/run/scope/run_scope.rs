//! A run's own copy of its context, together with the files that it read.

use std::sync::Arc;

use tokio::time::Instant;

use super::context_link::ContextLink;
use super::files::{Environments, ScopeFiles};
use super::services::Services;
use super::tokens::Tokens;
use super::unresolved::VariableSetters;
use crate::blocking::offload_if_large;
use crate::budget::GrowingReservation;
use crate::caller::Owner;
use crate::error::{Result, Warning};
use crate::model::{CollectionFiles, Settings, StopRule, json};
use crate::net::{CookieJar, Route};
use crate::openapi::Contract;
use crate::protocol::Session;
use crate::run::inherit::Lineage;
use crate::run::mask::KnownSecrets;
use crate::script::RunDetails;
use crate::state::{Change, Context, EnvironmentKey, Key, Remembered, RequestResult};
use crate::variables::{Layer, Layers, Scope, ScriptValue};
use crate::workspace::{Collection, Item};

/// A clone shares the variables, cookies and tokens of the original. [`RunScope::fork`] copies them.
#[derive(Clone)]
pub struct RunScope {
    pub services: Arc<Services>,
    pub collection: Arc<Collection>,
    pub environments: Arc<Environments>,
    pub layers: Arc<Layers>,
    pub cookies: Arc<CookieJar>,
    pub tokens: Arc<Tokens>,
    pub secrets: Arc<KnownSecrets>,
    pub setters: Arc<VariableSetters>,
    /// Responses are checked against this OpenAPI description.
    pub contract: Option<Arc<Contract>>,
    pub stop_rule: StopRule,
    pub iteration_index: usize,
    pub total_iterations: usize,
    context: ContextLink,
    is_fresh: bool,
    sends_cookies: bool,
    files: Arc<dyn CollectionFiles>,
    context_roots: Arc<[String]>,
}

impl RunScope {
    /// Loads the context, unless it is `preloaded`. From here on, the run sees no change but its own.
    pub async fn open(
        services: Arc<Services>,
        owner: Owner,
        files: ScopeFiles,
        preloaded: Option<Arc<Context>>,
    ) -> Result<Self> {
        let ScopeFiles { collection, environments, sources, context, fresh, without_cookies, masks_overrides, .. } =
            files;
        let environment =
            EnvironmentKey { collection_path: collection.path.clone(), environment: environments.name.clone() };
        let key = context.map(|name| Key { owner, name });
        let context = ContextLink::new(services.store.clone(), key, environment);
        let loaded = match preloaded {
            Some(loaded) => loaded,
            None if fresh => Arc::default(),
            None => context.load().await?,
        };
        context.set_generation(loaded.generation);
        let script_values = loaded.environment(&context.environment).map(|stored| stored.variables.clone());
        let secrets = KnownSecrets::new(services.config.mask_secrets, &sources);
        secrets.add(loaded.secrets());
        if masks_overrides {
            secrets.add_by_name(&environments.overrides);
            secrets.add_by_name(&environments.global_overrides);
        }
        let secrets = Arc::new(secrets);

        let collection = Arc::new(collection);
        let scope = Self {
            environments: Arc::new(environments),
            layers: Arc::new(Layers::new(Arc::new(sources), script_values.unwrap_or_default())),
            cookies: Arc::new(CookieJar::with(loaded.cookies())),
            tokens: Arc::new(Tokens::new(context.clone(), &loaded, &services.renewal_locks, secrets.clone())),
            secrets,
            setters: Arc::new(VariableSetters::new(collection.clone())),
            contract: None,
            stop_rule: StopRule::default(),
            iteration_index: 0,
            total_iterations: 1,
            sends_cookies: services.config.store_cookies && !without_cookies,
            files: collection.clone(),
            context_roots: collection.config.value.scripts().additional_context_roots.into(),
            context,
            is_fresh: fresh,
            collection,
            services,
        };
        // The layers have dropped the values whose files changed, and the context must not bring them back.
        scope.commit().await?;
        Ok(scope)
    }

    /// A scope that is `fresh` begins with an empty copy. This empties the stored context too, and must be called
    /// once the call can no longer be refused.
    pub async fn clear_context_if_fresh(&self) -> Result<()> {
        if self.is_fresh { self.context.clear().await } else { Ok(()) }
    }

    /// Makes the scope of a parallel lane, which has its own copy of the variables and cookies.
    pub fn fork(&self) -> Self {
        Self {
            layers: Arc::new(self.layers.fork()),
            cookies: Arc::new(self.cookies.fork()),
            tokens: Arc::new(self.tokens.for_new_lane()),
            ..self.clone()
        }
    }

    /// Writes the variables, cookies and tokens that changed since the last commit to the context.
    pub async fn commit(&self) -> Result<()> {
        self.context.commit(self.take_changes()).await
    }

    /// Returns what has changed since this was last called. The caller must commit it.
    pub fn take_changes(&self) -> Vec<Change> {
        let (variables, cookies) = (self.layers.take_uncommitted(), self.cookies.take_changes());
        let mut changes = self.tokens.take_uncommitted();
        if self.context.key.is_none() {
            return Vec::new();
        }
        let environment = || self.context.environment.clone();
        // Taints come first, so that no run can load a server's placeholder before it is marked as one.
        changes.extend(variables.tainted.into_iter().map(|name| Change::Taint(environment(), name)));
        for (layer, name, value) in variables.outdated {
            changes.push(Change::Outdated(environment(), layer, name, value));
        }
        for (layer, name, value) in variables.values {
            changes.push(Change::Variable(environment(), layer, name, value.map(|value| self.with_secrets(value))));
        }
        for (key, cookie) in cookies {
            let cookie = cookie.map(|value| Remembered { secrets: self.secrets.found_in(&value.pair()), value });
            changes.push(Change::Cookie(key, cookie.map(Box::new)));
        }
        changes
    }

    /// Says whether committing `changes` takes a round trip for which the next request need not wait.
    ///
    /// That request may load a token from the store, and repeats the commits that failed before it does. So it must
    /// wait for both of those.
    pub fn can_commit_in_background(&self, changes: &[Change]) -> bool {
        let is_remote = self.services.config.state_url.is_some() && !changes.is_empty();
        let has_token = changes.iter().any(|change| matches!(change, Change::Token(..) | Change::Authorization(..)));
        is_remote && !has_token && !self.context.has_unstored()
    }

    /// Commits for a caller that has a result to return either way.
    pub async fn commit_or_warn(&self, changes: Vec<Change>) -> Option<Warning> {
        let error = self.context.commit(changes).await.err()?;
        Some(error.into_warning("the variables and cookies that changed were not kept when this request ended"))
    }

    /// Sends the changes of the commits that failed once more.
    pub async fn retry_commits(&self) -> Result<()> {
        self.context.commit_with_unstored(Vec::new()).await
    }

    /// Fails if the external secrets could not be fetched. The caller masks the error.
    pub fn require_external_secrets(&self) -> Result<()> {
        let Some(error) = &self.environments.fetch_error else { return Ok(()) };
        // The provider's answer may quote a row that a secret variable filled.
        self.collect_secrets(&self.shared_variables());
        Err(error.clone())
    }

    pub fn lineage<'a>(&'a self, item: &'a Item) -> Lineage<'a> {
        Lineage { collection: &self.collection, item }
    }

    /// Returns the variables that one request sees.
    pub fn variables_for(&self, lineage: Lineage<'_>) -> Scope {
        let variables = Scope::new(self.layers.clone(), lineage.folder_variables(), lineage.request_variables());
        variables.set_oauth2(self.tokens.variables());
        variables
    }

    /// Returns the variables that belong to no folder and no request.
    pub fn shared_variables(&self) -> Scope {
        Scope::new(self.layers.clone(), Default::default(), Default::default())
    }

    /// Adds what the secret variables hold just now to the run's secrets.
    pub fn collect_secrets(&self, variables: &Scope) {
        self.add_secret_variables(variables, &self.secrets);
    }

    pub(super) fn add_secret_variables(&self, variables: &Scope, secrets: &KnownSecrets) {
        for name in &self.environments.secret_names {
            for layer in [Layer::Global, Layer::Environment, Layer::Runtime] {
                if let Ok(Some(value)) = variables.get_filled(layer, name) {
                    secrets.add([json::to_text(&value).into_owned()]);
                    secrets.add_value(&value);
                }
            }
        }
    }

    /// Returns the result of a request before anything has happened to it.
    pub fn blank_result(&self, item: &Item) -> RequestResult {
        RequestResult {
            name: item.request.value.name.clone(),
            kind: item.request.value.kind,
            collection_path: self.collection.path.clone(),
            item_pathname: item.pathname.clone(),
            iteration: (self.total_iterations > 1).then_some(self.iteration_index),
            ..RequestResult::default()
        }
    }

    pub fn route(&self, settings: &Settings, variables: &Scope) -> Result<Route> {
        let fill = |text: &str| {
            let mut text = text.to_owned();
            variables.filler().fill(&mut text).map(|()| text)
        };
        Route::new(&self.collection.config.value, settings, self.files.clone(), &fill)
    }

    pub fn session<'a>(&'a self, route: &'a Route, memory: &'a GrowingReservation, deadline: Instant) -> Session<'a> {
        Session {
            network: &self.services.network,
            route,
            cookies: self.sends_cookies.then_some(&self.cookies),
            files: &self.files,
            process_env: &self.services.config.process_env,
            memory,
            stop_rule: self.stop_rule,
            max_response_bytes: self.services.config.max_response_bytes,
            deadline,
        }
    }

    /// Returns the memory for an exchange that is no part of a request's run.
    pub fn own_memory(&self) -> GrowingReservation {
        GrowingReservation::new(&self.services.budget.open_account(), self.deadline())
    }

    /// Returns the deadline of a request that begins now.
    pub fn deadline(&self) -> Instant {
        Instant::now() + self.services.config.request_timeout
    }

    pub fn run_details(&self) -> RunDetails<'_> {
        RunDetails {
            collection_name: &self.collection.name,
            collection_directory: self.collection.directory(),
            context_roots: &self.context_roots,
            environment_name: self.environments.name.as_deref(),
            iteration_index: self.iteration_index,
            total_iterations: self.total_iterations,
        }
    }

    fn with_secrets(&self, set: ScriptValue) -> Remembered<ScriptValue> {
        let secrets = match &set.value {
            Some(value) => offload_if_large(set.bytes(), || self.secrets.found_in(&json::to_text(value))),
            None => Vec::new(),
        };
        Remembered { value: set, secrets }
    }
}
