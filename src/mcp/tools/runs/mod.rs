//! The tools that prepare and run requests, and read stored runs.

mod arguments;
pub mod stored;
mod target;

pub use self::arguments::ScopeArguments;
pub use self::target::TargetArguments;

use self::arguments::{RunArguments, RunId, StreamLimits, SuiteArguments};
use super::address::RequestAddress;
use crate::app::{Launch, Listener, RunHandle};
use crate::caller::Role;
use crate::config::Toolset::{Core, Suites};
use crate::error::Result;
use crate::mcp::Effect::{Control, Read, Send};
use crate::mcp::reply::{ListedRun, Reply, RunReply, Selection, Whole};
use crate::mcp::{Call, Paging, Tool};
use crate::run::{RunEvent, RunInputs};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            Core,
            Send,
            "bruno_run_request",
            "Send one request, saved or not, with its scripts, assertions and tests, and get the response. Cookies and \
             variables that it sets serve later calls. A failure is a result with a `status`, not a tool error.",
            run_request,
        ),
        Tool::new(
            Suites,
            Send,
            "bruno_run_collection",
            "Run a collection, or some of its folders and requests, in Bruno's order. Returns a summary and, by \
             default, only the requests that did not pass or have warnings.",
            run_collection,
        ),
        Tool::new(
            Core,
            Read,
            "bruno_prepare_request",
            "Show a request as it would be sent, where each variable came from, and a curl command. Sends nothing \
             and runs no script: use it to debug variables.",
            prepare_request,
        )
        .needs(Role::Run),
        Tool::new(
            Core,
            Read,
            "bruno_get_request_run",
            "Read a stored run: poll one that is running, get what a reply cut (by page or by JSONPath), or get a report.",
            get_request_run,
        )
        .needs(Role::Run),
        Tool::new(Core, Read, "bruno_list_request_runs", "List the stored runs, newest first.", list_request_runs).needs(Role::Run),
        Tool::new(Suites, Control, "bruno_cancel_run", "Stop a running run. Nothing more is sent.", cancel_run),
    ]
}

async fn prepare_request(
    call: Call,
    address: RequestAddress,
    scope: ScopeArguments,
    target: TargetArguments,
) -> Result<impl Reply> {
    call.runs.preview(target.at(address)?, scope.inputs()?).await
}

async fn run_request(
    call: Call,
    address: RequestAddress,
    scope: ScopeArguments,
    target: TargetArguments,
    how: RunArguments,
    streams: StreamLimits,
) -> Result<impl Reply> {
    let mut launch = how.launch();
    launch.options.stop_rule = streams.stop_rule();
    let run = call.runs.start_request(target.at(address)?, scope.inputs()?, launch).await?;
    answer(&call, &run, &how).await
}

async fn run_collection(
    call: Call,
    suite: SuiteArguments,
    scope: ScopeArguments,
    how: RunArguments,
) -> Result<impl Reply> {
    let inputs = RunInputs { without_cookies: suite.cookie_jar == Some(false), ..scope.inputs()? };
    let mut launch =
        Launch { save_reports: suite.save_reports.clone(), listener: Some(progress_listener(&call)), ..how.launch() };
    launch.view_options.detail = suite.detail();
    let run = call.runs.start_collection(suite.options()?, inputs, launch).await?;
    answer(&call, &run, &how).await
}

/// Passes each request that ends on to the client, as a progress notification.
pub fn progress_listener(call: &Call) -> Listener {
    let progress = call.progress.clone();
    let (mut done, mut expected) = (0, 0);
    Box::new(move |event, _| match event {
        RunEvent::Started { expected_requests } => expected = *expected_requests,
        RunEvent::RequestEnded(result) => {
            done += 1;
            progress.report(done, expected.max(done), &result.name);
        }
        RunEvent::RequestNotReached(_) => done += 1,
        RunEvent::Warned(_) => {}
    })
}

async fn answer(call: &Call, run: &RunHandle, how: &RunArguments) -> Result<RunReply> {
    if how.returns_at_once() {
        return Ok(RunReply::Started(run.started.clone()));
    }
    run.wait_while_wanted(&call.cancelled).await.map(RunReply::first)
}

async fn get_request_run(call: Call, id: RunId, selection: Selection) -> Result<impl Reply> {
    Ok(RunReply::Selected(call.runs.find(&id.run_id).await?, selection))
}

async fn list_request_runs(call: Call, paging: Paging) -> Result<impl Reply> {
    Ok(paging.page("runs", call.runs.list().await?.into_iter().map(ListedRun).collect()))
}

async fn cancel_run(call: Call, id: RunId) -> Result<impl Reply> {
    Ok(Whole(ListedRun(call.runs.cancel(&id.run_id).await?)))
}
