//! The contexts in the store. Each commit is one entry of the context's log, so the last one to name a value wins.

use std::sync::Arc;

use redis::{Script, ScriptInvocation};
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;

use super::client::{Client, MemoryLimit};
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
/// Compacting drops the entries under another key, which other replicas may need. So it waits until there is this much.
const MIN_COMPACTED_BYTES_IF_UNREADABLE: usize = 8 << 20;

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

pub struct SharedContexts {
    client: Arc<Client>,
    reader: LogReader<Arc<Context>>,
    /// Calls that find the same long log at once do not each compact it.
    compacting: Semaphore,
}

impl SharedContexts {
    pub fn new(client: Arc<Client>) -> Self {
        Self { client, reader: LogReader::default(), compacting: Semaphore::new(1) }
    }

    pub async fn load(&self, key: &Key) -> Result<Arc<Context>> {
        let keys = self.client.keys.context(key);
        let log = self.reader.read(&self.client, &keys.log, || self.script(&READ_CONTEXT, &keys)).await?;
        if log.is_torn {
            self.compact(&keys, &log).await?;
        } else if needs_compacting(&log, log.end.length)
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
        let length = match self.write(&keys, &ContextEntry::Commit { generation, changes }, bytes).await {
            Err(Fault::TooLarge) => return Err(context_too_large()),
            outcome => outcome?,
        };
        // A collection run loads once and commits often, so it must compact too.
        if needs_compacting(&self.reader.cached(&keys.log), length) {
            _ = self.load(key).await;
        }
        Ok(())
    }

    /// The new generation is random, because replicas share no counter that would outlive the store's data.
    pub async fn clear(&self, key: &Key) -> Result<u64> {
        let generation = rand::random_range(1..=u64::MAX);
        let entry = ContextEntry::Snapshot { generation, context: Arc::default() };
        self.write(&self.client.keys.context(key), &entry, 0).await?;
        Ok(generation)
    }

    /// A snapshot replaces the log, and a commit is appended to it. Returns the log's new length.
    async fn write(&self, keys: &ContextKeys, entry: &ContextEntry, bytes: usize) -> StoreResult<usize> {
        let mode = match entry {
            ContextEntry::Snapshot { .. } => "replace",
            ContextEntry::Commit { .. } => "append",
        };
        let mut script = self.script(&WRITE_CONTEXT, keys);
        script.arg(mode).arg(MAX_CONTEXTS).arg(MAX_IDLE_CONTEXT_BYTES);
        self.client.write(script, &keys.log, entry, bytes, MemoryLimit::Obey).await
    }

    /// Replaces the entries that were read with one snapshot. Those that were appended since then stay.
    async fn compact(&self, keys: &ContextKeys, log: &Log<Arc<Context>>) -> StoreResult<()> {
        let entry = ContextEntry::Snapshot { generation: log.value.generation, context: log.value.clone() };
        let mut script = self.script(&COMPACT_CONTEXT, keys);
        script.arg(log.end.length).arg(&log.end.marker[..]);
        self.client.write(script, &keys.log, &entry, log.value.variable_bytes(), MemoryLimit::Obey).await
    }

    fn script(&self, script: &'static Script, keys: &ContextKeys) -> ScriptInvocation<'static> {
        let mut script = script.key(&keys.log);
        script.key(&keys.by_use).arg(self.client.ttl_seconds);
        script
    }
}

fn needs_compacting(log: &Log<Arc<Context>>, length: usize) -> bool {
    let least = if log.has_unreadable_entry { MIN_COMPACTED_BYTES_IF_UNREADABLE } else { MIN_COMPACTED_BYTES };
    !log.has_entry_of_another_release && length > log.first_entry_bytes + log.first_entry_bytes.max(least)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::valkey::cipher::Cipher;

    #[test]
    fn a_log_that_other_replicas_can_read_better_is_compacted_late_or_never() {
        let cipher = Cipher::new("key", "prefix").unwrap();
        let commit = ContextEntry::Commit { generation: 0, changes: Vec::new() };
        let readable = cipher.seal("log", &commit).unwrap();
        for (frame, expected) in [
            (readable.clone(), [true, true]),
            (cipher.seal("another log", &commit).unwrap(), [false, true]),
            (cipher.seal("log", &"a new kind of entry").unwrap(), [false, false]),
            ([&[2], &readable[1..]].concat(), [false, false]),
        ] {
            let mut log = Log::default();
            log.apply_entries(&cipher, "log", &mut [frame, readable.clone()].concat());
            assert_eq!([1 << 20, 16 << 20].map(|length| needs_compacting(&log, length)), expected);
        }
    }
}
