//! The operations on the runs in the store.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::client::Client;
use super::fault::{Fault, StoreResult};
use super::keys::RunKeys;
use super::notices::Notices;
use super::run_tasks;
use super::run_writer::{LEASE_SECONDS, RunWriter, Standing};
use super::scripts::{CANCEL_RUN, LIST_RUNS};
use super::stored_run::StoredRuns;
use crate::caller::Owner;
use crate::error::{Code, Error, Result};
use crate::state::run::{RunEnd, RunInfo, RunRecord, RunUpdate, Status};
use crate::state::store::{Key, run_id_in_use};

/// Leases also lapse while the store is down. After it has returned, their holders get this long to renew them.
const TIME_TO_RENEW: Duration = Duration::from_secs(5);
/// By this time, a cancelled run has ended or its lease has lapsed.
const CANCELLATION_WAIT: Duration = Duration::from_secs(LEASE_SECONDS + 1);
const CANCELLATION_POLL: Duration = Duration::from_millis(25);

pub struct Runs {
    client: Arc<Client>,
    stored: Arc<StoredRuns>,
    notices: Arc<Notices>,
    /// The writers of the runs that this replica executes.
    writers: Mutex<HashMap<Key, Arc<RunWriter>>>,
}

impl Runs {
    pub fn new(client: Arc<Client>, notices: Arc<Notices>) -> Self {
        Self { stored: Arc::new(StoredRuns::new(client.clone())), client, notices, writers: Mutex::default() }
    }

    pub async fn create(&self, key: &Key, record: RunRecord, cancelled: CancellationToken) -> Result<()> {
        self.client.connection.check()?;
        // A store that has restarted empty does not know the ids of the runs under way.
        if self.writers.lock().contains_key(key) {
            return Err(run_id_in_use(&key.name));
        }
        let keys = self.client.keys.run(key);
        let writer = Arc::new(RunWriter::new(self.stored.clone(), keys.clone(), record));
        match self.claim(&keys, &writer).await {
            Ok(Standing::Current) => {}
            Ok(_) => return Err(run_id_in_use(&key.name)),
            Err(fault) => {
                if matches!(fault, Fault::Unreachable(_) | Fault::Slow) {
                    run_tasks::withdraw(writer);
                }
                return Err(fault.into());
            }
        }
        self.writers.lock().insert(key.clone(), writer.clone());
        let notices = self.notices.clone();
        tokio::spawn(async move { run_tasks::follow(&writer, &cancelled, &notices.run_cancelled).await });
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
        if writer.flush().await? == Standing::Taken {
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
            self.client.connection.invoke(&self.stored.script(&LIST_RUNS, &index)).await?;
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
        let (script, deadline) = (CANCEL_RUN.key(self.client.keys.run(key).lease), Instant::now() + CANCELLATION_WAIT);
        while Instant::now() < deadline {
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

    /// A run that cannot be read counts as absent, so it gives up its id.
    async fn claim(&self, keys: &RunKeys, writer: &RunWriter) -> StoreResult<Standing> {
        let standing = writer.create().await?;
        if standing == Standing::Taken && self.stored.read(keys).await?.has_unreadable_entry {
            self.stored.delete(keys, None).await?;
            return writer.create().await;
        }
        Ok(standing)
    }

    /// The first reader to find a run without a lease records it as interrupted.
    async fn read(&self, keys: &RunKeys) -> StoreResult<Option<Arc<RunRecord>>> {
        let log = self.stored.read(keys).await?;
        let Some(mut record) = log.record() else { return Ok(None) };
        if record.info.status != Status::Running
            || self.client.connection.age() < TIME_TO_RENEW
            || self.client.connection.query(redis::cmd("EXISTS").arg(&keys.lease)).await?
        {
            return Ok(Some(record));
        }
        let end = interruption(&record);
        Arc::make_mut(&mut record).apply(RunUpdate::End(end));
        match self.stored.amend(keys, &log.end, record.clone()).await {
            Ok(true) | Err(Fault::Full) => Ok(Some(record)),
            // The run has ended by itself since it was read.
            Ok(false) => Ok(self.stored.read(keys).await?.record()),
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
