//! The contexts in the store. Each commit is one entry of the context's log, so the last one to name a value wins.

use std::sync::Arc;

use redis::{Script, ScriptInvocation};
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;

use super::client::Client;
use super::fault::{Fault, StoreResult};
use super::keys::ContextKeys;
use super::log::{Log, LogReader, Replay};
use super::scripts::{COMPACT_CONTEXT, READ_CONTEXT, WRITE_CONTEXT};
use crate::error::Result;
use crate::state::context::{Change, Context};
use crate::state::retention::{MAX_CONTEXTS, MAX_IDLE_CONTEXT_BYTES, context_too_large};
use crate::state::store::Key;

/// A log is compacted once its commits are larger than this, and larger than its snapshot.
const MIN_COMPACTED_BYTES: usize = 32 << 10;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ContextEntry {
    Snapshot { generation: u64, context: Arc<Context> },
    Commit { generation: u64, changes: Vec<Change> },
}

impl Replay for Arc<Context> {
    type Entry = ContextEntry;

    fn apply(&mut self, entry: ContextEntry) {
        match entry {
            ContextEntry::Snapshot { generation, context } => {
                *self = context;
                Arc::make_mut(self).generation = generation;
            }
            // A context that has never been cleared, or that the store has lost, has the generation 0.
            ContextEntry::Commit { generation, changes } if [0, generation].contains(&self.generation) => {
                let context = Arc::make_mut(self);
                for change in changes {
                    context.apply(change);
                }
            }
            ContextEntry::Commit { .. } => {}
        }
    }

    fn bytes(&self) -> usize {
        self.variable_bytes()
    }
}

pub struct Contexts {
    client: Arc<Client>,
    reader: LogReader<Arc<Context>>,
    /// Calls that find the same long log at once do not each compact it.
    compacting: Semaphore,
}

impl Contexts {
    pub fn new(client: Arc<Client>) -> Self {
        Self { client, reader: LogReader::default(), compacting: Semaphore::new(1) }
    }

    pub async fn load(&self, key: &Key) -> Result<Arc<Context>> {
        let keys = self.client.keys.context(key);
        let log = self.reader.read(&self.client, &keys.log, || self.script(&READ_CONTEXT, &keys)).await?;
        if log.is_torn {
            self.compact(&keys, &log).await?;
        } else if is_long(&log, log.end.length)
            && let Ok(_permit) = self.compacting.try_acquire()
        {
            // A long log still reads correctly, and the next load tries again.
            _ = self.compact(&keys, &log).await;
        }
        Ok(log.value)
    }

    pub async fn commit(&self, key: &Key, generation: u64, changes: Vec<Change>) -> Result<()> {
        let keys = self.client.keys.context(key);
        let bytes = changes.iter().map(Change::variable_bytes).sum();
        let length = match self.write(&keys, "append", &ContextEntry::Commit { generation, changes }, bytes).await {
            Err(Fault::TooLarge) => return Err(context_too_large()),
            outcome => outcome?,
        };
        // A collection run loads once and commits often, so it must compact too.
        if is_long(&self.reader.cached(&keys.log), length) {
            _ = self.load(key).await;
        }
        Ok(())
    }

    /// The new generation is random, because replicas share no counter that would outlive the store's data.
    pub async fn clear(&self, key: &Key) -> Result<()> {
        let entry = ContextEntry::Snapshot { generation: rand::random_range(1..=u64::MAX), context: Arc::default() };
        self.write(&self.client.keys.context(key), "replace", &entry, 0).await?;
        Ok(())
    }

    /// Returns the log's new length.
    async fn write(&self, keys: &ContextKeys, mode: &str, entry: &ContextEntry, bytes: usize) -> StoreResult<usize> {
        let mut script = self.script(&WRITE_CONTEXT, keys);
        script.arg(mode).arg(MAX_CONTEXTS).arg(MAX_IDLE_CONTEXT_BYTES);
        self.client.write(script, &keys.log, entry, bytes).await
    }

    /// Replaces the entries that were read with one snapshot. Those that were appended since then stay.
    async fn compact(&self, keys: &ContextKeys, log: &Log<Arc<Context>>) -> StoreResult<()> {
        let entry = ContextEntry::Snapshot { generation: log.value.generation, context: log.value.clone() };
        let mut script = self.script(&COMPACT_CONTEXT, keys);
        script.arg(log.end.length).arg(&log.end.marker[..]);
        self.client.write(script, &keys.log, &entry, log.value.variable_bytes()).await
    }

    fn script(&self, script: &'static Script, keys: &ContextKeys) -> ScriptInvocation<'static> {
        let mut script = script.key(&keys.log);
        script.key(&keys.by_use).arg(self.client.ttl_seconds);
        script
    }
}

fn is_long(log: &Log<Arc<Context>>, length: usize) -> bool {
    length > log.first_entry_bytes + log.first_entry_bytes.max(MIN_COMPACTED_BYTES)
}
