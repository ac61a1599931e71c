//! A signal to stop loses no work.

use std::process::Stdio;
use std::sync::Arc;

use axum::Router;
use axum::routing::get;
use rmcp::ServiceExt;
use rmcp::model::CallToolRequestParams;
use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::sync::Barrier;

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
