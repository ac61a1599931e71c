//! The tool that edits many requests at once.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::address::InCollection;
use crate::config::Toolset::Workbench;
use crate::error::Result;
use crate::mcp::Effect::Update;
use crate::mcp::reply::{BulkEdit, Reply};
use crate::mcp::{Call, Tool};
use crate::workspace::{Edit, Replacement, RequestSelection, WriteOptions};

pub fn tools() -> Vec<Tool> {
    let description = "Edit many requests as bruno_update_request does, all or nothing.";
    vec![Tool::new(Workbench, Update, "bruno_update_requests", description, update_requests)]
}

#[derive(Deserialize, JsonSchema)]
struct SharedEdit {
    changes: Option<Map<String, Value>>,
    set: Option<Map<String, Value>>,
    unset: Option<Vec<String>>,
    /// {"request.assertions": [{name, value}]}; skips what is there
    append: Option<Map<String, Value>>,
    /// Plain text in all values
    replace: Option<Replacement>,
    #[serde(default)]
    dry_run: bool,
}

async fn update_requests(
    call: Call,
    at: InCollection,
    selection: RequestSelection,
    shared: SharedEdit,
) -> Result<impl Reply> {
    let SharedEdit { changes, set, unset, append, replace, dry_run } = shared;
    let edit = Edit { definition: None, changes, set, unset, append, replace };
    let options = WriteOptions { expected_revision: None, dry_run };
    call.requests.update_many(at.collection_path, selection, edit, options).await.map(BulkEdit)
}
