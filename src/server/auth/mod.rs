//! Finds the caller of a request from its bearer token, before the request's body is read.
//!
//! A token is either one that the operator has listed (`listed`), or a JWT (`jwt`, `claims`) that the operator's
//! `issuer` has signed with one of its `keys`. `discovery` fetches those keys, and `metadata` tells clients where to
//! sign in.

mod claims;
mod discovery;
mod issuer;
mod jwt;
mod keys;
mod listed;
mod metadata;
mod metrics;
mod rejection;

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use http::HeaderMap;
use http::header::AUTHORIZATION;
use prometheus_client::metrics::counter::Counter;

use self::issuer::Issuer;
use self::listed::ListedTokens;
use self::metadata::ResourceMetadata;
pub use self::metrics::AuthMetrics;
use self::rejection::Rejection;
use crate::caller::Caller;
use crate::config::Config;

pub struct Authenticator {
    listed: ListedTokens,
    issuer: Option<Arc<Issuer>>,
    metadata: Option<ResourceMetadata>,
    tokens_refused: Counter,
}

impl Authenticator {
    /// Also starts the tasks that keep the tokens file and the issuer's keys up to date.
    pub fn start(config: &Arc<Config>, metrics: AuthMetrics) -> Self {
        let issuer =
            config.oidc.clone().map(|settings| Issuer::start(settings, config.clone(), metrics.issuer_available));
        Self {
            listed: ListedTokens::start(config, metrics.tokens_file_valid),
            metadata: issuer.clone().map(ResourceMetadata::new),
            issuer,
            tokens_refused: metrics.tokens_refused,
        }
    }

    /// Returns the routes that tell a client where to get a token. There are none without an issuer.
    pub fn metadata_routes<S: Clone + Send + Sync + 'static>(&self) -> Router<S> {
        self.metadata.as_ref().map_or_else(Router::new, ResourceMetadata::routes)
    }

    async fn identify(&self, headers: &HeaderMap) -> Result<Caller, Rejection> {
        let token = bearer_token(headers).ok_or(Rejection::NoToken)?;
        if let Some(caller) = self.listed.find(token) {
            return Ok(caller);
        }
        match &self.issuer {
            Some(issuer) => issuer.identify(token).await,
            None => Err(Rejection::UnknownToken),
        }
    }
}

/// Adds the [`Caller`] to the request's extensions, or refuses the request.
pub async fn require_token(
    State(authenticator): State<Arc<Authenticator>>,
    mut request: Request,
    next: Next,
) -> Response {
    match authenticator.identify(request.headers()).await {
        Ok(caller) => {
            request.extensions_mut().insert(caller);
            next.run(request).await
        }
        Err(rejection) => {
            // An OAuth client's first request has no token, and that is no fault.
            if rejection != Rejection::NoToken {
                authenticator.tokens_refused.inc();
            }
            rejection.response(authenticator.metadata.as_ref())
        }
    }
}

fn bearer_token(headers: &HeaderMap) -> Option<&[u8]> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.as_bytes().split_at_checked(7)?;
    scheme.eq_ignore_ascii_case(b"Bearer ").then(|| token.trim_ascii())
}
