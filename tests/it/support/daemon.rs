//! The real binary on a free port, with rmcp's client connected to it.

use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use rmcp::model::{CallToolRequestParams, CallToolResult};
use rmcp::service::RunningService;
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{RoleClient, ServiceExt};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};
use tokio::process::{Child, Command};
use tokio::sync::watch;

use super::Workspace;

pub const TOKEN: &str = "test-token";
/// Not a measure of speed: it only turns a hang into a failure.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Killed when dropped.
pub struct Daemon {
    pub client: RunningService<RoleClient, ()>,
    origin: String,
    process: Child,
    log: watch::Receiver<Vec<String>>,
}

impl Daemon {
    pub async fn start(workspace: &Workspace) -> Self {
        Self::start_with(workspace, &[]).await
    }

    /// `settings` are further environment variables. The log level must stay at `info` or `debug`.
    pub async fn start_with(workspace: &Workspace, settings: &[(&str, &str)]) -> Self {
        let mut process = command(workspace).envs(shared_store()).envs(settings.iter().copied()).spawn().unwrap();
        let (lines, log) = watch::channel(Vec::new());
        tokio::spawn(collect(process.stdout.take().unwrap(), lines.clone()));
        tokio::spawn(collect(process.stderr.take().unwrap(), lines));

        let url = line_with(&log, r#""listening""#).await["url"].as_str().unwrap().to_owned();
        let config = StreamableHttpClientTransportConfig::with_uri(url.as_str()).auth_header(TOKEN);
        let transport = StreamableHttpClientTransport::with_client(http_client(), config.max_concurrent_requests(512));
        let client = ().serve(transport).await.unwrap();
        Self { client, origin: url.trim_end_matches("/mcp").to_owned(), process, log }
    }

    /// The result of a call that must succeed.
    pub async fn call(&self, tool: &str, arguments: Value) -> Value {
        self.try_call(tool, arguments).await.unwrap_or_else(|error| panic!("{tool} failed: {error:#}"))
    }

    /// The `{code, message, hint, …}` of a call that must fail.
    pub async fn error(&self, tool: &str, arguments: Value) -> Value {
        match self.try_call(tool, arguments).await {
            Ok(result) => panic!("{tool} should have failed, but gave {result:#}"),
            Err(error) => error,
        }
    }

    pub async fn try_call(&self, tool: &str, arguments: Value) -> Result<Value, Value> {
        let request =
            CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments.as_object().unwrap().clone());
        let reply = tokio::time::timeout(PATIENCE, self.client.call_tool(request)).await;
        let CallToolResult { content, is_error, .. } = reply.expect("no reply").unwrap();
        let mut value: Value = serde_json::from_str(&content[0].as_text().unwrap().text).unwrap();
        if is_error == Some(true) { Err(value["error"].take()) } else { Ok(value) }
    }

    pub async fn tool_names(&self) -> Vec<String> {
        self.client.list_all_tools().await.unwrap().into_iter().map(|tool| tool.name.into()).collect()
    }

    pub fn url(&self, route: &str) -> String {
        format!("{}{route}", self.origin)
    }

    /// A plain GET, with the token.
    pub async fn get(&self, route: &str) -> reqwest::Response {
        http_client().get(self.url(route)).bearer_auth(TOKEN).send().await.unwrap()
    }

    /// Waits for the first log line that holds `text`.
    pub async fn log_line(&self, text: &str) -> Value {
        line_with(&self.log, text).await
    }

    /// All that it has written so far, to stdout and stderr.
    pub fn log(&self) -> String {
        self.log.borrow().join("\n")
    }

    pub fn pid(&self) -> Pid {
        Pid::from_raw(self.process.id().unwrap() as i32).unwrap()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
    }

    pub async fn exit(mut self) -> ExitStatus {
        self.process.wait().await.unwrap()
    }
}

/// The binary, set to serve `workspace` on a free port, with none of this machine's environment but `PATH`.
pub fn command(workspace: &Workspace) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bruno-headless"));
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
    command.env("BRUNO_WORKSPACE", workspace.root()).env("BRUNO_MCP_PORT", "0").env("BRUNO_MCP_TOKEN", TOKEN);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    command
}

/// If `TEST_STATE_URL` names a Valkey or Redis server, each daemon keeps its state there, under a prefix of its own.
/// The same tests then hold both stores to one behaviour.
fn shared_store() -> Vec<(&'static str, String)> {
    let Ok(url) = std::env::var("TEST_STATE_URL") else { return Vec::new() };
    let prefix = uuid::Uuid::new_v4().to_string();
    vec![("BRUNO_STATE_URL", url), ("BRUNO_STATE_PREFIX", prefix), ("BRUNO_SECRETS_KEY", "the key of the tests".into())]
}

/// A client for loopback: no proxy, and no certificates to load.
pub fn http_client() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap()
}

/// Also prints each line, so that a failing test shows the daemon's side.
async fn collect(output: impl AsyncRead + Unpin, log: watch::Sender<Vec<String>>) {
    let mut lines = BufReader::new(output).lines();
    while let Ok(Some(line)) = lines.next_line().await {
        println!("daemon: {line}");
        log.send_modify(|log| log.push(line));
    }
}

async fn line_with(log: &watch::Receiver<Vec<String>>, text: &str) -> Value {
    let find = |lines: &[String]| lines.iter().find(|line| line.contains(text)).cloned();
    tokio::time::timeout(PATIENCE, log.clone().wait_for(|lines| find(lines).is_some())).await.ok();
    let line = find(&log.borrow()).unwrap_or_else(|| panic!("the daemon never logged {text}"));
    serde_json::from_str(&line).unwrap()
}
