//! A body as a result shows it: JSON, text or base64, and cut to a size.

use std::borrow::Cow;
use std::ops::Range;

use base64::prelude::*;
use serde::Serialize;
use serde_json::Value;

use crate::model::{BinaryEncoding, Response, json_text};
use crate::protocol::http::body_text;
use crate::run::mask::Masker;

/// A body is masked this far past its window, so that a secret across the window's end is still found.
const MASKING_MARGIN: usize = 32 << 10;

/// The bytes of a body that are shown. They count in the masked text, or in the masked bytes of a binary body.
#[derive(Clone, Copy, Debug)]
pub struct BodyWindow {
    pub offset: usize,
    pub length: usize,
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Serialize)]
pub struct BodyView {
    pub body: Value,
    pub body_encoding: Option<BinaryEncoding>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    /// The next window begins here, if more follows.
    #[serde(skip)]
    pub next_offset: Option<usize>,
}

/// A stored body. `is_cut` says that only its beginning was kept.
#[derive(Clone, Copy)]
pub(super) struct StoredBody<'a> {
    pub bytes: &'a [u8],
    pub is_cut: bool,
}

impl BodyWindow {
    pub fn first(length: usize) -> Self {
        Self { offset: 0, length }
    }

    pub fn whole() -> Self {
        Self::first(usize::MAX)
    }
}

impl BodyView {
    /// The body is shown as a JSON value if it is JSON and fits the window.
    pub(super) fn of_response(response: &Response, is_cut: bool, window: BodyWindow, masker: &Masker) -> Self {
        let (text, is_binary) = body_text(response);
        if is_binary {
            return Self::of_binary(StoredBody { bytes: &response.body, is_cut }, window, masker);
        }
        if window.offset == 0
            && text.len() <= window.length
            && !is_cut
            && let Some(value) = json_text::parse_bounded(&text)
        {
            return Self { body: masker.value(value), body_encoding: None, truncated: false, next_offset: None };
        }
        Self::of_text(StoredBody { bytes: text.as_bytes(), is_cut }, window, masker)
    }

    pub(super) fn of_request(body: StoredBody<'_>, length: usize, masker: &Masker) -> Self {
        match str::from_utf8(body.bytes) {
            Ok(_) => Self::of_text(body, BodyWindow::first(length), masker),
            Err(_) => Self::of_binary(body, BodyWindow::first(length), masker),
        }
    }

    /// A window ends before a character that it would split, unless that would leave it empty.
    fn of_text(body: StoredBody<'_>, window: BodyWindow, masker: &Masker) -> Self {
        let masked = body.masked_through(window, masker);
        let text = String::from_utf8_lossy(&masked);
        let start = text.floor_char_boundary(window.offset);
        let end = text.floor_char_boundary(start.saturating_add(window.length));
        let end = if end == start && window.length > 0 { text.ceil_char_boundary(start + 1) } else { end };
        Self::of_part(text[start..end].into(), start..end, text.len(), body.is_cut)
    }

    fn of_binary(body: StoredBody<'_>, window: BodyWindow, masker: &Masker) -> Self {
        let bytes = body.masked_through(window, masker);
        let start = window.offset.min(bytes.len());
        let end = start.saturating_add(window.length).min(bytes.len());
        let view = Self::of_part(BASE64_STANDARD.encode(&bytes[start..end]), start..end, bytes.len(), body.is_cut);
        Self { body_encoding: Some(BinaryEncoding::Base64), ..view }
    }

    fn of_part(part: String, span: Range<usize>, available: usize, is_cut: bool) -> Self {
        let next_offset = (span.end < available).then_some(span.end);
        Self { body: part.into(), body_encoding: None, truncated: is_cut || span.len() < available, next_offset }
    }
}

impl<'a> StoredBody<'a> {
    /// Masks the whole body, or a beginning that reaches well past the window. A small window of a huge body is cheap.
    fn masked_through(self, window: BodyWindow, masker: &Masker) -> Cow<'a, [u8]> {
        let needed = window.offset.saturating_add(window.length).saturating_add(MASKING_MARGIN);
        // Stars can be shorter than the secrets that they replace, so more is masked than is needed.
        if let Some(beginning) = self.bytes.get(..needed.saturating_mul(2)) {
            let masked = masker.bytes(beginning, true);
            if masked.len() >= needed {
                return masked;
            }
        }
        masker.bytes(self.bytes, self.is_cut)
    }
}
