//! Merges the query, the headers and the cookies of a request.

use std::collections::{HashMap, HashSet};

use percent_encoding::percent_decode_str;

use super::rows::{Row, RowMerge, Table};
use super::{Inheritance, MergeNotes, Samples};
use crate::model::{Entry, Param, RequestSpec, WrittenUrl};
use crate::openapi::ParameterLocation;

/// A run sends the query of the URL, and the table of params repeats it. Both are merged.
pub fn merge_query(
    spec: &mut RequestSpec,
    samples: &Samples,
    encodes_url: bool,
    provided: HashSet<String>,
    notes: &mut MergeNotes,
) {
    let url = WrittenUrl::split(&spec.url);
    let params = |sample: &RequestSpec| {
        // Import writes encoded values, which `encodeUrl` would encode a second time.
        let text = |text: &str| {
            if encodes_url { percent_decode_str(text).decode_utf8_lossy().into_owned() } else { text.to_owned() }
        };
        let rows = sample.params.iter().filter(|row| !row.is_path_param());
        Vec::from_iter(rows.map(|row| Param { name: text(&row.name), value: text(&row.value), ..row.clone() }))
    };
    let entry = |row: &Param| Entry { enabled: row.enabled, ..Entry::new(&row.name, &row.value) };
    let pairs = |sample: &RequestSpec| Vec::from_iter(params(sample).iter().map(entry));
    let disabled = Vec::from_iter(spec.params.iter().filter(|row| !row.enabled && !row.is_path_param()).map(entry));
    let pieces = Vec::from_iter(url.query.split('&').filter(|piece| !piece.is_empty()));
    let query =
        merge_pairs(&pieces, disabled, &samples.row_merge(ParameterLocation::Query, pairs, provided.clone()), notes);

    let in_table =
        HashSet::<&str>::from_iter(spec.params.iter().filter(|row| row.enabled).map(|row| row.name.as_str()));
    let only_in_url = url.pairs().into_iter().filter(|(name, _)| !in_table.contains(name));
    let provided =
        provided.into_iter().chain(only_in_url.map(|(name, _)| ParameterLocation::Query.key(name))).collect();
    if let Some(query) = query {
        spec.url = [url.route, if query.is_empty() { "" } else { "?" }, &query.join("&"), url.fragment].concat();
    }
    samples.row_merge(ParameterLocation::Query, params, provided).apply(&mut spec.params, notes);
}

/// `Content-Type` is merged only if `with_content_type` is set. Credentials are auth, which is never changed.
pub fn merge_headers(
    spec: &mut RequestSpec,
    samples: &Samples,
    inheritance: &Inheritance,
    with_content_type: bool,
    notes: &mut MergeNotes,
) {
    let is_merged = |row: &&Entry| match row.name.to_lowercase().as_str() {
        "authorization" | "cookie" => false,
        "content-type" => with_content_type,
        _ => true,
    };
    let headers = |sample: &RequestSpec| Vec::from_iter(sample.headers.iter().filter(is_merged).cloned());
    samples.row_merge(ParameterLocation::Header, headers, inheritance.headers.clone()).apply(&mut spec.headers, notes);
    // A `Cookie` header in the request would replace the one that it inherits.
    if !inheritance.headers.contains("cookie") || spec.headers.iter().any(|row| row.enabled && is_cookie(row)) {
        merge_cookies(&mut spec.headers, samples, notes);
    }
}

/// The cookies that are sent share one header. Disabled `Cookie` headers stay as they are.
fn merge_cookies(headers: &mut Vec<Entry>, samples: &Samples, notes: &mut MergeNotes) {
    let cookies = |sample: &RequestSpec| cookies_in(&sample.headers);
    let disabled = Vec::from_iter(cookies_in(headers).into_iter().filter(|cookie| !cookie.enabled));
    let sent = headers.iter().rposition(|row| row.enabled && is_cookie(row));
    let pieces = sent.map_or_else(Vec::new, |at| cookie_pieces(&headers[at]).collect());
    let merged =
        merge_pairs(&pieces, disabled, &samples.row_merge(ParameterLocation::Cookie, cookies, HashSet::new()), notes);
    match (merged, sent) {
        (None, _) => {}
        (Some(pieces), Some(at)) if pieces.is_empty() => drop(headers.remove(at)),
        (Some(pieces), Some(at)) => headers[at].value = pieces.join("; "),
        (Some(pieces), None) => headers.push(Entry::new("Cookie", pieces.join("; "))),
    }
}

fn is_cookie(header: &Entry) -> bool {
    header.name.eq_ignore_ascii_case("cookie")
}

pub fn cookies_in(headers: &[Entry]) -> Vec<Entry> {
    let rows = headers.iter().filter(|row| is_cookie(row));
    rows.flat_map(|row| cookie_pieces(row).map(|piece| Entry { enabled: row.enabled, ..pair(piece) })).collect()
}

fn cookie_pieces(header: &Entry) -> impl Iterator<Item = &str> {
    header.value.split(';').map(str::trim).filter(|piece| !piece.is_empty())
}

fn pair(piece: &str) -> Entry {
    let (name, value) = piece.split_once('=').unwrap_or((piece, ""));
    Entry::new(name, value)
}

/// Merges pieces of the form `name=value`. Returns `None` if they stay as they are.
fn merge_pairs(
    pieces: &[&str],
    disabled: Vec<Entry>,
    merge: &RowMerge<Entry>,
    notes: &mut MergeNotes,
) -> Option<Vec<String>> {
    let mut rows = Vec::from_iter(pieces.iter().map(|piece| pair(piece)).chain(disabled));
    merge.apply(&mut rows, notes);
    let joined = |row: &Entry| format!("{}={}", row.name, row.value);
    // A piece without `=` keeps its spelling.
    let spellings = HashMap::<_, _>::from_iter(pieces.iter().map(|piece| (joined(&pair(piece)), *piece)));
    let merged = rows.iter().filter(|row| row.enabled).map(joined);
    let merged = Vec::from_iter(merged.map(|piece| spellings.get(&piece).map_or(piece, |own| (*own).to_owned())));
    if merged == pieces { None } else { Some(merged) }
}

impl Samples {
    fn row_merge<R: Row>(
        &self,
        location: ParameterLocation,
        rows: impl Fn(&RequestSpec) -> Vec<R>,
        provided: HashSet<String>,
    ) -> RowMerge<R> {
        let table = |sample| Table::of_parameters(location, rows(sample));
        RowMerge {
            location,
            old: self.old.as_ref().map(table),
            new: table(&self.new),
            follows_samples: self.are_in_request,
            provided,
        }
    }
}
