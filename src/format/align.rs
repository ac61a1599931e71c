//! Which items of a list stay, change, go and come.

use std::hash::Hash;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

/// The shortest difference takes quadratic time to find. After this time a longer one does.
const PATIENCE: Duration = Duration::from_millis(250);

/// The first index is into the old list, but for `Add`.
pub enum Step {
    Keep(usize),
    Change(usize, usize),
    Remove(usize),
    Add(usize),
}

pub fn align<T: Eq + Hash>(old: &[T], new: &[T]) -> Vec<Step> {
    let mut steps = Vec::with_capacity(new.len());
    for Run { is_equal, old, new } in Differ::start().runs(old, new) {
        if is_equal {
            steps.extend(old.map(Step::Keep));
            continue;
        }
        let paired = old.len().min(new.len());
        steps.extend(old.clone().zip(new.clone()).map(|(at, to)| Step::Change(at, to)));
        steps.extend(old.skip(paired).map(Step::Remove));
        steps.extend(new.skip(paired).map(Step::Add));
    }
    steps
}

/// Compares any number of lists within one allowance of time.
#[derive(Clone, Copy)]
pub struct Differ {
    deadline: Instant,
}

/// Items of the old list, and those that stand in their place in the new one.
pub struct Run {
    pub is_equal: bool,
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl Differ {
    pub fn start() -> Self {
        Self { deadline: Instant::now() + PATIENCE }
    }

    pub fn runs<T: Eq + Hash>(self, old: &[T], new: &[T]) -> Vec<Run> {
        let operations = capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(self.deadline));
        let tuples = operations.iter().map(|operation| operation.as_tag_tuple());
        tuples.map(|(tag, old, new)| Run { is_equal: tag == DiffTag::Equal, old, new }).collect()
    }
}
