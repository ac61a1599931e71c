//! Connects a run to the stored context that it names.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::error::Result;
use crate::model::TokenKey;
use crate::state::{Change, Context, EnvironmentKey, Key, Store, StoreLock};

#[derive(Clone)]
pub struct ContextLink {
    store: Arc<dyn Store>,
    /// A run without a context loads nothing and commits nothing.
    pub key: Option<Key>,
    /// The generation of the context that the run loaded.
    pub generation: u64,
    /// The run sees and changes the variables and tokens of this collection and environment.
    pub environment: EnvironmentKey,
    /// The taints of commits that failed. They go with the next one, which may hold a copy of a server's placeholder.
    lost_taints: Arc<Mutex<Vec<Change>>>,
}

impl ContextLink {
    pub fn new(store: Arc<dyn Store>, key: Option<Key>, environment: EnvironmentKey) -> Self {
        Self { store, key, generation: 0, environment, lost_taints: Arc::default() }
    }

    pub async fn load(&self) -> Result<Arc<Context>> {
        match &self.key {
            Some(key) => self.store.load_context(key).await,
            None => Ok(Arc::default()),
        }
    }

    pub async fn commit(&self, mut changes: Vec<Change>) -> Result<()> {
        let Some(key) = &self.key else { return Ok(()) };
        if changes.is_empty() {
            return Ok(());
        }
        changes.splice(..0, std::mem::take(&mut *self.lost_taints.lock()));
        let taints = Vec::from_iter(changes.iter().filter(|change| matches!(change, Change::Taint(..))).cloned());
        let outcome = self.store.commit_context(key, self.generation, changes).await;
        if outcome.is_err() {
            self.lost_taints.lock().extend(taints);
        }
        outcome
    }

    pub async fn clear(&self) -> Result<()> {
        match &self.key {
            Some(key) => self.store.clear_context(key).await,
            None => Ok(()),
        }
    }

    /// Waits until no other replica is renewing this token.
    pub async fn lock_token(&self, token: &TokenKey) -> Result<StoreLock> {
        match &self.key {
            Some(key) => self.store.lock_token(key, &self.environment, token).await,
            None => Ok(Box::new(())),
        }
    }
}
