//! Downloads a document, such as an API description, through the outbound guard.

use url::Url;

use super::http::{body_text, send};
use crate::blocking::offload_if_large;
use crate::error::{Code, Error, Result};
use crate::model::limits::FILE_BYTES;
use crate::model::{Prepared, Scheme};
use crate::protocol::Session;
use crate::protocol::peer::host_of;

const MAX_REDIRECTS: u64 = 5;

pub struct Download {
    pub text: String,
    /// This is the URL that answered, after any redirects.
    pub url: Url,
}

/// Sends a GET request without cookies. A status other than 2xx is an error.
pub async fn download(url: &str, session: Session<'_>) -> Result<Download> {
    let url = Url::parse(url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
        Error::new(Code::InvalidArgument, "the URL to download is no HTTP URL")
            .hint("it must begin with http:// or https://")
    })?;
    let request = Prepared {
        method: "GET".to_owned(),
        url,
        headers: vec![("Accept".to_owned(), "application/json, application/yaml, */*".to_owned())],
        omitted_headers: Vec::new(),
        body: None,
        messages: Vec::new(),
        auth: Scheme::None,
        oauth2_token: None,
        timeout: None,
        max_redirects: Some(MAX_REDIRECTS),
        forward_authorization: false,
    };
    let max_response_bytes = session.max_response_bytes.min(FILE_BYTES);
    let exchange = Box::pin(send(&request, Session { cookies: None, max_response_bytes, ..session })).await;
    if let Some(error) = exchange.error {
        return Err(error);
    }
    let response = exchange.response.unwrap_or_default();
    if !(200..300).contains(&response.status) {
        let (host, path) = (host_of(&request.url), request.url.path());
        let code = if matches!(response.status, 401 | 403) { Code::Auth } else { Code::NotFound };
        return Err(Error::new(code, format!("{host} answered `{path:.200}` with HTTP {}", response.status))
            .hint("check the URL; if it needs credentials, save the document as a file"));
    }
    let text = offload_if_large(response.body.len(), || body_text(&response).0.into_owned());
    Ok(Download { text, url: Url::parse(&response.url).unwrap_or(request.url) })
}

/// Returns the URL that `location` is, unless it is a path. As in a request, a URL with a port may leave out `http://`.
pub fn as_url(location: &str) -> Option<String> {
    if location.contains("://") {
        return Some(location.to_owned());
    }
    let (_, port) = location.split('/').next()?.rsplit_once(':')?;
    port.parse::<u16>().is_ok().then(|| format!("http://{location}"))
}
