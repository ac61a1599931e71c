//! Runs the requests that a script starts with `bru.sendRequest`, `axios` and `bru.runRequest`.

use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};

use super::host::{Fetch, Host, TaskOutcome};
use super::messages;
use super::outcome_builder::OutcomeBuilder;
use super::protocol::{Answer, FetchTask, Payload, Task, TaskResult, to_json};
use crate::blocking::offload_if_large;
use crate::error::{Code, Error, Result};

/// The script API queues its tasks below this limit, so only a worker that misbehaves reaches it.
const MAX_TASKS: usize = 64;

/// A task's id, and how the task ended.
type Finished = (u64, Result<TaskOutcome>);

pub struct Tasks<'a> {
    host: &'a dyn Host,
    running: FuturesUnordered<BoxFuture<'a, Finished>>,
    /// The tasks whose results the worker has not collected yet.
    finished: Vec<Finished>,
}

impl<'a> Tasks<'a> {
    pub fn new(host: &'a dyn Host) -> Self {
        Self { host, running: FuturesUnordered::new(), finished: Vec::new() }
    }

    pub fn start(&mut self, id: u64, task: Task) -> Result<()> {
        if self.running.len() + self.finished.len() >= MAX_TASKS {
            return Err(Error::new(Code::TooLarge, "the script has too many requests under way"));
        }
        let request = match task {
            Task::Fetch(task) => fetch(self.host, task).boxed(),
            Task::RunRequest(path) => self.host.run_request(path),
        };
        self.running.push(request.map(move |result| (id, result)).boxed());
        Ok(())
    }

    /// Drives the tasks until one finishes. It never returns while there is no task, and it is safe to cancel.
    pub async fn finish_one(&mut self) {
        match next_in_order(&mut self.running).await {
            Some(finished) => self.finished.push(finished),
            None => std::future::pending().await,
        }
    }

    /// Waits until a task has finished or `timeout` has passed, and returns the answer to `Question::Wait`.
    pub async fn wait(&mut self, timeout: Duration, outcome: &mut OutcomeBuilder<'_>) -> Vec<u8> {
        if self.finished.is_empty() && !timeout.is_zero() {
            tokio::time::timeout(timeout, self.finish_one()).await.ok();
        }
        let finished = std::mem::take(&mut self.finished);
        let results = finished.iter().map(|(id, result)| (*id, task_result(result, outcome)));
        let bodies = finished.iter().map(|(_, result)| match result {
            Ok(TaskOutcome::Answered(fetched)) => fetched.text.len(),
            _ => 0,
        });
        offload_if_large(bodies.sum(), || to_json(&Answer::Wait(results.collect())))
    }
}

/// Polls `running` so that its requests go out in the order in which they were started, as they do in Node.
///
/// Each request wakes the task of its connection, and Tokio runs the task that was woken last before the others. An
/// empty task takes that place, so the connections keep their order.
async fn next_in_order<F: Future>(running: &mut FuturesUnordered<F>) -> Option<F::Output> {
    std::future::poll_fn(|context| {
        let next = running.poll_next_unpin(context);
        if running.len() > 1 {
            tokio::spawn(async {});
        }
        next
    })
    .await
}

fn task_result<'a>(result: &'a Result<TaskOutcome>, outcome: &mut OutcomeBuilder) -> TaskResult<'a> {
    match result {
        Ok(TaskOutcome::Answered(fetched)) => {
            outcome.warn_if_json_is_rounded(&fetched.text);
            TaskResult::Response(messages::response(&fetched.response, Some(&fetched.text)))
        }
        Ok(TaskOutcome::Skipped) => TaskResult::Skipped,
        Ok(TaskOutcome::Failed(error)) => TaskResult::Failed(&error.message),
        Err(error) => TaskResult::Error(outcome.pass_to_script(error)),
    }
}

async fn fetch(host: &dyn Host, task: FetchTask) -> Result<TaskOutcome> {
    let FetchTask { method, url, headers, body, timeout_ms, max_redirects, binary } = task;
    let body = body.map(Payload::into_bytes).transpose()?;
    let mut fetched = host.fetch(Fetch { method, url, headers, body, timeout_ms, max_redirects }).await?;
    if binary {
        fetched.text = BASE64_STANDARD.encode(&fetched.response.body);
    }
    Ok(TaskOutcome::Answered(Box::new(fetched)))
}

#[cfg(test)]
mod tests {
    use tokio::sync::mpsc;

    use super::*;

    #[tokio::test(flavor = "multi_thread", worker_threads = 1)]
    async fn tasks_that_are_woken_together_run_in_the_order_of_their_requests() {
        let (sender, mut sent) = mpsc::unbounded_channel();
        let request = move |number: u8| {
            let sender = sender.clone();
            async move { tokio::spawn(async move { sender.send(number) }).await }
        };
        let mut running: FuturesUnordered<_> = (1..=5).map(request).collect();
        tokio::spawn(async move { while next_in_order(&mut running).await.is_some() {} }).await.unwrap();

        let mut order = Vec::new();
        sent.recv_many(&mut order, 5).await;
        assert_eq!(order, [1, 2, 3, 4, 5]);
    }
}
