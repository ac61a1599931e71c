//! Runs requests one after another, as their scripts and the run's pace direct.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::Shared;
use crate::error::{Code, Error, Result, suggestion};
use crate::model::limits::{JUMPS_PER_RUN, REQUESTS_PER_RUN, RUN_BYTES};
use crate::run::host::Nesting;
use crate::run::stage::Stage;
use crate::run::{RequestRun, Status, pipeline};
use crate::script::Flow;
use crate::variables::Variables;
use crate::workspace::Item;

/// One iteration over some requests.
pub(super) struct Lane<'a> {
    stage: Stage,
    position: usize,
    shared: &'a Shared<'a>,
}

impl<'a> Lane<'a> {
    pub fn new(mut stage: Stage, iteration: usize, row: &Variables, position: usize, shared: &'a Shared<'a>) -> Self {
        stage.iteration_index = iteration;
        stage.layers.begin_iteration(row.clone());
        Self { stage, position, shared }
    }

    /// `follows_another` says that a request has run just before, so that the delay is due.
    pub async fn run(self, items: &[&Item], mut follows_another: bool) -> Result<()> {
        let shared = self.shared;
        let mut index = 0;
        while let Some(item) = items.get(index) {
            if std::mem::replace(&mut follows_another, true) && shared.goes_on() {
                shared.pause(shared.pace.delay).await;
            }
            if !shared.goes_on() {
                self.list_as_unreached(&items[index..]);
                break;
            }
            let (mut result, flow) = self.run_until_it_passes(item).await;
            if flow.stop || (shared.pace.bail && result.status.is_failure()) {
                shared.is_stopped.store(true, Relaxed);
            }
            let jump = flow.next.filter(|_| shared.is_collection_run && shared.goes_on());
            index = match &jump {
                None => index + 1,
                Some(None) => items.len(),
                Some(Some(name)) => position_of(name, items, &mut result).unwrap_or(index + 1),
            };
            shared.record(RequestRun { position: self.position, ..result }, jump.is_some())?;
        }
        Ok(())
    }

    async fn run_until_it_passes(&self, item: &Item) -> (RequestRun, Flow) {
        let (stage, options) = (&self.stage, self.shared.options);
        let mut attempts = 0;
        loop {
            attempts += 1;
            let attempt = self.shared.run.cancelled.run_until_cancelled(pipeline::attempt(
                stage,
                item,
                Nesting::default(),
                stage.deadline(),
            ));
            let cancelled =
                || (RequestRun { status: Status::Cancelled, ..RequestRun::of(stage, item) }, Flow::default());
            let (mut result, flow) = attempt.await.unwrap_or_else(cancelled);
            if !result.status.is_failure() || flow.stop || attempts > options.retries {
                result.attempts = (options.retries > 0).then_some(attempts);
                result.variables = stage.layers.take_recent();
                return (result, flow);
            }
            self.shared.pause(options.retry_delay).await;
        }
    }

    fn list_as_unreached(&self, items: &[&Item]) {
        let status = if self.shared.is_collection_run { Status::Skipped } else { Status::Cancelled };
        for item in items {
            self.shared.run.add(RequestRun { status, position: usize::MAX, ..RequestRun::of(&self.stage, item) });
        }
    }
}

/// Of the first request with that name. With none, `result` gains a warning.
fn position_of(name: &str, items: &[&Item], result: &mut RequestRun) -> Option<usize> {
    let names = || items.iter().map(|item| &item.request.value.name);
    let position = names().position(|known| known == name);
    if position.is_none() {
        let hint = suggestion(name, names()).unwrap_or_default();
        result.warnings.push(format!(
            "`setNextRequest` names `{name:.200}`, which is not in this run, so the run went on; {hint}"
        ));
    }
    position
}

impl Shared<'_> {
    pub(super) fn goes_on(&self) -> bool {
        !self.is_stopped.load(Relaxed) && !self.run.cancelled.is_cancelled()
    }

    async fn pause(&self, delay: Duration) {
        if !delay.is_zero() {
            self.run.cancelled.run_until_cancelled(tokio::time::sleep(delay)).await;
        }
        // Requests that fail before they are sent never wait, and would keep the thread to themselves.
        tokio::task::coop::consume_budget().await;
    }

    fn record(&self, result: RequestRun, jumped: bool) -> Result<()> {
        let name = result.name.clone();
        let done = self.run.add(result);
        if let Some(on_progress) = &self.on_progress {
            on_progress(done, self.expected.max(done), &name);
        }
        let jumps = self.jumps.fetch_add(jumped.into(), Relaxed) + usize::from(jumped);
        check_limits(jumps, done, &name)?;
        if self.is_collection_run { check_weight(self.run.weight(), &name) } else { Ok(()) }
    }
}

fn check_limits(jumps: usize, requests: usize, last_name: &str) -> Result<()> {
    let exceeded = if jumps > JUMPS_PER_RUN {
        format!("{JUMPS_PER_RUN} jumps")
    } else if requests > REQUESTS_PER_RUN {
        format!("{REQUESTS_PER_RUN} requests")
    } else {
        return Ok(());
    };
    let error = Error::new(Code::TooLarge, format!("the run was ended at `{last_name}`, after more than {exceeded}"));
    Err(error.hint("look for a `setNextRequest` loop that never ends"))
}

/// A large run sheds its bodies, but never its tests.
fn check_weight(bytes: usize, last_name: &str) -> Result<()> {
    if bytes <= RUN_BYTES {
        return Ok(());
    }
    let message = format!("the run was ended at `{last_name}`, with more than {} MiB of results", RUN_BYTES >> 20);
    Err(Error::new(Code::TooLarge, message).hint("run fewer requests at a time, or record fewer tests"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_run_is_ended_past_its_limits() {
        assert_eq!(check_limits(10_000, 100_000, "a"), Ok(()));
        assert_eq!(
            check_limits(10_001, 1, "a").unwrap_err().message,
            "the run was ended at `a`, after more than 10000 jumps"
        );
        assert_eq!(check_limits(0, 100_001, "a").unwrap_err().code, Code::TooLarge);
        assert_eq!([RUN_BYTES, RUN_BYTES + 1].map(|bytes| check_weight(bytes, "a").is_ok()), [true, false]);
    }
}
