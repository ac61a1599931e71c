//! Finds the operation that a method and a path belong to. The host plays no part.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::description::Description;
use super::path::{PathTemplate, Segment, decoded, segments};

/// Matches the paths that were sent, which begin with a server's base path.
pub struct Matcher {
    /// The operations that have the same servers share their base paths and a table of their indexes.
    groups: Vec<(Vec<PathTemplate>, RouteTable<usize>)>,
}

/// Path templates with their targets, by method and number of segments.
pub struct RouteTable<T>(HashMap<(String, usize), Vec<(PathTemplate, T)>>);

/// The routes that fit a path best, in the order in which they were added.
pub struct Matches<'a, T> {
    pub routes: Vec<&'a (PathTemplate, T)>,
    pub rank: Rank,
}

/// A better match has the greater rank.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    segments: Vec<(bool, usize)>,
    query_agreement: i32,
    has_same_end: bool,
}

impl Matcher {
    pub fn new(description: &Description) -> Self {
        let mut groups = IndexMap::new();
        for (index, operation) in description.operations.iter().enumerate() {
            let own_servers = Vec::from_iter(operation.servers.iter().map(|server| server.default_url()));
            let (_, table) = groups.entry(own_servers).or_insert_with(|| {
                let servers = operation.servers.iter().chain(&description.servers);
                let mut bases = description.base_paths(operation);
                bases.extend(servers.map(|server| server.base_path_template()));
                (Vec::from_iter(bases.iter().map(|base| PathTemplate::parse(base))), RouteTable::default())
            });
            table.add(&operation.method, &operation.path, index);
        }
        Self { groups: groups.into_values().collect() }
    }

    /// Returns the operation's index. `path` and `query` are percent-encoded, as they were sent.
    pub fn find(&self, method: &str, path: &str, query: &str) -> Option<usize> {
        let sent = Vec::from_iter(segments(path));
        let bases = self.groups.iter().flat_map(|(bases, table)| bases.iter().map(move |base| (base, table)));
        let found = bases.filter_map(|(base, table)| table.find(method, base, &sent, path.ends_with('/'), query));
        // Of several maxima the last is returned, and the first in the description is wanted.
        Some(found.rev().max_by(|one, other| one.rank.cmp(&other.rank))?.routes[0].1)
    }
}

impl<T> Default for RouteTable<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T> RouteTable<T> {
    pub fn add(&mut self, method: &str, path: &str, target: T) {
        let template = PathTemplate::parse(path);
        self.0.entry((method.to_owned(), template.segments.len())).or_default().push((template, target));
    }

    /// `sent` are the percent-encoded segments of a path that begins with `base`.
    pub fn find(
        &self,
        method: &str,
        base: &PathTemplate,
        sent: &[&str],
        ends_with_slash: bool,
        query: &str,
    ) -> Option<Matches<'_, T>> {
        let sent = Vec::from_iter(sent.iter().copied().map(decoded));
        let (first, rest) = sent.split_at_checked(base.segments.len())?;
        if !base.matches(first) {
            return None;
        }
        let rank_of = |template: &PathTemplate| Rank {
            segments: base.segments.iter().chain(&template.segments).map(Segment::rank).collect(),
            query_agreement: template.query_agreement(query),
            has_same_end: template.ends_with_slash == ends_with_slash,
        };
        let alike = self.0.get(&(method.to_owned(), rest.len()))?;
        let mut routes = Vec::from_iter(alike.iter().filter(|(template, _)| template.matches(rest)));
        let rank = routes.iter().map(|(template, _)| rank_of(template)).max()?;
        routes.retain(|(template, _)| rank_of(template) == rank);
        Some(Matches { routes, rank })
    }
}
