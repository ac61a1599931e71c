//! Tells which operation a saved request belongs to, from its method and its URL as the file holds it.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::template::Template;
use crate::import::parts::variable_name;
use crate::model::{Request, RequestKind, WrittenUrl};
use crate::openapi::{Description, Matcher};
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
    routes: Vec<Route<'a, T>>,
    matcher: Matcher,
    /// For each method and shape of a path, these are the indexes of its routes.
    alike: HashMap<(&'a str, String), Vec<usize>>,
    /// These are the segments of each base path and of each of its ends, the longest first. A leading variable may
    /// hold any part of a base path.
    bases: Vec<Vec<String>>,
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
    pub fn new<'d>(routes: Vec<Route<'a, T>>, descriptions: impl IntoIterator<Item = &'d Description>) -> Self {
        let mut alike = HashMap::<_, Vec<_>>::new();
        for (index, route) in routes.iter().enumerate() {
            alike.entry((route.method, Template::parse(route.path).shape())).or_default().push(index);
        }
        let mut bases = IndexSet::new();
        for path in descriptions.into_iter().flat_map(base_paths) {
            let segments = Vec::from_iter(path.split('/').skip(1).map(str::to_owned));
            bases.extend((0..segments.len()).map(|start| segments[start..].to_vec()));
        }
        bases.sort_by(|one, other| other.len().cmp(&one.len()));
        let matcher = Matcher::for_routes(routes.iter().map(|route| (route.method, route.path)));
        Self { routes, matcher, alike, bases: bases.into_iter().collect() }
    }

    pub fn find(&self, request: &Request) -> Option<Found<T>> {
        if !is_http(request) {
            return None;
        }
        let (method, url) = (request.request.method.to_uppercase(), SavedUrl::parse(&request.request.url));
        let lengths = |allows_variables: bool| {
            let fits = move |(own, written): (&String, &&str)| {
                own == written || (allows_variables && written.starts_with("{{"))
            };
            let segments = &url.segments;
            let bases = self
                .bases
                .iter()
                .filter(move |base| base.len() <= segments.len() && base.iter().zip(segments).all(fits));
            bases.map(Vec::len)
        };
        lengths(false).chain([0]).chain(lengths(true)).find_map(|base_length| {
            let path = format!("/{}", url.segments[base_length..].join("/"));
            let path = if url.ends_with_slash && path != "/" { path + "/" } else { path };
            let route = self.likeliest(self.matcher.find(&method, &path)?, request);
            Some(Found { target: route.target, base_length })
        })
    }

    /// Some descriptions have several operations that one URL fits. The request's name or the names of its path params
    /// then tell them apart.
    fn likeliest(&self, index: usize, request: &Request) -> &Route<'a, T> {
        let found = &self.routes[index];
        let alike = self.alike[&(found.method, Template::parse(found.path).shape())].iter().map(|at| &self.routes[*at]);
        let twins = Vec::from_iter(alike.filter(|route| route.path.ends_with('/') == found.path.ends_with('/')));
        let written = Vec::from_iter(WrittenUrl::split(&request.request.url).path_names());
        let has_same_names = |route: &Route<T>| {
            let names = Template::parse(route.path).names();
            names.iter().map(|name| variable_name(name)).eq(written.iter().copied())
        };
        let by_title = twins.iter().find(|route| route.title == request.name);
        by_title.or_else(|| twins.iter().find(|route| has_same_names(route))).copied().unwrap_or(found)
    }
}

pub fn is_http(request: &Request) -> bool {
    matches!(request.kind, RequestKind::Http | RequestKind::Graphql)
}

fn base_paths(description: &Description) -> IndexSet<String> {
    let with_own_servers = description.operations.iter().filter(|operation| !operation.servers.is_empty());
    let operations = description.operations.first().into_iter().chain(with_own_servers);
    operations.flat_map(|operation| description.base_paths(operation)).collect()
}
