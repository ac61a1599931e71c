//! NTLM over HTTP. It authenticates a connection, not a request, so the handshake gets one of its own.

mod message;

use base64::prelude::*;
use http_body_util::BodyExt;

use self::message::Challenge;
use super::challenges;
use crate::error::{Code, Error, Result};
use crate::model::{Exchange, Ntlm};
use crate::net::Reply;
use crate::protocol::Session;
use crate::protocol::http::{Hop, host_of, release, transmit};

pub async fn answer(
    fields: &Ntlm,
    refusal: Reply,
    hop: &Hop<'_>,
    session: Session<'_>,
    exchange: &mut Exchange,
) -> Result<Reply> {
    let host = host_of(hop.url());
    if offered_token(&refusal).is_none() {
        exchange.warn(format!("{host} did not offer NTLM, so no credentials were sent"));
        return Ok(refusal);
    }
    release(refusal).await;
    let mut request = hop.finish(session, exchange)?;
    let mut line = session.network.open_line(&request.url, session.route, &mut exchange.warnings).await?;

    request.set_header("Authorization", format!("NTLM {}", BASE64_STANDARD.encode(message::negotiate())));
    let reply = transmit(&request, Some(&mut line), session, exchange).await?;
    let Some(token) = offered_token(&reply).filter(|token| !token.is_empty()) else { return Ok(reply) };
    let challenge = BASE64_STANDARD.decode(token).ok().and_then(|bytes| Challenge::parse(&bytes));
    let proof = challenge.and_then(|challenge| challenge.authenticate(fields, rand::random(), jiff::Timestamp::now()));
    let proof =
        proof.ok_or_else(|| Error::new(Code::Auth, format!("the NTLM challenge of {host} cannot be answered")))?;
    // The line is free again only once this body is read, however long that takes.
    let mut body = reply.into_body();
    while let Some(Ok(_)) = body.frame().await {}

    let proof = BASE64_STANDARD.encode(proof);
    request.set_header("Authorization", format!("NTLM {proof}"));
    exchange.credentials.push(proof);
    transmit(&request, Some(&mut line), session, exchange).await
}

/// What follows `NTLM` among the reply's challenges: nothing at first, then a message in base64.
fn offered_token(reply: &Reply) -> Option<&str> {
    challenges(reply).flat_map(|header| header.split(',')).find_map(|challenge| {
        let mut words = challenge.split_whitespace();
        words.next()?.eq_ignore_ascii_case("NTLM").then(|| words.next().unwrap_or_default())
    })
}
