//! Makes requests of the new operations, as import would, among the requests that the collection has.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};

use super::SyncTarget;
use super::members::{MatchedRequest, Members};
use super::report::Added;
use super::routes::SavedUrl;
use crate::error::Result;
use crate::import::openapi::{BASE_URL, Reader, read_environments, read_folders};
use crate::import::outline::{Folder, Outline};
use crate::import::parts::placeholder;
use crate::import::warnings::Warnings;
use crate::import::write::{add_to_folder, find_subfolder};
use crate::model::{Auth, AuthMode, Inherited, Request, RequestSpec};
use crate::openapi::Description;
use crate::openapi::diff::Pairing;
use crate::variables::placeholders;
use crate::workspace::{Location, Transaction, subfolders};

pub struct Destination<'a> {
    pub(super) target: SyncTarget<'a>,
    /// This is the name of the folder that the description was imported into, if it has one.
    pub folder_name: Option<&'a str>,
    pub members: &'a Members<'a>,
}

impl Destination<'_> {
    pub fn add(
        &self,
        transaction: &mut Transaction,
        description: &Description,
        pairing: &Pairing,
        warnings: &mut Warnings,
    ) -> Result<Vec<Added>> {
        // An old operation that has no request lost it to a user, and so does not get it back.
        let is_missing =
            |index: &usize| pairing.old_of_new[*index].is_none() && self.members.of_operation[*index].is_empty();
        let missing = (0..description.operations.len()).filter(is_missing);
        let operations = Vec::from_iter(missing.map(|index| &description.operations[index]));
        if operations.is_empty() {
            return Ok(Vec::new());
        }
        let mut reader = Reader::new(description, warnings);
        let mut top = read_folders(&mut reader, operations.iter().copied())?;
        let place = self.folder()?;
        self.settle_auth(&mut top, &place, &mut reader)?;
        let own_start = self.own_url_start();
        let mut used = IndexSet::new();
        for Request { request: spec, examples, .. } in requests_in(&mut top) {
            if let Some(start) = &own_start
                && spec.vars.req.iter().all(|variable| variable.name != BASE_URL)
            {
                let urls =
                    examples.iter_mut().filter_map(|example| example.request.url.as_mut()).chain([&mut spec.url]);
                urls.for_each(|url| *url = url.replacen(&placeholder(BASE_URL), start, 1));
            }
            used.extend(variables_in(spec));
        }

        let listed = self.target.workspace.environments(Some(&self.target.collection.path))?.list()?.entries;
        let shared = self.target.collection.root.value.request.vars.req.iter().map(|variable| &variable.name);
        let defined = HashSet::<&String>::from_iter(listed.iter().flat_map(|each| &each.variables).chain(shared));
        let is_from_description = |name: &String| {
            name == BASE_URL || reader.secrets.contains(name) || reader.relative_urls.contains_key(name)
        };
        used.retain(|name| is_from_description(name) && !defined.contains(name));
        reader.warnings.enter("");
        let mut environments = Vec::new();
        if listed.is_empty() && used.contains(BASE_URL) {
            environments = read_environments(&mut reader);
        } else {
            for name in &used {
                reader.warnings.add_for(name, "the new requests use a variable that no environment has");
            }
        }

        // The files are written folder by folder, and those at the top come last.
        let tags = top.folders.iter().map(|folder| Some(&folder.name)).chain([None]);
        let names = tags.flat_map(|tag| operations.iter().filter(move |operation| operation.tags.first() == tag));
        let names = Vec::from_iter(names.map(|operation| operation.name()));
        let outline = Outline { top, environments, uses_sample_file: reader.uses_sample_file, ..Outline::default() };
        let pathnames = add_to_folder(transaction, self.target.layout, &place, outline, warnings)?;
        Ok(names
            .into_iter()
            .zip(pathnames)
            .map(|(operation, item_pathname)| Added { operation, item_pathname })
            .collect())
    }

    /// Import lets a request inherit the description's own auth, which the collection may not have. The request then
    /// gets that auth itself, unless it would replace one that the user has set.
    fn settle_auth(&self, top: &mut Folder, place: &Location, reader: &mut Reader) -> Result<()> {
        let (layout, described) = (self.target.layout, &reader.shared_auth);
        let shared_in = |folder: &Location| -> Result<Option<Inherited>> {
            if *folder == layout.folder {
                return Ok(Some(self.target.collection.root.value.request.clone()));
            }
            Ok(layout.read_folder_file(folder)?.map(|file| file.value.request))
        };
        let existing = subfolders(layout, place);
        let groups =
            top.folders.iter_mut().map(|folder| (find_subfolder(&existing, &folder.name), &mut folder.requests));
        for (folder, requests) in groups.chain([(None, &mut top.requests)]) {
            let layers = folder.into_iter().chain([place]).map(shared_in).collect::<Result<Vec<_>>>()?;
            let passed_on = layers.iter().flatten().find(|shared| has_credentials(shared));
            for request in requests.iter_mut().filter(|request| request.request.auth.mode == AuthMode::Inherit) {
                match passed_on {
                    _ if described.mode == AuthMode::None => {}
                    None => request.request.auth = described.clone(),
                    Some(shared) if is_same_scheme(&shared.auth, described) => {}
                    Some(_) => reader
                        .warnings
                        .add_for(&request.name, "a new request inherits another auth than the description asks for"),
                }
            }
        }
        Ok(())
    }

    fn matched(&self) -> impl Iterator<Item = &MatchedRequest<'_>> {
        self.members.of_operation.iter().flatten()
    }

    /// Returns the folder of the description's requests. If it was renamed, it is the one that holds most of them.
    fn folder(&self) -> Result<Location> {
        let Some(name) = self.folder_name else { return Ok(self.target.layout.folder.clone()) };
        let named = self.target.layout.item_location(name)?;
        if named.is_folder() {
            return Ok(named);
        }
        let tops = self.matched().filter_map(|member| Some(member.item.pathname.split_once('/')?.0));
        self.target.layout.item_location(commonest(tops).unwrap_or("."))
    }

    /// Returns what most URLs have before the operation's path, unless any of them has `{{baseUrl}}` there.
    fn own_url_start(&self) -> Option<String> {
        let starts = Vec::from_iter(self.matched().map(|member| {
            let url = SavedUrl::parse(&member.item.request.value.request.url);
            url.with_path(&url.segments[..member.base_length], false)
        }));
        if starts.contains(&placeholder(BASE_URL)) { None } else { commonest(starts.into_iter()) }
    }
}

fn has_credentials(shared: &Inherited) -> bool {
    !matches!(shared.auth.mode, AuthMode::Inherit | AuthMode::None)
        || shared.headers.iter().any(|header| header.enabled && header.name.eq_ignore_ascii_case("authorization"))
}

fn is_same_scheme(one: &Auth, other: &Auth) -> bool {
    let key_name = |auth: &Auth| Some(auth.apikey.as_ref()?.key.as_ref()?.to_lowercase());
    one.mode == other.mode && (one.mode != AuthMode::Apikey || key_name(one) == key_name(other))
}

fn requests_in(top: &mut Folder) -> impl Iterator<Item = &mut Request> {
    top.folders.iter_mut().flat_map(|folder| &mut folder.requests).chain(&mut top.requests)
}

/// Returns the names of the variables that a request uses and does not set itself.
fn variables_in(spec: &RequestSpec) -> Vec<String> {
    let text = serde_json::to_string(&(&spec.url, &spec.headers, &spec.auth)).unwrap_or_default();
    let names = placeholders(&text).map(|found| found.name.to_owned());
    names.filter(|name| spec.vars.req.iter().all(|variable| variable.name != *name)).collect()
}

fn commonest<T: Eq + std::hash::Hash>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = IndexMap::<T, usize>::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    counts.into_iter().rev().max_by_key(|(_, count)| *count).map(|(value, _)| value)
}
