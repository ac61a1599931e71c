//! Saves an outline as a new collection or into an existing one. It never replaces a file.

mod adapt;
mod additions;

use std::collections::HashMap;

use serde::Serialize;
use serde_json::{Value, json};

use self::adapt::Adapter;
pub use self::additions::{add_to_folder, find_subfolder};
use super::lenient::first_non_blank;
use super::outline::{Folder, Outline, SAMPLE_FILE};
use super::parts::{auth, one_line};
use super::warnings::Warnings;
use crate::error::{Code, Error, NextStep, Result};
use crate::model::{Auth, AuthMode, Environment, Format, Root, RootMeta};
use crate::workspace::operations::{collections, descriptions, environments, folders, names};
use crate::workspace::{
    CollectionLayout, Location, NewCollection, Transaction, Workspace, next_folder_seq, next_request_seq,
};

const UNTITLED: &str = "Imported API";
const FILES_NAMED: usize = 50;

/// Where to save an import.
pub struct Target {
    /// The requests are added to this existing collection. If it is absent, a new collection is created.
    pub collection_path: Option<String>,
    /// The new collection's name defaults to the source's title.
    pub name: Option<String>,
    pub location: Option<String>,
    /// The new collection's folder is named after the collection by default.
    pub folder_name: Option<String>,
    pub format: Option<Format>,
    pub dry_run: bool,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize)]
pub struct Imported {
    pub collection_path: String,
    /// This folder was created in an existing collection to hold the requests.
    pub folder_path: Option<String>,
    /// The first files made from curl commands are listed, because they get no folder to be found by.
    item_pathnames: Option<Vec<String>>,
    /// The description is kept at this path from the collection.
    pub openapi_path: Option<String>,
    pub count: usize,
    pub environments: Vec<String>,
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dry_run: bool,
}

struct Writer<'a> {
    transaction: &'a mut Transaction,
    layout: &'a CollectionLayout,
    adapter: Adapter<'a>,
    /// These are the paths of the requests written so far.
    pathnames: Vec<String>,
    keeps_description: bool,
}

pub fn save(
    workspace: &Workspace,
    mut transaction: Transaction,
    mut outline: Outline,
    target: &Target,
    mut warnings: Warnings,
) -> Result<Imported> {
    let count = outline.top.request_count();
    let names_files = count > 0 && !outline.needs_own_folder;
    let layout = match &target.collection_path {
        Some(path) => existing_collection(workspace, path, target.format)?,
        None => collections::add(&mut transaction, &new_collection(&mut outline, target, &mut warnings)?)?,
    };
    let joins_others = match &target.collection_path {
        Some(path) => count > 0 && !workspace.environments(Some(path))?.names().is_empty(),
        None => false,
    };
    let description = outline.description.take();
    if description.is_some() {
        descriptions::add_folder(&mut transaction, &layout)?;
    }
    let adapter = Adapter { format: layout.format, warnings: &mut warnings };
    let keeps_description = description.is_some();
    let mut writer =
        Writer { transaction: &mut transaction, layout: &layout, adapter, pathnames: Vec::new(), keeps_description };
    let environments = writer.environments(std::mem::take(&mut outline.environments))?;
    if joins_others && let Some(own) = environments.first() {
        writer.adapter.warnings.enter("");
        writer.adapter.warnings.add(format!(
            "run the new requests with the environment `{own}`: under one of the collection's older \
                 environments, its default included, they go to that one's server with its credentials"
        ));
    }
    let folder_path = writer.contents(outline, target.collection_path.is_some())?;
    let collection_path = layout.folder.to_string();
    let item_pathnames = names_files.then(|| writer.pathnames.into_iter().take(FILES_NAMED).collect());
    let name = folder_path.as_deref().unwrap_or(descriptions::MAIN_NAME);
    let kept = description.map(|text| descriptions::add(&mut transaction, &layout, name, text)).transpose()?;
    let openapi_path = kept.map(|file| layout.pathname(&file).to_owned());
    let saved = transaction.commit(())?;
    warnings.enter("");
    for warning in &saved.warnings {
        warnings.add(warning);
    }
    Ok(Imported {
        collection_path,
        folder_path,
        item_pathnames,
        openapi_path,
        count,
        environments,
        warnings: warnings.into_lines(),
        dry_run: saved.dry_run,
    })
}

fn existing_collection(workspace: &Workspace, path: &str, format: Option<Format>) -> Result<CollectionLayout> {
    let layout = workspace.layout(path)?;
    if format.is_some_and(|format| format != layout.format) {
        return Err(Error::new(Code::InvalidArgument, format!("`{}` has the other format", layout.folder))
            .hint("leave the format out"));
    }
    Ok(layout)
}

/// Describes the new collection. The shared settings and docs of the outline's top folder are moved into its root.
fn new_collection(outline: &mut Outline, target: &Target, warnings: &mut Warnings) -> Result<NewCollection> {
    let top = &mut outline.top;
    if top.request_count() == 0 {
        return Err(Error::new(Code::InvalidArgument, "an environment needs a collection")
            .next_step(NextStep::ImportIntoCollection));
    }
    let format = target.format.unwrap_or(Format::Yml);
    let name = target.name.clone().unwrap_or_else(|| Adapter::title(first_non_blank([top.name.as_str(), UNTITLED])));
    let mut root = Root { meta: None, request: std::mem::take(&mut top.shared), docs: std::mem::take(&mut top.docs) };
    if root.request.auth.mode == AuthMode::Inherit {
        root.request.auth = Auth::default();
    }
    warnings.enter(&name);
    Adapter { format, warnings }.root(&mut root);

    let mut config = json!({});
    if outline.runs_outer_scripts_first {
        config["scripts"] = json!({"flow": "sequential"});
    }
    if outline.description.is_some() {
        config["ignore"] = json!(["node_modules", ".git", descriptions::RESOURCES]);
    }
    // One of several servers may be production, so a default is set only when there is a single server.
    if let [only] = &outline.environments[..] {
        config["presets"] = json!({"defaultEnvironment": environment_name(only)});
    }
    let object = |value: Value| value.as_object().cloned();
    let (location, bruno_config, root) = (target.location.clone(), object(config), object(json!(root)));
    Ok(NewCollection {
        name,
        location,
        folder_name: target.folder_name.clone(),
        format: Some(format),
        bruno_config,
        root,
    })
}

/// Returns a name for an environment that is valid as a file name and easy to pass on a command line.
fn environment_name(environment: &Environment) -> String {
    let name = environment.name.as_deref().unwrap_or_default();
    names::derived(&one_line(name)).unwrap_or_else(|_| "default".into())
}

/// Adds the file that uploads send, unless the collection has it.
pub fn add_sample_file(transaction: &mut Transaction, layout: &CollectionLayout) -> Result<()> {
    let file = layout.folder.child(SAMPLE_FILE)?;
    if transaction.is_taken(&file) { Ok(()) } else { transaction.create_text(&file, "A sample file to upload.\n") }
}

impl Writer<'_> {
    /// Writes the requests. Returns the path of the new folder that holds them all, if they get one.
    fn contents(&mut self, outline: Outline, is_nested: bool) -> Result<Option<String>> {
        let (top, layout) = (&self.layout.folder, self.layout);
        if outline.uses_sample_file {
            add_sample_file(self.transaction, layout)?;
        }
        if let Some(file) = &outline.support_file {
            let place = top.child(&file.name)?;
            if !self.transaction.is_taken(&place) {
                self.transaction.create_text(&place, &file.text)?;
            }
        }
        if !(is_nested && outline.needs_own_folder) {
            self.fill(top, outline.top, false)?;
            return Ok(None);
        }
        self.adapter.warnings.enter("");
        if !outline.top.shared.vars.req.is_empty() {
            self.adapter.warnings.add("the source's variables are now a folder's, and so win over an environment's");
        }
        if outline.runs_outer_scripts_first && !outline.top.shared.tests.is_empty() {
            self.adapter.warnings.add("a folder's tests run after a request's, unless `scripts.flow` is `sequential`");
        }
        let name = first_non_blank([outline.top.name.as_str(), UNTITLED]).to_owned();
        let folder = descriptions::free_folder_location(self.transaction, layout, &name)?;
        // The existing collection's auth is meant for another API, so the imported requests must not inherit it.
        self.folder(&folder, Folder { name, ..outline.top }, next_folder_seq(layout, top), true)?;
        Ok(Some(layout.pathname(&folder).to_owned()))
    }

    fn folder(&mut self, place: &Location, mut folder: Folder, seq: usize, lacks_auth: bool) -> Result<()> {
        self.adapter.warnings.enter(self.layout.pathname(place));
        let name = Adapter::title(first_non_blank([folder.name.as_str(), place.name()]));
        let meta = Some(RootMeta { name: Some(name), seq: Some(seq.into()), tags: Vec::new() });
        let mut root =
            Root { meta, request: std::mem::take(&mut folder.shared), docs: std::mem::take(&mut folder.docs) };
        self.adapter.root(&mut root);
        folders::add(self.transaction, self.layout, place, &root)?;
        let mode = &root.request.auth.mode;
        self.fill(place, folder, *mode == AuthMode::None || (lacks_auth && *mode == AuthMode::Inherit))
    }

    /// Writes a folder's contents. If it `lacks_auth`, each request gets `none`, or Bruno would inherit from further out.
    fn fill(&mut self, place: &Location, folder: Folder, lacks_auth: bool) -> Result<()> {
        let (layout, mut file_names) = (self.layout, FileNames::default());
        for (seq, inner) in (next_folder_seq(layout, place)..).zip(folder.folders) {
            let stem = self.visible_name(place, file_names.next(&inner.name));
            let free = names::free_folder_location(self.transaction, layout, place, &stem)?;
            self.folder(&free, inner, seq, lacks_auth)?;
        }
        let mut file_names = FileNames::default();
        for (seq, mut request) in (next_request_seq(layout, place)..).zip(folder.requests) {
            request.seq = Some(seq.into());
            request.name = Adapter::title(first_non_blank([request.name.as_str(), &request.request.method]));
            if lacks_auth && request.request.auth.mode == AuthMode::Inherit {
                request.request.auth = auth(AuthMode::None);
            }
            let stem = self.visible_name(place, file_names.next(&request.name));
            let file = names::free_request_location(self.transaction, layout, place, &stem)?;
            self.adapter.warnings.enter(layout.pathname(&file));
            let text = self.adapter.request(request).map_err(|error| error.in_file(file.shown()))?;
            self.transaction.create_text(&file, &text)?;
            self.pathnames.push(layout.pathname(&file).to_owned());
        }
        Ok(())
    }

    fn visible_name(&self, place: &Location, name: String) -> String {
        if self.keeps_description && *place == self.layout.folder { descriptions::top_name(&name) } else { name }
    }

    fn environments(&mut self, environments: Vec<Environment>) -> Result<Vec<String>> {
        let add = |mut environment: Environment| {
            let wanted = environment_name(&environment);
            self.adapter.warnings.enter(&wanted);
            self.adapter.environment(&mut environment);
            environments::add_with_free_name(self.transaction, self.layout, &wanted, environment)
        };
        environments.into_iter().map(add).collect()
    }
}

/// Numbers the titles that repeat in a folder, so that a free file name is found at the first attempt.
#[derive(Default)]
struct FileNames(HashMap<String, usize>);

impl FileNames {
    fn next(&mut self, title: &str) -> String {
        let stem = file_stem(title);
        match self.0.entry(stem.to_lowercase()).and_modify(|count| *count += 1).or_insert(1) {
            1 => stem,
            count => format!("{stem} {count}"),
        }
    }
}

/// Returns the name that the file or folder of an item gets, before any number and extension.
pub fn file_stem(title: &str) -> String {
    const STEM_BYTES: usize = 120;
    let title = one_line(&title.replace(['/', '\\'], " "));
    names::derived(&title[..title.floor_char_boundary(STEM_BYTES)]).unwrap_or_else(|_| "untitled".into())
}
