//! Reads a run's log, and changes a run that no replica executes any more.

use std::sync::Arc;

use redis::{Script, ScriptInvocation};
use serde::{Deserialize, Serialize};

use crate::model::limits::STORED_RUNS;
use crate::state::run::{RunRecord, RunUpdate, Status};
use crate::state::valkey::client::{Client, MemoryLimit};
use crate::state::valkey::fault::StoreResult;
use crate::state::valkey::keys::{RunIndex, RunKeys};
use crate::state::valkey::log::{Log, LogReader, Position, Replay};
use crate::state::valkey::scripts::{AMEND_RUN, DELETE_RUN, READ_RUN};

pub type RunLog = Log<Option<Arc<RunRecord>>>;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunEntry {
    Record(Arc<RunRecord>),
    Updates(Vec<RunUpdate>),
}

impl Replay for Option<Arc<RunRecord>> {
    type Entry = RunEntry;

    fn apply(&mut self, entry: RunEntry) {
        match (entry, self) {
            (RunEntry::Record(record), this) => *this = Some(record),
            (RunEntry::Updates(updates), Some(record)) => Arc::make_mut(record).apply_all(updates),
            (RunEntry::Updates(_), None) => {}
        }
    }

    fn bytes(&self) -> usize {
        self.as_ref().map_or(0, |record| record.bytes())
    }
}

impl RunLog {
    /// A run with an entry that cannot be read is absent as a whole, because that entry may hold secrets to mask.
    pub fn record(&self) -> Option<Arc<RunRecord>> {
        if self.has_unreadable_entry { None } else { self.value.clone() }
    }
}

pub struct RunLogs {
    pub client: Arc<Client>,
    reader: LogReader<Option<Arc<RunRecord>>>,
}

impl RunLogs {
    pub fn new(client: Arc<Client>) -> Self {
        Self { client, reader: LogReader::default() }
    }

    pub async fn read(&self, keys: &RunKeys) -> StoreResult<RunLog> {
        self.reader.read(&self.client, &keys.log, || READ_RUN.key(&keys.log)).await
    }

    /// Replaces the run with `record`, which has ended. Returns false if the log has changed since `read`, or if a
    /// replica holds the run's lease.
    pub async fn amend(&self, keys: &RunKeys, read: &Position, record: Arc<RunRecord>) -> StoreResult<bool> {
        let mut script = self.script_for_record(&AMEND_RUN, keys, &record)?;
        script.arg(read.length).arg(&read.marker[..]);
        let bytes = record.bytes();
        self.client.write(script, &keys.log, &RunEntry::Record(record), bytes, MemoryLimit::Obey).await
    }

    /// Deletes a run that no replica executes. With a `writer`, it deletes only a run that this writer has under way.
    pub async fn delete(&self, keys: &RunKeys, writer: Option<&str>) -> StoreResult<()> {
        let mut script = self.script(&DELETE_RUN, &keys.index);
        self.client.connection.invoke(script.arg(&keys.id).arg(writer.unwrap_or_default())).await
    }

    /// Gives a script the keys and arguments that `lua/runs.lua` takes.
    pub fn script(&self, script: &'static Script, index: &RunIndex) -> ScriptInvocation<'static> {
        let mut script = script.key(&index.fields);
        script.key(&index.by_end).key(&index.log_prefix).arg(self.client.ttl_seconds).arg(STORED_RUNS);
        script
    }

    /// Also gives the script the run's id, its entry in the list of runs, and its size if it has ended.
    pub fn script_for_record(
        &self,
        script: &'static Script,
        keys: &RunKeys,
        record: &RunRecord,
    ) -> StoreResult<ScriptInvocation<'static>> {
        let size = match record.info.status {
            Status::Running => String::new(),
            _ => format!("{} {}", record.bytes(), record.trimmable_bytes()),
        };
        let mut script = self.script(script, &keys.index);
        script.arg(&keys.id).arg(self.client.cipher.seal(&keys.info_name(), &record.info)?).arg(size);
        Ok(script)
    }
}
