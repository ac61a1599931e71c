//! The store that keeps everything in this process's memory.

mod contexts;
mod runs;

use std::future::ready;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use indexmap::IndexMap;
use parking_lot::Mutex;
use tokio::sync::broadcast;
use tokio_util::sync::CancellationToken;

use self::contexts::StoredContexts;
use self::runs::StoredRuns;
use super::context::{Change, Context, EnvironmentKey};
use super::run::{RunInfo, RunRecord, RunUpdate};
use super::store::{CallKey, Key, Store, StoreLock};
use crate::caller::Owner;
use crate::error::Result;
use crate::model::TokenKey;

#[derive(Default)]
pub struct MemoryStore {
    contexts: Mutex<StoredContexts>,
    runs: Mutex<StoredRuns>,
}

impl Store for MemoryStore {
    fn load_context<'a>(&'a self, key: &'a Key) -> BoxFuture<'a, Result<Arc<Context>>> {
        Box::pin(ready(Ok(self.contexts.lock().load(key))))
    }

    fn commit_context<'a>(&'a self, key: &'a Key, generation: u64, changes: Vec<Change>) -> BoxFuture<'a, Result<()>> {
        Box::pin(ready(self.contexts.lock().commit(key, generation, changes)))
    }

    fn clear_context<'a>(&'a self, key: &'a Key) -> BoxFuture<'a, Result<u64>> {
        Box::pin(ready(Ok(self.contexts.lock().clear(key))))
    }

    fn create_run<'a>(&'a self, key: &'a Key, record: RunRecord, _: CancellationToken) -> BoxFuture<'a, Result<()>> {
        Box::pin(ready(self.runs.lock().create(key, record)))
    }

    fn update_run<'a>(&'a self, key: &'a Key, updates: Vec<RunUpdate>) -> BoxFuture<'a, Result<()>> {
        self.runs.lock().update(key, updates);
        Box::pin(ready(Ok(())))
    }

    fn find_run<'a>(&'a self, key: &'a Key) -> BoxFuture<'a, Result<Option<Arc<RunRecord>>>> {
        Box::pin(ready(Ok(self.runs.lock().find(key))))
    }

    fn list_runs<'a>(&'a self, owner: &'a Owner) -> BoxFuture<'a, Result<Vec<RunInfo>>> {
        Box::pin(ready(Ok(self.runs.lock().list(owner))))
    }

    // The methods below have nothing to do, because no other replica shares this store.

    fn cancel_run<'a>(&'a self, _: &'a Key) -> BoxFuture<'a, Result<()>> {
        Box::pin(ready(Ok(())))
    }

    fn lock_token<'a>(
        &'a self,
        _: &'a Key,
        _: &'a EnvironmentKey,
        _: &'a TokenKey,
    ) -> BoxFuture<'a, Result<StoreLock>> {
        Box::pin(ready(Ok(Box::new(()) as StoreLock)))
    }

    fn announce_cancelled_call<'a>(&'a self, _: &'a CallKey) -> BoxFuture<'a, Result<()>> {
        Box::pin(ready(Ok(())))
    }

    fn cancelled_calls(&self) -> Option<broadcast::Receiver<CallKey>> {
        None
    }

    fn ping(&self) -> BoxFuture<'_, Result<()>> {
        Box::pin(ready(Ok(())))
    }

    fn drain(&self) -> BoxFuture<'_, ()> {
        Box::pin(ready(()))
    }
}

/// Returns the owner whose amounts add up to the most. All callers share some limits, and this one must make room.
fn largest_holder<'a>(amounts: impl Iterator<Item = (&'a Owner, usize)>) -> Option<&'a Owner> {
    let mut totals = IndexMap::<&Owner, usize>::new();
    for (owner, amount) in amounts {
        *totals.entry(owner).or_default() += amount;
    }
    totals.into_iter().max_by_key(|(_, total)| *total).map(|(owner, _)| owner)
}
