//! Which of a description's operations and statuses a run has seen.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use crate::state::RunRecord;

#[derive(Debug, Serialize)]
pub struct Coverage {
    pub operations: Counts,
    pub statuses: Counts,
    /// The operations that lack something. Those that were never called come first.
    pub missing: Vec<Missing>,
    /// Every operation, in the order of the description.
    #[serde(skip)]
    pub rows: Vec<Row>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Counts {
    pub total: usize,
    pub covered: usize,
}

#[derive(Debug, Serialize)]
pub struct Missing {
    pub operation: String,
    pub called: bool,
    pub statuses: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Row {
    pub operation: String,
    pub called: bool,
    pub seen: Vec<String>,
    pub unseen: Vec<String>,
}

impl Coverage {
    pub(super) fn of(record: &RunRecord) -> Option<Self> {
        let described = record.operations.as_ref()?;
        let mut seen = HashMap::<&str, HashSet<&String>>::new();
        for result in &record.results {
            if let Some(contract) = &result.contract {
                seen.entry(&contract.operation).or_default().extend(&contract.listed_status);
            }
        }
        let (mut operations, mut statuses, mut rows) = (Counts::default(), Counts::default(), Vec::new());
        for operation in described.iter() {
            let own = seen.get(operation.name.as_str());
            let is_seen = |status: &String| own.is_some_and(|own| own.contains(status));
            let (seen, unseen): (Vec<_>, Vec<_>) = operation.statuses.iter().cloned().partition(is_seen);
            operations.add(1, own.is_some().into());
            statuses.add(operation.statuses.len(), seen.len());
            rows.push(Row { operation: operation.name.clone(), called: own.is_some(), seen, unseen });
        }
        let lacking = rows.iter().filter(|row| !row.called || !row.unseen.is_empty());
        let mut missing = Vec::from_iter(lacking.map(|row| Missing {
            operation: row.operation.clone(),
            called: row.called,
            statuses: row.unseen.clone(),
        }));
        missing.sort_by_key(|each| each.called);
        Some(Self { operations, statuses, missing, rows })
    }
}

impl Counts {
    fn add(&mut self, total: usize, covered: usize) {
        self.total += total;
        self.covered += covered;
    }
}
