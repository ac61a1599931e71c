//! The fields that every reply about a run has.

use serde::Serialize;
use serde_json::{Value, json};

use crate::run::RunView;
use crate::state::{RunInfo, Status};

/// A reply about a run begins with these fields.
#[serde_with::skip_serializing_none]
#[derive(Serialize)]
pub struct Head<'a> {
    run_id: &'a str,
    correlation_id: Option<&'a str>,
    status: Status,
    name: &'a str,
    collection_path: &'a str,
    item_pathname: Option<&'a str>,
    environment: Option<&'a str>,
}

impl<'a> Head<'a> {
    pub fn of(run: &'a RunInfo, status: Status) -> Self {
        Self {
            run_id: &run.id,
            correlation_id: run.correlation_id.as_deref(),
            status,
            name: &run.subject.name,
            collection_path: &run.subject.collection_path,
            item_pathname: run.subject.item_pathname.as_deref(),
            environment: run.subject.environment.as_deref(),
        }
    }
}

/// Returns the warnings and the error of the run as a whole.
pub fn outcome(run: &RunView) -> Value {
    let mut outcome = json!({"warnings": run.warnings()});
    if let Some(error) = run.error() {
        outcome["error"] = json!(error);
    }
    outcome
}
