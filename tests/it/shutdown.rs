//! A signal to stop loses no work.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::routing::get;
use rmcp::ServiceExt;
use rmcp::model::CallToolRequestParams;
use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::sync::Barrier;

use crate::support::stdio::{StdioDaemon, cancellation, tool_call};
use crate::support::*;

/// A request whose reply waits: the barrier opens once when it arrives, and again to let it go on.
async fn held_request() -> (Api, Workspace, Arc<Barrier>) {
    let barrier = Arc::new(Barrier::new(2));
    let held = barrier.clone();
    let hold = async move || {
        held.wait().await;
        held.wait().await;
    };
    let api = Api::with(Router::new().route("/held", get(hold))).await;
    let follow_up = format!("await bru.sendRequest({{url: {:?}}});", api.url("/after"));
    let request = bru("GET", &api.url("/held")).block("script:post-response", &follow_up);
    (api, Workspace::new().bru_collection("c").file("c/held.bru", request), barrier)
}

fn arguments(wait_mode: &str) -> Value {
    json!({"collection_path": "c", "item_pathname": "held.bru", "wait_mode": wait_mode})
}

#[tokio::test]
async fn a_call_in_flight_and_a_run_in_the_background_both_finish() {
    for (wait_mode, status) in [("complete", "passed"), ("start", "running")] {
        let (api, workspace, barrier) = held_request().await;
        let daemon = Daemon::start(&workspace).await;
        let (run, _) = tokio::join!(daemon.call("bruno_run_request", arguments(wait_mode)), async {
            barrier.wait().await;
            daemon.signal(Signal::TERM);
            daemon.log_line("stopping").await;
            barrier.wait().await
        });
        assert_eq!(run["status"], status, "{run:#}");
        assert!(daemon.exit().await.success());
        assert_eq!(api.hits().pop().unwrap().target, "/after", "{wait_mode}");
    }
}

#[tokio::test]
async fn a_call_over_stdio_is_answered() {
    let (_api, workspace, barrier) = held_request().await;
    let mut process = command(&workspace).env("BRUNO_MCP_TRANSPORT", "stdio").stdin(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(process.stderr.take().unwrap()).lines();
    let client = ().serve((process.stdout.take().unwrap(), process.stdin.take().unwrap())).await.unwrap();
    let call =
        CallToolRequestParams::new("bruno_run_request").with_arguments(rmcp::model::object(arguments("complete")));
    let (reply, _) = tokio::join!(client.call_tool(call), async {
        barrier.wait().await;
        kill_process(Pid::from_raw(process.id().unwrap() as i32).unwrap(), Signal::TERM).unwrap();
        while !log.next_line().await.unwrap().unwrap().contains("stopping") {}
        barrier.wait().await
    });
    assert_eq!(reply.unwrap().structured_content.unwrap()["status"], "passed");
    assert!(process.wait().await.unwrap().success());
}

#[tokio::test]
async fn closed_input_ends_the_daemon_only_after_the_answer() {
    let (_api, workspace, barrier) = held_request().await;
    let mut daemon = StdioDaemon::start(&workspace).await;
    daemon.send(tool_call(1, "bruno_run_request", arguments("complete"))).await;
    daemon.close_input();
    barrier.wait().await;
    // rmcp alone would give up after five seconds.
    tokio::time::sleep(Duration::from_secs(6)).await;
    barrier.wait().await;
    assert_eq!(daemon.receive().await.unwrap()["result"]["structuredContent"]["status"], "passed");
    assert!(daemon.process.wait().await.unwrap().success());
}

#[tokio::test]
async fn closed_input_does_not_wait_for_a_cancelled_call() {
    let (_api, workspace, barrier) = held_request().await;
    let mut daemon = StdioDaemon::start(&workspace).await;
    daemon.send(tool_call(1, "bruno_run_request", arguments("complete"))).await;
    barrier.wait().await;
    daemon.send(cancellation(1)).await;
    daemon.close_input();
    assert_eq!(daemon.receive().await, None);
    assert!(daemon.process.wait().await.unwrap().success());
}

/// The three cases run side by side, because each takes the whole grace period.
#[tokio::test]
async fn runs_that_outlast_the_grace_period_are_cancelled_with_their_replies_and_reports() {
    let run =
        |wait_mode| json!({"collection_path": "c", "run_id": "r", "wait_mode": wait_mode, "save_reports": ["json"]});
    let saved_status = |workspace: &Workspace| {
        let report = std::fs::read(workspace.path(".bruno-headless/reports/r.json")).unwrap();
        serde_json::from_slice::<Value>(&report).unwrap()["status"].take()
    };
    let over_http = async |wait_mode, status: &str| {
        let (_api, workspace, barrier) = held_request().await;
        let daemon = Daemon::start(&workspace).await;
        let (reply, ()) = tokio::join!(daemon.call("bruno_run_collection", run(wait_mode)), async {
            barrier.wait().await;
            daemon.signal(Signal::TERM);
        });
        assert_eq!(reply["status"], status);
        assert_eq!(reply["warnings"].to_string().contains("the daemon was stopped"), status == "cancelled");
        assert!(daemon.exit().await.success());
        assert_eq!(saved_status(&workspace), "cancelled");
    };
    let over_stdio = async {
        let (_api, workspace, barrier) = held_request().await;
        let mut daemon = StdioDaemon::start(&workspace).await;
        daemon.send(tool_call(1, "bruno_run_collection", run("complete"))).await;
        barrier.wait().await;
        kill_process(Pid::from_raw(daemon.process.id().unwrap() as i32).unwrap(), Signal::TERM).unwrap();
        assert_eq!(daemon.receive().await.unwrap()["result"]["structuredContent"]["status"], "cancelled");
        assert!(daemon.process.wait().await.unwrap().success());
        assert_eq!(saved_status(&workspace), "cancelled");
    };
    tokio::join!(over_http("complete", "cancelled"), over_http("start", "running"), over_stdio);
}
