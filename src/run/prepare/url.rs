//! Finishes a URL: adds a missing scheme, fills its path parameters and applies `settings.encodeUrl`.

use std::collections::HashMap;

use percent_encoding::{percent_decode_str, percent_encode, utf8_percent_encode};
use url::Url;

use crate::error::{Code, Error, NextStep, Result};
use crate::model::{COMPONENT, Draft, Entry, RequestKind};
use crate::variables::placeholders;

pub(super) fn finish(draft: &Draft, kind: RequestKind, encode: bool, warnings: &mut Vec<String>) -> Result<Url> {
    let text = with_scheme(draft.url.trim(), kind)?;
    let (origin, rest) = text.split_at(origin_length(&text));
    if let Some(found) = placeholders(origin).next() {
        let message = format!("the URL's host holds {}, which no variable fills", &origin[found.span]);
        return Err(Error::new(Code::InvalidRequest, message).next_step(NextStep::ProvideVariable));
    }
    let (path, query) = rest.split_at(rest.find('?').unwrap_or(rest.len()));
    let path = with_path_params(path, &draft.path_params);
    let whole = if encode {
        [origin, &encoded_path(&path), &encoded_query(query, warnings)].concat()
    } else {
        [origin, &path, query].concat()
    };
    // A message that names only a bad origin is the same for all the requests that share it.
    parse_url(&whole).map_err(|error| parse_url(origin).err().unwrap_or(error))
}

pub fn parse_url(text: &str) -> Result<Url> {
    let mut url = Url::parse(text)
        .map_err(|cause| Error::new(Code::InvalidRequest, format!("`{text:.200}` is not a valid URL: {cause}")))?;
    url.set_fragment(None);
    Ok(url)
}

fn with_scheme(url: &str, kind: RequestKind) -> Result<String> {
    if url.is_empty() {
        let hint = "set `request.url`; a `.bru` file with a `ws` or `grpc` block needs that `type` in its `meta`";
        return Err(Error::new(Code::InvalidRequest, "the request has no URL").hint(hint));
    }
    if url.starts_with(['/', '?']) && !url.starts_with("//") {
        let error = Error::new(Code::InvalidRequest, "the URL has no host");
        return Err(
            error.hint(format!("it is `{url:.200}`; if a variable is to give the host, that variable is empty"))
        );
    }
    let is_scheme = |text: &str| {
        text.starts_with(|first: char| first.is_ascii_alphabetic())
            && text.chars().all(|each| each.is_ascii_alphanumeric() || "+-.".contains(each))
    };
    let is_local = matches!(url.split([':', '/', '?']).next(), Some("localhost" | "127.0.0.1"));
    let scheme = match (kind, is_local) {
        _ if url.split_once("://").is_some_and(|(scheme, _)| is_scheme(scheme)) => "",
        (RequestKind::Grpc, _) if url.starts_with("unix:") => "",
        (RequestKind::Http | RequestKind::Graphql, _) => "http://",
        (RequestKind::WebSocket, true) => "ws://",
        (RequestKind::WebSocket, false) => "wss://",
        (RequestKind::Grpc, true) => "grpc://",
        (RequestKind::Grpc, false) => "grpcs://",
    };
    Ok([scheme, url].concat())
}

fn origin_length(url: &str) -> usize {
    let host_start = url.find("://").map_or(0, |at| at + "://".len());
    url[host_start..].find(['/', '?', '#']).map_or(url.len(), |length| host_start + length)
}

fn with_path_params(path: &str, params: &[Entry]) -> String {
    let first_by_name: HashMap<_, _> = params.iter().rev().map(|param| (param.name.as_str(), param)).collect();
    let value_of = |name: &str| {
        let param = *first_by_name.get(name)?;
        (param.enabled && !param.value.trim().is_empty()).then_some(param.value.as_str())
    };
    let segments = path.split('/').map(|segment| match segment.strip_prefix(':') {
        Some(name) => value_of(name).unwrap_or(segment).to_owned(),
        None if is_odata(segment) => with_odata_params(segment, value_of),
        None => segment.to_owned(),
    });
    segments.collect::<Vec<_>>().join("/")
}

fn with_odata_params<'a>(segment: &str, value_of: impl Fn(&str) -> Option<&'a str>) -> String {
    let mut pieces = segment.split(':');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let name_length = piece.find(|each: char| !each.is_ascii_alphanumeric() && each != '_');
        let (name, after) = piece.split_at(name_length.unwrap_or(piece.len()));
        match value_of(name) {
            Some(value) => filled.extend([value, after]),
            None => filled.extend([":", piece]),
        }
    }
    filled
}

/// Recognises an OData segment, such as `Orders(':key')` or `Lines(order=:order,line=:line)`.
fn is_odata(segment: &str) -> bool {
    segment.strip_suffix(')').and_then(|call| call.split_once('(')).is_some_and(|(name, arguments)| {
        let is_name = name.chars().all(|each| each.is_ascii_alphanumeric() || "_.-".contains(each));
        is_name && !name.is_empty() && !arguments.contains(')')
    })
}

fn encoded_path(path: &str) -> String {
    let encoded = |segment| percent_encode(&percent_decode_str(segment).collect::<Vec<u8>>(), COMPONENT).to_string();
    path.split('/').map(encoded).collect::<Vec<_>>().join("/")
}

/// Encodes the query without decoding it first, as Bruno does. The path is decoded first.
fn encoded_query(query: &str, warnings: &mut Vec<String>) -> String {
    let Some(query) = query.strip_prefix('?') else { return String::new() };
    if percent_decode_str(query).count() < query.len() {
        let warning = "`settings.encodeUrl` encodes the query's percent escapes a second time (%20 is sent as %2520); \
                       turn it off if the query is encoded already";
        warnings.push(warning.to_owned());
    }
    let pairs = query.split('&').filter(|pair| !pair.is_empty() && !pair.starts_with('=')).map(|pair| {
        let sides = pair.splitn(2, '=').map(|side| utf8_percent_encode(side, COMPONENT).to_string());
        sides.collect::<Vec<_>>().join("=")
    });
    format!("?{}", pairs.collect::<Vec<_>>().join("&"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finished(url: &str, kind: RequestKind, encode: bool) -> (Result<String>, Vec<String>) {
        let off = Entry { enabled: false, ..Entry::new("off", "1") };
        let path_params = vec![Entry::new("id", "7"), Entry::new("path", "a/b c"), Entry::new("blank", " "), off];
        let mut warnings = Vec::new();
        let url = finish(&Draft { url: url.into(), path_params, ..Draft::default() }, kind, encode, &mut warnings);
        (url.map(String::from), warnings)
    }

    #[test]
    fn path_params_fill_segments_but_not_the_query() {
        for (url, expected) in [
            ("h:81/users/:id/:path?x=:id#top", "http://h:81/users/7/a/b%20c?x=:id"),
            ("http://h/:off/:blank/:none/x:id", "http://h/:off/:blank/:none/x:id"),
            ("http://u:p@h//Orders(':id')/L(a=:id,b=:idx)/", "http://u:p@h//Orders('7')/L(a=7,b=:idx)/"),
        ] {
            assert_eq!(finished(url, RequestKind::Http, false).0.unwrap(), expected);
        }
    }

    #[test]
    fn encode_url_encodes_the_query_again_and_warns() {
        let (url, warnings) = finished("http://h/x:y/a%20b?q=a%20b+c&flag&e=&=gone&t=1#2", RequestKind::Http, true);
        assert_eq!(url.unwrap(), "http://h/x%3Ay/a%20b?q=a%2520b%2Bc&flag&e=&t=1%232");
        assert!(warnings[0].contains("encodeUrl"));
        assert!(finished("http://h/?q=100%", RequestKind::Http, true).1.is_empty());
    }

    #[test]
    fn a_stream_with_no_scheme_is_plain_only_on_this_machine() {
        for (url, kind, expected) in [
            ("localhost:1/a", RequestKind::WebSocket, "ws://localhost:1/a"),
            ("localhost.test/a", RequestKind::WebSocket, "wss://localhost.test/a"),
            ("127.0.0.1:1", RequestKind::Grpc, "grpc://127.0.0.1:1"),
            ("api.test:1", RequestKind::Grpc, "grpcs://api.test:1"),
        ] {
            assert_eq!(finished(url, kind, false).0.unwrap(), expected);
        }
    }

    #[test]
    fn an_unfilled_host_is_named() {
        let error = finished("{{baseUrl}}/users", RequestKind::Http, false).0.unwrap_err();
        assert_eq!(error.message, "the URL's host holds {{baseUrl}}, which no variable fills");
        assert_eq!(finished("/users", RequestKind::Http, false).0.unwrap_err().message, "the URL has no host");
    }
}
