//! Turns a saved request into one that can be sent, in three steps: [`draft`], [`fill`] and [`finish`].

mod body;
mod comments;
mod draft;
mod encoding;
mod fill;
mod multipart;
mod query;
mod upload;
mod url;

use std::time::Duration;

use indexmap::IndexMap;

pub use comments::without_comments;
pub use draft::{FullDraft, draft, draft_as_sent};
pub use fill::{braced, explain, fill, is_prompt, placeholder_names};
pub use url::parse_url;

use super::inherit::Lineage;
use crate::error::Result;
use crate::model::{Entry, Field, Headers, Prepared, RequestKind, Timeout};

const DEFAULT_MAX_REDIRECTS: u64 = 5;

/// Finishes a request whose variables are filled. Files to be sent are opened here.
pub fn finish(filled: &FullDraft, lineage: Lineage<'_>, warnings: &mut Vec<String>) -> Result<Prepared> {
    let (draft, saved) = (&filled.draft, &lineage.item.request);
    let (kind, settings) = (saved.value.kind, &saved.value.settings);
    let at = |field| move |error: crate::error::Error| error.in_file(&saved.file).at_line(saved.lines.of(field));

    let encodes_url = settings.encode_url == Some(true) && kind.is_http();
    warnings.extend(filled.query_breaks.iter().filter_map(|found| found.warning(encodes_url)));
    let url = url::finish(draft, kind, encodes_url, warnings).map_err(at(Field::Url))?;
    let mut headers = wire_headers(&draft.headers);
    let body = body::encode(filled, &mut headers, lineage.collection, warnings).map_err(at(Field::Body))?;
    // The content type that a body implies is a default header too, but it is needed to encode the body.
    let is_content_type = |name: &str| name.eq_ignore_ascii_case("content-type");
    if draft.omitted_headers.iter().any(|name| is_content_type(name))
        && !lineage.headers().iter().any(|header| header.enabled && is_content_type(&header.name))
    {
        headers.retain(|(name, _)| !is_content_type(name));
    }
    let timeout = match settings.timeout {
        Some(Timeout::Millis(millis @ 1..)) => Some(millis),
        _ => draft.timeout_ms.filter(|millis| *millis > 0),
    };
    let max_redirects = settings.max_redirects.or(draft.max_redirects).unwrap_or(DEFAULT_MAX_REDIRECTS);
    Ok(Prepared {
        method: if kind == RequestKind::Grpc { draft.method.clone() } else { draft.method.to_ascii_uppercase() },
        url,
        headers,
        omitted_headers: draft.omitted_headers.clone(),
        body,
        messages: filled.messages.clone(),
        auth: filled.auth.clone(),
        oauth2_token: None,
        timeout: timeout.map(Duration::from_millis),
        max_redirects: (settings.follow_redirects != Some(false)).then_some(max_redirects),
        forward_authorization: settings.forward_authorization_header == Some(true),
    })
}

/// Returns the enabled headers. When names differ only in case, the last header replaces the earlier ones. Headers
/// with exactly the same name are a list that a script set, and all of them are sent.
pub fn wire_headers(headers: &[Entry]) -> Headers {
    let mut by_name = IndexMap::<String, Vec<&Entry>>::new();
    for header in headers.iter().filter(|header| header.enabled && !header.name.trim().is_empty()) {
        let list = by_name.entry(header.name.trim().to_ascii_lowercase()).or_default();
        if list.first().is_some_and(|earlier| earlier.name != header.name) {
            list.clear();
        }
        list.push(header);
    }
    by_name.into_values().flatten().map(|header| (header.name.trim().to_owned(), header.value.clone())).collect()
}
