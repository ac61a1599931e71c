//! The tool that imports.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::config::Toolset::Assist;
use crate::error::Result;
use crate::import::{Kind, Source, Target};
use crate::mcp::Effect::Create;
use crate::mcp::reply::{Reply, Whole};
use crate::mcp::{Call, Tool};

pub fn tools() -> Vec<Tool> {
    let description = "Make runnable requests and environments from OpenAPI or Swagger (JSON or YAML), a Postman \
        collection or environment, or curl commands. Replaces no file. `warnings` names what was not carried over.";
    vec![Tool::new(Assist, Create, "bruno_import", description, import)]
}

#[derive(Deserialize, JsonSchema)]
struct SourceKind {
    kind: Option<Kind>,
}

async fn import(call: Call, source: Source, given: SourceKind, target: Target) -> Result<impl Reply> {
    call.import(source, given.kind, target).await.map(Whole)
}
