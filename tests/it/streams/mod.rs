//! WebSocket, gRPC and server-sent events, against real servers.

mod events;
mod grpc;
mod introspect;
mod routes;
mod websocket;

use crate::support::{Daemon, NOTES_PROTO, Value, Workspace, json};

/// A daemon that serves the collection `api`, whose `notes.proto` is the test server's.
struct Bench {
    workspace: Workspace,
    daemon: Daemon,
}

impl Bench {
    async fn start() -> Self {
        Self::with(&[]).await
    }

    async fn with(settings: &[(&str, &str)]) -> Self {
        let workspace = Workspace::new().bru_collection("api").file("api/notes.proto", NOTES_PROTO);
        Self { daemon: Daemon::start_with(&workspace, settings).await, workspace }
    }

    /// Saves `request`, and adds its address to `arguments`.
    fn save(&self, request: impl AsRef<[u8]>, mut arguments: Value) -> Value {
        self.workspace.write("api/request.bru", request);
        arguments["collection_path"] = "api".into();
        arguments["item_pathname"] = "request.bru".into();
        arguments
    }

    async fn run(&self, request: impl AsRef<[u8]>) -> Value {
        self.run_with(request, json!({})).await
    }

    /// Unless `limits` says otherwise, a slow machine is not taken for an idle server.
    async fn run_with(&self, request: impl AsRef<[u8]>, mut limits: Value) -> Value {
        limits.as_object_mut().unwrap().entry("idle_timeout_ms").or_insert(30_000.into());
        self.daemon.call("bruno_run_request", self.save(request, limits)).await
    }
}

fn block(name: &str, content: &str) -> String {
    format!("\n{name} {{\n{}}}\n", content.lines().map(|line| format!("  {line}\n")).collect::<String>())
}

fn saved(kind: &str, fields: &str, messages: &[&str]) -> String {
    let message = |content| block(&format!("body:{kind}"), &format!("name: message\ncontent: '''\n  {content}\n'''"));
    block("meta", &format!("name: Request\ntype: {kind}"))
        + &block(kind, &format!("{fields}\nbody: {kind}\nauth: inherit"))
        + &messages.iter().map(message).collect::<String>()
}

fn ws(url: &str, messages: &[&str]) -> String {
    saved("ws", &format!("url: {url}"), messages)
}

/// A call with a note for each of `texts`, described by the proto file.
fn grpc(url: &str, method: &str, texts: &[&str]) -> String {
    let notes: Vec<String> = texts.iter().map(|text| json!({"text": text}).to_string()).collect();
    let fields = format!("url: {url}\nmethod: /notes.v1.Notes/{method}\nprotoPath: notes.proto");
    saved("grpc", &fields, &notes.iter().map(String::as_str).collect::<Vec<_>>())
}

fn by_reflection(request: String) -> String {
    request.replace("  protoPath: notes.proto\n", "")
}

fn with_auth(request: String, mode: &str, fields: &str) -> String {
    request.replace("auth: inherit", &format!("auth: {mode}")) + &block(&format!("auth:{mode}"), fields)
}

/// The data of the messages that were `sent`, or `received`.
fn data(run: &Value, direction: &str) -> Vec<Value> {
    let messages = run["response"]["messages"].as_array().into_iter().flatten();
    messages.filter(|message| message["direction"] == direction).map(|message| message["data"].clone()).collect()
}

#[track_caller]
fn assert_passed(run: &Value, reason: &str) {
    assert_eq!((&run["status"], &run["terminationReason"]), (&json!("passed"), &json!(reason)), "{run:#}");
}

#[track_caller]
fn assert_error(run: &Value, code: &str, named: &str) {
    assert_eq!((&run["status"], &run["error"]["code"]), (&json!("error"), &json!(code)), "{run:#}");
    assert!(run["error"].to_string().contains(named), "{named} is not named in {:#}", run["error"]);
}

#[tokio::test]
async fn a_collection_run_includes_every_kind_of_stream() {
    use crate::support::{GrpcServer, SocketServer, bru};
    let (socket, notes) = (SocketServer::start().await, GrpcServer::start(None).await);
    let (bench, events) = (Bench::start().await, events::server().await);
    let remember = block("script:post-response", "bru.setVar('word', res.body[0]);");
    bench
        .workspace
        .write("api/a.bru", ws(&socket.url("/echo"), &["handed on", "bye"]).replace("Request", "a") + &remember);
    let expect = block("assert", "res.body.text: eq handed on");
    bench.workspace.write("api/b.bru", grpc(&notes.url(), "Echo", &["{{word}}"]).replace("Request", "b") + &expect);
    bench.workspace.write("api/c.bru", bru("GET", &events.url("/endless")).named("c", 9));

    let run = bench.daemon.call("bruno_run_collection", json!({"collection_path": "api", "detail": "full"})).await;
    assert_eq!((&run["summary"]["passed"], &run["summary"]["assertions"]["passed"]), (&json!(3), &json!(1)), "{run:#}");
    let reasons: Vec<_> = run["results"].as_array().unwrap().iter().map(|each| &each["terminationReason"]).collect();
    assert_eq!(reasons, ["closed", "closed", "max_messages"]);
    assert_eq!(data(&run["results"][2], "received").len(), 100);
}
