//! The tools that import, and that sync with an OpenAPI description.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::config::Toolset::Assist;
use crate::error::Result;
use crate::import::{Kind, Source, SyncOptions, Target};
use crate::mcp::Effect::{Create, Update};
use crate::mcp::reply::{Reply, SyncReply, Whole};
use crate::mcp::{Call, Tool};

pub fn tools() -> Vec<Tool> {
    let description = "Make runnable requests and environments from OpenAPI or Swagger (JSON or YAML), a Postman \
        collection or environment, or curl commands. Replaces no file. `warnings` names what was not carried over.";
    let sync_description = "Update a collection to a new OpenAPI description: adds and edits requests, and keeps \
        users' values, scripts and tests. Lists breaking changes, and in `review` the lines to fix by hand.";
    vec![
        Tool::new(Assist, Create, "bruno_import", description, import),
        Tool::new(Assist, Update, "bruno_sync_openapi", sync_description, sync),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct SourceKind {
    kind: Option<Kind>,
}

async fn import(call: Call, source: Source, given: SourceKind, target: Target) -> Result<impl Reply> {
    call.import(source, given.kind, target).await.map(Whole)
}

async fn sync(call: Call, options: SyncOptions, source: Source) -> Result<impl Reply> {
    let shown_bytes = Some(SyncReply::uncut_bytes(call.config.max_reply_bytes));
    call.sync(source, SyncOptions { shown_bytes, ..options }).await.map(SyncReply)
}
