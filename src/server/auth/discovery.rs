//! Fetches an issuer's keys from the address in its discovery document.

use std::sync::Arc;
use std::time::Duration;

use http::StatusCode;
use http_body_util::{BodyExt, Limited};
use reqwest::{Client, Response};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::keys::PublicKey;
use crate::blocking::in_background;
use crate::config::{Config, OidcUrl, is_loopback};
use crate::error::{Code, Error, Result};
use crate::net::{daemon_client, innermost_cause};

/// Callers may be waiting, so the document and the keys together must arrive in this time.
const TIMEOUT: Duration = Duration::from_secs(4);
const MAX_DOCUMENT_BYTES: usize = 1 << 20;

pub struct PublishedKeys {
    /// The issuer's name as its tokens spell it, which may differ from the setting by a final `/`.
    pub issuer: String,
    pub keys: Vec<PublicKey>,
}

#[derive(Deserialize)]
struct DiscoveryDocument {
    issuer: String,
    jwks_uri: String,
}

#[derive(Deserialize)]
struct KeySet {
    keys: Vec<Value>,
}

pub async fn fetch_keys(issuer: &OidcUrl, config: Arc<Config>) -> Result<PublishedKeys> {
    let is_local = is_loopback(&issuer.parsed);
    let client = in_background(move || build_client(&config, is_local)).await?;
    let fetched = tokio::time::timeout(TIMEOUT, fetch_with(&client, issuer)).await;
    fetched.map_err(|_| failure(format!("no answer came within {} s", TIMEOUT.as_secs())))?
}

/// `BRUNO_SSL_VERIFY` is ignored, because whoever can pose as the issuer can let anyone in.
fn build_client(config: &Config, is_local: bool) -> Result<Client> {
    let mut builder = daemon_client(config.ca_cert.as_deref())?;
    if is_local || !config.use_proxy {
        builder = builder.no_proxy();
    }
    builder.build().map_err(|error| failure(format!("cannot set up TLS: {}", innermost_cause(&error))))
}

async fn fetch_with(client: &Client, issuer: &OidcUrl) -> Result<PublishedKeys> {
    let document = discover(client, &issuer.parsed).await?;
    if document.issuer.trim_end_matches('/') != issuer.text.trim_end_matches('/') {
        return Err(failure(format!("its discovery document names another issuer, `{:.200}`", document.issuer)));
    }
    let is_safe = |url: &Url| url.scheme() == "https" || (is_loopback(url) && is_loopback(&issuer.parsed));
    let Some(keys_url) = Url::parse(&document.jwks_uri).ok().filter(is_safe) else {
        return Err(failure(format!("its `jwks_uri` must be an https URL, and is `{:.200}`", document.jwks_uri)));
    };
    let set: KeySet = read_json(get(client, keys_url.as_str()).await?).await?;
    Ok(PublishedKeys { issuer: document.issuer, keys: set.keys.into_iter().filter_map(PublicKey::from_jwk).collect() })
}

/// MCP lets an issuer publish the document of OpenID Connect, or the one of RFC 8414.
async fn discover(client: &Client, issuer: &Url) -> Result<DiscoveryDocument> {
    let (origin, path) = (issuer.origin().ascii_serialization(), issuer.path().trim_end_matches('/'));
    let mut response = get(client, &format!("{origin}{path}/.well-known/openid-configuration")).await?;
    if response.status() == StatusCode::NOT_FOUND {
        response = get(client, &format!("{origin}/.well-known/oauth-authorization-server{path}")).await?;
    }
    read_json(response).await
}

async fn get(client: &Client, url: &str) -> Result<Response> {
    client
        .get(url)
        .send()
        .await
        .map_err(|error| failure(format!("the call to {url} failed: {}", innermost_cause(&error))))
}

async fn read_json<T: DeserializeOwned>(response: Response) -> Result<T> {
    let url = response.url().clone();
    if !response.status().is_success() {
        return Err(failure(format!("{url} answered {}", response.status())));
    }
    let body = Limited::new(reqwest::Body::from(response), MAX_DOCUMENT_BYTES).collect().await;
    let body = body.map_err(|cause| failure(format!("the reply of {url} cannot be read: {cause}")))?.to_bytes();
    serde_json::from_slice(&body).map_err(|cause| failure(format!("{url} did not send the expected JSON: {cause}")))
}

fn failure(message: String) -> Error {
    Error::new(Code::Unavailable, message)
}
