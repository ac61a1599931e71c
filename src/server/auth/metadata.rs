//! The protected resource metadata of RFC 9728, from which an MCP client learns where to sign in.

use std::sync::Arc;

use axum::routing::get;
use axum::{Json, Router};
use serde::Serialize;

use super::issuer::Issuer;
use crate::caller::Role;

const WELL_KNOWN: &str = "/.well-known/oauth-protected-resource";

pub struct ResourceMetadata {
    /// The document's address as clients see it.
    pub url: String,
    issuer: Arc<Issuer>,
}

#[derive(Serialize)]
struct Document {
    resource: String,
    resource_name: &'static str,
    authorization_servers: [String; 1],
    scopes_supported: [String; 3],
    bearer_methods_supported: [&'static str; 1],
}

impl ResourceMetadata {
    pub fn new(issuer: Arc<Issuer>) -> Self {
        let public_url = &issuer.settings.public_url.parsed;
        let path = format!("{WELL_KNOWN}{}", public_url.path().trim_end_matches('/'));
        Self { url: format!("{}{path}", public_url.origin().ascii_serialization()), issuer }
    }

    /// Any suffix is answered, because a proxy may or may not have cut a part of the public path.
    pub fn routes<S: Clone + Send + Sync + 'static>(&self) -> Router<S> {
        let issuer = self.issuer.clone();
        let document = get(move || std::future::ready(Json(Document::of(&issuer))));
        Router::new().route(WELL_KNOWN, document.clone()).route(&format!("{WELL_KNOWN}/{{*path}}"), document)
    }
}

impl Document {
    fn of(issuer: &Issuer) -> Self {
        Self {
            resource: issuer.settings.public_url.text.clone(),
            resource_name: env!("CARGO_PKG_NAME"),
            authorization_servers: [issuer.name()],
            scopes_supported: scopes(),
            bearer_methods_supported: ["header"],
        }
    }
}

/// Returns the scope of each role, lowest first.
pub fn scopes() -> [String; 3] {
    Role::ALL.map(Role::scope)
}
