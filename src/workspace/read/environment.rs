//! Finds and reads environments, of a collection or of the workspace.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::Value;

use crate::error::{Code, Error, NextStep, Result};
use crate::model::{Environment, EnvironmentVariable, Extends, ExternalSecrets, Format};
use crate::workspace::catalog::Catalog;
use crate::workspace::catalog::layout::CollectionLayout;
use crate::workspace::catalog::listing::Listing;
use crate::workspace::disk::file_names::ENVIRONMENTS;
use crate::workspace::disk::location::Location;
use crate::workspace::disk::parsed_file::{ParsedFile, Uid};
use crate::workspace::secrets::SecretStore;

#[derive(Clone, Debug)]
pub enum EnvironmentChoice {
    Name(String),
    Uid(String),
    Filename(String),
}

/// An environment as a run sees it: `extends` followed, disabled variables dropped, secrets filled.
#[derive(Clone, Debug, Default)]
pub struct ActiveEnvironment {
    pub name: String,
    /// A secret that has no value is left out of the variables.
    pub variables: IndexMap<String, Value>,
    /// The file that defines each variable, which may be that of an environment that this one extends.
    pub files: HashMap<String, String>,
    /// The names of all secrets, with or without a value.
    pub secrets: IndexSet<String>,
    /// External secrets are not inherited through `extends`.
    pub external_secrets: Option<ExternalSecrets>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub struct ListedEnvironment {
    pub uid: Uid,
    pub name: String,
    pub filename: String,
    pub variables: Vec<String>,
}

/// An `environments` folder, which need not exist.
pub struct Environments {
    pub folder: Location,
    pub format: Format,
}

impl ActiveEnvironment {
    fn add(&mut self, variable: EnvironmentVariable, stored: &IndexMap<String, Value>, file: &Location) {
        let EnvironmentVariable { name, value, secret, exposed_value, .. } = variable;
        self.files.insert(name.clone(), file.to_string());
        if !secret {
            self.secrets.swap_remove(&name);
            self.variables.insert(name, value);
            return;
        }
        if exposed_value.is_some() && !stored.contains_key(&name) {
            self.warnings.push(format!(
                "the secret `{name}` has its value written in `{file}`, where Bruno ignores it and git sees it"
            ));
        }
        match stored.get(&name).cloned().or(exposed_value) {
            Some(value) => self.variables.insert(name.clone(), value),
            None => self.variables.shift_remove(&name),
        };
        self.secrets.insert(name);
    }
}

impl Environments {
    /// Returns a collection's environments, or the workspace's global ones if no collection is named.
    pub(in crate::workspace) fn open(catalog: &Catalog, collection_path: Option<&str>) -> Result<Self> {
        match collection_path {
            Some(path) => Self::of_collection(&catalog.layout(path)?),
            None => Ok(Self { folder: catalog.boundary.root.child(ENVIRONMENTS)?, format: Format::Yml }),
        }
    }

    pub fn of_collection(layout: &CollectionLayout) -> Result<Self> {
        Ok(Self { folder: layout.folder.child(ENVIRONMENTS)?, format: layout.format })
    }

    /// Merges an environment with those that it extends, and fills in the values of its secrets.
    pub(in crate::workspace) fn activate(
        &self,
        environment: ParsedFile<Environment>,
        secrets: &SecretStore,
    ) -> Result<ActiveEnvironment> {
        let name = self.name_of(&environment.file).to_owned();
        let external_secrets = environment.value.external_secrets.clone();
        let mut active = ActiveEnvironment { name, external_secrets, ..ActiveEnvironment::default() };
        for ParsedFile { file, value, .. } in self.with_ancestors(environment, &mut active.warnings)?.into_iter().rev()
        {
            let has_secrets = value.variables.iter().any(|variable| variable.secret);
            let stored = if has_secrets { secrets.values_of(&file)? } else { IndexMap::new() };
            for variable in value.variables {
                if variable.enabled && !variable.name.is_empty() {
                    active.add(variable, &stored, &file);
                }
            }
        }
        Ok(active)
    }

    pub fn load(&self, choice: &EnvironmentChoice) -> Result<ParsedFile<Environment>> {
        self.read(self.file(choice)?)
    }

    pub fn list(&self) -> Result<Listing<ListedEnvironment>> {
        let mut listed = Listing::default();
        for filename in self.filenames()? {
            match self.folder.child(&filename).and_then(|file| ParsedFile::<Environment>::load(file, self.format)) {
                Ok(Some(ParsedFile { file, value, .. })) => listed.entries.push(ListedEnvironment {
                    uid: Uid::of(&file.shown()),
                    name: self.name_of(&file).to_owned(),
                    filename,
                    variables: value.variables.into_iter().map(|variable| variable.name).collect(),
                }),
                Ok(None) => {}
                Err(error) => listed.parse_failures.push(error),
            }
        }
        Ok(listed)
    }

    /// Finds the file of an environment. The file need not parse.
    pub fn file(&self, choice: &EnvironmentChoice) -> Result<Location> {
        let (found, given) = match choice {
            EnvironmentChoice::Filename(filename) => (self.file_named(filename)?, filename),
            EnvironmentChoice::Name(name) => (self.file_named(name)?.or_else(|| self.file_declaring(name)), name),
            EnvironmentChoice::Uid(uid) => {
                (self.files().find(|file| Some(Uid::of(&file.shown())) == Uid::parse(uid)), uid)
            }
        };
        found.ok_or_else(|| {
            Error::new(Code::NotFound, format!("there is no environment `{given:.200}` in `{}`", self.folder))
                .hint("there are none")
                .next_step(NextStep::CreateEnvironment)
                .suggest(given, self.names())
        })
    }

    pub fn read(&self, file: Location) -> Result<ParsedFile<Environment>> {
        let error = Error::new(Code::ParseError, "the file does not hold an environment").in_file(file.shown());
        ParsedFile::load(file, self.format)?.ok_or(error)
    }

    /// An environment's name is its file's name without the extension.
    pub fn name_of<'a>(&self, file: &'a Location) -> &'a str {
        self.format.stem(file.name()).unwrap_or(file.name())
    }

    pub fn names(&self) -> Vec<String> {
        self.files().map(|file| self.name_of(&file).to_owned()).collect()
    }

    /// Finds an environment's file by its name, in which the extension is optional.
    pub(in crate::workspace) fn file_named(&self, name: &str) -> Result<Option<Location>> {
        for candidate in self.format.candidate_names(name) {
            let file = self.folder.join(&candidate)?;
            if file.is_file() && file.parent().as_ref() == Some(&self.folder) {
                return Ok(Some(file));
            }
        }
        Ok(None)
    }

    /// Finds the file whose own `name` field is `name`.
    fn file_declaring(&self, name: &str) -> Option<Location> {
        self.files().find(|file| self.read(file.clone()).is_ok_and(|read| read.value.name.as_deref() == Some(name)))
    }

    /// Returns the environments' files, without links that leave the boundary.
    pub(in crate::workspace) fn files(&self) -> impl Iterator<Item = Location> {
        self.filenames().unwrap_or_default().into_iter().filter_map(|name| self.folder.child(&name).ok())
    }

    fn filenames(&self) -> Result<Vec<String>> {
        let names = self.folder.entries()?.into_iter().map(|entry| entry.name);
        Ok(names.filter(|name| self.format.stem(name).is_some()).collect())
    }

    /// Returns `first`, then the environment that it extends, and so on.
    fn with_ancestors(
        &self,
        first: ParsedFile<Environment>,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<ParsedFile<Environment>>> {
        let mut chain = vec![first];
        while let Some(ParsedFile { file, value: Environment { extends: Some(Extends::One(parent)), .. }, .. }) =
            chain.last()
        {
            let problem = match self.file_named(parent).ok().flatten() {
                None => "which does not exist",
                Some(next) if chain.iter().any(|seen| seen.file == next) => "which closes a cycle",
                Some(next) => {
                    chain.push(self.read(next)?);
                    continue;
                }
            };
            warnings.push(format!("the environment `{file}` extends `{parent}`, {problem}"));
            break;
        }
        Ok(chain)
    }
}
