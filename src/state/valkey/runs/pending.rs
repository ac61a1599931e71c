//! What the store still lacks of a run that this replica executes.

use std::sync::Arc;

use super::logs::RunEntry;
use crate::state::run::{RunRecord, RunUpdate, Status};
use crate::state::valkey::fault::Fault;

/// A run waits for the store once this much of it is unwritten, so that results do not pile up in memory.
const BACKLOG_BYTES: usize = 4 << 20;

pub struct Pending {
    /// The whole run is written again from this copy after any failure.
    record: Arc<RunRecord>,
    /// `None` means that the whole record must be written.
    updates: Option<Vec<RunUpdate>>,
    updates_bytes: usize,
    has_trimmed: bool,
    /// A batch has been taken, and the store may not have it, as when the write was dropped half-way.
    has_unconfirmed_batch: bool,
}

/// The next entry of the run's log, with the record that the log then adds up to.
pub struct Batch {
    pub entry: RunEntry,
    pub bytes: usize,
    pub record: Arc<RunRecord>,
}

impl Pending {
    pub fn new(record: RunRecord) -> Self {
        Self {
            record: Arc::new(record),
            updates: None,
            updates_bytes: 0,
            has_trimmed: false,
            has_unconfirmed_batch: false,
        }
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
        if self.has_unconfirmed_batch {
            self.start_over();
        }
        self.has_unconfirmed_batch = true;
        let record = self.record.clone();
        match self.updates.replace(Vec::new()) {
            Some(updates) => {
                Batch { entry: RunEntry::Updates(updates), bytes: std::mem::take(&mut self.updates_bytes), record }
            }
            None => Batch { entry: RunEntry::Record(record.clone()), bytes: record.bytes(), record },
        }
    }

    /// Notes that the store has the last batch.
    pub fn confirm_batch(&mut self) {
        self.has_unconfirmed_batch = false;
    }

    /// Makes the next batch the whole record.
    pub fn start_over(&mut self) {
        (self.updates, self.updates_bytes) = (None, 0);
    }

    pub fn cut_all_bodies(&mut self, cause: &Fault) {
        let record = Arc::make_mut(&mut self.record);
        if record.trimmable_bytes() > 0 {
            // The usual warning would blame the run's size.
            let earlier_warnings = record.warnings.len();
            record.cut_bodies(usize::MAX);
            record.warnings.truncate(earlier_warnings);
            record.warnings.insert(format!("the shared store did not take the run's bodies and logs: {cause}").into());
        }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::{Subject, ViewOptions};

    #[test]
    fn a_batch_that_was_not_confirmed_is_followed_by_the_whole_record() {
        let mut pending = Pending::new(RunRecord::new("id".into(), None, Subject::default(), ViewOptions::default()));
        let mut next_entry = |is_confirmed| {
            pending.push(vec![RunUpdate::Result(Arc::default())]);
            let entry = pending.take_batch().entry;
            if is_confirmed {
                pending.confirm_batch();
            }
            match entry {
                RunEntry::Record(record) => ("record", record.results.len()),
                RunEntry::Updates(updates) => ("updates", updates.len()),
            }
        };
        let entries = [true, false, true, true].map(&mut next_entry);
        assert_eq!(entries, [("record", 1), ("updates", 1), ("record", 3), ("updates", 1)]);
    }
}
