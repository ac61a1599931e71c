//! Tells which operation a saved request belongs to, from its method and its URL as the file holds it.

use indexmap::IndexSet;

use crate::import::openapi::BASE_URL;
use crate::import::parts::{placeholder, variable_name};
use crate::model::{Request, WrittenUrl};
use crate::openapi::{Description, PathTemplate, RouteTable};
use crate::variables::placeholders;

/// A URL without its query.
pub struct SavedUrl<'a> {
    /// This is the origin or the leading variable, with the slash after it.
    pub origin: &'a str,
    pub segments: Vec<&'a str>,
    pub ends_with_slash: bool,
}

pub struct Route<'a, T> {
    pub method: &'a str,
    pub path: &'a str,
    /// Import gives the operation's request this name.
    pub title: String,
    pub target: T,
}

pub struct Routes<'a, T> {
    table: RouteTable<Route<'a, T>>,
    /// These are each base path and each of its ends, the longest first and the empty one last. A leading variable may
    /// hold any part of a base path.
    base_paths: Vec<PathTemplate>,
}

#[derive(Clone, Copy)]
pub struct Found<T> {
    pub target: T,
    /// This many segments of the URL come before the operation's path.
    pub base_length: usize,
}

impl<'a> SavedUrl<'a> {
    pub fn parse(url: &'a str) -> Self {
        let route = WrittenUrl::split(url.trim()).route;
        let variable_end =
            placeholders(route).fold(0, |end, next| if next.span.start == end { next.span.end } else { end });
        let host_start = route.find("://").map_or(0, |at| at + "://".len());
        let origin_end =
            if host_start == 0 && variable_end > 0 && route[variable_end..].starts_with(char::is_alphabetic) {
                // The variable ends with the slash, as in `{{baseUrl}}pets`.
                variable_end
            } else {
                route[host_start..].find('/').map_or(route.len(), |at| host_start + at + 1)
            };
        let (origin, path) = route.split_at(origin_end);
        let segments = path.trim_matches('/').split_terminator('/').collect();
        Self { origin, segments, ends_with_slash: route.ends_with('/') }
    }

    /// Returns the URL with the same origin and another path.
    pub fn with_path(&self, segments: &[impl AsRef<str>], ends_with_slash: bool) -> String {
        let mut url = self.origin.to_owned();
        if self.segments.is_empty() && !url.ends_with('/') {
            url.push('/');
        }
        url += &Vec::from_iter(segments.iter().map(AsRef::as_ref)).join("/");
        url.trim_end_matches('/').to_owned() + if ends_with_slash { "/" } else { "" }
    }
}

impl<'a, T: Copy> Routes<'a, T> {
    /// Of two routes that fit a URL equally well, the earlier one wins.
    pub fn new<'d>(
        routes: impl Iterator<Item = Route<'a, T>>,
        descriptions: impl IntoIterator<Item = &'d Description>,
    ) -> Self {
        let mut table = RouteTable::default();
        routes.for_each(|route| table.add(route.method, route.path, route));
        let mut ends = IndexSet::from([String::new()]);
        for path in descriptions.into_iter().flat_map(base_paths) {
            ends.extend(path.match_indices('/').map(|(start, _)| path[start..].to_owned()));
        }
        let mut base_paths = Vec::from_iter(ends.iter().map(|end| PathTemplate::parse(end)));
        base_paths.sort_by_key(|base| std::cmp::Reverse(base.segments.len()));
        Self { table, base_paths }
    }

    pub fn find(&self, request: &Request) -> Option<Found<T>> {
        let (method, written) = (request.request.method.to_uppercase(), &request.request.url);
        let (url, query) = (SavedUrl::parse(written), WrittenUrl::split(written).query);
        let find = |base: &PathTemplate, segments: &[&str]| {
            Some((base.segments.len(), self.table.find(&method, base, segments, url.ends_with_slash, query)?))
        };
        let mut spelt_out = self.base_paths.iter().filter_map(|base| find(base, &url.segments));
        let found = if url.origin.trim_end_matches('/') == placeholder(BASE_URL) {
            // An imported `baseUrl` holds the whole base path, so the last of equally good matches is the likeliest.
            spelt_out.max_by(|(_, one), (_, other)| one.rank.cmp(&other.rank))
        } else {
            spelt_out.next()
        };
        let with_variables =
            || self.base_paths.iter().find_map(|base| find(&with_variables_of(&url, base), &url.segments));
        let (base_length, matches) = found.or_else(with_variables)?;
        Some(Found { target: likeliest(&matches.routes, request).target, base_length })
    }
}

/// Returns a base path with a parameter in each place where the URL has a variable, as in `{{host}}/{{version}}/pets`.
fn with_variables_of(url: &SavedUrl, base: &PathTemplate) -> PathTemplate {
    let is_variable = |at: usize| url.segments.get(at).is_some_and(|written| written.starts_with("{{"));
    let segments = base.segments.iter().enumerate();
    let segments =
        segments.map(|(at, own)| if is_variable(at) { "{}".to_owned() } else { own.fill(|_| "{}".to_owned()) });
    PathTemplate::parse(&Vec::from_iter(segments).join("/"))
}

/// Some descriptions have several operations that one URL fits. The request's name or the names of its path params
/// then tell them apart.
fn likeliest<'r, 'a, T>(routes: &[&'r (PathTemplate, Route<'a, T>)], request: &Request) -> &'r Route<'a, T> {
    let written = Vec::from_iter(WrittenUrl::split(&request.request.url).path_names());
    let has_same_names =
        |path: &PathTemplate| path.names().iter().map(|name| variable_name(name)).eq(written.iter().copied());
    let by_title = routes.iter().find(|(_, route)| route.title == request.name);
    &by_title.or_else(|| routes.iter().find(|(path, _)| has_same_names(path))).unwrap_or(&routes[0]).1
}

fn base_paths(description: &Description) -> IndexSet<String> {
    let with_own_servers = description.operations.iter().filter(|operation| !operation.servers.is_empty());
    let operations = description.operations.first().into_iter().chain(with_own_servers);
    operations.flat_map(|operation| description.base_paths(operation)).collect()
}
