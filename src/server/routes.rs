//! The HTTP endpoints.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{DefaultBodyLimit, Path, State};
use axum::middleware::from_fn_with_state;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use http::StatusCode;
use http::header::CONTENT_TYPE;
use serde_json::json;
use tower_http::limit::RequestBodyLimitLayer;
use tower_http::timeout::RequestBodyTimeoutLayer;

use super::auth::{Authenticator, require_token};
use super::errors::refusal;
use super::mcp_route;
use super::origins::{AllowedOrigins, cors, require_origin};
use crate::caller::Caller;
use crate::error::{Code, Error};
use crate::mcp::{Handler, ToolWording};
use crate::model::limits;
use crate::report::Report;
use crate::run::RunView;

/// How long a client may pause while it sends a body.
const BODY_TIMEOUT: Duration = Duration::from_secs(30);

pub fn all(handler: &Handler, authenticator: Authenticator) -> Router {
    let oauth_metadata = authenticator.metadata_routes();
    Router::new()
        .route("/mcp", post(mcp_route::answer))
        .layer((RequestBodyLimitLayer::new(limits::MCP_REQUEST_BYTES), DefaultBodyLimit::disable()))
        .layer(RequestBodyTimeoutLayer::new(BODY_TIMEOUT))
        .route("/metrics", get(metrics))
        .route("/runs/{run_id}/{file}", get(report))
        .layer(from_fn_with_state(Arc::new(authenticator), require_token))
        .route("/healthz", get(health))
        .route("/readyz", get(readiness))
        .merge(oauth_metadata)
        .fallback(async || refusal(StatusCode::NOT_FOUND, "no such route: MCP is at POST /mcp"))
        .layer(cors())
        .layer(from_fn_with_state(Arc::new(AllowedOrigins::new(&handler.app.config)), require_origin))
        .with_state(handler.clone())
}

/// Serves a stored run's report, whatever its size.
async fn report(
    State(handler): State<Handler>,
    Extension(caller): Extension<Caller>,
    Path((run_id, file)): Path<(String, String)>,
) -> Response {
    let Some(report) = file.strip_prefix("report.").and_then(Report::with_extension) else {
        return refusal(StatusCode::NOT_FOUND, "a run has report.html, report.xml and report.json");
    };
    let run = match handler.app.for_caller(caller).runs.find(&run_id).await {
        Ok(run) => run,
        Err(error) => return failure(error),
    };
    match tokio::task::spawn_blocking(move || report.render(&RunView::new(run, Arc::new(ToolWording)))).await {
        Ok(Ok(document)) => ([(CONTENT_TYPE, report.content_type())], document).into_response(),
        _ => refusal(StatusCode::INTERNAL_SERVER_ERROR, "the report cannot be written"),
    }
}

async fn metrics(State(handler): State<Handler>) -> impl IntoResponse {
    ([(CONTENT_TYPE, prometheus_client::encoding::prometheus_text::CONTENT_TYPE)], handler.metrics().await)
}

async fn health(State(handler): State<Handler>) -> impl IntoResponse {
    let version = env!("CARGO_PKG_VERSION");
    if !handler.app.is_healthy().await {
        return (StatusCode::SERVICE_UNAVAILABLE, Json(json!({"status": "the workspace is gone", "version": version})));
    }
    let workspace = handler.app.workspace_info().name;
    (StatusCode::OK, Json(json!({"status": "ok", "workspace": workspace, "version": version})))
}

/// Tells a load balancer whether this replica can serve every call.
async fn readiness(State(handler): State<Handler>) -> Response {
    if handler.app.replicas.check_store().await.is_err() {
        return (StatusCode::SERVICE_UNAVAILABLE, Json(json!({"status": "the store is unavailable"}))).into_response();
    }
    health(State(handler)).await.into_response()
}

fn failure(error: Error) -> Response {
    let status = match error.code {
        Code::Forbidden => StatusCode::FORBIDDEN,
        Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::NOT_FOUND,
    };
    (status, Json(json!({"error": error.worded(&ToolWording)}))).into_response()
}
