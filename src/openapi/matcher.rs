//! Finds the operation that a method and a path belong to. The host plays no part.

use std::borrow::Cow;

use indexmap::{IndexMap, IndexSet};
use percent_encoding::percent_decode_str;

use super::description::Description;
use super::server::fill_template;

pub struct Matcher {
    groups: Vec<Group>,
}

/// The operations that have the same servers.
struct Group {
    bases: Vec<Template>,
    routes: Vec<Route>,
}

struct Route {
    method: String,
    path: Template,
    operation: usize,
}

struct Template {
    segments: Vec<Segment>,
    ends_with_slash: bool,
}

/// The literal pieces of a segment, with a parameter between each two. `{name}.json` has the pieces `` and `.json`.
struct Segment(Vec<String>);

impl Matcher {
    pub fn new(description: &Description) -> Self {
        let mut groups = IndexMap::<_, Group>::new();
        for (index, operation) in description.operations.iter().enumerate() {
            let own_servers = Vec::from_iter(operation.servers.iter().map(|server| server.default_url()));
            let group = groups.entry(own_servers).or_insert_with(|| {
                let servers = operation.servers.iter().chain(&description.servers);
                let mut bases: IndexSet<_> = description.base_paths(operation);
                bases.extend(servers.map(|server| server.base_path_template()));
                Group { bases: bases.iter().map(|base| Template::parse(base)).collect(), routes: Vec::new() }
            });
            let path = Template::parse(&operation.path);
            group.routes.push(Route { method: operation.method.clone(), path, operation: index });
        }
        Self { groups: groups.into_values().collect() }
    }

    /// Matches paths that have no base path against methods with path templates. A match is an index into `routes`.
    pub fn for_routes<'a>(routes: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let route = |(operation, (method, path)): (usize, (&str, &str))| Route {
            method: method.to_owned(),
            path: Template::parse(path),
            operation,
        };
        Self {
            groups: vec![Group { bases: vec![Template::parse("")], routes: routes.enumerate().map(route).collect() }],
        }
    }

    /// Returns the operation's index. `path` is percent-encoded, as it was sent, and begins with a server's base path.
    pub fn find(&self, method: &str, path: &str) -> Option<usize> {
        let sent = Vec::from_iter(segments(path).map(decoded));
        let mut best = None;
        for group in &self.groups {
            for base in &group.bases {
                let Some((first, rest)) = sent.split_at_checked(base.segments.len()) else { continue };
                if !base.matches(first) {
                    continue;
                }
                for route in group.routes.iter().filter(|route| route.method == method && route.path.matches(rest)) {
                    let ranks = Vec::from_iter(base.segments.iter().chain(&route.path.segments).map(Segment::rank));
                    let rank = (ranks, route.path.ends_with_slash == path.ends_with('/'));
                    if best.as_ref().is_none_or(|(best_rank, _)| rank > *best_rank) {
                        best = Some((rank, route.operation));
                    }
                }
            }
        }
        best.map(|(_, operation)| operation)
    }
}

impl Template {
    fn parse(template: &str) -> Self {
        // Some descriptions tell the operations of one path apart by a query or a fragment.
        let marked = fill_template(template, |_| "\0".to_owned());
        let path = marked.split(['?', '#']).next().unwrap_or_default();
        let segment = |text: &str| Segment(text.split('\0').map(|piece| decoded(piece).into_owned()).collect());
        Self { segments: segments(path).map(segment).collect(), ends_with_slash: path.ends_with('/') }
    }

    fn matches(&self, sent: &[Cow<'_, str>]) -> bool {
        self.segments.len() == sent.len() && self.segments.iter().zip(sent).all(|(own, sent)| own.matches(sent))
    }
}

impl Segment {
    fn matches(&self, text: &str) -> bool {
        let [first, middle @ .., last] = &self.0[..] else { return self.0 == [text] };
        let Some(mut rest) = text.strip_prefix(first.as_str()).and_then(|rest| rest.strip_suffix(last.as_str())) else {
            return false;
        };
        for piece in middle {
            // A parameter takes at least one character.
            let mut characters = rest.chars();
            characters.next();
            match characters.as_str().split_once(piece.as_str()) {
                Some((_, after)) => rest = after,
                None => return false,
            }
        }
        !rest.is_empty()
    }

    /// A literal segment ranks highest, and among the others the one with the most literal text does.
    fn rank(&self) -> (bool, usize) {
        (self.0.len() == 1, self.0.iter().map(String::len).sum())
    }
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.trim_matches('/').split_terminator('/')
}

fn decoded(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8_lossy()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_template_matches_itself_filled_and_no_longer_path(
            template in r"(/(a|é|\.|-|\{x\}){1,5}){1,4}",
            value in r"(a|é|\.|-|%2F){1,4}",
        ) {
            let matches = |path: &str| Template::parse(&template).matches(&Vec::from_iter(segments(path).map(decoded)));
            let filled = template.replace("{x}", &value);
            let longer = format!("{filled}/a");
            prop_assert!(matches(&filled) && !matches(&longer));
        }
    }
}
