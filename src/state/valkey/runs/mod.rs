//! The operations on the runs in the store.
//!
//! A run under way has a `writer`, which sends what is `pending` from its `tasks`. `logs` reads and amends what is
//! stored, and `limits` makes room when a run has ended.

mod limits;
mod logs;
mod pending;
mod tasks;
mod writer;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use self::logs::RunLogs;
#[cfg(test)]
pub use self::logs::{RunEntry, RunLog};
use self::writer::{LEASE_SECONDS, RunWriter, WriteStatus};
use crate::caller::Owner;
use crate::error::{Code, Error, Result};
use crate::state::run::{RunEnd, RunInfo, RunRecord, RunUpdate, Status};
use crate::state::store::{Key, run_id_in_use};
use crate::state::valkey::client::Client;
use crate::state::valkey::fault::{Fault, StoreResult};
use crate::state::valkey::keys::RunKeys;
use crate::state::valkey::notices::Notices;
use crate::state::valkey::scripts::{CANCEL_RUN, LIST_RUNS};

/// Leases also lapse while the store is down. After it has returned, their holders get this long to renew them.
const TIME_TO_RENEW: Duration = Duration::from_secs(5);
/// By this time, a cancelled run has ended or its lease has lapsed.
const CANCELLATION_WAIT: Duration = Duration::from_secs(LEASE_SECONDS + 1);
const CANCELLATION_POLL: Duration = Duration::from_millis(25);

pub struct SharedRuns {
    client: Arc<Client>,
    logs: Arc<RunLogs>,
    notices: Arc<Notices>,
    /// The writers of the runs that this replica executes.
    writers: Mutex<HashMap<Key, Arc<RunWriter>>>,
}

impl SharedRuns {
    pub fn new(client: Arc<Client>, notices: Arc<Notices>) -> Self {
        Self { logs: Arc::new(RunLogs::new(client.clone())), client, notices, writers: Mutex::default() }
    }

    pub async fn create(&self, key: &Key, record: RunRecord, cancelled: CancellationToken) -> Result<()> {
        self.client.connection.check()?;
        // A store that has restarted empty does not know the ids of the runs under way.
        if self.writers.lock().contains_key(key) {
            return Err(run_id_in_use(&key.name));
        }
        let keys = self.client.keys.run(key);
        let writer = Arc::new(RunWriter::new(self.logs.clone(), keys.clone(), record));
        match self.claim(&keys, &writer).await {
            Ok(WriteStatus::Stored) => self.client.connection.mark_writable(),
            Ok(_) => return Err(run_id_in_use(&key.name)),
            Err(fault) => {
                if fault.is_outage() {
                    tasks::withdraw(writer);
                }
                return Err(fault.into());
            }
        }
        self.writers.lock().insert(key.clone(), writer.clone());
        let notices = self.notices.clone();
        self.client.tasks.spawn(async move { tasks::follow(&writer, &cancelled, &notices.run_cancelled).await });
        Ok(())
    }

    pub async fn update(&self, key: &Key, updates: Vec<RunUpdate>) -> Result<()> {
        let Some(writer) = self.writers.lock().get(key).cloned() else { return Ok(()) };
        let should_wait = writer.push(updates);
        if !writer.ended.is_cancelled() {
            if should_wait {
                // The writer tries again after a failure, so only one at the run's end is reported.
                _ = writer.flush().await;
            }
            return Ok(());
        }
        self.writers.lock().remove(key);
        if writer.flush().await? == WriteStatus::OwnedByAnother {
            let message = "this replica had lost touch with the shared store, so another recorded the run as ended";
            return Err(Error::new(Code::Interrupted, message));
        }
        Ok(())
    }

    pub async fn find(&self, key: &Key) -> Result<Option<Arc<RunRecord>>> {
        Ok(self.read(&self.client.keys.run(key)).await?)
    }

    pub async fn list(&self, owner: &Owner) -> Result<Vec<RunInfo>> {
        let index = self.client.keys.run_index(owner);
        let listed: Vec<(String, Vec<u8>, bool)> =
            self.client.connection.invoke(&self.logs.script(&LIST_RUNS, &index)).await?;
        let (mut runs, mut unreadable) = (Vec::new(), None);
        for (id, sealed, is_abandoned) in listed {
            let keys = index.run(id);
            if is_abandoned {
                runs.extend(self.read(&keys).await?.map(|record| record.info.clone()));
                continue;
            }
            match self.client.cipher.open(&keys.info_name(), &sealed) {
                Ok(info) => runs.push(info),
                Err(cause) => unreadable = Some(cause),
            }
        }
        if let Some(cause) = unreadable {
            cause.log(&index.fields);
        }
        Ok(runs)
    }

    pub async fn cancel(&self, key: &Key) -> Result<()> {
        let (keys, deadline) = (self.client.keys.run(key), Instant::now() + CANCELLATION_WAIT);
        while Instant::now() < deadline {
            let time_to_renew = TIME_TO_RENEW.saturating_sub(self.client.connection.age());
            let mut script = self.logs.script(&CANCEL_RUN, &keys.index);
            script.arg(&keys.id).arg(time_to_renew.as_millis() as u64);
            let (is_under_way, is_news): (bool, bool) = self.client.connection.invoke(&script).await?;
            if !is_under_way {
                break;
            }
            if is_news {
                self.notices.announce_cancelled_run().await;
            }
            sleep(CANCELLATION_POLL).await;
        }
        Ok(())
    }

    /// A run that cannot be read counts as absent, so it gives up its id, unless a replica is still executing it.
    async fn claim(&self, keys: &RunKeys, writer: &RunWriter) -> StoreResult<WriteStatus> {
        let status = writer.create().await?;
        if status == WriteStatus::OwnedByAnother && self.logs.read(keys).await?.has_unreadable_entry {
            self.logs.delete(keys, None).await?;
            return writer.create().await;
        }
        Ok(status)
    }

    /// The first reader to find a run without a lease records it as interrupted.
    async fn read(&self, keys: &RunKeys) -> StoreResult<Option<Arc<RunRecord>>> {
        let log = self.logs.read(keys).await?;
        let Some(mut record) = log.record() else { return Ok(None) };
        if record.info.status != Status::Running
            || self.client.connection.age() < TIME_TO_RENEW
            || self.client.connection.query(redis::cmd("EXISTS").arg(&keys.lease)).await?
        {
            return Ok(Some(record));
        }
        let end = interruption(&record);
        Arc::make_mut(&mut record).apply(RunUpdate::End(end));
        match self.logs.amend(keys, &log.end, record.clone()).await {
            Ok(true) | Err(Fault::Full) => Ok(Some(record)),
            // The run has ended by itself since it was read.
            Ok(false) => Ok(self.logs.read(keys).await?.record()),
            Err(fault) => Err(fault),
        }
    }
}

fn interruption(record: &RunRecord) -> RunEnd {
    let error = Error::new(Code::Interrupted, "the replica that executed this run stopped before the run ended")
        .hint("the run is not repeated; requests after its last result may have been sent");
    let duration_ms = record.results.iter().fold(0.0, |sum, result| sum + result.duration_ms);
    RunEnd { status: Status::Error, error: Some(error), duration_ms, ..RunEnd::default() }
}
