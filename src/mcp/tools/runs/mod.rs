//! The tools that prepare and run requests, and read stored runs.

mod arguments;
mod fit;
mod query;
mod reply;

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};

pub use self::arguments::{Changes, ScopeArguments};
pub use self::reply::first_reply;

use self::arguments::{RunArguments, RunId, Selection, StreamLimits, SuiteArguments};
use super::address::RequestAddress;
use crate::config::Toolset::{Core, Suites};
use crate::error::{Code, Error, Result};
use crate::mcp::Effect::{Control, Read, Send};
use crate::mcp::{Call, Paging, Tool};
use crate::report::Report;
use crate::run::{OnEnd, Run, RunOptions, Watchers};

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
            "Read a stored run: poll one that is running, get what a reply cut (by page or by JSONPath), or get a report.",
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
    let watchers = Watchers { on_end: report_saver(&call, suite.save_reports.clone())?, ..progress_watcher(&call) };
    let run = call.runner.start_collection(suite.options()?, surroundings, how.options(), watchers).await?;
    answer(&call, &run, &how).await
}

pub fn progress_watcher(call: &Call) -> Watchers {
    let progress = call.progress.clone();
    Watchers { on_progress: Some(Box::new(move |done, total, name| progress.report(done, total, name))), on_end: None }
}

fn report_saver(call: &Call, reports: Vec<Report>) -> Result<Option<OnEnd>> {
    if reports.is_empty() {
        return Ok(None);
    }
    if call.config.read_only {
        let error = Error::new(Code::ReadOnly, "`save_reports` writes files, and BRUNO_READ_ONLY is set");
        return Err(error.hint("get the report with bruno_get_request_run instead"));
    }
    let workspace = call.workspace.clone();
    Ok(Some(Box::new(move |snapshot| reports.iter().map(|report| report.save(snapshot, &workspace)).collect())))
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
