//! Chooses where state is kept, and passes on what the replicas of a daemon tell each other.

use std::sync::Arc;

use tokio::sync::broadcast;

use crate::config::Config;
use crate::error::Result;
use crate::state::{Key, MemoryStore, Store, ValkeyStore};

#[derive(Clone)]
pub struct Replicas {
    pub(super) store: Arc<dyn Store>,
}

impl Replicas {
    /// This succeeds while a shared store is down. It connects in the background.
    pub(super) fn open(config: &Config) -> Result<Self> {
        let store: Arc<dyn Store> = match &config.state_url {
            Some(url) => Arc::new(ValkeyStore::open(url, config)?),
            None => Arc::new(MemoryStore::default()),
        };
        Ok(Self { store })
    }

    /// Fails while the shared store is unavailable.
    pub async fn check_store(&self) -> Result<()> {
        self.store.ping().await
    }

    /// Tells every replica that a client has cancelled a call, which any of them may be serving.
    pub async fn announce_cancelled_call(&self, call: &Key) -> Result<()> {
        self.store.announce_cancelled_call(call).await
    }

    /// Returns `None` if no store is shared.
    pub fn cancelled_calls(&self) -> Option<broadcast::Receiver<Key>> {
        self.store.cancelled_calls()
    }
}
