//! Runs a collection, a folder or one request.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::app::Launch;
use crate::config::Toolset::BrunoMcp;
use crate::error::Result;
use crate::mcp::Effect::Send;
use crate::mcp::reply::{Reply, WithShortenedBodies};
use crate::mcp::tools::runs::progress_listener;
use crate::mcp::wording::ToolWording;
use crate::mcp::{Call, Tool};
use crate::model::json::to_text;
use crate::model::{DEFAULT_MAX_BODY_BYTES, Verdict};
use crate::run::{BodyWindow, Grouping, ResultView, RunInputs, RunView, Schedule, SuiteOptions};
use crate::state::{Detail, Status, ViewOptions};
use crate::workspace::{EnvironmentChoice, RunPath};

pub fn tools() -> Vec<Tool> {
    let description = "Run a collection, a folder or one request, with its scripts and tests. Runs share nothing.";
    vec![Tool::new(BrunoMcp, Send, "run_collection", description, run_collection)]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    /// A collection, or a folder in one
    collection_path: String,
    environment: Option<String>,
    /// Default: the nearest collection around collectionPath
    collection_root: Option<String>,
    /// Only this request or folder
    request_path: Option<String>,
    /// Folders side by side
    #[serde(default)]
    parallel: bool,
    /// Default true
    include_response_body: Option<bool>,
    /// Default 10240
    max_response_body_bytes: Option<usize>,
    /// Over the environment's
    variables: Option<Map<String, Value>>,
    /// Default true
    cookie_jar: Option<bool>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize)]
struct RequestResult {
    name: String,
    method: String,
    url: String,
    /// The status is 0 where no response came.
    status: u16,
    duration_ms: f64,
    tests: Vec<Test>,
    error: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    response_body: Option<String>,
    response_body_truncated: Option<bool>,
    response_content_type: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize)]
struct Test {
    description: String,
    status: Verdict,
    error: Option<String>,
}

async fn run_collection(call: Call, given: Arguments) -> Result<impl Reply> {
    let root = given.collection_root.unwrap_or_else(|| given.collection_path.clone());
    let chosen = call.by_path.locate(root, given.request_path.unwrap_or(given.collection_path)).await?;
    let suite = SuiteOptions {
        collection_path: chosen.collection_path,
        takes_bare_folder: true,
        paths: vec![RunPath::with_subfolders(chosen.pathname)],
        schedule: Schedule { parallel: given.parallel.then_some(Grouping::ParentFolder), ..Schedule::default() },
        ..SuiteOptions::default()
    };
    let inputs = RunInputs {
        environment: given.environment.map(EnvironmentChoice::Name),
        environment_overrides: given.variables.into_iter().flatten().collect(),
        without_cookies: given.cookie_jar == Some(false),
        ..RunInputs::default()
    };
    let max_body_bytes = given.max_response_body_bytes.unwrap_or(DEFAULT_MAX_BODY_BYTES);
    let launch = Launch {
        view_options: ViewOptions { max_body_bytes, detail: Detail::Full },
        listener: Some(progress_listener(&call)),
        ..Launch::new(Arc::new(ToolWording))
    };
    let started = call.runs.start_collection(suite, inputs, launch).await?;
    let record = started.wait_while_wanted(&call.cancelled).await?;
    if given.include_response_body == Some(false) {
        return Ok(WithShortenedBodies { record, render: |run, _| reply(run, None) });
    }
    Ok(WithShortenedBodies { record, render: |run, body_bytes| reply(run, Some(body_bytes)) })
}

/// Writes the run with `body_bytes` of each response's body, or without the bodies.
fn reply(run: &RunView, body_bytes: Option<usize>) -> Value {
    let (summary, window) = (run.info().summary(), BodyWindow::first(body_bytes.unwrap_or(0)));
    let results = run.results(window).map(|result| RequestResult::of(result, body_bytes.is_some()));
    let mut reply = json!({
        "summary": {
            "total": summary.total, "passed": summary.passed, "failed": summary.failed + summary.errors,
            "duration_ms": summary.duration_ms,
        },
        "results": results.collect::<Vec<_>>(),
    });
    if !run.parse_failures().is_empty() {
        reply["parseFailures"] = json!(run.parse_failures());
    }
    let warnings: Vec<_> = run.error().map(|error| error.message).into_iter().chain(run.warnings()).collect();
    if !warnings.is_empty() {
        reply["warnings"] = warnings.into();
    }
    reply
}

impl RequestResult {
    fn of(view: ResultView, has_body: bool) -> Self {
        let assertions = view.assertions.into_iter().map(|assertion| Test {
            description: format!("{} {}", assertion.name, assertion.value),
            status: assertion.status,
            error: assertion.error,
        });
        let tests = view.tests.into_iter().map(|test| Test {
            description: test.description,
            status: test.status,
            error: test.error,
        });
        let (method, url) = view.request.map(|sent| (sent.method, sent.url)).unwrap_or_default();
        let shown = if has_body { view.response.as_ref() } else { None };
        // Only this warning tells a skipped request from one that got no response.
        let skipped = matches!(view.status, Status::Skipped).then(|| "the request was skipped".to_owned());
        Self {
            name: view.name,
            method,
            url,
            status: view.response.as_ref().map_or(0, |response| response.status),
            duration_ms: view.duration_ms,
            tests: assertions.chain(tests).collect(),
            error: view.error.map(|error| error.message),
            warnings: skipped.into_iter().chain(view.warnings).collect(),
            response_body: shown.map(|response| to_text(&response.body.body).into_owned()),
            response_body_truncated: shown.map(|response| response.body.truncated),
            response_content_type: shown
                .and_then(|response| Some(response.headers.get("content-type")?.as_str()?.to_owned())),
        }
    }
}
