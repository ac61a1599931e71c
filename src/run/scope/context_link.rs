//! Connects a run to the stored context that it names.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use indexmap::IndexMap;
use parking_lot::Mutex;

use crate::error::{Code, Result};
use crate::model::TokenKey;
use crate::state::{Change, ChangedName, Context, EnvironmentKey, Key, Store, StoreLock};

#[derive(Clone)]
pub struct ContextLink {
    store: Arc<dyn Store>,
    /// A run without a context loads nothing and commits nothing.
    pub key: Option<Key>,
    /// The generation of the context that the run loaded, or made by clearing it.
    generation: Arc<AtomicU64>,
    /// The run sees and changes the variables and tokens of this collection and environment.
    pub environment: EnvironmentKey,
    /// The changes of commits that failed. Each goes with every later commit, until one of those succeeds.
    unstored: Arc<Mutex<IndexMap<ChangedName, Arc<Change>>>>,
}

impl ContextLink {
    pub fn new(store: Arc<dyn Store>, key: Option<Key>, environment: EnvironmentKey) -> Self {
        Self { store, key, generation: Arc::default(), environment, unstored: Arc::default() }
    }

    pub fn set_generation(&self, generation: u64) {
        self.generation.store(generation, Ordering::Relaxed);
    }

    pub async fn load(&self) -> Result<Arc<Context>> {
        match &self.key {
            Some(key) => self.store.load_context(key).await,
            None => Ok(Arc::default()),
        }
    }

    pub async fn commit(&self, changes: Vec<Change>) -> Result<()> {
        if changes.is_empty() { Ok(()) } else { self.commit_with_unstored(changes).await }
    }

    pub fn has_unstored(&self) -> bool {
        !self.unstored.lock().is_empty()
    }

    /// Commits the changes of the commits that failed, followed by `changes`, which may be empty.
    pub async fn commit_with_unstored(&self, changes: Vec<Change>) -> Result<()> {
        let Some(key) = &self.key else { return Ok(()) };
        let earlier = self.unstored.lock().clone();
        let all = Vec::from_iter(earlier.values().map(|change| &**change).chain(&changes).cloned());
        if all.is_empty() {
            return Ok(());
        }
        let outcome = self.store.commit_context(key, self.generation.load(Ordering::Relaxed), all).await;
        let mut unstored = self.unstored.lock();
        let Err(error) = &outcome else {
            // Another lane may have added a newer change meanwhile.
            unstored.retain(|name, change| !earlier.get(name).is_some_and(|sent| Arc::ptr_eq(sent, change)));
            return Ok(());
        };
        unstored.extend(changes.into_iter().map(|change| (change.name(), Arc::new(change))));
        if error.code == Code::TooLarge {
            // These changes would be refused again. A later one may hold a copy of a server's placeholder.
            unstored.retain(|name, _| matches!(name, ChangedName::Taint(..)));
        }
        outcome
    }

    pub async fn clear(&self) -> Result<()> {
        if let Some(key) = &self.key {
            self.set_generation(self.store.clear_context(key).await?);
        }
        Ok(())
    }

    /// Waits until no other replica is renewing this token.
    pub async fn lock_token(&self, token: &TokenKey) -> Result<StoreLock> {
        match &self.key {
            Some(key) => self.store.lock_token(key, &self.environment, token).await,
            None => Ok(Box::new(())),
        }
    }
}
