//! How much a store keeps, and what it gives up first. Both stores follow these rules.

use super::run::RunRecord;
use crate::error::{Code, Error, NextStep};
use crate::model::limits::STORED_RUN_BYTES;

/// Each caller keeps this many contexts.
pub const MAX_CONTEXTS: usize = 256;
/// The limit for all contexts except the one in use.
pub const MAX_IDLE_CONTEXT_BYTES: usize = 256 << 20;
/// Each run keeps to a lower limit, but runs side by side could together make one context grow without bound.
pub const MAX_CONTEXT_BYTES: usize = 512 << 20;
/// A run with fewer bytes of bodies than this keeps them when it ends, and older runs give up theirs.
const LARGE_RUN_BYTES: usize = STORED_RUN_BYTES / 8;
/// A trim frees this much more than it must, so that a full store does not rewrite a large run after every call.
const SPARE_BYTES: usize = STORED_RUN_BYTES / 32;

#[derive(Clone, Copy, Debug, Default)]
pub struct RunSize {
    pub bytes: usize,
    pub trimmable_bytes: usize,
}

/// A step that makes room. Its position is that of a run in the list that [`next_step`] was given.
pub enum Step {
    Evict { position: usize },
    Trim { position: usize, bytes: usize },
}

impl RunSize {
    pub fn of(record: &RunRecord) -> Self {
        Self { bytes: record.bytes(), trimmable_bytes: record.trimmable_bytes() }
    }
}

pub fn context_too_large() -> Error {
    let message = format!("the context holds more than {} MiB of variables", MAX_CONTEXT_BYTES >> 20);
    Error::new(Code::TooLarge, message).next_step(NextStep::EmptyContext)
}

/// Returns how many bytes of bodies the run that has just ended gives up. `total_bytes` includes that run.
pub fn own_excess(newest: RunSize, is_single_request: bool, total_bytes: usize) -> usize {
    // A caller pages through the body of a single request right after its run, so that body must still be there.
    if is_single_request || newest.trimmable_bytes <= LARGE_RUN_BYTES {
        return 0;
    }
    total_bytes.saturating_sub(STORED_RUN_BYTES)
}

/// Returns by how many bytes the `older` runs are over the limit. They leave out the newest run, so that it can never
/// push out all the others.
pub fn excess(older: &[RunSize]) -> usize {
    older.iter().map(|run| run.bytes).sum::<usize>().saturating_sub(STORED_RUN_BYTES)
}

/// Returns the next step by which the `older` runs of one caller give up `excess` bytes, or `None` if that is 0. The
/// runs are in the order in which they ended.
///
/// No run is evicted for the sake of another's bodies: the runs that hold the most give up theirs. A run that has half
/// of the store in verdicts alone is evicted before small ones.
pub fn next_step(older: &[RunSize], excess: usize) -> Option<Step> {
    if excess == 0 {
        return None;
    }
    let is_huge = |run: &RunSize| run.bytes.saturating_sub(run.trimmable_bytes) > STORED_RUN_BYTES / 2;
    if let Some(position) = older.iter().position(is_huge) {
        return Some(Step::Evict { position });
    }
    match older.iter().enumerate().max_by_key(|(_, run)| run.trimmable_bytes) {
        Some((position, run)) if run.trimmable_bytes > 0 => Some(Step::Trim { position, bytes: excess + SPARE_BYTES }),
        _ => Some(Step::Evict { position: 0 }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trim_leaves_room_for_the_next_runs() {
        let runs = [RunSize { bytes: STORED_RUN_BYTES + 1, trimmable_bytes: STORED_RUN_BYTES }];
        assert!(matches!(next_step(&runs, excess(&runs)), Some(Step::Trim { position: 0, bytes }) if bytes > 4 << 20));
    }
}
