//! Executes a run that has begun, saves its reports, and records its end.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};

use futures_util::FutureExt;
use tokio_util::sync::CancellationToken;

use super::recorder::Recorder;
use crate::blocking::{in_background, panicked};
use crate::caller::Owner;
use crate::error::{NextStep, Result, Warning, Wording};
use crate::report::Report;
use crate::run::{Plan, RunView};
use crate::state::{RunRecord, Status};
use crate::workspace::operations::reports;
use crate::workspace::{Changed, Workspace, WriteOptions};

pub(super) struct ReportsToSave {
    pub reports: Vec<Report>,
    pub wording: Arc<dyn Wording>,
    pub owner: Owner,
    pub workspace: Arc<Workspace>,
}

impl ReportsToSave {
    /// Returns the paths of the saved files.
    async fn save(self, record: RunRecord) -> Result<Changed<Vec<String>>> {
        let rendering = in_background(move || {
            let run = RunView::new(Arc::new(record), self.wording);
            self.reports.iter().map(|report| report.to_file(&run)).collect()
        });
        let files = rendering.await?;
        let transaction = self.workspace.begin(WriteOptions::default()).await?;
        in_background(move || reports::save(transaction, &self.owner, files)).await
    }
}

pub(super) async fn execute(
    plan: Plan,
    recorder: Arc<Recorder>,
    cancelled: CancellationToken,
    stop_warning: &OnceLock<Warning>,
    reports: ReportsToSave,
) -> RunRecord {
    let outcome = AssertUnwindSafe(plan.execute(recorder.clone(), cancelled.clone())).catch_unwind().await;
    let error = outcome.unwrap_or_else(|_| Err(panicked())).err();
    let mut end = recorder.ending(error, cancelled.is_cancelled()).await;
    if end.status == Status::Cancelled
        && let Some(warning) = stop_warning.get()
    {
        recorder.warn(warning.clone()).await;
    }
    if !reports.reports.is_empty() {
        match reports.save(recorder.preview_end(end.clone()).await).await {
            Ok(saved) => {
                end.report_paths = saved.subject;
                for message in saved.warnings {
                    recorder.warn(Warning { message, next_step: Some(NextStep::ChooseRunId) }).await;
                }
            }
            Err(error) if end.error.is_some() => recorder.warn(error.into_warning("the reports were not saved")).await,
            Err(error) => (end.status, end.error) = (Status::Error, Some(error)),
        }
    }
    recorder.finish(end).await
}
