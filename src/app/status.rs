//! Describes what is served, and under which limits.

use serde::Serialize;

use crate::caller::Caller;
use crate::config::{Config, Sandbox, SsrfProtection, Toolset};
use crate::workspace::{Uid, Workspace};

#[derive(Serialize)]
pub struct Status {
    status: &'static str,
    version: &'static str,
    caller: Caller,
    workspace: WorkspaceInfo,
    global_environment: Option<String>,
    sandbox: Sandbox,
    toolsets: Vec<Toolset>,
    read_only: bool,
    ssrf_protection: SsrfProtection,
    shared_state: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    store_error: Option<String>,
    runs_in_flight: usize,
    limits: Limits,
}

#[derive(Serialize)]
struct Limits {
    request_timeout_ms: u128,
    script_timeout_ms: u128,
    script_memory_mb: usize,
    memory_budget_mb: usize,
    max_response_bytes: usize,
    max_concurrent_runs: usize,
    max_request_files: usize,
}

#[derive(Serialize)]
pub struct WorkspaceInfo {
    #[serde(skip)]
    pub uid: Uid,
    pub name: String,
    /// The folder's absolute path, with links resolved.
    pub path: String,
}

impl Status {
    pub(super) fn new(
        config: &Config,
        caller: Caller,
        workspace: WorkspaceInfo,
        runs_in_flight: usize,
        store_error: Option<String>,
    ) -> Self {
        Self {
            status: "ok",
            version: env!("CARGO_PKG_VERSION"),
            caller,
            workspace,
            global_environment: config.global_environment.clone(),
            sandbox: config.sandbox,
            toolsets: config.toolsets.clone(),
            read_only: config.read_only,
            ssrf_protection: config.ssrf_protection,
            shared_state: config.state_url.is_some(),
            store_error,
            runs_in_flight,
            limits: Limits {
                request_timeout_ms: config.request_timeout.as_millis(),
                script_timeout_ms: config.script_timeout.as_millis(),
                script_memory_mb: config.script_memory_mb,
                memory_budget_mb: config.memory_budget_mb,
                max_response_bytes: config.max_response_bytes,
                max_concurrent_runs: config.max_concurrent_runs,
                max_request_files: config.max_request_files,
            },
        }
    }
}

impl WorkspaceInfo {
    pub(super) fn of(workspace: &Workspace) -> Self {
        Self { uid: Uid::of("workspace.yml"), name: workspace.name(), path: workspace.path() }
    }
}
