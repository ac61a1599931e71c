//! Compares two runs, each of which is stored or was saved as a JSON report.

use std::sync::Arc;

use serde_json_path::JsonPath;

use super::files::Files;
use super::runs::{Runs, is_run_id};
use crate::blocking::in_background;
use crate::compare::{self, Comparison, RecordedRun};
use crate::error::{Code, NextStep, Result, Wording};
use crate::report::whole_json_report;
use crate::run::RunView;

pub struct ComparedRuns {
    /// Each run is given by its id, or by the path of its JSON report.
    pub before: String,
    pub after: String,
    /// The values that these paths select in a body are not compared.
    pub ignore: Vec<JsonPath>,
}

pub async fn compare(runs: &Runs, files: &Files, given: ComparedRuns, wording: Arc<dyn Wording>) -> Result<Comparison> {
    let paths = [given.before.clone(), given.after.clone()].into_iter().filter(|given| !is_run_id(given));
    let owner = files.caller.owner.clone();
    let file_bytes =
        files.read(move |workspace| Ok(paths.map(|path| workspace.report_size(&owner, &path)).sum())).await?;
    let account = runs.runner.budget().open_account();
    let mut for_files = account.charge(0);
    for_files.resize(file_bytes).await;
    let before = json_report(runs, files, given.before.clone(), wording.clone()).await?;
    let after = json_report(runs, files, given.after.clone(), wording).await?;
    let for_stored_runs = account.charge((before.len() + after.len()).saturating_sub(file_bytes));
    in_background(move || {
        let _reservations = (for_files, for_stored_runs);
        let (before, after) = (RecordedRun::read(&before, &given.before)?, RecordedRun::read(&after, &given.after)?);
        Ok(compare::compare(&before, &after, &given.ignore))
    })
    .await
}

async fn json_report(runs: &Runs, files: &Files, id_or_path: String, wording: Arc<dyn Wording>) -> Result<String> {
    let owner = files.caller.owner.clone();
    if !is_run_id(&id_or_path) {
        let report = files.read(move |workspace| workspace.read_report(&owner, &id_or_path)).await;
        return report.map_err(|error| error.next_step(NextStep::UseSavedReport));
    }
    match runs.find(&id_or_path).await {
        Ok(record) => in_background(move || whole_json_report(&RunView::new(record, wording))).await,
        Err(error) if error.code == Code::NotFound => {
            let saved =
                files.read(move |workspace| Ok(workspace.find_report(&owner, &format!("{id_or_path}.json")))).await?;
            Err(match saved {
                Some(path) => {
                    error.hint(format!("a run with that id saved the report `{path}`, which can be compared"))
                }
                None => error,
            })
        }
        Err(error) => Err(error),
    }
}
