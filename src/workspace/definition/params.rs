//! Keeps a request's URL and its params consistent, as Bruno's app does. Nothing is encoded or decoded.

use std::collections::{HashMap, HashSet, VecDeque};

use crate::model::{Param, ParamKind, RequestSpec, WrittenUrl};

type Pair<'a> = (&'a str, &'a str);

/// Updates the params from a changed URL, or the URL from changed params. If both changed, no name is lost.
pub fn synchronise(spec: &mut RequestSpec, old: &RequestSpec) {
    if spec.url == old.url && spec.params == old.params {
        return;
    }
    let url = WrittenUrl::split(&spec.url);
    let in_route: HashSet<_> = url.path_names().collect();
    let untyped: HashSet<_> = old.params.iter().filter(|param| param.kind.is_none()).map(|param| &param.name).collect();
    for param in spec.params.iter_mut().filter(|param| param.kind.is_none() && !untyped.contains(&param.name)) {
        param.kind = Some(if in_route.contains(param.name.as_str()) { ParamKind::Path } else { ParamKind::Query });
    }

    let has_new_params = query_params(&spec.params) != query_params(&old.params);
    let has_new_query = url.query != WrittenUrl::split(&old.url).query;
    if has_new_query && !has_new_params {
        replace_query_params(&mut spec.params, url.pairs());
    } else if has_new_query && url.query != join(&query_params(&spec.params)) {
        let named: HashSet<_> =
            spec.params.iter().filter(|param| is_query(param)).map(|param| param.name.clone()).collect();
        let only_in_url = url.pairs().into_iter().filter(|(name, _)| !named.contains(*name));
        spec.params.splice(0..0, only_in_url.map(|pair| param(pair, ParamKind::Query)));
    }
    if spec.url != old.url {
        update_path_params(&mut spec.params, &url, &old.params);
    }
    let pairs = query_params(&spec.params);
    // A query that the edit has not touched stays as it is written, even where the params disagree with it.
    if (has_new_query || has_new_params) && pairs != url.pairs() {
        let query = join(&pairs);
        spec.url = [url.route, if query.is_empty() { "" } else { "?" }, &query, url.fragment].concat();
    }
}

fn is_query(param: &Param) -> bool {
    param.enabled && !param.is_path()
}

fn query_params(params: &[Param]) -> Vec<Pair<'_>> {
    params.iter().filter(|param| is_query(param)).map(|param| (param.name.as_str(), param.value.as_str())).collect()
}

fn join(pairs: &[Pair]) -> String {
    pairs.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("&")
}

fn param((name, value): Pair, kind: ParamKind) -> Param {
    let (name, value) = (name.to_owned(), value.to_owned());
    Param { name, value, kind: Some(kind), enabled: true, description: None, annotations: Vec::new() }
}

/// Replaces the enabled query params with `pairs`, in place. A param whose name stays keeps its description.
fn replace_query_params(params: &mut Vec<Param>, pairs: Vec<Pair>) {
    let mut by_name: HashMap<_, VecDeque<_>> = HashMap::new();
    for param in params.iter().filter(|param| is_query(param)) {
        by_name.entry(param.name.clone()).or_default().push_back(param.clone());
    }
    let mut fresh = pairs.into_iter().map(|pair| match by_name.get_mut(pair.0).and_then(VecDeque::pop_front) {
        Some(known) => Param { value: pair.1.to_owned(), ..known },
        None => param(pair, ParamKind::Query),
    });
    let mut kept: Vec<_> =
        params.drain(..).filter_map(|param| if is_query(&param) { fresh.next() } else { Some(param) }).collect();
    let end = kept.iter().rposition(is_query).map_or(0, |last| last + 1);
    kept.splice(end..end, fresh);
    *params = kept;
}

/// Adds a path param for each `/:name` in the route, and removes the saved ones that the route no longer names.
fn update_path_params(params: &mut Vec<Param>, url: &WrittenUrl, old: &[Param]) {
    // OData has names inside a segment too, as in `Users(:id)`.
    let is_boundary = |letter: char| !letter.is_alphanumeric() && letter != '_';
    let inner_names = url.route.split(':').skip(1).filter_map(|rest| rest.split(is_boundary).next());
    let named: HashSet<_> = url.path_names().chain(inner_names).collect();
    let saved: HashSet<_> =
        old.iter().filter(|param| param.is_path()).map(|param| (&param.name, &param.value)).collect();
    params.retain(|param| {
        !param.is_path() || named.contains(param.name.as_str()) || !saved.contains(&(&param.name, &param.value))
    });
    let mut known: HashSet<_> = params.iter().filter(|param| param.is_path()).map(|param| param.name.clone()).collect();
    let missing = url.path_names().filter(|name| known.insert((*name).to_owned()));
    params.extend(missing.map(|name| param((name, ""), ParamKind::Path)));
}
