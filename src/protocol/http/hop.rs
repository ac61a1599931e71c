//! One request of a chain of redirects: what is added to it, and how it is sent.

use std::collections::HashMap;

use http::header::SET_COOKIE;
use url::Url;

use super::{Outgoing, host_of, latin1_text};
use crate::error::Result;
use crate::model::{Exchange, Prepared, Scheme};
use crate::net::{CookieJar, Line, Reply};
use crate::protocol::{Session, auth};

/// Bruno's own, since servers and tests tell clients apart by them.
const DEFAULT_HEADERS: [(&str, &str); 4] = [
    ("Accept", "application/json, text/plain, */*"),
    ("User-Agent", "bruno-runtime/4.3.0"),
    ("Accept-Encoding", "gzip, compress, deflate, br"),
    ("Connection", "keep-alive"),
];

pub struct Hop<'a> {
    pub request: &'a Prepared,
    /// What a redirect hands on: the written request with its fixed credentials.
    pub carried: Outgoing,
    /// `None` once the credentials have been left behind.
    pub scheme: Option<&'a Scheme>,
}

impl<'a> Hop<'a> {
    pub fn first(request: &'a Prepared, token: Option<String>, exchange: &mut Exchange) -> Self {
        let mut carried = Outgoing {
            method: request.method.to_ascii_uppercase(),
            url: request.url.clone(),
            headers: request.headers.clone(),
            body: request.body.clone(),
        };
        carried.url.set_fragment(None);
        auth::attach(&request.auth, token, &mut carried, exchange);
        carried.warn_of_lost_characters(exchange);
        Self { request, carried, scheme: Some(&request.auth) }
    }

    pub fn url(&self) -> &Url {
        &self.carried.url
    }

    /// Sends the request, and again if the reply is a challenge that the scheme can answer.
    pub async fn send(&self, session: Session<'_>, exchange: &mut Exchange) -> Result<Reply> {
        let reply = transmit(&self.finish(session, exchange)?, None, session, exchange).await?;
        match self.scheme {
            Some(scheme) if reply.status() == http::StatusCode::UNAUTHORIZED => {
                Box::pin(auth::answer(scheme, reply, self, session, exchange)).await
            }
            _ => Ok(reply),
        }
    }

    /// The request as it goes out. The first one is noted in `exchange`.
    pub fn finish(&self, session: Session<'_>, exchange: &mut Exchange) -> Result<Outgoing> {
        let mut outgoing = self.carried.clone();
        self.add_defaults(&mut outgoing);
        set_length(&mut outgoing, exchange);
        if let Some(jar) = session.cookies {
            add_cookies(&mut outgoing, jar, exchange);
        }
        if let Some(scheme) = self.scheme {
            auth::sign(scheme, &mut outgoing, session, exchange)?;
        }
        exchange.sent.get_or_insert_with(|| outgoing.to_sent());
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

/// Sends `outgoing` as it is, on `line` if there is one, and stores the reply's cookies.
pub async fn transmit(
    outgoing: &Outgoing,
    line: Option<&mut Line>,
    session: Session<'_>,
    exchange: &mut Exchange,
) -> Result<Reply> {
    let request = outgoing.to_wire()?;
    let reply = match line {
        Some(line) => line.send(request).await?,
        None => session.network.send(request, session.route, &mut exchange.warnings).await?,
    };
    if let Some(jar) = session.cookies {
        for value in reply.headers().get_all(SET_COOKIE) {
            jar.receive(&outgoing.url, &latin1_text(value.as_bytes()));
        }
    }
    Ok(reply)
}

/// Adds the jar's cookies to the written ones, which win.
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
    let mut pairs = Vec::from_iter((!written.is_empty()).then(|| written.to_owned()));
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

/// A wrong length would cut the body short, or leave the server waiting for the rest.
fn set_length(outgoing: &mut Outgoing, exchange: &mut Exchange) {
    let length = outgoing.body_bytes().len();
    let written = outgoing.header("content-length").map(|written| written.trim().parse() == Ok(length));
    if outgoing.header("transfer-encoding").is_some() {
        outgoing.remove_header("content-length");
        return;
    }
    if written == Some(false) {
        exchange.warn(format!("the written `Content-Length` is not the body's length, so {length} was sent"));
    }
    let needs_none = || matches!(&*outgoing.method, "GET" | "HEAD" | "DELETE" | "OPTIONS" | "TRACE" | "CONNECT");
    if length > 0 || written.is_some() || !needs_none() {
        outgoing.set_header("Content-Length", length.to_string());
    }
}
