//! Checks the media type and the JSON of a body.

use std::sync::Arc;

use serde::de::IgnoredAny;

use super::findings::Findings;
use super::json_schema::{CompiledSchemas, Outcome, check_value};
use crate::model::limits::{JSON_VALUES, NESTING};
use crate::model::{ContractRule, MediaType, Response, Sent, header, json_text};
use crate::openapi::media::find_media;
use crate::openapi::operation::{Media, Operation, ResponseSpec};
use crate::openapi::schema::{Direction, Schema};

pub fn check_response(
    schemas: &Arc<CompiledSchemas>,
    described: &ResponseSpec,
    method: &str,
    response: &Response,
    text: Option<&str>,
    findings: &mut Findings,
) {
    if described.content.is_empty() || matches!(response.status, 100..200 | 204 | 205 | 304) {
        return;
    }
    let (actual, is_head) = (MediaType::of(&response.headers), method == "HEAD");
    if text == Some("") && !is_head && response.stream.is_none() {
        let message = format!("the body is empty, and one is described for the status {}", described.status);
        return findings.violate(ContractRule::Body, message);
    }
    let Some(media) = find_media(&described.content, &actual) else {
        let listed = Vec::from_iter(described.content.iter().map(|media| media.media_type.as_str())).join("` or `");
        let message = match actual.essence() {
            "" if is_head => return,
            "" => format!("there is no `Content-Type`, and `{listed}` is described"),
            // The header is quoted as it came, because a secret in another letter case would not be masked.
            _ => format!("the media type {} is not `{listed}`", quoted_content_type(response)),
        };
        return findings.violate(ContractRule::ContentType, message);
    };
    let (Some(text), false) = (text, is_head) else { return };
    if !actual.is_json() {
        // Under a range such as `*/*`, a login page in place of the JSON would otherwise go unnoticed.
        let is_structured =
            matches!(Schema::at(&schemas.description, media.schema.as_ref()).kind(), "object" | "array");
        if is_structured && matches!(actual.essence(), "" | "text/html" | "text/plain") {
            findings.warn("the body is not sent as JSON, so it is not checked against its schema".to_owned());
        }
        return;
    }
    match check_json(schemas, media, Direction::Response, text) {
        Ok(outcome) => {
            findings.warnings.extend(outcome.warnings("the body"));
            findings.violate_schema(outcome);
        }
        Err(cause) => findings.violate(ContractRule::Body, format!("the body is not valid JSON: {cause}")),
    }
}

/// Warns if the server accepted a JSON body that breaks its schema.
pub fn check_request(
    schemas: &Arc<CompiledSchemas>,
    operation: &Operation,
    sent: &Sent,
    status: u16,
    findings: &mut Findings,
) {
    let (Some(described), Some(body)) = (&operation.body, &sent.body) else { return };
    let actual = MediaType::of(&sent.headers);
    let Some(media) = find_media(&described.content, &actual) else { return };
    if !actual.is_json() || body.is_empty() || sent.is_body_cut {
        return;
    }
    let accepted = format!("the server answered {status} to a request whose body");
    match check_json(schemas, media, Direction::Request, &encoding_rs::UTF_8.decode(body).0) {
        Ok(outcome) => {
            if let Some(first) = outcome.faults.first() {
                let place = if first.pointer.is_empty() { "it" } else { &first.pointer };
                let more = match outcome.faults.len() - 1 + outcome.more_faults {
                    0 => String::new(),
                    count => format!(" (and {count} more)"),
                };
                findings.warn(format!("{accepted} breaks its schema: {place} {}{more}", first.predicate));
            }
            findings.warnings.extend(outcome.warnings("the request's body"));
        }
        Err(cause) => findings.warn(format!("{accepted} is not valid JSON: {cause}")),
    }
}

/// Fails only if the text is not JSON.
fn check_json(
    schemas: &Arc<CompiledSchemas>,
    media: &Media,
    direction: Direction,
    text: &str,
) -> serde_json::Result<Outcome> {
    // The schema of a file describes its bytes, whatever they hold.
    let schema = Schema::at(&schemas.description, media.schema.as_ref());
    let is_file = schema.is_file() && matches!(schema.kind(), "string" | "file");
    let (Some(place), false) = (&media.schema, is_file) else {
        return serde_json::from_str(text).map(|IgnoredAny| Outcome::default());
    };
    match json_text::parse_bounded(text) {
        Some(value) => Ok(check_value(schemas, place, direction, &value)),
        None => serde_json::from_str(text).map(|IgnoredAny| {
            Outcome::unchecked(format!(
                "it has over {JSON_VALUES} values or {NESTING} levels, or an unpaired surrogate"
            ))
        }),
    }
}

fn quoted_content_type(response: &Response) -> String {
    const MAX_BYTES: usize = 200;
    match header(&response.headers, "content-type") {
        Some(text) if text.len() <= MAX_BYTES => format!("`{text}`"),
        _ => "of the response".to_owned(),
    }
}
