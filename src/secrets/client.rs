//! Makes one HTTP call to a provider, and reads its JSON reply.

use std::time::Duration;

use http::StatusCode;
use reqwest::{Request, RequestBuilder};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::{Position, Url};

use super::failure::{Failure, Result};
use crate::config::Config;
use crate::net::{daemon_client, innermost_cause};

const CALL_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_REPLY_BYTES: usize = 8 << 20;
/// A provider that is throttling or briefly unavailable is asked again after each of these pauses.
const RETRY_PAUSES: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];
const RETRIED_STATUSES: [u16; 4] = [429, 502, 503, 504];
const CREDENTIAL_HEADERS: [&str; 3] = ["authorization", "x-vault-token", "x-amz-security-token"];
/// The places in a refusal where the four providers and their OAuth2 servers explain it.
const EXPLANATIONS: [&str; 7] =
    ["/errors/0", "/__type", "/message", "/Message", "/error", "/error/message", "/error_description"];

/// Builds the client, with the operator's TLS and proxy settings. This function blocks.
///
/// Settings that are meant for a test server with a private certificate must not expose or break a login to a cloud,
/// so a cloud's certificate is always verified, and the system's authorities always count for it.
pub fn build_client(config: &Config, is_self_hosted: bool) -> Result<reqwest::Client> {
    let mut builder = daemon_client(config.ca_cert.as_deref())
        .map_err(|error| Failure::new(error.message))?
        .timeout(CALL_TIMEOUT)
        .tls_danger_accept_invalid_certs(is_self_hosted && !config.ssl_verify);
    if is_self_hosted && config.ignore_truststore && config.ca_cert.is_some() {
        // This call keeps the authorities that were added before, and turns off the system's.
        builder = builder.tls_certs_only([]);
    }
    if !config.use_proxy {
        builder = builder.no_proxy();
    }
    builder.build().map_err(|error| Failure::new(format!("cannot set up TLS: {}", root_cause(&error))))
}

/// Sends a request. Any status but a success is a failure, and a redirect is not followed.
pub async fn call<T: DeserializeOwned>(request: RequestBuilder) -> Result<T> {
    let (client, request) = request.build_split();
    let request = request.map_err(|_| Failure::new("a credential holds a character that no HTTP header can carry"))?;
    for pause in RETRY_PAUSES {
        let Some(copy) = request.try_clone() else { break };
        match call_once(&client, copy).await {
            Err(failure) if failure.has_status(&RETRIED_STATUSES) => tokio::time::sleep(pause).await,
            outcome => return outcome,
        }
    }
    call_once(&client, request).await
}

/// Appends segments to a URL's path. Each is percent-encoded, so none can change the host or add a query.
pub fn with_segments<'a>(base: &Url, segments: impl IntoIterator<Item = &'a str>) -> Url {
    let mut url = base.clone();
    if let Ok(mut path) = url.path_segments_mut() {
        path.pop_if_empty().extend(segments);
    }
    url
}

async fn call_once<T: DeserializeOwned>(client: &reqwest::Client, request: Request) -> Result<T> {
    let host = request.url()[Position::BeforeHost..Position::AfterPort].to_owned();
    let headers = request.headers().clone();
    let no_reply = |error: reqwest::Error| {
        Failure::new(format!("the call to {host} failed: {}", root_cause(&error)))
            .hint("check the address, HTTPS_PROXY and NO_PROXY; BRUNO_CA_CERT adds a private certificate authority")
    };

    let mut response = client.execute(request).await.map_err(no_reply)?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(no_reply)? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_REPLY_BYTES {
            return Err(Failure::new(format!("the reply of {host} is larger than {} MiB", MAX_REPLY_BYTES >> 20)));
        }
    }
    if !response.status().is_success() {
        let credentials = CREDENTIAL_HEADERS.iter().filter_map(|name| headers.get(*name)?.to_str().ok());
        let credentials = credentials.map(|value| value.trim_start_matches("Bearer "));
        return Err(refusal(&host, response.status(), &body).without(credentials));
    }
    // The parser's own message is left out, because it may quote a secret.
    serde_json::from_slice(&body)
        .map_err(|_| Failure::new(format!("the reply of {host} is not the JSON that this provider sends")))
}

fn refusal(host: &str, status: StatusCode, body: &[u8]) -> Failure {
    let mut message = format!("{host} answered {status}");
    let reply: Value = serde_json::from_slice(body).unwrap_or_default();
    for explanation in EXPLANATIONS.iter().filter_map(|pointer| reply.pointer(pointer)?.as_str()) {
        message.extend([": ", explanation]);
    }
    let failure = Failure { status: Some(status), ..Failure::new(message) };
    if status.is_redirection() {
        return failure.hint("a redirect is not followed, because the call carries credentials; set the final address");
    }
    failure
}

fn root_cause(error: &reqwest::Error) -> String {
    if error.is_timeout() {
        return format!("no answer came within {} s", CALL_TIMEOUT.as_secs());
    }
    innermost_cause(error)
}
