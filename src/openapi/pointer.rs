//! Addresses a place in a description or a body, and follows `$ref` from there.

use std::fmt;

use percent_encoding::{AsciiSet, percent_decode_str, utf8_percent_encode};
use serde_json::Value;

use crate::model::UNRESERVED;

const MAX_HOPS: usize = 32;
const FRAGMENT: &AsciiSet = &UNRESERVED.remove(b'/');

/// A JSON Pointer, such as `/components/schemas/Pet`. It is shown with `#` in front.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pointer(String);

impl Pointer {
    pub fn parse(text: &str) -> Self {
        Self(text.to_owned())
    }

    /// Returns the place that a `$ref` names, unless it names another document.
    pub fn from_reference(reference: &str) -> Option<Self> {
        Some(Self(percent_decode_str(reference.strip_prefix('#')?).decode_utf8_lossy().into_owned()))
    }

    /// Returns the text of a `$ref` to this place.
    pub fn to_reference(&self) -> String {
        format!("#{}", utf8_percent_encode(&self.0, FRAGMENT))
    }

    pub fn child(&self, key: &str) -> Self {
        Self(format!("{}/{}", self.0, key.replace('~', "~0").replace('/', "~1")))
    }

    pub fn keys(&self) -> impl Iterator<Item = String> {
        self.0.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~"))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "#{}", self.0)
    }
}

/// Returns what a `$ref` names, without following a `$ref` that it finds there.
pub(super) fn target<'a>(root: &'a Value, reference: &str) -> Option<&'a Value> {
    root.pointer(Pointer::from_reference(reference)?.as_str())
}

/// Follows `value` to the end of its chain of references. Returns the last `$ref`, if there is one, and its target.
/// Returns `None` if the chain is broken or circular.
pub(super) fn follow<'a>(root: &'a Value, mut value: &'a Value) -> Option<(Option<&'a str>, &'a Value)> {
    let mut last = None;
    for _ in 0..MAX_HOPS {
        let Some(reference) = value["$ref"].as_str() else { return Some((last, value)) };
        (last, value) = (Some(reference), target(root, reference)?);
    }
    None
}
