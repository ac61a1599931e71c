//! What the store still lacks of a run that this replica executes.

use std::sync::Arc;

use super::stored_run::RunEntry;
use crate::state::run::{RunRecord, RunUpdate, Status};

/// A run waits for the store once this much of it is unwritten, so that results do not pile up in memory.
const BACKLOG_BYTES: usize = 4 << 20;

pub struct Pending {
    /// The whole run is written again from this copy after any failure.
    record: Arc<RunRecord>,
    /// `None` means that the whole record must be written.
    updates: Option<Vec<RunUpdate>>,
    updates_bytes: usize,
    has_trimmed: bool,
}

/// The next entry of the run's log, with the record that the log then adds up to.
pub struct Batch {
    pub entry: RunEntry,
    pub bytes: usize,
    pub record: Arc<RunRecord>,
}

impl Pending {
    pub fn new(record: RunRecord) -> Self {
        Self { record: Arc::new(record), updates: None, updates_bytes: 0, has_trimmed: false }
    }

    /// Appending cannot take a body out of the store. So once a run has given up bodies, its further results are
    /// appended without theirs, and the whole record is written at its end.
    pub fn push(&mut self, updates: Vec<RunUpdate>) {
        for update in updates {
            match &update {
                RunUpdate::Trimmed(..) => self.has_trimmed = true,
                RunUpdate::End(_) if self.has_trimmed => self.start_over(),
                RunUpdate::Result(result) if self.has_trimmed => {
                    self.queue(RunUpdate::Result(Arc::new(result.trimmed())));
                }
                update => self.queue(update.clone()),
            }
            Arc::make_mut(&mut self.record).apply(update);
        }
    }

    pub fn has_ended(&self) -> bool {
        self.record.info.status != Status::Running
    }

    pub fn has_backlog(&self) -> bool {
        self.updates_bytes > BACKLOG_BYTES
    }

    pub fn take_batch(&mut self) -> Batch {
        let record = self.record.clone();
        match self.updates.replace(Vec::new()) {
            Some(updates) => {
                Batch { entry: RunEntry::Updates(updates), bytes: std::mem::take(&mut self.updates_bytes), record }
            }
            None => Batch { entry: RunEntry::Record(record.clone()), bytes: record.bytes(), record },
        }
    }

    /// Makes the next batch the whole record.
    pub fn start_over(&mut self) {
        (self.updates, self.updates_bytes) = (None, 0);
    }

    pub fn cut_all_bodies(&mut self) {
        Arc::make_mut(&mut self.record).cut_bodies(usize::MAX);
        self.start_over();
    }

    fn queue(&mut self, update: RunUpdate) {
        let Some(updates) = &mut self.updates else { return };
        if let RunUpdate::Result(result) = &update {
            self.updates_bytes += result.bytes();
        }
        updates.push(update);
    }
}
