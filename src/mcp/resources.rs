//! Offers the stored runs as MCP resources.

use rmcp::ErrorData;
use rmcp::model::{ReadResourceResult, Resource, ResourceContents, ResourceTemplate};
use serde_json::json;

use super::offer::Offer;
use super::reply::{self, RunReply};
use super::wording::ToolWording;
use crate::app::App;
use crate::error::{Code, Error};

const PREFIX: &str = "bruno://request-run/";
const JSON: &str = "application/json";
/// Only this many runs are listed. Older ones can still be read by their id.
const MAX_LISTED: usize = 100;

pub fn template() -> ResourceTemplate {
    ResourceTemplate::new(format!("{PREFIX}{{run_id}}"), "request-run")
        .with_description("A stored run of a request or a collection")
        .with_mime_type(JSON)
}

/// Lists the newest runs first.
pub async fn list(app: &App) -> Result<Vec<Resource>, ErrorData> {
    let runs = match app.runs.list().await {
        // Clients list resources without being asked to, so a caller who may have no runs gets no error.
        Err(error) if error.code == Code::Forbidden => Vec::new(),
        outcome => outcome.map_err(internal)?,
    };
    let runs = runs.into_iter().take(MAX_LISTED);
    Ok(runs.map(|run| Resource::new(format!("{PREFIX}{}", run.id), &run.subject.name).with_mime_type(JSON)).collect())
}

pub async fn read(app: &App, uri: &str, offer: Offer<'_>) -> Result<ReadResourceResult, ErrorData> {
    let unknown = |message: String| ErrorData::resource_not_found(message, Some(json!({"uri": uri})));
    let id = uri.strip_prefix(PREFIX).ok_or_else(|| unknown(format!("a resource's URI begins with {PREFIX}")))?;
    let record = app.runs.find(id).await.map_err(|error| {
        if error.code == Code::Unavailable {
            return internal(error);
        }
        let error = error.worded(&ToolWording);
        unknown(offer.usable_clauses(&format!("{error}; {}", error.hint.as_deref().unwrap_or_default())))
    })?;
    let mut reply = reply::cut_to_size(RunReply::first(record), &app.config).await.map_err(internal)?;
    offer.restrict(&mut reply);
    Ok(ReadResourceResult::new(vec![ResourceContents::text(reply.to_string(), uri).with_mime_type(JSON)]))
}

fn internal(error: Error) -> ErrorData {
    ErrorData::internal_error(error.message, None)
}
