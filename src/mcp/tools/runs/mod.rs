//! The tools that prepare and run requests, and read stored runs.

mod arguments;
mod fit;
mod reply;

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};

pub use self::arguments::{Changes, ScopeArguments};
pub use self::reply::first_reply;

use self::arguments::{RunArguments, RunId, Selection, StreamLimits, SuiteArguments};
use super::address::RequestAddress;
use crate::config::Toolset::{Core, Suites};
use crate::error::Result;
use crate::mcp::Effect::{Control, Read, Send};
use crate::mcp::{Call, Paging, Tool};
use crate::run::{Run, RunOptions};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::asynchronous(
            Core,
            Send,
            "bruno_run_request",
            "Send one saved request with its scripts, assertions and tests, and get the response. Cookies and \
             variables that it sets serve later calls. A failure is a result with a `status`, not a tool error.",
            run_request,
        ),
        Tool::asynchronous(
            Suites,
            Send,
            "bruno_run_collection",
            "Run a collection, or some of its folders and requests, in Bruno's order. Returns a summary and, by \
             default, only the requests that did not pass or have warnings.",
            run_collection,
        ),
        Tool::asynchronous(
            Core,
            Read,
            "bruno_prepare_request",
            "Show a request as it would be sent, where each variable came from, and a curl command. Sends nothing \
             and runs no script: use it to debug variables.",
            prepare_request,
        ),
        Tool::blocking(
            Core,
            Read,
            "bruno_get_request_run",
            "Read a stored run: poll one that is running, or get what a reply cut, by page or by JSONPath.",
            get_request_run,
        ),
        Tool::blocking(Core, Read, "bruno_list_request_runs", "List the stored runs, newest first.", list_request_runs),
        Tool::asynchronous(
            Suites,
            Control,
            "bruno_cancel_run",
            "Stop a running run. Nothing more is sent.",
            cancel_run,
        ),
    ]
}

async fn prepare_request(
    call: Call,
    address: RequestAddress,
    scope: ScopeArguments,
    changes: Changes,
) -> Result<impl Serialize> {
    call.runner.preview(changes.of(address)?, scope.for_request()?).await
}

async fn run_request(
    call: Call,
    address: RequestAddress,
    scope: ScopeArguments,
    changes: Changes,
    how: RunArguments,
    streams: StreamLimits,
) -> Result<Value> {
    let options = RunOptions { stop_rule: streams.stop_rule(), ..how.options() };
    let run = call.runner.start_request(changes.of(address)?, scope.for_request()?, options).await?;
    answer(&call, &run, &how).await
}

async fn run_collection(call: Call, suite: SuiteArguments, scope: ScopeArguments, how: RunArguments) -> Result<Value> {
    let surroundings = scope.for_collection(suite.cookie_jar)?;
    let progress = call.progress.clone();
    let on_progress = Box::new(move |done, total, name: &str| progress.report(done, total, name));
    let run = call.runner.start_collection(suite.options()?, surroundings, how.options(), on_progress).await?;
    answer(&call, &run, &how).await
}

async fn answer(call: &Call, run: &Arc<Run>, how: &RunArguments) -> Result<Value> {
    if how.returns_at_once() {
        return Ok(reply::started(run));
    }
    wait_for(call, run).await;
    first_reply(call, &run.snapshot())
}

/// A caller that cancels or hangs up while it waits takes its run with it.
pub async fn wait_for(call: &Call, run: &Run) {
    if call.cancelled.run_until_cancelled(run.ended()).await.is_none() {
        run.cancel();
        run.ended().await;
    }
}

fn get_request_run(call: Call, id: RunId, selection: Selection) -> Result<Value> {
    reply::selected(&call, &call.runner.find(&id.run_id)?.snapshot(), &selection)
}

fn list_request_runs(call: Call, paging: Paging) -> Result<Value> {
    paging.list(&call, "runs", call.runner.runs().iter().map(|run| reply::Listed::of(run)))
}

async fn cancel_run(call: Call, id: RunId) -> Result<Value> {
    let run = call.runner.find(&id.run_id)?;
    run.cancel();
    run.ended().await;
    Ok(json!(reply::Listed::of(&run)))
}
