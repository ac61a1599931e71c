//! Gathers the variables that have a value before any script runs.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;

use super::resolver::{Levels, Resolver};
use super::subject::Subject;
use super::templates::{auth_templates, header_templates};
use crate::error::{Code, Result};
use crate::model::json::to_text;
use crate::model::{Environment, ExternalSecrets};
use crate::run::enabled_variables;
use crate::variables::{Layers, Scope, ScriptValues, Sources, Variables, external_names};
use crate::workspace::{Collection, EnvironmentChoice};

/// What counts as defined by one environment, or by several together.
#[derive(Default)]
pub(super) struct Declared {
    variables: Variables,
    /// The names of the rows of external secrets. Their keys are unknown, because a check fetches nothing.
    external_rows: HashSet<String>,
}

impl Declared {
    /// Reads one environment as a run sees it. With no collection, it is a global environment.
    pub fn active(subject: Subject<'_>, collection: Option<&Collection>, name: &str) -> Result<Self> {
        let mut declared = Self::default();
        match subject.workspace.active_environment(collection, &EnvironmentChoice::Name(name.to_owned())) {
            Ok(active) => {
                // A secret counts as defined even if its value is kept elsewhere.
                declared.variables.extend(active.secrets.into_iter().map(|name| (name, Value::Null)));
                declared.variables.extend(active.variables);
                declared.add_external_rows(active.external_secrets);
                Ok(declared)
            }
            Err(error) if error.code == Code::ParseError => Ok(declared),
            Err(error) => Err(error),
        }
    }

    /// Adds what an environment's own file declares and enables, including its secrets.
    pub fn add(&mut self, environment: Environment) {
        for variable in environment.variables {
            if variable.enabled && !variable.name.is_empty() {
                self.variables.insert(variable.name, if variable.secret { Value::Null } else { variable.value });
            }
        }
        self.add_external_rows(environment.external_secrets);
    }

    pub fn has_external_secret(&self, placeholder: &str) -> bool {
        external_names(placeholder).any(|(row, _)| self.external_rows.contains(row))
    }

    fn add_external_rows(&mut self, secrets: Option<ExternalSecrets>) {
        let rows = secrets.unwrap_or_default().variables.into_iter();
        self.external_rows.extend(rows.filter(|row| row.enabled).map(|row| row.name));
    }
}

pub(super) fn resolver<'a>(
    subject: Subject<'a>,
    environment: &Declared,
    is_set_later: &'a dyn Fn(&str) -> bool,
) -> Result<Resolver<'a>> {
    let Subject { config, workspace, collection, items, files } = subject;
    let sources = Arc::new(Sources {
        global: match &config.global_environment {
            Some(name) => Declared::active(subject, None, name)?.variables,
            None => Variables::new(),
        },
        collection: enabled_variables(&collection.root.value.request.vars.req),
        environment: environment.variables.clone(),
        dotenv: workspace.dotenv_variables(collection)?,
        process: Arc::new(config.process_env.to_map()),
        ..Sources::default()
    });
    let outer_variables = || sources.environment.iter().chain(&sources.collection).chain(&sources.global);

    let mut shared_texts: Vec<Cow<str>> = outer_variables().map(|(_, value)| to_text(value)).collect();
    shared_texts.extend(sources.dotenv.values().chain(sources.process.values()).map(Cow::from));
    shared_texts.extend(files.iter().flat_map(|file| &file.vars.req).map(|variable| to_text(&variable.value)));
    let requests: HashSet<_> = items.iter().map(|item| item.request.file.as_str()).collect();
    for file in files.iter().filter(|file| !requests.contains(file.name)) {
        let inherited = header_templates(file.headers, file.lines).into_iter().chain(auth_templates(file.auth, None));
        shared_texts.extend(inherited.map(|template| template.text.into()));
    }

    let layers = Arc::new(Layers::new(sources.clone(), ScriptValues::default()));
    let scope = Scope::new(layers, Variables::new(), Variables::new());
    let names = outer_variables().map(|(name, _)| name.clone()).collect();
    let inner_files = files.iter().filter(|file| file.name != collection.root.file);
    let overridable = inner_files.flat_map(|file| &file.vars.req).map(|variable| variable.name.as_str()).collect();
    Ok(Resolver::new(Levels::new(scope, names), shared_texts.into_iter(), overridable, items.len(), is_set_later))
}
