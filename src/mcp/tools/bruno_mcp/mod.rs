//! The toolset `bruno-mcp`: the names, arguments and results of the Node server of that name. Each
//! tool only translates to and from what the `bruno_*` tools use.

mod collections;
mod definition;
mod environments;
mod requests;
mod run;

use serde_json::{Value, json};

use crate::error::Result;
use crate::mcp::{Call, Tool};
use crate::workspace::Workspace;

pub fn tools() -> Vec<Tool> {
    [collections::tools(), environments::tools(), requests::tools(), run::tools()].into_iter().flatten().collect()
}

fn workspace(call: &Call) -> Workspace {
    call.workspace.with_bare_folders()
}

/// The reply of a tool that writes. `path` is from the workspace.
fn written(call: &Call, path: &str, warnings: Vec<String>) -> Result<Value> {
    let mut reply = json!({"success": true, "path": call.workspace.absolute(path)?});
    if !warnings.is_empty() {
        reply["warnings"] = warnings.into();
    }
    Ok(reply)
}

fn object(value: Value) -> Option<serde_json::Map<String, Value>> {
    serde_json::from_value(value).ok()
}
