//! The server from outside: access, settings, health, logs, metrics, stdio and shutdown.

use std::process::Stdio;

use reqwest::RequestBuilder;
use rmcp::ServiceExt;
use rmcp::model::CallToolRequestParams;
use rustix::process::Signal;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream, UnixDatagram};

use crate::support::*;

const STATUS: &str = r#"{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "bruno_status"}}"#;

/// A call as `curl -d` sends it.
fn post(daemon: &Daemon, body: &str) -> RequestBuilder {
    let request = http_client().post(daemon.url("/mcp"));
    request.header("content-type", "application/x-www-form-urlencoded").body(body.to_owned())
}

async fn status_of(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

async fn json_of(response: reqwest::Response) -> Value {
    serde_json::from_slice(&response.bytes().await.unwrap()).unwrap()
}

/// The status line that answers a request which announces a body and never sends it.
async fn answer_to_head(daemon: &Daemon, headers: &str) -> String {
    let mut socket = TcpStream::connect(daemon.url("").trim_start_matches("http://")).await.unwrap();
    socket.write_all(format!("POST /mcp HTTP/1.1\r\nHost: x\r\n{headers}\r\n\r\n").as_bytes()).await.unwrap();
    BufReader::new(socket).lines().next_line().await.unwrap().unwrap()
}

#[tokio::test]
async fn a_plain_post_gets_one_object_twice_and_no_session() {
    let workspace = Workspace::new();
    let daemon = Daemon::start(&workspace).await;
    let response = post(&daemon, STATUS).bearer_auth(TOKEN).header("host", "bruno.example.test").send().await.unwrap();
    assert!(!response.headers().contains_key("mcp-session-id"));
    let result = json_of(response).await["result"].take();
    assert_eq!(result["structuredContent"]["status"], "ok");
    assert_eq!(result["content"], json!([{"type": "text", "text": result["structuredContent"].to_string()}]));
}

#[tokio::test]
async fn only_the_token_opens_the_door() {
    let workspace = Workspace::new();
    let daemon = Daemon::start(&workspace).await;
    for wrong in ["", "Bearer", "Bearer test-toke", "Bearer test-tokenx", "Basic test-token", TOKEN] {
        let response = post(&daemon, STATUS).header("authorization", wrong).send().await.unwrap();
        assert_eq!(response.status(), 401, "{wrong:?}");
        assert_eq!(response.headers()["www-authenticate"], "Bearer");
    }
    assert_eq!(status_of(post(&daemon, STATUS).header("authorization", "bearer test-token")).await, 200);
    assert_eq!(status_of(http_client().get(daemon.url("/metrics"))).await, 401);
    assert_eq!(answer_to_head(&daemon, "Content-Length: 1000").await, "HTTP/1.1 401 Unauthorized");
}

#[tokio::test]
async fn a_generated_token_is_logged_at_any_level_and_differs_each_time() {
    let workspace = Workspace::new();
    let start = async |level| {
        let mut process =
            command(&workspace).env_remove("BRUNO_MCP_TOKEN").env("BRUNO_LOG_LEVEL", level).spawn().unwrap();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines();
        (process, lines)
    };
    let (_quiet, mut quiet) = start("error").await;
    let (_usual, mut usual) = start("info").await;
    let mut logged = Vec::<Value>::new();
    for line in [quiet.next_line().await, usual.next_line().await, usual.next_line().await] {
        logged.push(serde_json::from_str(&line.unwrap().unwrap()).unwrap());
    }
    let url = logged[1]["url"].as_str().unwrap();
    for (line, expected) in [(&logged[0], 401), (&logged[2], 200)] {
        let request = http_client().post(url).bearer_auth(line["token"].as_str().unwrap()).body(STATUS);
        assert_eq!(status_of(request).await, expected);
    }
}

#[tokio::test]
async fn only_listed_origins_pass() {
    let workspace = Workspace::new();
    let daemon = Daemon::start_with(&workspace, &[("BRUNO_MCP_ALLOWED_ORIGINS", "https://App.example.test/")]).await;
    for (origin, expected) in [("https://app.example.test", 200), ("https://app.example.test:8443", 403), ("null", 403)]
    {
        assert_eq!(status_of(post(&daemon, STATUS).bearer_auth(TOKEN).header("origin", origin)).await, expected);
    }
}

#[tokio::test]
async fn a_malformed_or_oversized_call_is_refused_and_the_daemon_goes_on() {
    let workspace = Workspace::new();
    let daemon = Daemon::start(&workspace).await;
    for body in ["{".to_owned(), "[".repeat(100_000)] {
        assert_eq!(status_of(post(&daemon, &body).bearer_auth(TOKEN)).await, 400);
    }
    let too_long = format!("Authorization: Bearer {TOKEN}\r\nContent-Length: {}", (16 << 20) + 1);
    assert_eq!(answer_to_head(&daemon, &too_long).await, "HTTP/1.1 413 Payload Too Large");
    assert_eq!(status_of(post(&daemon, &(" ".repeat(15 << 20) + STATUS)).bearer_auth(TOKEN)).await, 200);

    let unknown = daemon.client.call_tool(CallToolRequestParams::new("bruno_staus")).await.unwrap_err().to_string();
    assert!(unknown.contains("there is no tool `bruno_staus`; did you mean `bruno_status`"), "{unknown}");
}

#[tokio::test]
async fn what_stops_the_start_is_named_in_one_line() {
    let workspace = Workspace::new().file("notes.txt", "");
    let (missing, file) = (workspace.path("missing"), workspace.path("notes.txt"));
    let taken = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    for (name, value, cause) in [
        ("BRUNO_WORKSPACE", "", "is not set"),
        ("BRUNO_WORKSPACE", missing.to_str().unwrap(), "No such file"),
        ("BRUNO_WORKSPACE", file.to_str().unwrap(), "Not a directory"),
        ("BRUNO_MCP_PORT", "abc", "whole number"),
        ("BRUNO_MCP_PORT", &port, "already in use"),
        ("BRUNO_MCP_TOKEN_FILE", missing.to_str().unwrap(), "No such file"),
        ("BRUNO_EXCLUDE_TOOLS", "bruno_staus", "did you mean `bruno_status`"),
    ] {
        let output = command(&workspace).env_remove("BRUNO_MCP_TOKEN").env(name, value).output().await.unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), said.lines().count(), output.stdout.len()), (Some(1), 1, 0), "{said}");
        assert!(said.contains(name) && said.contains(cause), "{said}");
    }
}

#[tokio::test]
async fn health_needs_no_token_and_follows_the_workspace() {
    let workspace = Workspace::new();
    let daemon = Daemon::start_with(&workspace, &[("BRUNO_WORKSPACE_NAME", "Shop")]).await;
    let health = || http_client().get(daemon.url("/healthz"));
    let healthcheck = async || {
        let port = daemon.url("").rsplit(':').next().unwrap().to_owned();
        command(&workspace).arg("healthcheck").env("BRUNO_MCP_PORT", port).output().await.unwrap().status.code()
    };
    let healthy = json!({"status": "ok", "workspace": "Shop", "version": env!("CARGO_PKG_VERSION")});
    assert_eq!((json_of(health().send().await.unwrap()).await, healthcheck().await), (healthy, Some(0)));
    let readiness = async || status_of(http_client().get(daemon.url("/readyz"))).await;
    assert_eq!(readiness().await, 200);
    std::fs::remove_dir(workspace.root()).unwrap();
    assert_eq!((status_of(health()).await, healthcheck().await, readiness().await), (503, Some(1), 503));
}

#[tokio::test]
async fn each_call_is_logged_and_counted_without_its_content() {
    let workspace = Workspace::new();
    let daemon = Daemon::start_with(&workspace, &[("BRUNO_LOG_LEVEL", "debug")]).await;
    daemon.call("bruno_status", json!({})).await;
    let arguments =
        json!({"correlation_id": "job-7", "collection_path": "shop", "content": "hunter2", "set": {"a": "hunter2"}});
    daemon.error("bruno_status", arguments).await;

    let line = daemon.log_line("job-7").await;
    assert_eq!([&line["tool"], &line["outcome"]], ["bruno_status", "invalid_argument"]);
    assert_eq!(line["arguments"], "correlation_id collection_path=shop content set");
    assert!(line["duration_ms"].is_number());
    assert!(!daemon.log().contains("hunter2") && !daemon.log().contains(TOKEN));

    let metrics = daemon.get("/metrics").await.text().await.unwrap();
    for expected in [
        r#"bruno_tool_calls_total{tool="bruno_status"} 2"#,
        r#"bruno_tool_errors_total{tool="bruno_status",code="invalid_argument"} 1"#,
        r#"bruno_tool_duration_seconds_count{tool="bruno_status"} 2"#,
        "bruno_runs_in_flight 0",
    ] {
        assert!(metrics.lines().any(|line| line == expected), "no {expected} in {metrics}");
    }
}

#[tokio::test]
async fn systemd_hears_of_the_start_and_the_stop() {
    let workspace = Workspace::new();
    let path = workspace.path("notify");
    let systemd = UnixDatagram::bind(&path).unwrap();
    let heard = async || {
        let mut message = Vec::new();
        systemd.recv_buf(&mut message).await.unwrap();
        String::from_utf8(message).unwrap()
    };
    let daemon = Daemon::start_with(&workspace, &[("NOTIFY_SOCKET", path.to_str().unwrap())]).await;
    assert_eq!(heard().await, "READY=1\n");
    daemon.signal(Signal::INT);
    assert_eq!(heard().await, "STOPPING=1\n");
    assert!(daemon.exit().await.success());
}

#[tokio::test]
async fn stdio_serves_until_its_input_ends() {
    let workspace = Workspace::new();
    let mut process = command(&workspace).env("BRUNO_MCP_TRANSPORT", "stdio").stdin(Stdio::piped()).spawn().unwrap();
    let client = ().serve((process.stdout.take().unwrap(), process.stdin.take().unwrap())).await.unwrap();
    let reply = client.call_tool(CallToolRequestParams::new("bruno_status")).await.unwrap();
    assert_eq!(reply.structured_content.unwrap()["status"], "ok");
    client.cancel().await.unwrap();
    let output = process.wait_with_output().await.unwrap();
    assert!(output.status.success());
    assert!(String::from_utf8(output.stderr).unwrap().contains(r#""tool":"bruno_status""#));
}

#[tokio::test]
async fn the_command_line_explains_itself() {
    let workspace = Workspace::new();
    for (argument, code, expected) in [
        ("--help", 0, "BRUNO_WORKSPACE="),
        ("--version", 0, env!("CARGO_PKG_VERSION")),
        ("--licenses", 0, "chai"),
        ("--port", 2, "see --help"),
    ] {
        let output = command(&workspace).arg(argument).output().await.unwrap();
        assert_eq!(output.status.code(), Some(code));
        assert!(String::from_utf8([output.stdout, output.stderr].concat()).unwrap().contains(expected), "{argument}");
    }
}

#[tokio::test]
async fn a_call_of_a_tool_that_is_turned_off_is_logged() {
    let workspace = Workspace::new();
    let daemon = Daemon::start_with(&workspace, &[("BRUNO_READ_ONLY", "true")]).await;
    daemon.error("bruno_delete_dotenv", json!({})).await;
    assert_eq!(daemon.log_line("bruno_delete_dotenv").await["outcome"], "read_only");
}
