//! The store that keeps everything in this process's memory.

mod contexts;
mod runs;

use std::future::ready;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use self::contexts::StoredContexts;
use self::runs::StoredRuns;
use super::context::{Change, Context};
use super::run::{RunInfo, RunRecord, RunUpdate};
use super::store::{Key, Store};
use crate::caller::Owner;
use crate::error::Result;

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

    fn clear_context<'a>(&'a self, key: &'a Key) -> BoxFuture<'a, Result<()>> {
        self.contexts.lock().clear(key);
        Box::pin(ready(Ok(())))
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
}
