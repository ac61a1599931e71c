//! Sorts the requests of a collection by the operation that each belongs to.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::base::Base;
use super::pairing::{Pairing, route_key};
use super::routes::{Route, Routes, is_http};
use crate::import::kept::RemovedOperation;
use crate::import::openapi::title;
use crate::openapi::Description;
use crate::workspace::Item;

pub struct Member<'a> {
    pub item: &'a Item,
    /// This many segments of the URL come before the operation's path.
    pub base_length: usize,
    /// This is false if the URL has the operation's new path already.
    pub has_old_path: bool,
}

pub struct Members<'a> {
    /// These are the requests of each operation of the new description.
    pub of_operation: Vec<Vec<Member<'a>>>,
    /// These are the operations that this sync or an earlier one found to be removed, with their requests.
    pub removed: IndexMap<RemovedOperation, Vec<&'a Item>>,
    pub unmatched: Vec<&'a Item>,
}

#[derive(Clone, Copy)]
enum Target<'a> {
    Old(usize),
    RemovedEarlier(&'a RemovedOperation),
    New(usize),
}

impl<'a> Members<'a> {
    pub fn sort(items: &'a [Item], base: Option<&Base>, others: &[Base], new: &Description, pairing: &Pairing) -> Self {
        let old = base.map(|base| &*base.kept.description);
        let current = HashSet::<_>::from_iter(new.operations.iter().map(|each| route_key(&each.method, &each.path)));
        let earlier = base.iter().flat_map(|base| &base.kept.removed);
        let earlier =
            earlier.filter(|removed| !current.contains(&route_key(&removed.method, &removed.path))).map(|removed| {
                Route {
                    method: &removed.method,
                    path: &removed.path,
                    title: String::new(),
                    target: Target::RemovedEarlier(removed),
                }
            });
        // The old routes come first, so that a request follows its operation when another one takes over its path.
        let routes = old.into_iter().flat_map(|old| routes_of(old, Target::Old)).chain(earlier);
        let routes = Routes::new(routes.chain(routes_of(new, Target::New)).collect(), old.into_iter().chain([new]));
        let rivals = Vec::from_iter(others.iter().map(|other| {
            let description = &*other.kept.description;
            (other.folder_name(), Routes::new(routes_of(description, |_| ()).collect(), [description]))
        }));

        let removed_at = |index: usize| old.map(|old| RemovedOperation::of(&old.operations[index]));
        let unpaired = (0..pairing.new_of_old.len()).filter(|index| pairing.new_of_old[*index].is_none());
        let mut members = Self {
            of_operation: new.operations.iter().map(|_| Vec::new()).collect(),
            removed: unpaired.filter_map(removed_at).map(|removed| (removed, Vec::new())).collect(),
            unmatched: Vec::new(),
        };
        for item in items.iter().filter(|item| is_http(&item.request.value)) {
            let Some(found) = routes.find(&item.request.value) else {
                members.unmatched.push(item);
                continue;
            };
            let own_claim = claim(item, base.and_then(Base::folder_name));
            let is_taken = |(folder, routes): &(_, Routes<()>)| {
                claim(item, *folder) > own_claim && routes.find(&item.request.value).is_some()
            };
            if rivals.iter().any(is_taken) {
                continue;
            }
            let member = |has_old_path| Member { item, base_length: found.base_length, has_old_path };
            match found.target {
                Target::New(index) => members.of_operation[index].push(member(false)),
                Target::RemovedEarlier(removed) => members.removed.entry(removed.clone()).or_default().push(item),
                Target::Old(index) => match (pairing.new_of_old[index], removed_at(index)) {
                    (Some(partner), _) => members.of_operation[partner].push(member(true)),
                    (None, Some(removed)) => members.removed.entry(removed).or_default().push(item),
                    (None, None) => {}
                },
            }
        }
        members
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
