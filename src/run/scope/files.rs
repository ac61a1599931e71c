//! Reads the files that a run's variables come from.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::services::Services;
use crate::error::{Code, Error, Result};
use crate::model::ExternalSecrets;
use crate::run::inherit::enabled_variables;
use crate::run::options::RunInputs;
use crate::script::POSTMAN_CODE_VARIABLE;
use crate::secrets::Unfetched;
use crate::variables::{Layer, Sources, Trace, Variables, external_names};
use crate::workspace::local::EnvironmentFile;
use crate::workspace::{ActiveEnvironment, Collection, EnvironmentChoice};

/// The part of a run's scope that comes from files and arguments. The rest comes from its context.
pub struct ScopeFiles {
    pub collection: Collection,
    pub(super) environments: Environments,
    pub(super) sources: Sources,
    pub(super) external_secrets: Option<ExternalSecrets>,
    pub(super) credentials: IndexMap<String, String>,
    pub(super) context: Option<String>,
    pub(super) fresh: bool,
    pub(super) without_cookies: bool,
    pub(super) masks_overrides: bool,
}

/// What a run knows of its environments beside their variables.
#[derive(Default)]
pub struct Environments {
    pub name: Option<String>,
    pub global_name: Option<String>,
    /// This is set if the run's only environment is a file of its own.
    pub file: Option<EnvironmentFile>,
    pub overrides: Variables,
    pub global_overrides: Variables,
    /// The file that defines each variable of the layers `Environment` and `Global`.
    pub defining_files: HashMap<(Layer, String), String>,
    /// The names of the variables that either environment marks as secret.
    pub secret_names: Vec<String>,
    pub unfetched: Vec<Unfetched>,
    /// If the external secrets could not be fetched, nothing may be sent.
    pub fetch_error: Option<Error>,
    pub warnings: Vec<String>,
}

impl ScopeFiles {
    /// This function blocks.
    pub fn read(services: &Services, mut collection: Collection, inputs: RunInputs) -> Result<Self> {
        if inputs.runtime_variables.contains_key(POSTMAN_CODE_VARIABLE) {
            let message = format!("`{POSTMAN_CODE_VARIABLE}` holds code that scripts run, so a run cannot be given it");
            return Err(Error::new(Code::InvalidArgument, message));
        }
        collection.override_settings(inputs.setting_overrides);
        let mut environments = Environments::default();
        let (own, underlying) = match (inputs.environment, inputs.environment_file) {
            (None, Some((file, environment))) => {
                environments.file = Some(file);
                (Some(environment), None)
            }
            (choice, file) => {
                let own = read_environment(services, &collection, choice, &mut environments.warnings)?;
                (own, file.map(|(_, environment)| environment))
            }
        };
        let global = read_global_environment(services)?;
        environments.name = own.as_ref().map(|own| own.name.clone());
        let external_secrets = own.iter().chain(&underlying).find_map(|each| each.external_secrets.clone());
        environments.global_name = global.as_ref().map(|global| global.name.clone());

        let mut environment = environments.take_variables(underlying, Layer::Environment);
        environment.extend(environments.take_variables(own, Layer::Environment));
        environment.extend(inputs.environment_overrides.clone());
        let mut global = environments.take_variables(global, Layer::Global);
        global.extend(inputs.global_overrides.clone());
        environments.overrides = inputs.environment_overrides;
        environments.global_overrides = inputs.global_overrides;
        let answers = inputs.prompt_answers.into_iter();
        let sources = Sources {
            global,
            collection: enabled_variables(&collection.root.value.request.vars.req),
            environment,
            runtime: inputs.runtime_variables,
            secret_manager: Variables::new(),
            prompts: answers.map(|(label, answer)| (format!("?{}", label.trim_start_matches('?')), answer)).collect(),
            dotenv: services.workspace.dotenv_variables(&collection)?,
            process: services.workspace.process_variables(),
        };
        let RunInputs {
            secret_manager_credentials: credentials, context, fresh, without_cookies, masks_overrides, ..
        } = inputs;
        Ok(Self {
            collection,
            environments,
            sources,
            external_secrets,
            credentials,
            context,
            fresh,
            without_cookies,
            masks_overrides,
        })
    }

    pub fn has_external_secrets(&self) -> bool {
        self.external_secrets.is_some()
    }
}

impl Environments {
    /// Says why those unresolved placeholders that name an external secret have no value.
    pub fn explain_unfetched(&self, trace: &Trace) -> Vec<String> {
        let unresolved = trace.unresolved.iter().flat_map(|placeholder| external_names(placeholder));
        let names: HashSet<_> = unresolved.map(|(name, _)| name).collect();
        let used = self.unfetched.iter().filter(|secret| names.contains(secret.name.as_str()));
        used.map(|secret| secret.warning.clone()).collect()
    }

    /// Records an environment's files, secret names and warnings, and returns its variables.
    fn take_variables(&mut self, environment: Option<ActiveEnvironment>, layer: Layer) -> Variables {
        let Some(environment) = environment else { return Variables::new() };
        self.defining_files.extend(environment.files.into_iter().map(|(name, file)| ((layer, name), file)));
        self.secret_names.extend(environment.secrets);
        self.warnings.extend(environment.warnings);
        environment.variables
    }
}

/// Without a choice, the collection's default environment is used. A default that does not exist is only a warning.
fn read_environment(
    services: &Services,
    collection: &Collection,
    choice: Option<EnvironmentChoice>,
    warnings: &mut Vec<String>,
) -> Result<Option<ActiveEnvironment>> {
    let read = |choice| services.workspace.active_environment(Some(collection), &choice).map(Some);
    if let Some(choice) = choice {
        return read(choice);
    }
    let Some(name) = collection.config.value.presets().default_environment else { return Ok(None) };
    match read(EnvironmentChoice::Name(name.to_owned())) {
        Err(error) if error.code == Code::NotFound => {
            warnings.push(format!("the collection's default environment, `{name}`, does not exist"));
            Ok(None)
        }
        other => other,
    }
}

fn read_global_environment(services: &Services) -> Result<Option<ActiveEnvironment>> {
    let Some(name) = services.config.global_environment.clone() else { return Ok(None) };
    services.workspace.active_environment(None, &EnvironmentChoice::Name(name)).map(Some).map_err(|mut error| {
        error.message.insert_str(0, "BRUNO_GLOBAL_ENVIRONMENT cannot be used: ");
        error
    })
}
