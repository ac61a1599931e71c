//! Follows redirects ourselves, so that every hop meets the guard and credentials stay with their origin.

use std::time::Duration;

use http::header::LOCATION;
use http_body_util::{BodyExt, Limited};
use url::Url;

use super::hop::Hop;
use super::{Arrival, host_of};
use crate::error::{Code, Error, Result};
use crate::model::{Exchange, Redirect, Scheme};
use crate::net::Reply;
use crate::protocol::{Session, auth};

/// Whatever `settings.maxRedirects` says, since every hop is kept.
pub const MOST_REDIRECTS: u64 = 1000;

pub async fn follow(hop: &mut Hop<'_>, session: Session<'_>, exchange: &mut Exchange) -> Result<Arrival> {
    let mut redirects = Vec::new();
    loop {
        let reply = hop.send(session, exchange).await?;
        let status = reply.status().as_u16();
        let Some(location) = next_location(hop, &reply, redirects.len(), exchange)? else {
            return Ok(Arrival { reply, url: hop.url().clone(), redirects });
        };
        let from = hop.url().to_string();
        advance(hop, status, location, exchange);
        redirects.push(Redirect { status, url: from, location: hop.url().to_string() });
        release(reply).await;
    }
}

/// Where to go next, or `None` if `reply` is the response.
fn next_location(hop: &Hop<'_>, reply: &Reply, followed: usize, exchange: &mut Exchange) -> Result<Option<Url>> {
    let status = reply.status().as_u16();
    let (301..=303 | 307 | 308, Some(limit), Some(location)) =
        (status, hop.request.max_redirects, reply.headers().get(LOCATION))
    else {
        return Ok(None);
    };
    if followed as u64 >= limit.min(MOST_REDIRECTS) {
        exchange.warn(format!(
            "the limit of {followed} redirects was reached, so the response is a {status}; `settings.maxRedirects` sets it"
        ));
        return Ok(None);
    }
    let location = hop.url().join(&String::from_utf8_lossy(location.as_bytes())).ok();
    let location = location.filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
        Error::new(Code::Connection, format!("{} redirected to something that is no HTTP URL", host_of(hop.url())))
            .hint("set `settings.followRedirects` to false to see the redirect itself")
    })?;
    Ok(Some(location))
}

pub fn advance(hop: &mut Hop<'_>, status: u16, mut location: Url, exchange: &mut Exchange) {
    if location.origin() != hop.url().origin() {
        leave_origin(hop, &location, exchange);
    }
    let carried = &mut hop.carried;
    if status <= 303 {
        if carried.method != "HEAD" {
            "GET".clone_into(&mut carried.method);
        }
        carried.body = None;
        for name in ["content-type", "content-length", "transfer-encoding"] {
            carried.remove_header(name);
        }
    }
    location.set_fragment(None);
    carried.url = location;
    auth::attach_url_login(carried, &mut exchange.credentials);
}

fn leave_origin(hop: &mut Hop<'_>, location: &Url, exchange: &mut Exchange) {
    let destination = location.origin().ascii_serialization();
    hop.carried.remove_header("host");
    hop.carried.headers.retain(|(name, _)| !name.to_ascii_lowercase().starts_with("x-amz-"));
    if hop.carried.remove_header("cookie") {
        exchange.warn(format!("the written `Cookie` header did not follow the redirect to {destination}"));
    }
    if hop.scheme.take_if(|scheme| matches!(scheme, Scheme::AwsV4(_))).is_some() {
        exchange.warn(format!("the redirect to {destination} was followed without an AWS signature"));
    }
    if !hop.request.forward_authorization && leave_credentials(hop) {
        exchange.warn(format!(
            "credentials did not follow the redirect to {destination}; \
             set `settings.forwardAuthorizationHeader` to true to send them there"
        ));
    }
}

/// Returns whether there were any.
fn leave_credentials(hop: &mut Hop<'_>) -> bool {
    let scheme = hop.scheme.take().unwrap_or(&Scheme::None);
    let mut had_any = *scheme != Scheme::None;
    for name in ["authorization", "proxy-authorization"].into_iter().chain(auth::own_header(scheme)) {
        had_any |= hop.carried.remove_header(name);
    }
    had_any
}

/// Reads a short body that nobody wants to its end, so that its connection can be used again.
pub async fn release(reply: Reply) {
    const WORTH_READING: usize = 256 << 10;
    const WORTH_WAITING: Duration = Duration::from_millis(250);
    let _ = tokio::time::timeout(WORTH_WAITING, Limited::new(reply.into_body(), WORTH_READING).collect()).await;
}
