//! A body as a result shows it: JSON, text or base64, and cut to a size.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;
use serde_json::Value;

use crate::model::Response;
use crate::protocol::http::body_text;
use crate::run::mask::Masker;

/// The bytes of a body that are shown. They count in the body as text, or as it is if it is binary.
#[derive(Clone, Copy, Debug)]
pub struct BodyWindow {
    pub offset: usize,
    pub length: usize,
}

impl BodyWindow {
    pub fn first(length: usize) -> Self {
        Self { offset: 0, length }
    }
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Serialize)]
pub struct BodyView {
    pub body: Value,
    pub body_encoding: Option<&'static str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    /// Where the next window begins, if more follows.
    #[serde(skip)]
    pub next_offset: Option<usize>,
}

impl BodyView {
    /// A JSON value, where the body is JSON and fits.
    pub(super) fn of_response(response: &Response, window: BodyWindow, masker: &Masker) -> Self {
        let (text, is_binary) = body_text(response);
        if is_binary {
            return Self::of_binary(&response.body, window, masker);
        }
        let json = (window.offset == 0 && text.len() <= window.length).then(|| serde_json::from_str(&text).ok());
        match json.flatten() {
            Some(value) => Self { body: masker.value(value), body_encoding: None, truncated: false, next_offset: None },
            None => Self::of_text(&text, window, masker),
        }
    }

    pub(super) fn of_request(body: &[u8], length: usize, masker: &Masker) -> Self {
        match str::from_utf8(body) {
            Ok(text) => Self::of_text(text, BodyWindow::first(length), masker),
            Err(_) => Self::of_binary(body, BodyWindow::first(length), masker),
        }
    }

    /// A window ends before a character that it would cut, unless that would leave it empty.
    fn of_text(text: &str, window: BodyWindow, masker: &Masker) -> Self {
        let text = masker.text(text);
        let start = text.floor_char_boundary(window.offset);
        let end = text.floor_char_boundary(start.saturating_add(window.length));
        let end = if end == start && window.length > 0 { text.ceil_char_boundary(start + 1) } else { end };
        Self::of_part(text[start..end].into(), None, start..end, text.len())
    }

    fn of_binary(bytes: &[u8], window: BodyWindow, masker: &Masker) -> Self {
        let bytes = masker.bytes(bytes);
        let start = window.offset.min(bytes.len());
        let end = start.saturating_add(window.length).min(bytes.len());
        Self::of_part(STANDARD.encode(&bytes[start..end]), Some("base64"), start..end, bytes.len())
    }

    fn of_part(part: String, body_encoding: Option<&'static str>, span: std::ops::Range<usize>, whole: usize) -> Self {
        let next_offset = (span.end < whole).then_some(span.end);
        Self { body: part.into(), body_encoding, truncated: span.len() < whole, next_offset }
    }
}
