//! Takes out of a result what a report must not hold, beyond the secrets that every view masks.

use serde_json::{Map, Value};

use crate::model::MASK;
use crate::run::{BodyView, ResultView};

/// Any text under one of these keys is masked, in headers and in JSON bodies.
const SENSITIVE_KEYS: [&str; 19] = [
    "authorization",
    "proxy-authorization",
    "www-authenticate",
    "cookie",
    "set-cookie",
    "api-key",
    "x-api-key",
    "x-auth-token",
    "x-access-token",
    "x-refresh-token",
    "x-id-token",
    "x-csrf-token",
    "x-xsrf-token",
    "session-token",
    "x-session-token",
    "x-jwt-assertion",
    "x-wsse",
    "client-secret",
    "secret-key",
];
const KEPT_SCHEMES: [&str; 2] = ["Bearer ", "Basic "];

/// What the user wants left out of the reports.
#[derive(Default)]
pub struct Omissions {
    pub all_headers: bool,
    /// The letter case of these names does not matter.
    pub headers: Vec<String>,
    pub request_body: bool,
    pub response_body: bool,
}

pub fn redact(mut result: ResultView, omissions: &Omissions) -> ResultView {
    if let Some(request) = &mut result.request {
        redact_headers(&mut request.headers, omissions);
        redact_body(&mut request.body, omissions.request_body);
    }
    if let Some(response) = &mut result.response {
        for headers in response.trailers.iter_mut().chain([&mut response.headers]) {
            redact_headers(headers, omissions);
        }
        redact_body(&mut response.body, omissions.response_body);
        // A transcript holds both what was sent and what was received.
        if omissions.request_body || omissions.response_body {
            response.messages = None;
        }
        for view in response.messages.iter_mut().flatten() {
            mask_sensitive(&mut view.message.data, false);
        }
    }
    for violation in result.contract.iter_mut().flat_map(|contract| &mut contract.violations) {
        let mut keys = violation.pointer.iter().flat_map(|pointer| pointer.split('/'));
        if omissions.response_body || keys.any(is_sensitive) {
            violation.hide_value();
        }
    }
    result
}

fn redact_headers(headers: &mut Map<String, Value>, omissions: &Omissions) {
    headers.retain(|name, value| {
        mask_sensitive(value, is_sensitive(name));
        !omissions.all_headers && !omissions.headers.iter().any(|omitted| omitted.eq_ignore_ascii_case(name))
    });
}

fn redact_body(view: &mut BodyView, is_omitted: bool) {
    if is_omitted {
        *view = BodyView { body: "".into(), body_encoding: None, truncated: false, next_offset: None };
    } else {
        mask_sensitive(&mut view.body, false);
    }
}

fn mask_sensitive(value: &mut Value, is_under_sensitive_key: bool) {
    match value {
        Value::String(text) if is_under_sensitive_key => {
            let has_scheme =
                |scheme: &&str| text.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
            text.truncate(KEPT_SCHEMES.into_iter().find(has_scheme).map_or(0, str::len));
            text.push_str(MASK);
        }
        Value::Array(items) => {
            for item in items {
                mask_sensitive(item, is_under_sensitive_key);
            }
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                mask_sensitive(field, is_under_sensitive_key || is_sensitive(key));
            }
        }
        _ => {}
    }
}

fn is_sensitive(key: &str) -> bool {
    SENSITIVE_KEYS.iter().any(|sensitive| sensitive.eq_ignore_ascii_case(key))
}
