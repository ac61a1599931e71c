//! Sorts the requests of a collection by the operation that each belongs to.

use std::collections::HashSet;
use std::path::Path;

use indexmap::IndexMap;

use super::kept_file::{KeptFile, KeptFiles};
use super::routes::{Route, Routes};
use crate::import::kept::RemovedOperation;
use crate::import::openapi::title;
use crate::import::write::file_stem;
use crate::openapi::diff::{Pairing, route_key};
use crate::openapi::{Description, Operation};
use crate::workspace::Item;

pub struct MatchedRequest<'a> {
    pub item: &'a Item,
    /// This many segments of the URL come before the operation's path.
    pub base_length: usize,
    /// This is false if the URL has the operation's new path already.
    pub has_old_path: bool,
    /// An import or a sync made the request. In any other request, every value is the user's.
    pub is_generated: bool,
}

pub struct Members<'a> {
    /// These are the requests of each operation of the new description.
    pub of_operation: Vec<Vec<MatchedRequest<'a>>>,
    /// These are the operations that this sync or an earlier one found to be removed, with their requests.
    pub removed: IndexMap<RemovedOperation, Vec<&'a Item>>,
    pub unmatched: Vec<&'a Item>,
    /// These are the route keys of the new description.
    current: HashSet<String>,
}

#[derive(Clone, Copy)]
enum RouteTarget<'a> {
    Old(usize),
    RemovedEarlier(&'a RemovedOperation),
    New(usize),
}

impl<'a> Members<'a> {
    pub fn sort(items: &'a [Item], kept: &KeptFiles, new: &Description, pairing: &Pairing) -> Self {
        let base = kept.base.as_ref();
        let old = base.map(|base| &*base.kept.description);
        let removed_at = |index: usize| old.map(|old| RemovedOperation::of(&old.operations[index]));
        let unpaired = (0..pairing.new_of_old.len()).filter(|index| pairing.new_of_old[*index].is_none());
        let mut members = Self {
            of_operation: new.operations.iter().map(|_| Vec::new()).collect(),
            removed: unpaired.filter_map(removed_at).map(|removed| (removed, Vec::new())).collect(),
            unmatched: Vec::new(),
            current: new.operations.iter().map(|each| route_key(&each.method, &each.path)).collect(),
        };

        let earlier = base.iter().flat_map(|base| &base.kept.history.removed);
        let earlier = earlier.filter(|removed| !members.is_taken_over(removed)).map(|removed| Route {
            method: &removed.method,
            path: &removed.path,
            title: String::new(),
            target: RouteTarget::RemovedEarlier(removed),
        });
        // The old routes come first, so that a request follows its operation when another one takes over its path.
        let routes = old.into_iter().flat_map(|old| routes_of(old, RouteTarget::Old)).chain(earlier);
        let routes = Routes::new(routes.chain(routes_of(new, RouteTarget::New)), old.into_iter().chain([new]));
        let other_apis = Vec::from_iter(kept.others.iter().map(|other| {
            let description = &*other.kept.description;
            (other.folder_name(), Routes::new(routes_of(description, |_| ()), [description]))
        }));

        for item in items.iter().filter(|item| item.request.value.kind.is_http()) {
            let own_claim = claim(item, base.and_then(KeptFile::folder_name));
            let is_taken = |(folder, routes): &(_, Routes<()>)| {
                claim(item, *folder) > own_claim && routes.find(&item.request.value).is_some()
            };
            if other_apis.iter().any(is_taken) {
                continue;
            }
            let Some(found) = routes.find(&item.request.value) else {
                members.unmatched.push(item);
                continue;
            };
            let matched = |has_old_path| MatchedRequest {
                item,
                base_length: found.base_length,
                has_old_path,
                is_generated: false,
            };
            match found.target {
                RouteTarget::New(index) => members.of_operation[index].push(matched(false)),
                RouteTarget::RemovedEarlier(removed) => members.removed.entry(removed.clone()).or_default().push(item),
                RouteTarget::Old(index) => match (pairing.new_of_old[index], removed_at(index)) {
                    (Some(partner), _) => members.of_operation[partner].push(matched(true)),
                    (None, Some(removed)) => members.removed.entry(removed).or_default().push(item),
                    (None, None) => {}
                },
            }
        }
        if let Some(KeptFile { kept, .. }) = base {
            for (requests, partner) in members.of_operation.iter_mut().zip(&pairing.old_of_new) {
                if let Some(index) = partner {
                    mark_generated(requests, &kept.description.operations[*index], kept.history.is_hand_made);
                }
            }
        }
        members
    }

    /// Returns whether the new description has an operation with the same method and path.
    pub fn is_taken_over(&self, removed: &RemovedOperation) -> bool {
        self.current.contains(&route_key(&removed.method, &removed.path))
    }
}

/// A generated request has its operation's title as its name or its file's. In an imported collection, so is an
/// operation's only request, because either the request or the operation may have been renamed.
fn mark_generated(requests: &mut [MatchedRequest], operation: &Operation, is_hand_made: bool) {
    let (title, is_only) = (title(operation), requests.len() == 1 && !is_hand_made);
    let stem = file_stem(&title);
    for MatchedRequest { item, is_generated, .. } in requests {
        let has_stem = Path::new(&item.pathname).file_stem().is_some_and(|own| *own == *stem);
        *is_generated = is_only || has_stem || item.request.value.name == title;
    }
}

fn routes_of<T>(description: &Description, target: fn(usize) -> T) -> impl Iterator<Item = Route<'_, T>> {
    description.operations.iter().enumerate().map(move |(index, operation)| Route {
        method: &operation.method,
        path: &operation.path,
        title: title(operation),
        target: target(index),
    })
}

/// A request that fits two kept descriptions belongs to the one with the stronger claim.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    OutsideItsFolder,
    WholeCollection,
    InItsFolder,
}

fn claim(item: &Item, folder: Option<&str>) -> Claim {
    match folder {
        None => Claim::WholeCollection,
        Some(folder) if item.pathname.split_once('/').is_some_and(|(top, _)| top == folder) => Claim::InItsFolder,
        Some(_) => Claim::OutsideItsFolder,
    }
}
