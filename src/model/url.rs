//! A URL as a file holds it: with placeholders, and with nothing encoded or decoded.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};

/// Escapes all but the unreserved characters of RFC 3986.
pub const UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// What JavaScript's `encodeURIComponent` escapes.
pub const COMPONENT: &AsciiSet = &UNRESERVED.remove(b'!').remove(b'*').remove(b'\'').remove(b'(').remove(b')');

pub struct WrittenUrl<'a> {
    pub route: &'a str,
    pub query: &'a str,
    /// With its `#`.
    pub fragment: &'a str,
}

impl<'a> WrittenUrl<'a> {
    pub fn split(url: &'a str) -> Self {
        let (rest, fragment) = url.split_at(outside_placeholders(url, '#').unwrap_or(url.len()));
        Self { fragment, ..Self::without_fragment(rest) }
    }

    /// For a URL in which `#` is data, as it is under `encodeUrl`.
    pub fn without_fragment(url: &'a str) -> Self {
        let (route, query) = url.split_at(outside_placeholders(url, '?').unwrap_or(url.len()));
        Self { route, query: query.strip_prefix('?').unwrap_or(query), fragment: "" }
    }

    pub fn pairs(&self) -> Vec<(&'a str, &'a str)> {
        let pairs = self.query.split('&').filter(|pair| !pair.is_empty());
        pairs.map(|pair| pair.split_once('=').unwrap_or((pair, ""))).collect()
    }

    pub fn path_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.route.split('/').skip(1).filter_map(|segment| segment.strip_prefix(':')).filter(|name| !name.is_empty())
    }
}

/// The first `wanted` that does not stand in a `{{…}}`.
fn outside_placeholders(text: &str, wanted: char) -> Option<usize> {
    let last_close = text.rfind("}}").unwrap_or(0);
    let mut is_inside = false;
    text.char_indices().find_map(|(at, letter)| {
        let rest = &text[at..];
        is_inside = if is_inside { !rest.starts_with("}}") } else { rest.starts_with("{{") && at < last_close };
        (letter == wanted && !is_inside).then_some(at)
    })
}
