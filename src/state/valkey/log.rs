//! Reads a log: a string in the store that is made of sealed entries, and that others append to or replace.

use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use parking_lot::Mutex;
use redis::ScriptInvocation;
use serde::de::DeserializeOwned;
use tokio_util::task::AbortOnDropHandle;

use super::cipher::{Cipher, Unreadable, split_frame};
use super::client::{Client, PIECE_BYTES};
use super::fault::StoreResult;
use crate::blocking::offload_if_large;

/// An entry ends in an authentication tag of this length, which no other entry has.
const MARKER_BYTES: usize = 16;
/// The cache always keeps the log that was read last. These limits are for the others.
const CACHED_BYTES: usize = 32 << 20;
const CACHED_LOGS: usize = 256;
/// A log that is larger than the whole cache is kept for only this long after its last read.
const OVERSIZED_LIFETIME: Duration = Duration::from_secs(30);

/// What the entries of a log add up to. A clone must be cheap.
pub trait Replay: Clone + Default + Send + 'static {
    type Entry: DeserializeOwned;

    fn apply(&mut self, entry: Self::Entry);

    /// Estimates the memory that the value takes.
    fn bytes(&self) -> usize;
}

/// A place in a log. A log that has other bytes before that place has been replaced, lost or restored since.
#[derive(Clone, Default)]
pub struct Position {
    pub length: usize,
    pub marker: Vec<u8>,
}

#[derive(Clone, Default)]
pub struct Log<T> {
    pub value: T,
    pub end: Position,
    pub first_entry_bytes: usize,
    pub has_unreadable_entry: bool,
    /// One of the unreadable entries is from another release, which may still be running.
    pub has_entry_of_another_release: bool,
    /// The log ends inside an entry, so nothing that is appended to it can be read.
    pub is_torn: bool,
}

/// Keeps the logs that were read last, so that the next read fetches only what has been added.
#[derive(Default)]
pub struct LogReader<T> {
    /// The most recently read log is last.
    cache: Arc<Mutex<IndexMap<String, Cached<T>>>>,
}

struct Cached<T> {
    log: Log<T>,
    /// This task removes an oversized log, unless the entry is replaced first.
    _expiry: Option<AbortOnDropHandle<()>>,
}

impl<T: Replay> LogReader<T> {
    /// `script` makes a script that returns the bytes of the log between the two offsets that are added to it.
    pub async fn read<'a>(
        &self,
        client: &Client,
        name: &str,
        script: impl Fn() -> ScriptInvocation<'a>,
    ) -> StoreResult<Log<T>> {
        let (mut log, mut unparsed, mut turn) = (self.cached(name), Vec::new(), None);
        loop {
            let start = log.end.length - log.end.marker.len();
            let piece: Vec<u8> = client.connection.invoke(script().arg(start).arg(start + PIECE_BYTES - 1)).await?;
            let has_more = piece.len() == PIECE_BYTES;
            if has_more && turn.is_none() {
                // Another call may read the same log while this one waits.
                turn = Some(client.begin_large_transfer().await);
                (log, unparsed) = (self.cached(name), Vec::new());
                continue;
            }
            let Some(added) = piece.strip_prefix(&log.end.marker[..]) else {
                (log, unparsed) = Default::default();
                continue;
            };
            log.end.length += added.len();
            log.end.marker = piece[piece.len().saturating_sub(MARKER_BYTES)..].to_vec();
            unparsed.extend_from_slice(added);
            log.apply_entries(&client.cipher, name, &mut unparsed);
            if !has_more {
                break;
            }
        }
        if !unparsed.is_empty() {
            Unreadable::Key.log(name);
            (log.has_unreadable_entry, log.is_torn) = (true, true);
        }
        self.remember(name, &log);
        Ok(log)
    }

    /// Returns the log as this replica last read it.
    pub fn cached(&self, name: &str) -> Log<T> {
        self.cache.lock().get(name).map(|cached| cached.log.clone()).unwrap_or_default()
    }

    fn remember(&self, name: &str, log: &Log<T>) {
        let mut cache = self.cache.lock();
        cache.shift_remove(name);
        if log.end.length == 0 {
            return;
        }
        let (mut kept, mut bytes) = (0, 0);
        for older in cache.values().rev().take(CACHED_LOGS) {
            bytes += older.log.bytes();
            if bytes > CACHED_BYTES {
                break;
            }
            kept += 1;
        }
        let dropped = cache.len() - kept;
        cache.drain(..dropped);
        let expiry = (log.bytes() > CACHED_BYTES).then(|| self.forget_later(name.to_owned()));
        cache.insert(name.to_owned(), Cached { log: log.clone(), _expiry: expiry });
    }

    fn forget_later(&self, name: String) -> AbortOnDropHandle<()> {
        let cache = self.cache.clone();
        AbortOnDropHandle::new(tokio::spawn(async move {
            tokio::time::sleep(OVERSIZED_LIFETIME).await;
            cache.lock().shift_remove(&name);
        }))
    }
}

impl<T: Replay> Log<T> {
    fn bytes(&self) -> usize {
        self.value.bytes().max(self.first_entry_bytes)
    }

    /// Applies the entries that are whole, and leaves the rest in `unparsed`.
    pub fn apply_entries(&mut self, cipher: &Cipher, name: &str, unparsed: &mut Vec<u8>) {
        let mut rest = &unparsed[..];
        while let Some((frame, after)) = split_frame(rest) {
            if self.first_entry_bytes == 0 {
                self.first_entry_bytes = frame.len();
            }
            match offload_if_large(frame.len(), || cipher.open(name, frame)) {
                Ok(entry) => self.value.apply(entry),
                Err(unreadable) => {
                    if !self.has_unreadable_entry {
                        unreadable.log(name);
                    }
                    self.has_unreadable_entry = true;
                    self.has_entry_of_another_release |= unreadable != Unreadable::Key;
                }
            }
            rest = after;
        }
        let parsed = unparsed.len() - rest.len();
        unparsed.drain(..parsed);
    }
}
