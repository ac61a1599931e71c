//! Writes a run that this replica executes to the store.

use std::sync::Arc;

use parking_lot::Mutex;
use redis::{FromRedisValue, ParsingError, Value};
use tokio::sync::{Mutex as AsyncMutex, Notify};
use tokio_util::sync::CancellationToken;

use super::fault::{Fault, StoreResult};
use super::keys::{RunKeys, unique_token};
use super::pending::{Batch, Pending};
use super::run_limits::make_room;
use super::scripts::{RENEW_RUN, WRITE_RUN};
use super::stored_run::{RunEntry, StoredRuns};
use crate::state::run::{RunRecord, RunUpdate, Status};

/// A run whose lease has not been renewed for this long counts as interrupted.
pub const LEASE_SECONDS: u64 = 15;

pub struct RunWriter {
    runs: Arc<StoredRuns>,
    keys: RunKeys,
    /// The store takes updates of the run only from the writer with this token.
    token: String,
    pending: Mutex<Pending>,
    /// The lock keeps the writes in order.
    written: AsyncMutex<Written>,
    /// This is notified when there is something to write.
    pub changed: Notify,
    /// This fires when the run has ended, whether or not the store knows it.
    pub ended: CancellationToken,
    /// This fires when nothing more will be written.
    pub closed: CancellationToken,
}

#[derive(Default)]
struct Written {
    log_length: usize,
    has_end: bool,
    /// This is set once nothing more will be written.
    outcome: Option<StoreResult<Standing>>,
}

/// What the store says of the writer's run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Current,
    Cancelled,
    /// The store has lost some or all of the run.
    Behind,
    /// The id belongs to another run, or another replica has recorded this one as interrupted.
    Taken,
}

impl RunWriter {
    pub fn new(runs: Arc<StoredRuns>, keys: RunKeys, record: RunRecord) -> Self {
        Self {
            runs,
            keys,
            token: unique_token(),
            pending: Mutex::new(Pending::new(record)),
            written: AsyncMutex::default(),
            changed: Notify::new(),
            ended: CancellationToken::new(),
            closed: CancellationToken::new(),
        }
    }

    /// Stores the run's start.
    pub async fn create(&self) -> StoreResult<Standing> {
        self.write(&mut *self.written.lock().await, false).await
    }

    /// Removes a run that was refused to its caller, in case the store did receive its start.
    pub async fn withdraw(&self) -> StoreResult<()> {
        self.runs.delete(&self.keys, Some(&self.token)).await
    }

    /// Returns whether so much is unwritten that the run should wait for it.
    pub fn push(&self, updates: Vec<RunUpdate>) -> bool {
        let mut pending = self.pending.lock();
        pending.push(updates);
        if pending.has_ended() {
            self.ended.cancel();
        }
        self.changed.notify_one();
        pending.has_backlog()
    }

    /// Writes what the store lacks.
    pub async fn flush(&self) -> StoreResult<Standing> {
        let written = &mut *self.written.lock().await;
        if let Some(outcome) = &written.outcome {
            return outcome.clone();
        }
        let outcome = match self.write(written, false).await {
            Err(fault @ (Fault::Full | Fault::TooLarge)) if self.ended.is_cancelled() => {
                // The verdicts are stored even so. Only the runs under way can exceed the server's limit in this way.
                self.pending.lock().cut_all_bodies();
                self.write(written, true).await?;
                Err(fault)
            }
            outcome => Ok(outcome?),
        };
        if written.has_end || (self.ended.is_cancelled() && outcome != Ok(Standing::Current)) {
            written.outcome = Some(outcome.clone());
            self.closed.cancel();
        }
        outcome
    }

    pub async fn renew_lease(&self) -> StoreResult<Standing> {
        let mut script = self.runs.script(&RENEW_RUN, &self.keys.index);
        script.arg(&self.keys.id).arg(&self.token).arg(LEASE_SECONDS);
        let standing = self.runs.client.connection.invoke(&script).await?;
        if standing == Standing::Behind {
            self.changed.notify_one();
        }
        Ok(standing)
    }

    async fn write(&self, written: &mut Written, ignores_memory_limit: bool) -> StoreResult<Standing> {
        loop {
            let batch = self.pending.lock().take_batch();
            let append_at = if matches!(batch.entry, RunEntry::Updates(_)) { written.log_length } else { 0 };
            let reply = self.send(&batch, append_at, ignores_memory_limit).await;
            let Ok((Standing::Current, log_length, callers_bytes)) = reply else {
                self.pending.lock().start_over();
                match reply? {
                    (Standing::Behind, ..) => continue,
                    (standing, ..) => return Ok(standing),
                }
            };
            (written.log_length, written.has_end) = (log_length, batch.record.info.status != Status::Running);
            if let Err(fault) = make_room(&self.runs, &self.keys, &batch.record, callers_bytes).await {
                tracing::warn!(%fault, "older runs in the shared store were not trimmed");
            }
            return Ok(Standing::Current);
        }
    }

    /// Also returns the log's new length and, if the run has ended, the size of all of its caller's runs.
    async fn send(
        &self,
        batch: &Batch,
        append_at: usize,
        ignores_memory_limit: bool,
    ) -> StoreResult<(Standing, usize, usize)> {
        let mut script = self.runs.script_for_record(&WRITE_RUN, &self.keys, &batch.record)?;
        script.arg(&self.token).arg(LEASE_SECONDS).arg(append_at).arg(ignores_memory_limit);
        self.runs.client.write(script, &self.keys.log, &batch.entry, batch.bytes).await
    }
}

impl FromRedisValue for Standing {
    fn from_redis_value(value: Value) -> Result<Self, ParsingError> {
        match String::from_redis_value(value)?.as_str() {
            "current" => Ok(Self::Current),
            "cancelled" => Ok(Self::Cancelled),
            "behind" => Ok(Self::Behind),
            "taken" => Ok(Self::Taken),
            _ => Err("a script named no standing of a run".into()),
        }
    }
}
