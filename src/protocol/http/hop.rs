//! One request of a chain of redirects, and the headers that are added to it before it is sent.

use std::collections::HashMap;

use url::Url;

use crate::error::{Code, Error, Result};
use crate::model::{Exchange, Payload, Prepared, Scheme};
use crate::net::CookieJar;
use crate::protocol::outgoing::Outgoing;
use crate::protocol::peer::host_of;
use crate::protocol::{Session, auth};

/// These are Bruno's default headers, because servers and tests tell clients apart by them.
const DEFAULT_HEADERS: [(&str, &str); 4] = [
    ("Accept", "application/json, text/plain, */*"),
    ("User-Agent", "bruno-runtime/4.3.0"),
    ("Accept-Encoding", "gzip, compress, deflate, br"),
    ("Connection", "keep-alive"),
];

pub struct Hop<'a> {
    pub request: &'a Prepared,
    /// The written request with its fixed credentials. A redirect changes this and passes it on.
    pub base: Outgoing,
    /// The auth scheme. It is `None` after a redirect to an origin that must not get the credentials.
    pub scheme: Option<&'a Scheme>,
}

impl<'a> Hop<'a> {
    /// `scheme` is the request's auth, with its key files read.
    pub fn first(request: &'a Prepared, scheme: &'a Scheme, exchange: &mut Exchange) -> Self {
        let mut base = Outgoing {
            method: request.method.to_ascii_uppercase(),
            url: request.url.clone(),
            headers: request.headers.clone(),
            body: request.body.clone(),
        };
        base.url.set_fragment(None);
        auth::attach(scheme, request.oauth2_token.clone(), &mut base, exchange);
        base.warn_of_lost_characters(exchange);
        Self { request, base, scheme: Some(scheme) }
    }

    pub fn url(&self) -> &Url {
        &self.base.url
    }

    /// Adds default headers, cookies and signatures. The first finished request is noted in `exchange`.
    pub fn finish(&self, session: Session<'_>, exchange: &mut Exchange) -> Result<Outgoing> {
        let mut outgoing = self.base.clone();
        self.add_defaults(&mut outgoing);
        set_length(&mut outgoing, exchange);
        if let Some(jar) = session.cookies {
            add_cookies(&mut outgoing, jar, exchange);
        }
        if let Some(scheme) = self.scheme {
            auth::sign(scheme, &mut outgoing, exchange)?;
        }
        exchange.sent.get_or_insert_with(|| outgoing.to_sent());
        if !matches!(outgoing.url.scheme(), "http" | "https") {
            let message = format!("an HTTP request cannot go to a `{:.32}:` URL", outgoing.url.scheme());
            let hint = match outgoing.url.scheme() {
                "grpc" | "grpcs" => {
                    "give the request the `type` `grpc-request`, or begin the URL with http:// or https://"
                }
                "ws" | "wss" => "give the request the `type` `ws-request`, or begin the URL with http:// or https://",
                _ => "begin the URL with http:// or https://",
            };
            return Err(Error::new(Code::InvalidRequest, message).hint(hint));
        }
        Ok(outgoing)
    }

    fn add_defaults(&self, outgoing: &mut Outgoing) {
        let is_omitted = |name| self.request.omitted_headers.iter().any(|omitted| omitted.eq_ignore_ascii_case(name));
        let wanted = DEFAULT_HEADERS.into_iter().filter(|(name, _)| !is_omitted(name));
        for (name, value) in wanted.chain([("Host", host_of(self.url()))]) {
            if outgoing.header(name).is_none() {
                outgoing.headers.push((name.to_owned(), value.to_owned()));
            }
        }
    }
}

/// Adds the jar's cookies to the `Cookie` header. A cookie that is written there wins over a stored one.
fn add_cookies(outgoing: &mut Outgoing, jar: &CookieJar, exchange: &mut Exchange) {
    let stored = jar.matching(&outgoing.url);
    if stored.is_empty() {
        return;
    }
    let written = outgoing.header("cookie").unwrap_or_default().trim_matches([' ', ';']);
    let written_values: HashMap<_, _> = written
        .split(';')
        .filter_map(|pair| pair.split_once('='))
        .map(|(name, value)| (name.trim(), value.trim()))
        .collect();
    let mut pairs = Vec::new();
    if !written.is_empty() {
        pairs.push(written.to_owned());
    }
    for cookie in stored {
        match written_values.get(cookie.key.as_str()) {
            None if cookie.key.is_empty() => pairs.push(cookie.value),
            None => pairs.push(format!("{}={}", cookie.key, cookie.value)),
            Some(value) if *value == cookie.value => {}
            Some(_) => exchange.warn(format!(
                "the written `Cookie` header displaced the stored cookie `{}`; remove it there to send the stored one",
                cookie.key
            )),
        }
    }
    outgoing.set_header("Cookie", pairs.join("; "));
}

/// Sets `Content-Length`. A wrong length would cut the body short, or leave the server waiting for the rest.
fn set_length(outgoing: &mut Outgoing, exchange: &mut Exchange) {
    let length = outgoing.body.as_ref().map_or(0, Payload::size);
    if outgoing.header("transfer-encoding").is_some() {
        outgoing.remove_header("content-length");
        return;
    }
    let written = outgoing.header("content-length");
    if written.is_some_and(|written| written.trim().parse() != Ok(length)) {
        exchange.warn(format!("the written `Content-Length` is not the body's length, so {length} was sent"));
    }
    let is_usually_bodiless = matches!(&*outgoing.method, "GET" | "HEAD" | "DELETE" | "OPTIONS" | "TRACE" | "CONNECT");
    if length > 0 || written.is_some() || !is_usually_bodiless {
        outgoing.set_header("Content-Length", length.to_string());
    }
}
