//! Callers with names and roles, from a tokens file or an OAuth issuer.

mod issuer;
mod oauth;
mod privacy;
mod roles;
mod tokens_file;

use std::time::Duration;

use crate::support::*;

/// Whoever holds one token.
struct Caller<'a> {
    daemon: &'a Daemon,
    token: String,
}

/// A daemon whose tokens file lies in its workspace, and an API that the request `shop/me.bru` calls.
struct Team {
    daemon: Daemon,
    workspace: Workspace,
    api: Api,
}

impl Caller<'_> {
    async fn post(&self, message: Value) -> reqwest::Response {
        let request = http_client().post(self.daemon.url("/mcp")).bearer_auth(&self.token);
        request.header("mcp-session-id", "same-for-all").body(message.to_string()).send().await.unwrap()
    }

    async fn get(&self, route: &str) -> reqwest::Response {
        http_client().get(self.daemon.url(route)).bearer_auth(&self.token).send().await.unwrap()
    }

    async fn rpc(&self, method: &str, params: Value) -> Value {
        json_of(self.post(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})).await).await
    }

    /// Returns the tool's result, or `{error}`.
    async fn call(&self, tool: &str, arguments: Value) -> Value {
        let mut reply = self.rpc("tools/call", json!({"name": tool, "arguments": arguments})).await;
        assert!(reply["result"].is_object(), "{reply}");
        reply["result"]["structuredContent"].take()
    }

    /// Runs a request of the collection `shop`, with further arguments.
    async fn run(&self, request: &str, mut arguments: Value) -> Value {
        arguments["collection_path"] = "shop".into();
        arguments["item_pathname"] = request.into();
        self.call("bruno_run_request", arguments).await
    }

    async fn http_status(&self) -> u16 {
        self.get("/metrics").await.status().as_u16()
    }

    /// Asks again until the daemon answers with this status.
    async fn wait_for_status(&self, status: u16) {
        let asking = async {
            while self.http_status().await != status {
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        };
        tokio::time::timeout(PATIENCE, asking).await.unwrap_or_else(|_| panic!("the status never became {status}"));
    }

    async fn identity(&self) -> Value {
        self.call("bruno_status", json!({})).await["caller"].take()
    }
}

impl Team {
    async fn start() -> Self {
        Self::with(Api::start().await, &[]).await
    }

    async fn with(api: Api, settings: &[(&str, &str)]) -> Self {
        let lines = [line("rita", "read"), line("ann", "run"), line("bob", "run"), line("will", "write")].concat();
        let workspace = Workspace::new()
            .file("shop/tokens.txt", lines)
            .bru_collection("shop")
            .file("shop/me.bru", bru("GET", &api.url("/me?who={{who}}")));
        let file = workspace.path("shop/tokens.txt");
        let settings = [&[("BRUNO_MCP_TOKENS_FILE", file.to_str().unwrap())], settings].concat();
        Self { daemon: Daemon::start_with(&workspace, &settings).await, workspace, api }
    }

    fn caller(&self, name: &str) -> Caller<'_> {
        Caller { daemon: &self.daemon, token: token_of(name) }
    }
}

fn token_of(name: &str) -> String {
    format!("{name}-0123456789abcdef")
}

fn line(name: &str, role: &str) -> String {
    format!("{name} {role} {}\n", token_of(name))
}

async fn json_of(response: reqwest::Response) -> Value {
    serde_json::from_slice(&response.bytes().await.unwrap()).unwrap()
}

/// Returns what a daemon prints as it refuses to start with these settings.
async fn refusal_to_start(settings: &[(&str, &str)]) -> String {
    let workspace = Workspace::new();
    let ending = command(&workspace).envs(settings.iter().copied()).output();
    let output = tokio::time::timeout(PATIENCE, ending).await.expect("the daemon started").unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}
