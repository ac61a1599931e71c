//! Decides which web pages may call. The origin is checked before a request's body is read.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use http::header::{ORIGIN, WWW_AUTHENTICATE};
use http::{HeaderMap, Method, StatusCode};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::errors::refusal;
use crate::config::Config;
use crate::mcp::SESSION_HEADER;

pub struct AllowedOrigins(Vec<String>);

impl AllowedOrigins {
    pub fn new(config: &Config) -> Self {
        Self(config.allowed_origins.iter().map(|origin| origin.trim_end_matches('/').to_owned()).collect())
    }

    fn allow(&self, headers: &HeaderMap) -> bool {
        let is_listed = |origin: &[u8]| self.0.iter().any(|listed| origin.eq_ignore_ascii_case(listed.as_bytes()));
        headers.get_all(ORIGIN).iter().all(|origin| is_listed(origin.as_bytes()))
    }
}

/// Browsers send `Origin`, so this keeps out a web page, even one whose name resolves to this host.
pub async fn require_origin(State(origins): State<Arc<AllowedOrigins>>, request: Request, next: Next) -> Response {
    if origins.allow(request.headers()) {
        return next.run(request).await;
    }
    refusal(StatusCode::FORBIDDEN, "this Origin is not in BRUNO_MCP_ALLOWED_ORIGINS")
}

/// Lets a web page call the daemon and read the answers. This must lie inside [`require_origin`], since it accepts any
/// origin, and outside the check of the token, since a browser's preflight request carries no token.
pub fn cors() -> CorsLayer {
    CorsLayer::new()
        .allow_origin(AllowOrigin::mirror_request())
        .allow_methods([Method::GET, Method::POST, Method::DELETE])
        .allow_headers(AllowHeaders::mirror_request())
        .allow_private_network(true)
        .expose_headers([SESSION_HEADER, WWW_AUTHENTICATE])
        .max_age(Duration::from_secs(600))
}
