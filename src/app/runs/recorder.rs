//! Turns a run's events into its record, and mirrors that record to the store.

use std::sync::Arc;
use std::time::Instant;

use futures_util::future::BoxFuture;
use tokio::sync::Mutex;

use super::launch::Listener;
use super::results_memory::ResultsMemory;
use crate::error::{Error, Result, Warning, Wording};
use crate::model::millis;
use crate::run::{EventSink, KnownSecrets, LiveView, RunEvent};
use crate::state::{Key, RunEnd, RunRecord, RunUpdate, Status, Store};

pub struct Recorder {
    store: Arc<dyn Store>,
    key: Key,
    secrets: Arc<KnownSecrets>,
    wording: Arc<dyn Wording>,
    began: Instant,
    /// The lock is held while the store is updated, so that it gets the updates of parallel lanes in the same order.
    state: Mutex<State>,
}

struct State {
    record: RunRecord,
    memory: ResultsMemory,
    listener: Option<Listener>,
}

impl EventSink for Recorder {
    fn send(&self, event: RunEvent) -> BoxFuture<'_, Result<()>> {
        Box::pin(async move {
            let State { record, memory, listener } = &mut *self.state.lock().await;
            if let Some(listener) = listener {
                listener(&event, LiveView::new(&self.secrets, &*self.wording));
            }
            match event {
                RunEvent::Started { .. } => {}
                RunEvent::Warned(warning) => self.update(record, vec![RunUpdate::Warning(warning)]).await,
                RunEvent::RequestNotReached(result) => self.update(record, vec![RunUpdate::Result(result)]).await,
                RunEvent::RequestEnded(result) => {
                    self.update(record, vec![RunUpdate::Result(result.clone())]).await;
                    self.keep_within_limits(record, memory, &result.name).await?;
                }
            }
            Ok(())
        })
    }
}

impl Recorder {
    /// The store must hold `record` already.
    pub fn new(
        record: RunRecord,
        store: Arc<dyn Store>,
        key: Key,
        secrets: Arc<KnownSecrets>,
        wording: Arc<dyn Wording>,
        memory: ResultsMemory,
        listener: Option<Listener>,
    ) -> Self {
        Self {
            store,
            key,
            secrets,
            wording,
            began: Instant::now(),
            state: Mutex::new(State { record, memory, listener }),
        }
    }

    pub async fn warn(&self, warning: Warning) {
        self.update(&mut self.state.lock().await.record, vec![RunUpdate::Warning(warning)]).await;
    }

    /// Decides how a run ends. `error` is about the run as a whole.
    pub async fn ending(&self, error: Option<Error>, is_cancelled: bool) -> RunEnd {
        let record = &self.state.lock().await.record;
        let status = if error.is_some() { Status::Error } else { final_status(record, is_cancelled) };
        RunEnd { status, error, duration_ms: millis(self.began.elapsed()), report_paths: Vec::new() }
    }

    /// Returns the record as it would be after `end`, while readers of the store still see the run under way.
    pub async fn preview_end(&self, end: RunEnd) -> RunRecord {
        let mut record = self.state.lock().await.record.clone();
        record.apply(RunUpdate::Secrets(self.secrets.added_after(record.secrets.len())));
        record.apply(RunUpdate::End(end));
        record
    }

    pub async fn finish(&self, end: RunEnd) -> RunRecord {
        let record = &mut self.state.lock().await.record;
        self.update(record, vec![RunUpdate::End(end)]).await;
        record.clone()
    }

    /// New secrets go first, so that a reader of the store never has a result without the secrets to mask in it.
    async fn update(&self, record: &mut RunRecord, mut updates: Vec<RunUpdate>) {
        let secrets = self.secrets.added_after(record.secrets.len());
        if !secrets.is_empty() {
            updates.insert(0, RunUpdate::Secrets(secrets));
        }
        for update in &updates {
            record.apply(update.clone());
        }
        if let Err(error) = self.store.update_run(&self.key, updates).await {
            record.apply(RunUpdate::Warning(error.into_warning("the stored run is incomplete")));
        }
    }

    /// A large collection run gives up bodies, but never verdicts. If those alone are too large, the run is ended.
    async fn keep_within_limits(
        &self,
        record: &mut RunRecord,
        memory: &mut ResultsMemory,
        last_request: &str,
    ) -> Result<()> {
        if record.info.subject.is_single_request() {
            return Ok(());
        }
        memory.count(record);
        let excess = memory.bytes_to_trim(record);
        if excess > 0 {
            let updates = record.trim(excess);
            self.update(record, updates).await;
            memory.count(record);
        }
        memory.check(record.bytes(), last_request)
    }
}

fn final_status(record: &RunRecord, is_cancelled: bool) -> Status {
    let summary = record.info.summary();
    match &record.results[..] {
        [only] if record.info.subject.is_single_request() => only.status,
        _ if is_cancelled => Status::Cancelled,
        _ if summary.failed + summary.errors + record.parse_failures.len() > 0 => Status::Failed,
        _ if summary.passed == 0 => Status::Skipped,
        _ => Status::Passed,
    }
}
