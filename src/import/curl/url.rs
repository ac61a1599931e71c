//! Builds the URL from a command's URL and query options.

use percent_encoding::utf8_percent_encode;

use super::body;
use super::files::Files;
use super::options::Options;
use crate::import::parts;
use crate::import::warnings::Warnings;
use crate::model::{UNRESERVED, WrittenUrl};

const GLOB_BRACKETS: [&str; 4] = ["[", "]", "{", "}"];

pub fn build(written: &str, upload: Option<&str>, options: &Options, files: Files, warnings: &mut Warnings) -> String {
    // The fragment is never sent.
    let written = written.split('#').next().unwrap_or_default();
    if !options.has("globoff") && has_glob(written) {
        warnings.add("a URL's `{a,b}` or `[1-3]` is sent as text, and curl sends a request for each of its values");
    }
    // Browsers put a backslash before each bracket, to keep curl from expanding it.
    let mut url =
        GLOB_BRACKETS.iter().fold(written.to_owned(), |url, bracket| url.replace(&format!("\\{bracket}"), bracket));
    if let Some(path) = upload {
        url = with_file_name(&url, path);
    }

    let mut query = Vec::new();
    if options.has("get") {
        query.extend(body::joined_data(options, files, warnings));
    }
    for field in options.all("url-query") {
        match field.strip_prefix('+') {
            Some(encoded) => query.push(encoded.to_owned()),
            None => query.extend(body::urlencoded(field, files, warnings)),
        }
    }
    let url = parts::with_query(&url, &query.join("&"));
    if is_escaped_when_sent(&url) {
        warnings.add("quotes, braces, `<` or `>` in a URL are sent percent-encoded, and curl sends them as written");
    }
    let WrittenUrl { route, query, .. } = WrittenUrl::split(&url);
    let is_escaped_dots = |segment: &str| matches!(&*segment.to_ascii_lowercase(), "%2e" | "%2e%2e" | ".%2e" | "%2e.");
    if route.contains('\\') || route.split('/').any(is_escaped_dots) {
        warnings.add("a path's `\\` is sent as `/` and its `%2e` is resolved as a dot, and curl sends them as written");
    }
    if !query.is_ascii() {
        warnings.add("a query's characters outside ASCII are sent percent-encoded, and curl sends them as written");
    }
    url
}

/// Recognises `{a,b}` and `[1-3]` where no backslash turns them off.
fn has_glob(url: &str) -> bool {
    let is_opened_by = |bracket: char, closing: char, separator: char| {
        let mut pieces = url.split(bracket);
        let mut before = pieces.next().unwrap_or_default();
        pieces.any(|piece| {
            let is_escaped = std::mem::replace(&mut before, piece).ends_with('\\');
            !is_escaped && piece.split_once(closing).is_some_and(|(inside, _)| inside.contains(separator))
        })
    };
    is_opened_by('{', '}', ',') || is_opened_by('[', ']', '-')
}

/// Adds the name of the uploaded file to a URL whose path does not end in one.
fn with_file_name(url: &str, path: &str) -> String {
    let WrittenUrl { route, query, .. } = WrittenUrl::split(url);
    let address = route.split_once("://").map_or(route, |(_, rest)| rest);
    let separator = if address.ends_with('/') {
        ""
    } else if address.contains('/') || address.ends_with("}}") {
        return url.to_owned();
    } else {
        "/"
    };
    let name = utf8_percent_encode(path.rsplit(['/', '\\']).next().unwrap_or_default(), UNRESERVED);
    parts::with_query(&format!("{route}{separator}{name}"), query)
}

/// Says whether the URL holds a character that Bruno escapes, as a browser does, and curl does not.
fn is_escaped_when_sent(url: &str) -> bool {
    let WrittenUrl { route, query, .. } = WrittenUrl::split(url);
    let route = route.replace("{{", "").replace("}}", "");
    route.contains(['"', '<', '>', '`', '{', '}']) || query.contains(['"', '\'', '<', '>'])
}

/// Returns the URL's path, or its host if it has none, to name the request. Credentials and the query are left out.
pub fn subject(url: &str) -> &str {
    let address = url.split_once("://").map_or(url, |(_, rest)| rest).split('?').next().unwrap_or_default();
    match address.trim_end_matches('/').split_once('/') {
        Some((_, path)) => path,
        None => address.trim_end_matches('/').rsplit('@').next().unwrap_or_default(),
    }
}
