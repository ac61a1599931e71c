//! Replaces known secrets with stars.

use std::borrow::Cow;
use std::convert::Infallible;
use std::ops::Range;

use base64::prelude::*;
use indexmap::IndexSet;
use serde_json::Value;

use super::patterns::{Match, Patterns, SHORTEST};
use super::unescape::{may_hold_escapes, original_spans, unescape};
use crate::error::Error;
use crate::model::{MASK, json};
use crate::variables::placeholders;

#[derive(Clone, Debug, Default)]
pub struct Masker {
    secrets: IndexSet<String>,
    /// The id of each pattern is the index of its secret.
    patterns: Patterns,
}

impl Masker {
    pub fn new(secrets: impl IntoIterator<Item = String>) -> Self {
        let mut masker = Self::default();
        for secret in secrets {
            masker.add(secret);
        }
        masker
    }

    pub(in crate::run) fn add(&mut self, secret: String) {
        // A placeholder that stayed unresolved is no secret, and the caller needs to see it.
        if secret.chars().count() < SHORTEST || is_placeholder(&secret) {
            return;
        }
        let (id, is_new) = self.secrets.insert_full(secret);
        if !is_new {
            return;
        }
        for form in forms(&self.secrets[id]) {
            // A backslash at the end would be dropped in a text, where another character follows it.
            self.patterns.insert(unescape(form.trim_end_matches('\\').as_bytes()), id);
            self.patterns.insert(form.into_bytes(), id);
        }
    }

    /// Returns the secrets in the order in which they were added.
    pub(super) fn secrets(&self) -> &IndexSet<String> {
        &self.secrets
    }

    /// Returns the secrets that `text` holds in any form.
    pub(super) fn secrets_in(&self, text: &str) -> Vec<String> {
        let mut found = self.patterns.find_all(text.as_bytes(), false);
        found.extend(self.patterns.find_all(&unescape(text.as_bytes()), false));
        let ids: IndexSet<_> = found.into_iter().map(|found| found.id).collect();
        ids.into_iter().map(|id| self.secrets[id].clone()).collect()
    }

    pub fn text(&self, text: &str) -> String {
        self.changed_text(text).unwrap_or_else(|| text.to_owned())
    }

    pub fn texts(&self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
        texts.into_iter().map(|text| self.text(text.as_ref())).collect()
    }

    /// `is_cut` says that the end is missing, so that the bytes may end with the beginning of a secret.
    pub fn bytes<'a>(&self, bytes: &'a [u8], is_cut: bool) -> Cow<'a, [u8]> {
        let spans = self.find(bytes, is_cut);
        if spans.is_empty() {
            return bytes.into();
        }
        let mut masked = Vec::with_capacity(bytes.len());
        let mut copied = 0;
        for span in spans {
            if span.start >= copied {
                masked.extend_from_slice(&bytes[copied..span.start]);
                masked.extend_from_slice(MASK.as_bytes());
            }
            copied = copied.max(span.end);
        }
        masked.extend_from_slice(&bytes[copied..]);
        masked.into()
    }

    /// Masks the texts, keys and numbers inside a value.
    pub fn value(&self, mut value: Value) -> Value {
        if self.patterns.is_empty() {
            return value;
        }
        self.quote_secret_numbers(&mut value);
        let Ok(()) = json::rewrite_texts(&mut value, &mut |text| Ok::<_, Infallible>(self.changed_text(text)));
        value
    }

    pub fn error(&self, error: &Error) -> Error {
        let mut masked = error.clone().with_message(self.text(&error.message));
        masked.hint = error.hint.as_deref().map(|hint| self.text(hint));
        masked
    }

    /// Returns `None` if the text holds no secret.
    fn changed_text(&self, text: &str) -> Option<String> {
        match self.bytes(text.as_bytes(), false) {
            Cow::Borrowed(_) => None,
            Cow::Owned(masked) => Some(String::from_utf8_lossy(&masked).into_owned()),
        }
    }

    /// Returns the spans to mask, ordered by their start. They may overlap.
    fn find(&self, bytes: &[u8], is_cut: bool) -> Vec<Range<usize>> {
        if self.patterns.is_empty() {
            return Vec::new();
        }
        let spans_of = |matches: Vec<Match>| Vec::from_iter(matches.into_iter().map(|found| found.span));
        // The text is also searched as it is, because unescaping can merge a secret's first characters into an escape.
        let mut spans = spans_of(self.patterns.find_all(bytes, is_cut));
        if may_hold_escapes(bytes) {
            let unescaped = spans_of(self.patterns.find_all(&unescape(bytes), is_cut));
            if !unescaped.is_empty() {
                spans.extend(original_spans(bytes, &unescaped));
                spans.sort_by_key(|span| span.start);
            }
        }
        spans
    }

    fn quote_secret_numbers(&self, value: &mut Value) {
        match value {
            Value::Number(number) if !self.find(number.as_str().as_bytes(), false).is_empty() => {
                *value = number.as_str().into();
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.quote_secret_numbers(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.quote_secret_numbers(field)),
            _ => {}
        }
    }
}

fn is_placeholder(value: &str) -> bool {
    placeholders(value).next().is_some_and(|found| found.span == (0..value.len()))
}

/// Returns the forms of a secret that unescaping does not lead back from.
fn forms(secret: &str) -> IndexSet<String> {
    // A header's value loses the blanks around it, and a URL's path turns backslashes into slashes.
    let mut forms = IndexSet::from([secret, secret.trim(), &secret.replace('\\', "/")].map(str::to_owned));
    // A JSON Pointer escapes the keys that it names.
    forms.insert(secret.replace('~', "~0").replace('/', "~1"));
    // A URL is split at these characters. The part of a secret URL before its query is usually no secret.
    let separators: &[char] = if secret.contains("://") { &['#', '&'] } else { &['#', '&', '?'] };
    forms.extend(secret.split(separators).map(str::to_owned));
    for encoded in base64_forms(secret) {
        forms.extend([encoded.replace('+', "-").replace('/', "_"), encoded]);
    }
    forms.retain(|form| form.chars().count() >= SHORTEST);
    forms
}

/// Inside longer text, base64 encodes a secret in one of three ways, depending on its offset. The characters that it
/// shares with its neighbours there are left out.
fn base64_forms(secret: &str) -> Vec<String> {
    let alone = BASE64_STANDARD.encode(secret);
    let inside = (0..3).map(|offset: usize| {
        let encoded = BASE64_STANDARD.encode([&"  "[..offset], secret].concat());
        encoded[(offset * 8).div_ceil(6)..(offset + secret.len()) * 8 / 6].to_owned()
    });
    inside.chain([alone.trim_end_matches('=').to_owned(), alone]).collect()
}
