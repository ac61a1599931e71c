//! Holds a response to the run's OpenAPI description.

use tokio::time::timeout_at;

use super::host::ScriptHost;
use super::state::AttemptState;
use crate::blocking::{in_background, offload_if_large};
use crate::error::{Code, Error, Result};
use crate::model::limits::JSON_VALUES;
use crate::model::{Headers, MediaType, RequestKind, json_text};
use crate::protocol::http::body_text;

/// This is about what a parsed JSON value takes, together with the error that it may cause.
const VALUE_BYTES: usize = 200;

/// Does nothing unless the run has a description and an HTTP response came. `is_whole` is false if its body broke off.
pub async fn check(host: &ScriptHost<'_>, state: &mut AttemptState, is_whole: bool) -> Result<()> {
    let (Some(contract), Some(sent), Some(received)) = (&host.scope.contract, &state.result.request, &state.received)
    else {
        return Ok(());
    };
    // A request that a script runs has no result of its own in the run, so nothing would show its violations.
    if host.is_nested() || matches!(state.result.kind, RequestKind::WebSocket | RequestKind::Grpc) {
        return Ok(());
    }
    let (contract, sent, response) = (contract.clone(), sent.clone(), received.response.clone());
    let request_bytes = parsed_bytes(&sent.headers, sent.body.as_deref().unwrap_or_default());
    let reserved = host.bodies.borrow(parsed_bytes(&response.headers, &response.body).max(request_bytes)).await?;
    let checking = in_background(move || {
        let _reserved = reserved;
        let text = is_whole.then(|| body_text(&response).0);
        Ok(contract.check(&sent, &response, text.as_deref()))
    });
    let (result, warnings) = timeout_at(host.deadline, checking).await.map_err(|_| {
        Error::new(Code::Timeout, "the response was not checked against the OpenAPI description in time")
            .hint("the operator can raise BRUNO_REQUEST_TIMEOUT_MS")
    })??;
    state.result.contract = result;
    state.result.warn_all(warnings);
    Ok(())
}

fn parsed_bytes(headers: &Headers, body: &[u8]) -> usize {
    if !MediaType::of(headers).is_json() {
        return 0;
    }
    body.len() + offload_if_large(body.len(), || json_text::count_values(body)).min(JSON_VALUES) * VALUE_BYTES
}
