//! The interface to wherever contexts and run records are kept.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use tokio::sync::broadcast;
use tokio_util::sync::CancellationToken;

use super::context::{Change, Context, EnvironmentKey};
use super::run::{RunInfo, RunRecord, RunUpdate};
use crate::caller::Owner;
use crate::error::{Code, Error, NextStep, Result};
use crate::model::TokenKey;

/// A context's name or a run's id. Each caller has names and ids of their own.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key {
    pub owner: Owner,
    pub name: String,
}

/// Names a call in flight, so that any replica can cancel it. No caller can name another's call.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CallKey {
    pub owner: Owner,
    pub session: String,
    /// The request's id as JSON, because the number 1 and the text "1" are different ids.
    pub request: String,
}

/// A lock that is released when it is dropped.
pub type StoreLock = Box<dyn Send + Sync>;

/// Every method is asynchronous and can fail, so that a store can be on another machine.
pub trait Store: Send + Sync {
    /// Returns the context as it is now. Later commits do not change the returned value. An unknown context is empty.
    fn load_context<'a>(&'a self, key: &'a Key) -> BoxFuture<'a, Result<Arc<Context>>>;

    /// Applies the changes in order. Whatever they do not name stays as other runs have left it. The changes are
    /// ignored if the context has been cleared since `generation` was loaded.
    fn commit_context<'a>(&'a self, key: &'a Key, generation: u64, changes: Vec<Change>) -> BoxFuture<'a, Result<()>>;

    /// Returns the context's new generation.
    fn clear_context<'a>(&'a self, key: &'a Key) -> BoxFuture<'a, Result<u64>>;

    /// Fails with `already_exists` if a stored run has the same key. The store fires `cancelled` when another replica
    /// stops the run.
    fn create_run<'a>(
        &'a self,
        key: &'a Key,
        record: RunRecord,
        cancelled: CancellationToken,
    ) -> BoxFuture<'a, Result<()>>;

    /// Only the process that executes a run updates it. Readers may see an update a moment later, but they see the
    /// end of a run as soon as this has returned.
    fn update_run<'a>(&'a self, key: &'a Key, updates: Vec<RunUpdate>) -> BoxFuture<'a, Result<()>>;

    fn find_run<'a>(&'a self, key: &'a Key) -> BoxFuture<'a, Result<Option<Arc<RunRecord>>>>;

    /// Lists a caller's stored runs, in no particular order.
    fn list_runs<'a>(&'a self, owner: &'a Owner) -> BoxFuture<'a, Result<Vec<RunInfo>>>;

    /// Stops a run that another replica executes, and returns once it has ended.
    fn cancel_run<'a>(&'a self, key: &'a Key) -> BoxFuture<'a, Result<()>>;

    /// Waits until no other replica is renewing this token.
    fn lock_token<'a>(
        &'a self,
        context: &'a Key,
        environment: &'a EnvironmentKey,
        token: &'a TokenKey,
    ) -> BoxFuture<'a, Result<StoreLock>>;

    /// Tells every replica that a client has cancelled a call.
    fn announce_cancelled_call<'a>(&'a self, call: &'a CallKey) -> BoxFuture<'a, Result<()>>;

    /// Receives what replicas pass to [`Self::announce_cancelled_call`]. Returns `None` if there can be no others.
    fn cancelled_calls(&self) -> Option<broadcast::Receiver<CallKey>>;

    /// Fails while the store is unavailable.
    fn ping(&self) -> BoxFuture<'_, Result<()>>;

    /// Waits for the writes that go on in the background. Call this once all runs have ended.
    fn drain(&self) -> BoxFuture<'_, ()>;
}

pub(super) fn run_id_in_use(id: &str) -> Error {
    Error::new(Code::AlreadyExists, format!("a run with the id `{id}` is stored already"))
        .next_step(NextStep::ChooseRunId)
}
