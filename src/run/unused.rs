//! Finds the parts of a saved request that look as if they were sent, and are not.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;

use super::inherit::Lineage;
use crate::model::{AuthMode, BodyMode, Entry, Field, Note, Param, ParamKind, Request, RequestKind, WrittenUrl};
use crate::workspace::{Collection, Item, Saved};

/// Something that is written in a file and has no effect.
pub struct UnusedPart {
    pub kind: UnusedKind,
    pub line: Option<u32>,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnusedKind {
    UnknownKey,
    UnsentBody,
    UnsentParam,
    RepeatedHeader,
}

impl UnusedPart {
    pub fn warning(&self, file: &str) -> String {
        located(file, self.line, &self.message)
    }
}

impl From<&Note> for UnusedPart {
    fn from(note: &Note) -> Self {
        Self { kind: UnusedKind::UnknownKey, line: Some(note.line), message: note.message.clone() }
    }
}

/// Prefixes a message with the file and line that it is about.
pub(super) fn located(file: &str, line: Option<u32>, message: &str) -> String {
    match line {
        Some(line) => format!("{file}:{line}: {message}"),
        None => format!("{file}: {message}"),
    }
}

pub fn unused_parts(saved: &Saved<Request>) -> Vec<UnusedPart> {
    let request = &saved.value;
    let repeated = repeated_headers(&request.request.headers, request.kind == RequestKind::WebSocket);
    with_parser_notes(saved, unsent_body(request).into_iter().chain(unsent_params(request)).chain(repeated))
}

/// Warns if a request that is not saved has its own `Authorization` header, since its author may not know what it inherits.
pub(super) fn inherited_auth_warning(lineage: Lineage<'_>) -> Option<String> {
    let (spec, auth) = (lineage.spec(), lineage.auth());
    let inherits =
        spec.auth.mode == AuthMode::Inherit && !matches!(auth.value.mode, AuthMode::None | AuthMode::Inherit);
    let has_header =
        spec.headers.iter().any(|header| header.enabled && header.name.eq_ignore_ascii_case("authorization"));
    (lineage.item.is_unsaved() && inherits && has_header).then(|| {
        format!(
            "the auth of `{}` is inherited, and may replace the `Authorization` header; set `auth.mode` to `none` to send only the header",
            auth.file
        )
    })
}

/// Returns the unused parts of the collection's root and of the requests' folders, each with its file.
pub fn unused_parts_above<'a>(collection: &'a Collection, items: &'a [Item]) -> Vec<(&'a str, UnusedPart)> {
    let folders = items.iter().flat_map(|item| &item.folders).map(|folder| &**folder);
    let roots: IndexMap<_, _> = folders.chain([&collection.root]).map(|root| (root.file.as_str(), root)).collect();
    let parts = roots.into_iter().flat_map(|(file, root)| {
        with_parser_notes(root, repeated_headers(&root.value.request.headers, true))
            .into_iter()
            .map(move |part| (file, part))
    });
    parts.collect()
}

fn with_parser_notes<T>(saved: &Saved<T>, found: impl IntoIterator<Item = Found>) -> Vec<UnusedPart> {
    let found =
        found.into_iter().map(|(kind, field, message)| UnusedPart { kind, line: saved.lines.of(field), message });
    saved.notes.iter().map(UnusedPart::from).chain(found).collect()
}

type Found = (UnusedKind, Field, String);

fn unsent_body(request: &Request) -> Option<Found> {
    let body = &request.request.body;
    let messages = match request.kind {
        RequestKind::Grpc => Some("grpc"),
        RequestKind::WebSocket => Some("ws"),
        RequestKind::Http | RequestKind::Graphql => None,
    };
    if let Some(list) = messages
        && matches!(body.mode, BodyMode::Json | BodyMode::Text)
        && (body.json.is_some() || body.text.is_some())
    {
        let message =
            format!("the body is not sent, because this type of request sends only `body.{list}: [{{content}}]`");
        return Some((UnusedKind::UnsentBody, Field::Body, message));
    }
    let mode = match &body.mode {
        BodyMode::None => "none",
        BodyMode::Unknown(mode) => mode,
        _ => return None,
    };
    let texts = [&body.json, &body.text, &body.xml, &body.sparql].into_iter().flatten();
    let has_text =
        texts.chain(body.graphql.as_ref().map(|body| &body.query)).any(|text| !matches!(text.trim(), "" | "{}"));
    let has_fields = body.form_url_encoded.iter().any(|field| field.enabled)
        || body.multipart_form.iter().any(|part| part.enabled)
        || body.file.iter().any(|file| file.selected);
    let message = format!("a body is written, but is not sent under the body mode `{mode}`");
    (has_text || has_fields).then_some((UnusedKind::UnsentBody, Field::Body, message))
}

fn unsent_params(request: &Request) -> Vec<Found> {
    let decoded = |name: &str| percent_decode_str(name.trim()).decode_utf8_lossy().into_owned();
    let (url, separators): (_, &[char]) = match request.settings.encode_url {
        Some(true) => (WrittenUrl::without_fragment(&request.request.url), &['&']),
        _ => (WrittenUrl::split(&request.request.url), &['&', '#']),
    };
    let sent: HashSet<_> = url.pairs().into_iter().map(|(name, _)| decoded(name)).collect();
    // Each pair is mapped to the query from there on, so that a param is found without searching the whole query.
    let mut from_pair = HashMap::new();
    let mut rest = url.query;
    while !rest.is_empty() {
        from_pair.entry(before_separator(rest)).or_insert(rest);
        rest = rest.split_once('&').map_or("", |(_, after)| after);
    }
    let is_in_query = |text: &str| from_pair.get(before_separator(text)).is_some_and(|query| query.starts_with(text));
    let mut found = Vec::new();
    for (index, Param { name, value, enabled, kind, .. }) in request.request.params.iter().enumerate() {
        if !enabled || *kind == Some(ParamKind::Path) || name.is_empty() {
            continue;
        }
        let message = if !sent.contains(&decoded(name)) {
            format!("the query param `{name}` is not in the URL, and only the URL's query is sent")
        } else if let Some(mark) = value.matches(separators).next()
            && is_in_query(&format!("{name}={}", value.split('#').next().unwrap_or_default()))
        {
            format!(
                "the query param `{name}` ends at its `{mark}`; percent-encode the value, with `settings.encodeUrl` off"
            )
        } else {
            continue;
        };
        found.push((UnusedKind::UnsentParam, Field::Param(index), message));
    }
    found
}

fn before_separator(query: &str) -> &str {
    query.split(['&', '#']).next().unwrap_or(query)
}

fn repeated_headers(headers: &[Entry], may_be_websocket: bool) -> Vec<Found> {
    let is_joined = |name: &str| may_be_websocket && name == "sec-websocket-protocol";
    let mut seen = HashSet::new();
    headers
        .iter()
        .enumerate()
        .filter(|(_, header)| {
            let name = header.name.to_ascii_lowercase();
            header.enabled && !name.is_empty() && !is_joined(&name) && !seen.insert(name)
        })
        .map(|(index, header)| {
            let message = format!("the header `{}` is repeated, and only its last value is sent", header.name);
            (UnusedKind::RepeatedHeader, Field::Header(index), message)
        })
        .collect()
}
