//! Pairs the results of two runs, and sorts their differences with the worst first.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::Serialize;
use serde_json_path::JsonPath;

use super::json::{Change, Changes};
use super::recorded::{RecordedResult, RecordedRun, RunLabel};
use super::result::{self, ResultChanges};
use crate::model::json::is_zero;
use crate::state::Status;

pub struct Comparison {
    pub before: RunLabel,
    pub after: RunLabel,
    pub summary: Counts,
    pub differences: Vec<Difference>,
    pub warnings: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct Counts {
    same: usize,
    changed: usize,
    added: usize,
    removed: usize,
    /// Nothing else differs in these results, but their bodies could not be compared.
    #[serde(skip_serializing_if = "is_zero")]
    not_compared: usize,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize)]
pub struct Difference {
    item_pathname: String,
    iteration: Option<usize>,
    kind: Kind,
    /// This says why the request does not pass in the later run.
    pub failure: Option<String>,
    pub changes: Vec<Change>,
    #[serde(skip_serializing_if = "is_zero")]
    more_changes: usize,
}

/// Differences are listed in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Regressed,
    Fixed,
    Changed,
    Added,
    Removed,
}

/// A result's path, its iteration, and how often that request ran earlier in the iteration, as in a polling loop.
type Key<'a> = (&'a str, usize, usize);

/// The values that `ignore` selects in a body are not compared.
pub fn compare(before: &RecordedRun<'_>, after: &RecordedRun<'_>, ignore: &[JsonPath]) -> Comparison {
    let mut comparison = Comparison {
        before: before.label.clone(),
        after: after.label.clone(),
        summary: Counts::default(),
        differences: Vec::new(),
        warnings: [before, after].into_iter().filter_map(|run| unfinished_warning(&run.label)).collect(),
    };
    let (earlier, later) = (by_key(&before.results), by_key(&after.results));
    for (key, result) in &later {
        match earlier.get(key) {
            Some(earlier) => comparison.add_pair(earlier, result, ignore),
            None => comparison.add(Kind::Added, result, Changes::default()),
        }
    }
    for (_, result) in earlier.iter().filter(|(key, _)| !later.contains_key(*key)) {
        comparison.add(Kind::Removed, result, Changes::default());
    }
    comparison.differences.sort_by_key(|difference| difference.kind);
    comparison
}

impl Comparison {
    fn add_pair(&mut self, before: &RecordedResult<'_>, after: &RecordedResult<'_>, ignore: &[JsonPath]) {
        let ResultChanges { changes, body_problem } = result::compare(before, after, ignore);
        if let Some(problem) = &body_problem {
            let iteration = after.iteration.map(|number| format!(" in iteration {number}")).unwrap_or_default();
            self.warnings.push(format!("the body of `{}`{iteration} was not compared: {problem}", after.item_pathname));
        }
        match (before.status == Status::Passed, after.status == Status::Passed) {
            (true, false) => self.add(Kind::Regressed, after, changes),
            (false, true) => self.add(Kind::Fixed, after, changes),
            _ if !changes.listed.is_empty() => self.add(Kind::Changed, after, changes),
            _ if body_problem.is_some() => self.summary.not_compared += 1,
            _ => self.summary.same += 1,
        }
    }

    fn add(&mut self, kind: Kind, result: &RecordedResult<'_>, changes: Changes) {
        match kind {
            Kind::Regressed | Kind::Fixed | Kind::Changed => self.summary.changed += 1,
            Kind::Added => self.summary.added += 1,
            Kind::Removed => self.summary.removed += 1,
        }
        self.differences.push(Difference {
            item_pathname: result.item_pathname.clone(),
            iteration: result.iteration,
            kind,
            failure: if kind == Kind::Removed { None } else { result.failure_message() },
            changes: changes.listed,
            more_changes: changes.unlisted,
        });
    }
}

/// The only iteration of a run pairs with the first of a run that has several.
fn by_key<'a, 'b>(results: &'a [RecordedResult<'b>]) -> IndexMap<Key<'a>, &'a RecordedResult<'b>> {
    let (mut keyed, mut repeats) = (IndexMap::new(), HashMap::new());
    for result in results {
        let (path, iteration) = (result.item_pathname.as_str(), result.iteration.unwrap_or(0));
        let repeat = repeats.entry((path, iteration)).or_insert(0);
        keyed.insert((path, iteration, *repeat), result);
        *repeat += 1;
    }
    keyed
}

fn unfinished_warning(run: &RunLabel) -> Option<String> {
    match run.status {
        Status::Running => Some(format!("the run `{}` has not ended, so it lacks some results", run.run_id)),
        Status::Cancelled => Some(format!("the run `{}` was cancelled, so it lacks some results", run.run_id)),
        _ => None,
    }
}
