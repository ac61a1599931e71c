//! The run records in memory, bounded by count and by size.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use super::largest_holder;
use crate::caller::Owner;
use crate::error::Result;
use crate::model::limits::{STORED_RUN_BYTES, STORED_RUNS};
use crate::state::retention::{self, RunSize, Step};
use crate::state::run::{RunInfo, RunRecord, RunUpdate, Status};
use crate::state::store::{Key, run_id_in_use};

/// The count is limited for each caller. All callers share the limit on bytes, because they share the process's memory.
#[derive(Default)]
pub struct StoredRuns {
    by_key: HashMap<Key, Arc<RunRecord>>,
    /// The runs that have ended, in the order in which they ended. Only these runs can be evicted.
    ended: VecDeque<Key>,
    ended_bytes: usize,
}

impl StoredRuns {
    pub fn create(&mut self, key: &Key, record: RunRecord) -> Result<()> {
        if self.by_key.contains_key(key) {
            return Err(run_id_in_use(&key.name));
        }
        self.by_key.insert(key.clone(), Arc::new(record));
        Ok(())
    }

    pub fn update(&mut self, key: &Key, updates: Vec<RunUpdate>) {
        let Some(record) = self.by_key.get_mut(key).map(Arc::make_mut) else { return };
        record.apply_all(updates);
        if record.info.status != Status::Running {
            self.ended_bytes += record.bytes();
            self.ended.push_back(key.clone());
            self.make_room(key);
        }
    }

    pub fn find(&self, key: &Key) -> Option<Arc<RunRecord>> {
        self.by_key.get(key).cloned()
    }

    pub fn list(&self, owner: &Owner) -> Vec<RunInfo> {
        self.by_key.iter().filter(|(key, _)| key.owner == *owner).map(|(_, record)| record.info.clone()).collect()
    }

    fn make_room(&mut self, newest: &Key) {
        let mut own = self.ended.iter().enumerate().filter(|(_, key)| key.owner == newest.owner);
        if let Some((position, _)) = own.nth_back(STORED_RUNS) {
            self.evict(position);
        }
        if self.ended_bytes <= STORED_RUN_BYTES {
            return;
        }
        let record = &self.by_key[newest];
        let is_single_request = record.info.subject.is_single_request();
        let excess = retention::own_excess(RunSize::of(record), is_single_request, self.ended_bytes);
        self.trim(self.ended.len() - 1, excess);
        while let Some(step) = self.next_step() {
            match step {
                Step::Evict { position } => self.evict(position),
                Step::Trim { position, bytes } => self.trim(position, bytes),
            }
        }
    }

    /// The caller who holds the most makes room. The step's position is in `ended`.
    fn next_step(&self) -> Option<Step> {
        let older = self.ended.range(..self.ended.len() - 1);
        let sizes = Vec::from_iter(older.clone().map(|key| RunSize::of(&self.by_key[key])));
        let holder = largest_holder(older.zip(&sizes).map(|(key, size)| (&key.owner, size.bytes)))?;
        let positions = Vec::from_iter((0..sizes.len()).filter(|&position| self.ended[position].owner == *holder));
        let own_sizes = Vec::from_iter(positions.iter().map(|&position| sizes[position]));
        Some(match retention::next_step(&own_sizes, retention::excess(&sizes))? {
            Step::Evict { position } => Step::Evict { position: positions[position] },
            Step::Trim { position, bytes } => Step::Trim { position: positions[position], bytes },
        })
    }

    fn trim(&mut self, position: usize, bytes: usize) {
        let Some(record) = self.by_key.get_mut(&self.ended[position]) else { return };
        self.ended_bytes -= record.bytes();
        Arc::make_mut(record).cut_bodies(bytes);
        self.ended_bytes += record.bytes();
    }

    fn evict(&mut self, position: usize) {
        if let Some(record) = self.ended.remove(position).and_then(|key| self.by_key.remove(&key)) {
            self.ended_bytes -= record.bytes();
        }
    }
}

#[cfg(test)]
mod tests {
    use bytes::Bytes;

    use super::*;
    use crate::caller::{Caller, Role};
    use crate::model::Response;
    use crate::state::{RequestResult, RunEnd, Subject, ViewOptions};

    const MIB: usize = 1 << 20;

    fn key(id: &str) -> Key {
        Key { owner: Caller::default().owner, name: id.into() }
    }

    /// Starts a run with one result for each status, each with a body of `body_bytes`.
    fn start(runs: &mut StoredRuns, id: &str, statuses: &[Status], body_bytes: usize) {
        let item_pathname = (statuses.len() == 1).then(|| "only.bru".to_owned());
        let subject = Subject { item_pathname, ..Subject::default() };
        runs.create(&key(id), RunRecord::new(id.into(), None, subject, ViewOptions::default())).unwrap();
        let response = Response { body: Bytes::from(vec![b'x'; body_bytes]), ..Response::default() };
        for &status in statuses {
            let result = RequestResult { status, response: Some(response.clone()), ..RequestResult::default() };
            runs.update(&key(id), vec![RunUpdate::Result(Arc::new(result))]);
        }
    }

    fn end(runs: &mut StoredRuns, id: &str) {
        runs.update(&key(id), vec![RunUpdate::End(RunEnd { status: Status::Passed, ..RunEnd::default() })]);
    }

    fn body_sizes(runs: &StoredRuns, id: &str) -> Vec<usize> {
        runs.find(&key(id)).unwrap().results.iter().map(|result| result.response.as_ref().unwrap().body.len()).collect()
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
        runs.update(&key("huge"), vec![RunUpdate::Result(Arc::new(result)); 130]);
        end(&mut runs, "huge");
        assert_eq!(["small", "huge"].map(|id| runs.find(&key(id)).is_some()), [true, true]);
        assert_eq!(body_sizes(&runs, "small"), [1]);
        start(&mut runs, "next", &[Status::Passed], 1);
        end(&mut runs, "next");
        assert_eq!(["small", "huge", "next"].map(|id| runs.find(&key(id)).is_some()), [true, false, true]);
        assert_eq!(body_sizes(&runs, "small"), [1]);
    }

    #[test]
    fn one_callers_runs_do_not_crowd_out_anothers() {
        let mut runs = StoredRuns::default();
        let of_ann = Key { owner: Caller::named("ann", Role::Run).unwrap().owner, name: "0".into() };
        runs.create(&of_ann, RunRecord::new("0".into(), None, Subject::default(), ViewOptions::default())).unwrap();
        runs.update(&of_ann, vec![RunUpdate::End(RunEnd { status: Status::Passed, ..RunEnd::default() })]);
        for n in 0..=STORED_RUNS {
            start(&mut runs, &n.to_string(), &[Status::Passed], 1);
            end(&mut runs, &n.to_string());
        }
        assert_eq!([&of_ann.owner, &key("0").owner].map(|owner| runs.list(owner).len()), [1, STORED_RUNS]);
    }

    #[test]
    fn the_caller_who_holds_the_most_bytes_makes_room() {
        let mut runs = StoredRuns::default();
        let of_ann = Key { owner: Caller::named("ann", Role::Run).unwrap().owner, name: "0".into() };
        runs.create(&of_ann, RunRecord::new("0".into(), None, Subject::default(), ViewOptions::default())).unwrap();
        runs.update(&of_ann, vec![RunUpdate::End(RunEnd { status: Status::Passed, ..RunEnd::default() })]);
        let mut result = RequestResult::default();
        result.warn("w".repeat(MIB));
        let verdicts = vec![RunUpdate::Result(Arc::new(result)); 50];
        for id in ["0", "1", "2", "3"] {
            start(&mut runs, id, &[], 0);
            runs.update(&key(id), verdicts.clone());
            end(&mut runs, id);
        }
        assert_eq!([of_ann, key("0"), key("1")].map(|key| runs.find(&key).is_some()), [true, false, true]);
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
        assert_eq!(["slow", "2", "3"].map(|id| runs.find(&key(id)).is_some()), [true, false, true]);
    }
}
