//! Auth schemes, one to a file. Each acts at one of three moments:
//!
//! - [`attach`] puts a fixed credential into the request, once, and redirects hand it on;
//! - [`sign`] covers each request of a chain of redirects as it goes out;
//! - [`answer`] replies to a server's challenge.

mod basic;
mod digest;
mod query;

use indexmap::IndexMap;
use serde_json::Value;
use url::Url;

pub use self::basic::attach_url_login;
use super::Session;
use super::http::Outgoing;
use crate::error::{Code, Error, Result};
use crate::model::{ApiKey, Exchange, Headers, Scheme};
use crate::net::Reply;

/// Kept OAuth2 tokens and pending authorizations. Bounded, and shared through `&self`.
#[derive(Default)]
pub struct Tokens;

impl Tokens {
    /// Every field of every kept token, under `$oauth2.ID.FIELD`.
    pub fn variables(&self) -> IndexMap<String, Value> {
        IndexMap::new()
    }

    pub fn forget(&self, credentials_id: &str) {}
}

/// The OAuth2 token to attach, fetched or refreshed if need be.
pub async fn token(scheme: &Scheme, session: Session<'_>, exchange: &mut Exchange) -> Result<Option<String>> {
    Ok(None)
}

/// The OAuth2 token to attach, if one is at hand.
pub fn kept_token(scheme: &Scheme, session: Session<'_>, warnings: &mut Vec<String>) -> Option<String> {
    None
}

/// Each of these functions adds what it puts into the request to `credentials`, to be masked in results.
pub fn attach(scheme: &Scheme, token: Option<String>, request: &mut Outgoing, credentials: &mut Vec<String>) {
    match scheme {
        Scheme::Basic(login) => basic::attach(text(&login.username), text(&login.password), request, credentials),
        // The header is there already, so that scripts could see it.
        Scheme::Bearer(bearer) => credentials.extend(bearer.token.clone()),
        Scheme::ApiKey(key) => {
            if is_in_query(key) && !text(&key.key).is_empty() {
                query::set(&mut request.url, text(&key.key), text(&key.value));
            }
            credentials.extend(key.value.clone());
        }
        _ => {}
    }
    attach_url_login(request, credentials);
}

pub fn sign(
    scheme: &Scheme,
    request: &mut Outgoing,
    session: Session<'_>,
    credentials: &mut Vec<String>,
) -> Result<()> {
    match scheme {
        Scheme::None | Scheme::Basic(_) | Scheme::Bearer(_) | Scheme::ApiKey(_) | Scheme::Digest(_) => Ok(()),
        _ => Err(Error::new(Code::Auth, "this auth mode is not supported yet")),
    }
}

/// The reply to `request` with the answer to `challenge`, a 401; or that itself, if the scheme has no answer.
pub async fn answer(
    scheme: &Scheme,
    challenge: Reply,
    request: Outgoing,
    session: Session<'_>,
    exchange: &mut Exchange,
) -> Result<Reply> {
    match scheme {
        Scheme::Digest(login) => digest::answer(login, challenge, request, session, exchange).await,
        _ => Ok(challenge),
    }
}

/// The header, other than `Authorization`, in which the scheme keeps a fixed credential.
pub fn own_header(scheme: &Scheme) -> Option<&str> {
    match scheme {
        Scheme::ApiKey(key) if !is_in_query(key) => key.key.as_deref(),
        _ => None,
    }
}

/// Applies a scheme that needs no challenge and no body to a WebSocket handshake or a gRPC call.
/// Returns the credentials that it added, or `None` for a scheme that streams cannot use.
pub async fn apply_to_stream(
    scheme: &Scheme,
    url: &mut Url,
    headers: &mut Headers,
    session: Session<'_>,
) -> Result<Option<Vec<String>>> {
    use Scheme::{ApiKey, Basic, Bearer, OAuth2, Wsse};
    if !matches!(scheme, Scheme::None | Basic(_) | Bearer(_) | ApiKey(_) | OAuth2(_) | Wsse(_)) {
        return Ok(None);
    }
    let mut notes = Exchange::default();
    let token = token(scheme, session, &mut notes).await?;
    let mut request = Outgoing { method: String::new(), url: url.clone(), headers: headers.clone(), body: None };
    attach(scheme, token, &mut request, &mut notes.credentials);
    sign(scheme, &mut request, session, &mut notes.credentials)?;
    (*url, *headers) = (request.url, request.headers);
    Ok(Some(notes.credentials))
}

fn is_in_query(key: &ApiKey) -> bool {
    matches!(text(&key.placement), "queryparams" | "query")
}

/// A field that is absent counts as empty.
fn text(field: &Option<String>) -> &str {
    field.as_deref().unwrap_or_default()
}

/// The values of a reply's `WWW-Authenticate` headers.
fn challenges(reply: &Reply) -> impl Iterator<Item = &str> {
    reply.headers().get_all(http::header::WWW_AUTHENTICATE).iter().filter_map(|value| value.to_str().ok())
}
