//! Writes a run that this replica executes to the store.

use std::sync::Arc;

use parking_lot::Mutex;
use redis::{FromRedisValue, ParsingError, Value};
use tokio::sync::{Mutex as AsyncMutex, Notify};
use tokio_util::sync::CancellationToken;

use super::limits::make_room;
use super::logs::{RunEntry, RunLogs};
use super::pending::{Batch, Pending};
use crate::state::run::{RunRecord, RunUpdate, Status};
use crate::state::valkey::client::MemoryLimit;
use crate::state::valkey::fault::{Fault, StoreResult};
use crate::state::valkey::keys::{RunKeys, unique_token};
use crate::state::valkey::scripts::{RENEW_RUN, WRITE_RUN};

/// A run whose lease has not been renewed for this long counts as interrupted.
pub const LEASE_SECONDS: u64 = 15;

pub struct RunWriter {
    runs: Arc<RunLogs>,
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
    outcome: Option<StoreResult<WriteStatus>>,
}

/// What the store says of the writer's run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WriteStatus {
    Stored,
    Cancelled,
    /// The store has lost some or all of the run.
    LogMissing,
    /// The id belongs to another run, or another replica has recorded this one as interrupted.
    OwnedByAnother,
}

impl RunWriter {
    pub fn new(runs: Arc<RunLogs>, keys: RunKeys, record: RunRecord) -> Self {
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
    pub async fn create(&self) -> StoreResult<WriteStatus> {
        self.write(&mut *self.written.lock().await, MemoryLimit::Obey).await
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
    pub async fn flush(&self) -> StoreResult<WriteStatus> {
        let written = &mut *self.written.lock().await;
        if let Some(outcome) = &written.outcome {
            return outcome.clone();
        }
        let outcome = match self.write(written, MemoryLimit::Obey).await {
            Err(fault @ (Fault::Full | Fault::TooLarge)) if self.ended.is_cancelled() => {
                // The verdicts are stored even so. A full server takes no new run, so these writes cannot add up for long.
                self.pending.lock().cut_all_bodies(&fault);
                self.write(written, MemoryLimit::Exceed).await?;
                Err(fault)
            }
            outcome => Ok(outcome?),
        };
        if written.has_end || (self.ended.is_cancelled() && outcome != Ok(WriteStatus::Stored)) {
            written.outcome = Some(outcome.clone());
            self.closed.cancel();
        }
        outcome
    }

    pub async fn renew_lease(&self) -> StoreResult<WriteStatus> {
        let mut script = self.runs.script(&RENEW_RUN, &self.keys.index);
        script.arg(&self.keys.id).arg(&self.token).arg(LEASE_SECONDS);
        let status = self.runs.client.connection.invoke(&script).await?;
        if status == WriteStatus::LogMissing {
            self.changed.notify_one();
        }
        Ok(status)
    }

    async fn write(&self, written: &mut Written, memory_limit: MemoryLimit) -> StoreResult<WriteStatus> {
        loop {
            let batch = self.pending.lock().take_batch();
            let append_at = if matches!(batch.entry, RunEntry::Updates(_)) { written.log_length } else { 0 };
            let reply = self.send(&batch, append_at, memory_limit).await;
            let Ok((WriteStatus::Stored, log_length, callers_bytes)) = reply else {
                self.pending.lock().start_over();
                match reply? {
                    (WriteStatus::LogMissing, ..) => continue,
                    (status, ..) => return Ok(status),
                }
            };
            self.pending.lock().confirm_batch();
            (written.log_length, written.has_end) = (log_length, batch.record.info.status != Status::Running);
            if let Err(fault) = make_room(&self.runs, &self.keys, batch.record, log_length, callers_bytes).await {
                tracing::warn!(%fault, "older runs in the shared store were not trimmed");
            }
            return Ok(WriteStatus::Stored);
        }
    }

    /// Also returns the log's new length and, if the run has ended, the size of all of its caller's runs.
    async fn send(
        &self,
        batch: &Batch,
        append_at: usize,
        memory_limit: MemoryLimit,
    ) -> StoreResult<(WriteStatus, usize, usize)> {
        let mut script = self.runs.script_for_record(&WRITE_RUN, &self.keys, &batch.record)?;
        script.arg(&self.token).arg(LEASE_SECONDS).arg(append_at);
        self.runs.client.write(script, &self.keys.log, &batch.entry, batch.bytes, memory_limit).await
    }
}

impl FromRedisValue for WriteStatus {
    fn from_redis_value(value: Value) -> Result<Self, ParsingError> {
        match String::from_redis_value(value)?.as_str() {
            "stored" => Ok(Self::Stored),
            "cancelled" => Ok(Self::Cancelled),
            "log_missing" => Ok(Self::LogMissing),
            "owned_by_another" => Ok(Self::OwnedByAnother),
            _ => Err("a script named no status of a run".into()),
        }
    }
}
