//! Runs requests one after another, with their retries and the jumps that their scripts ask for.

use std::sync::Arc;

use tokio_util::task::AbortOnDropHandle;

use super::control::Control;
use crate::blocking::panicked;
use crate::budget::Reservation;
use crate::error::{Result, suggestion};
use crate::run::events::RunEvent;
use crate::run::options::Saving;
use crate::run::request::attempt;
use crate::run::scope::{RunScope, save_changed_variables};
use crate::script::{Flow, Jump};
use crate::state::{Change, RequestLine, RequestResult, Status, StopCause};
use crate::variables::Variables;
use crate::workspace::Item;

/// One iteration over some requests.
pub struct Lane {
    scope: RunScope,
    row: Variables,
    /// The lane's results sort by this number among those of other lanes.
    order: usize,
    control: Arc<Control>,
}

/// The task that reports the last request while the next one runs, so that the lane does not wait for the store.
type Reporting = Option<AbortOnDropHandle<Result<()>>>;

impl Lane {
    pub fn new(mut scope: RunScope, iteration: usize, row: Variables, order: usize, control: Arc<Control>) -> Self {
        scope.iteration_index = iteration;
        scope.secrets.add_by_name(&row);
        scope.layers.begin_iteration(row.clone());
        Self { scope, row, order, control }
    }

    pub async fn run(self, items: &[Item]) -> Result<()> {
        let (lane, mut reporting) = (Arc::new(self), None);
        let not_reached = lane.run_requests(items, &mut reporting).await;
        finish(reporting).await?;
        lane.report_not_reached(not_reached?).await
    }

    /// Returns the requests that the lane did not come to. The caller finishes the report that is left in `reporting`.
    async fn run_requests<'a>(self: &Arc<Self>, items: &'a [Item], reporting: &mut Reporting) -> Result<&'a [Item]> {
        let control = &self.control;
        let mut index = 0;
        while let Some(item) = items.get(index) {
            if control.has_stopped() {
                break;
            }
            let (mut result, flow, memory) = self.run_with_retries(item).await;
            let earlier_report = finish(reporting.take()).await;
            if control.schedule.bail && result.status.is_failure() {
                control.stop(StopCause::Bail);
            } else if flow.stop {
                control.stop(StopCause::Script);
            }
            let jump = if control.is_single_request || control.has_stopped() { None } else { flow.next };
            index = match &jump {
                None => index + 1,
                Some(Jump::End) => items.len(),
                Some(Jump::To(name)) => find_request(name, items, &mut result).unwrap_or(index + 1),
            };
            let changes = self.scope.take_changes();
            // Parallel lanes overlap each other's commits already.
            let overlaps = index < items.len() && control.schedule.parallel.is_none();
            if overlaps && self.scope.can_commit_in_background(&changes) {
                let report = self.clone().report(result, changes, memory);
                *reporting = Some(AbortOnDropHandle::new(tokio::spawn(report)));
            } else {
                self.clone().report(result, changes, memory).await?;
            }
            // This request has been sent, so it is reported even if the one before it has ended the run.
            earlier_report?;
            if control.options.saving == Saving::AfterEachRequest {
                let is_parallel = control.schedule.parallel.is_some();
                for warning in save_changed_variables(&self.scope, &self.row, is_parallel, &control.cancelled).await {
                    control.events.send(RunEvent::Warned(warning)).await?;
                }
            }
            control.count_request(&item.request.value.name, jump.is_some())?;
            if index < items.len() && !control.has_stopped() {
                control.pause(control.schedule.delay).await;
            }
        }
        Ok(&items[index..])
    }

    /// Commits what a request has changed, and then sends its result.
    async fn report(
        self: Arc<Self>,
        mut result: RequestResult,
        changes: Vec<Change>,
        memory: Reservation,
    ) -> Result<()> {
        result.warn_all(self.scope.commit_or_warn(changes).await);
        self.control.events.send(RunEvent::RequestEnded(Arc::new(result))).await?;
        drop(memory);
        Ok(())
    }

    /// Also returns the memory of the result's bodies. While that is held, results that wait for a slow store make
    /// further large requests wait too.
    async fn run_with_retries(&self, item: &Item) -> (RequestResult, Flow, Reservation) {
        let (scope, options) = (&self.scope, self.control.options);
        let mut attempts = 0;
        let mut earlier_failure = None;
        loop {
            attempts += 1;
            let account = scope.services.budget.open_account();
            // An account that has gone over the budget keeps its turn only for as long as it holds something.
            let turn = account.charge(1);
            let attempting = attempt(scope, item, account.clone());
            let (mut result, flow) = match self.control.cancelled.run_until_cancelled(attempting).await {
                Some(ended) => ended,
                None => {
                    // The interrupted script may have set a secret variable, which the result will list.
                    scope.collect_secrets(&scope.variables_for(scope.lineage(item)));
                    let stop_cause = Some(StopCause::Cancellation);
                    (
                        RequestResult { status: Status::Cancelled, stop_cause, ..scope.blank_result(item) },
                        Flow::default(),
                    )
                }
            };
            if !result.status.is_failure() || flow.stop || attempts > options.retries {
                result.order = self.order;
                result.attempts = (options.retries > 0).then_some(attempts);
                if result.is_flaky() {
                    result.earlier_failure = earlier_failure;
                }
                result.variables = scope.layers.take_recent();
                if result.request.is_none() {
                    result.unsent = Some(request_line(item));
                }
                let bodies = result.body_sizes();
                return (result, flow, account.charge(bodies.request + bodies.response));
            }
            drop(turn);
            earlier_failure = result.failure_message();
            self.control.pause(options.retry_delay).await;
        }
    }

    async fn report_not_reached(&self, items: &[Item]) -> Result<()> {
        let status = if self.control.is_single_request { Status::Cancelled } else { Status::Skipped };
        for item in items {
            let result = RequestResult {
                status,
                order: usize::MAX,
                unsent: Some(request_line(item)),
                stop_cause: self.control.stop_cause(),
                ..self.scope.blank_result(item)
            };
            self.control.events.send(RunEvent::RequestNotReached(Arc::new(result))).await?;
        }
        Ok(())
    }
}

async fn finish(reporting: Reporting) -> Result<()> {
    let Some(task) = reporting else { return Ok(()) };
    task.await.unwrap_or_else(|_| Err(panicked()))
}

fn request_line(item: &Item) -> RequestLine {
    let request = &item.request.value.request;
    RequestLine { method: request.method.clone(), url: request.url.clone() }
}

/// Returns the index of the first request with that name. If there is none, `result` gets a warning.
fn find_request(name: &str, items: &[Item], result: &mut RequestResult) -> Option<usize> {
    let names = || items.iter().map(|item| &item.request.value.name);
    let index = names().position(|known| known == name);
    if index.is_none() {
        let hint = suggestion(name, names()).unwrap_or_default();
        result.warn(format!(
            "`setNextRequest` names `{name:.200}`, which is not in this run, so the run went on; {hint}"
        ));
    }
    index
}
