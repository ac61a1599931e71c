//! The route `POST /mcp`. It is stateless, so that any replica can answer any request.
//!
//! The reply to `initialize` carries a session id. It is stored nowhere and never required. It only tells one client's
//! request ids from another's, so that `notifications/cancelled` stops the right call.

use std::sync::Arc;

use axum::Extension;
use axum::body::Bytes;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use http::header::{ACCEPT, CONTENT_TYPE};
use http::request::Parts;
use http::{HeaderValue, Request};
use rmcp::model::CancelledNotificationParam;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::caller::Caller;
use crate::mcp::{Handler, SESSION_HEADER};
use crate::model::limits;

/// A larger message is taken for a tool call, and is not parsed a second time to find its method.
const MAX_INSPECTED_BYTES: usize = 64 << 10;

#[derive(Deserialize)]
struct Message<Params> {
    method: String,
    params: Params,
}

/// Axum reads the body, because rmcp would report a client that stalls as a fault of the server.
pub async fn answer(
    State(handler): State<Handler>,
    Extension(caller): Extension<Caller>,
    mut head: Parts,
    body: Bytes,
) -> Response {
    let handler = handler.for_caller(caller);
    let method = inspect::<IgnoredAny>(&body).map(|message| message.method).unwrap_or_default();
    if method == "notifications/cancelled"
        && let Some(message) = inspect::<CancelledNotificationParam>(&body)
        && let Some(request_id) = message.params.request_id
    {
        handler.cancel(&head.headers, request_id).await;
    }

    // MCP demands these two headers, and a plain `curl -d` does not send them.
    head.headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
    head.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    let response = service(handler).handle(Request::from_parts(head, axum::body::Body::from(body))).await;
    if method == "initialize" && response.status().is_success() {
        return ([(SESSION_HEADER, uuid::Uuid::new_v4().to_string())], response).into_response();
    }
    response.into_response()
}

/// Each request gets a service of its own, so that nothing of one caller's can reach another.
fn service(handler: Handler) -> StreamableHttpService<Handler, NeverSessionManager> {
    // Any `Host` is accepted, because a proxy passes on its own.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts()
        .with_max_request_body_bytes(limits::MCP_REQUEST_BYTES);
    StreamableHttpService::new(move || Ok(handler.clone()), Arc::default(), config)
}

fn inspect<Params: DeserializeOwned>(body: &[u8]) -> Option<Message<Params>> {
    if body.len() > MAX_INSPECTED_BYTES {
        return None;
    }
    serde_json::from_slice(body).ok()
}
