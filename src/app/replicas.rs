//! Chooses where state is kept, and passes on what the replicas of a daemon tell each other.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::broadcast;

use crate::config::Config;
use crate::error::Result;
use crate::state::{CallKey, MemoryStore, Store, ValkeyStore};

/// A report on the daemon waits this long for the store.
const STATUS_TIMEOUT: Duration = Duration::from_millis(750);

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

    /// Returns what is wrong with the shared store, if anything. It answers quickly even if the store does not.
    pub async fn store_fault(&self) -> Option<String> {
        match tokio::time::timeout(STATUS_TIMEOUT, self.check_store()).await {
            Ok(outcome) => outcome.err().map(|error| error.message),
            Err(_) => Some("the shared store is slow to answer".to_owned()),
        }
    }

    /// Tells every replica that a client has cancelled a call, which any of them may be serving.
    pub async fn announce_cancelled_call(&self, call: &CallKey) -> Result<()> {
        self.store.announce_cancelled_call(call).await
    }

    /// Returns `None` if no store is shared.
    pub fn cancelled_calls(&self) -> Option<broadcast::Receiver<CallKey>> {
        self.store.cancelled_calls()
    }
}
