//! Which items of a list stay, change, go and come.

use std::hash::Hash;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

/// The first index is into the old list, but for `Add`.
pub enum Step {
    Keep(usize),
    Change(usize, usize),
    Remove(usize),
    Add(usize),
}

pub fn align<T: Eq + Hash>(old: &[T], new: &[T]) -> Vec<Step> {
    // The shortest difference takes quadratic time to find. Past the deadline, a longer one does.
    let deadline = Instant::now() + Duration::from_millis(250);
    let mut steps = Vec::with_capacity(new.len());
    for operation in capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(deadline)) {
        let (tag, old, new) = operation.as_tag_tuple();
        if tag == DiffTag::Equal {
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
