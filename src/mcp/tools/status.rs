//! The tools that show what this daemon serves, and under which limits.

use serde_json::json;

use crate::app::WorkspaceInfo;
use crate::config::Toolset::Core;
use crate::error::Result;
use crate::mcp::Effect::Read;
use crate::mcp::reply::Reply;
use crate::mcp::{Call, Paging, Tool};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(Core, Read, "bruno_status", "Show the daemon's version, workspace, mode and limits.", status),
        Tool::new(Core, Read, "bruno_list_workspaces", "List the one workspace that is served.", list_workspaces),
    ]
}

async fn status(call: Call) -> Result<impl Reply> {
    Ok(call.status().await)
}

async fn list_workspaces(call: Call, paging: Paging) -> Result<impl Reply> {
    let WorkspaceInfo { uid, name, path } = call.workspace_info();
    Ok(paging.page("workspaces", vec![json!({"uid": uid, "name": name, "path": path})]))
}
