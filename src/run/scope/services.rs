//! What every run uses. It is built once for the process.

use std::sync::Arc;

use tokio_util::task::TaskTracker;

use super::renewal_locks::RenewalLocks;
use crate::budget::Budget;
use crate::config::Config;
use crate::error::Result;
use crate::net::Network;
use crate::run::contracts::Contracts;
use crate::script::Engine;
use crate::secrets::SecretManagers;
use crate::state::Store;
use crate::workspace::Workspace;

pub struct Services {
    pub config: Arc<Config>,
    pub workspace: Arc<Workspace>,
    pub network: Network,
    pub budget: Budget,
    pub engine: Engine,
    /// The refreshes of OAuth2 tokens, which go on when their runs are cancelled.
    pub refreshes: TaskTracker,
    pub contracts: Contracts,
    pub(super) secret_managers: SecretManagers,
    pub store: Arc<dyn Store>,
    pub(super) renewal_locks: Arc<RenewalLocks>,
}

impl Services {
    pub fn new(config: Arc<Config>, workspace: Arc<Workspace>, store: Arc<dyn Store>) -> Result<Self> {
        let budget = Budget::new(config.memory_budget_mb.saturating_mul(1 << 20));
        Ok(Self {
            network: Network::new(&config)?,
            engine: Engine::new(&config, &workspace.process_variables(), &budget)?,
            budget,
            contracts: Contracts::default(),
            secret_managers: SecretManagers::new(config.clone()),
            refreshes: TaskTracker::new(),
            renewal_locks: Arc::default(),
            config,
            workspace,
            store,
        })
    }
}
