//! The protected resource metadata of RFC 9728, from which an MCP client learns where to sign in.

use axum::routing::get;
use axum::{Json, Router};
use serde::Serialize;

use crate::caller::Role;
use crate::config::OidcSettings;

const WELL_KNOWN: &str = "/.well-known/oauth-protected-resource";

pub struct ResourceMetadata {
    /// The document's address as clients see it.
    pub url: String,
    document: Document,
}

#[derive(Clone, Serialize)]
struct Document {
    resource: String,
    resource_name: &'static str,
    authorization_servers: [String; 1],
    scopes_supported: [String; 3],
    bearer_methods_supported: [&'static str; 1],
}

impl ResourceMetadata {
    pub fn new(settings: &OidcSettings) -> Self {
        let public_url = &settings.public_url.parsed;
        let path = format!("{WELL_KNOWN}{}", public_url.path().trim_end_matches('/'));
        let document = Document {
            resource: settings.public_url.text.clone(),
            resource_name: env!("CARGO_PKG_NAME"),
            authorization_servers: [settings.issuer.text.clone()],
            scopes_supported: scopes(),
            bearer_methods_supported: ["header"],
        };
        Self { url: format!("{}{path}", public_url.origin().ascii_serialization()), document }
    }

    /// Any suffix is answered, because a proxy may or may not have cut a part of the public path.
    pub fn routes<S: Clone + Send + Sync + 'static>(&self) -> Router<S> {
        let document = get(Json(self.document.clone()));
        Router::new().route(WELL_KNOWN, document.clone()).route(&format!("{WELL_KNOWN}/{{*path}}"), document)
    }
}

/// Returns the scope of each role, lowest first.
pub fn scopes() -> [String; 3] {
    Role::ALL.map(Role::scope)
}
