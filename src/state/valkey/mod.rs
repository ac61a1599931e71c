//! The store that replicas share, on Valkey or Redis.
//!
//! A context and a run are each one [log](log): a string in the store, made of encrypted entries. A writer appends an
//! entry with one atomic script. A reader applies the entries in order, with the same code as the store in memory, and
//! fetches only those that it has not seen.

mod cipher;
mod client;
mod connection;
mod contexts;
mod deep_json;
mod fault;
mod keys;
mod lock;
mod log;
mod notices;
mod runs;
#[cfg(test)]
mod sample;
mod scripts;

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::sync::broadcast;
use tokio_util::sync::CancellationToken;

use self::client::Client;
use self::contexts::SharedContexts;
use self::notices::Notices;
use self::runs::SharedRuns;
use super::context::{Change, Context, EnvironmentKey};
use super::run::{RunInfo, RunRecord, RunUpdate};
use super::store::{CallKey, Key, Store, StoreLock};
use crate::caller::Owner;
use crate::config::{Config, StoreUrl};
use crate::error::Result;
use crate::model::TokenKey;

/// A daemon that stops waits this long for a server that is unavailable.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(5);

pub struct ValkeyStore {
    client: Arc<Client>,
    contexts: SharedContexts,
    runs: SharedRuns,
    notices: Arc<Notices>,
}

impl ValkeyStore {
    /// Connects in the background, so this succeeds while the server is down.
    pub fn open(url: &StoreUrl, config: &Config) -> Result<Self> {
        let client = Arc::new(Client::open(url, config)?);
        let notices = Notices::subscribe(client.clone());
        let runs = SharedRuns::new(client.clone(), notices.clone());
        Ok(Self { contexts: SharedContexts::new(client.clone()), runs, notices, client })
    }
}

impl Store for ValkeyStore {
    fn load_context<'a>(&'a self, key: &'a Key) -> BoxFuture<'a, Result<Arc<Context>>> {
        Box::pin(self.contexts.load(key))
    }

    fn commit_context<'a>(&'a self, key: &'a Key, generation: u64, changes: Vec<Change>) -> BoxFuture<'a, Result<()>> {
        Box::pin(self.contexts.commit(key, generation, changes))
    }

    fn clear_context<'a>(&'a self, key: &'a Key) -> BoxFuture<'a, Result<u64>> {
        Box::pin(self.contexts.clear(key))
    }

    fn create_run<'a>(
        &'a self,
        key: &'a Key,
        record: RunRecord,
        cancelled: CancellationToken,
    ) -> BoxFuture<'a, Result<()>> {
        Box::pin(self.runs.create(key, record, cancelled))
    }

    fn update_run<'a>(&'a self, key: &'a Key, updates: Vec<RunUpdate>) -> BoxFuture<'a, Result<()>> {
        Box::pin(self.runs.update(key, updates))
    }

    fn find_run<'a>(&'a self, key: &'a Key) -> BoxFuture<'a, Result<Option<Arc<RunRecord>>>> {
        Box::pin(self.runs.find(key))
    }

    fn list_runs<'a>(&'a self, owner: &'a Owner) -> BoxFuture<'a, Result<Vec<RunInfo>>> {
        Box::pin(self.runs.list(owner))
    }

    fn cancel_run<'a>(&'a self, key: &'a Key) -> BoxFuture<'a, Result<()>> {
        Box::pin(self.runs.cancel(key))
    }

    fn lock_token<'a>(
        &'a self,
        context: &'a Key,
        environment: &'a EnvironmentKey,
        token: &'a TokenKey,
    ) -> BoxFuture<'a, Result<StoreLock>> {
        Box::pin(lock::acquire(&self.client, (context, environment, token)))
    }

    fn announce_cancelled_call<'a>(&'a self, call: &'a CallKey) -> BoxFuture<'a, Result<()>> {
        Box::pin(self.notices.announce_cancelled_call(call))
    }

    fn cancelled_calls(&self) -> Option<broadcast::Receiver<CallKey>> {
        Some(self.notices.cancelled_calls.subscribe())
    }

    /// The probe writes, so that it also fails on a server that is full or read-only.
    fn ping(&self) -> BoxFuture<'_, Result<()>> {
        Box::pin(async {
            self.client.connection.invoke::<()>(&scripts::PROBE.key(self.client.keys.probe())).await?;
            self.client.connection.mark_writable();
            Ok(())
        })
    }

    fn drain(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {
            self.client.tasks.close();
            if tokio::time::timeout(DRAIN_TIMEOUT, self.client.tasks.wait()).await.is_err() {
                tracing::warn!(
                    "the ends of some runs did not reach the shared store, so they will count as interrupted"
                );
            }
        })
    }
}
