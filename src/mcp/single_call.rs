//! Calls one tool without a client, for a process that ends afterwards.

use std::sync::Arc;

use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use super::call::{Call, Progress};
use super::registry::Registry;
use super::reply::UNLIMITED_BYTES;
use super::tools;
use super::wording::ToolWording;
use crate::app::App;
use crate::caller::Caller;
use crate::config::{Config, Toolset};
use crate::error::{Code, Error, Result};
use crate::state::Status;

/// The arguments that limit the bodies in a result, in each toolset's spelling.
const BODY_LIMITS: [&str; 2] = ["max_body_bytes", "maxResponseBodyBytes"];

/// Returns the tool's result, and whether every run that it started has passed. Any toolset's tool can be called.
/// Nothing is cut unless an argument asks for it, because no later call could fetch the rest.
pub async fn call_once(
    config: Config,
    name: &str,
    arguments: Map<String, Value>,
    cancelled: CancellationToken,
) -> Result<(Value, bool)> {
    let toolsets = vec![Toolset::Core, Toolset::Suites, Toolset::Assist, Toolset::Workbench, Toolset::BrunoMcp];
    let config = Config { toolsets, max_reply_bytes: UNLIMITED_BYTES, ..config };
    call(config, name, arguments, cancelled).await.map_err(|error| error.worded(&ToolWording))
}

async fn call(
    config: Config,
    name: &str,
    mut arguments: Map<String, Value>,
    cancelled: CancellationToken,
) -> Result<(Value, bool)> {
    let registry = Registry::new(tools::all(), &config)?;
    let tool = registry.find(name, &Caller::default())?;
    let schema = tool.listing().input_schema;
    for limit in BODY_LIMITS {
        if let Some(property) = schema.get("properties").and_then(|properties| properties.get(limit)) {
            let most = property.get("maximum").cloned().unwrap_or_else(|| config.max_response_bytes.into());
            arguments.entry(limit).or_insert(most);
        }
    }

    let app = Arc::new(App::open(config)?);
    let running =
        tool.call(Call { app: app.clone(), progress: Progress(None), cancelled: cancelled.clone() }, arguments);
    let outcome = if tool.handles_cancellation {
        running.await
    } else {
        let outcome = cancelled.run_until_cancelled(running).await;
        outcome.unwrap_or_else(|| Err(Error::new(Code::Internal, "the call was interrupted")))
    };
    if cancelled.run_until_cancelled(app.drain()).await.is_none() {
        app.runs.cancel_all();
        app.drain().await;
    }
    let has_passed = app.runs.list().await?.iter().all(|run| run.status == Status::Passed);
    Ok((outcome?, has_passed))
}
