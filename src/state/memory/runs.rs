//! The run records in memory, bounded by count and by size.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use crate::error::{Code, Error, NextStep, Result};
use crate::model::limits::{STORED_RUN_BYTES, STORED_RUNS};
use crate::state::run::{RunInfo, RunRecord, RunUpdate, Status};

/// A run with fewer bytes of bodies than this keeps them when it ends, and older runs give up theirs.
const LARGE_RUN_BYTES: usize = STORED_RUN_BYTES / 8;

#[derive(Default)]
pub struct StoredRuns {
    by_id: HashMap<String, Arc<RunRecord>>,
    /// The ids of the runs that have ended, in the order in which they ended. Only these runs can be evicted.
    ended: VecDeque<String>,
    ended_bytes: usize,
}

impl StoredRuns {
    pub fn create(&mut self, record: RunRecord) -> Result<()> {
        let id = record.info.id.clone();
        if self.by_id.contains_key(&id) {
            let error = Error::new(Code::AlreadyExists, format!("a run with the id `{id}` is stored already"));
            return Err(error.next_step(NextStep::ChooseRunId));
        }
        self.by_id.insert(id, Arc::new(record));
        Ok(())
    }

    pub fn update(&mut self, id: &str, updates: Vec<RunUpdate>) {
        let Some(record) = self.by_id.get_mut(id).map(Arc::make_mut) else { return };
        for update in updates {
            record.apply(update);
        }
        if record.info.status != Status::Running {
            self.ended_bytes += record.bytes();
            self.ended.push_back(id.to_owned());
            self.make_room(id);
        }
    }

    pub fn find(&self, id: &str) -> Option<Arc<RunRecord>> {
        self.by_id.get(id).cloned()
    }

    pub fn list(&self) -> Vec<RunInfo> {
        let mut runs = Vec::from_iter(self.by_id.values().map(|record| record.info.clone()));
        runs.sort_by_key(|run| std::cmp::Reverse(run.started_at()));
        runs
    }

    /// No run is evicted for the sake of another's bodies: a large run gives up its own, and then the older runs that
    /// hold the most give up theirs. A run that has half of the store in verdicts alone is evicted before small ones.
    fn make_room(&mut self, newest_id: &str) {
        if self.ended.len() > STORED_RUNS {
            self.evict(0);
        }
        // A caller pages through the body of a single request right after its run, so that body must still be there.
        let newest = &self.by_id[newest_id];
        if !newest.info.subject.is_single_request() && newest.trimmable_bytes() > LARGE_RUN_BYTES {
            self.trim(newest_id, self.ended_bytes.saturating_sub(STORED_RUN_BYTES));
        }
        // What is left of the newest run is not counted, so that it can never push out all the others.
        let limit = STORED_RUN_BYTES + self.by_id[newest_id].bytes();
        while self.ended_bytes > limit {
            let older = || self.ended.iter().take(self.ended.len() - 1).map(|id| &self.by_id[id]);
            let huge = older().position(|run| run.bytes() - run.trimmable_bytes() > STORED_RUN_BYTES / 2);
            let largest = older().max_by_key(|run| run.trimmable_bytes()).filter(|run| run.trimmable_bytes() > 0);
            match (huge, largest) {
                (Some(position), _) => self.evict(position),
                (None, Some(run)) => self.trim(&run.info.id.clone(), self.ended_bytes - limit),
                (None, None) => self.evict(0),
            }
        }
    }

    fn trim(&mut self, id: &str, bytes: usize) {
        let Some(record) = self.by_id.get_mut(id) else { return };
        if bytes == 0 || record.trimmable_bytes() == 0 {
            return;
        }
        let record = Arc::make_mut(record);
        self.ended_bytes -= record.bytes();
        for update in record.trim(bytes) {
            record.apply(update);
        }
        self.ended_bytes += record.bytes();
    }

    fn evict(&mut self, position: usize) {
        if let Some(record) = self.ended.remove(position).and_then(|id| self.by_id.remove(&id)) {
            self.ended_bytes -= record.bytes();
        }
    }
}

#[cfg(test)]
mod tests {
    use bytes::Bytes;

    use super::*;
    use crate::model::Response;
    use crate::state::{RequestResult, RunEnd, Subject, ViewOptions};

    const MIB: usize = 1 << 20;

    /// Starts a run with one result for each status, each with a body of `body_bytes`.
    fn start(runs: &mut StoredRuns, id: &str, statuses: &[Status], body_bytes: usize) {
        let item_pathname = (statuses.len() == 1).then(|| "only.bru".to_owned());
        let subject = Subject { item_pathname, ..Subject::default() };
        runs.create(RunRecord::new(id.into(), None, subject, ViewOptions::default())).unwrap();
        let response = Response { body: Bytes::from(vec![b'x'; body_bytes]), ..Response::default() };
        for &status in statuses {
            let result = RequestResult { status, response: Some(response.clone()), ..RequestResult::default() };
            runs.update(id, vec![RunUpdate::Result(Arc::new(result))]);
        }
    }

    fn end(runs: &mut StoredRuns, id: &str) {
        runs.update(id, vec![RunUpdate::End(RunEnd { status: Status::Passed, ..RunEnd::default() })]);
    }

    fn body_sizes(runs: &StoredRuns, id: &str) -> Vec<usize> {
        runs.find(id).unwrap().results.iter().map(|result| result.response.as_ref().unwrap().body.len()).collect()
    }

    #[test]
    fn a_large_run_gives_up_its_own_bodies_passed_ones_first() {
        let mut runs = StoredRuns::default();
        start(&mut runs, "small", &[Status::Passed], MIB);
        end(&mut runs, "small");
        start(&mut runs, "large", &[Status::Passed, Status::Failed, Status::Failed, Status::Failed], 50 * MIB);
        end(&mut runs, "large");
        assert_eq!(body_sizes(&runs, "small"), [MIB]);
        assert_eq!(body_sizes(&runs, "large"), [0, 50 * MIB, 50 * MIB, 2048]);
    }

    #[test]
    fn the_newest_single_request_keeps_its_body_and_evicts_nothing() {
        let mut runs = StoredRuns::default();
        for (id, size) in [("small", 1), ("older", 60 * MIB), ("newest", 130 * MIB)] {
            start(&mut runs, id, &[Status::Passed], size);
            end(&mut runs, id);
        }
        assert_eq!(["small", "older", "newest"].map(|id| body_sizes(&runs, id)[0]), [1, 60 * MIB, 130 * MIB]);
        start(&mut runs, "next", &[Status::Passed], 1);
        end(&mut runs, "next");
        assert_eq!(["small", "older", "newest"].map(|id| body_sizes(&runs, id)[0]), [1, 60 * MIB, 0]);
    }

    #[test]
    fn a_run_whose_verdicts_overflow_the_store_evicts_no_older_run() {
        let mut runs = StoredRuns::default();
        start(&mut runs, "small", &[Status::Passed], 1);
        end(&mut runs, "small");
        start(&mut runs, "huge", &[], 0);
        let mut result = RequestResult::default();
        result.warn("w".repeat(MIB));
        runs.update("huge", vec![RunUpdate::Result(Arc::new(result)); 130]);
        end(&mut runs, "huge");
        assert_eq!(["small", "huge"].map(|id| runs.find(id).is_some()), [true, true]);
        assert_eq!(body_sizes(&runs, "small"), [1]);
        start(&mut runs, "next", &[Status::Passed], 1);
        end(&mut runs, "next");
        assert_eq!(["small", "huge", "next"].map(|id| runs.find(id).is_some()), [true, false, true]);
        assert_eq!(body_sizes(&runs, "small"), [1]);
    }

    #[test]
    fn a_runs_age_counts_from_its_end() {
        let mut runs = StoredRuns::default();
        start(&mut runs, "slow", &[Status::Passed], 1);
        for n in 0..STORED_RUNS + 2 {
            start(&mut runs, &n.to_string(), &[Status::Passed], 1);
            end(&mut runs, &n.to_string());
            if n == STORED_RUNS {
                end(&mut runs, "slow");
            }
        }
        assert_eq!(["slow", "2", "3"].map(|id| runs.find(id).is_some()), [true, false, true]);
    }
}
