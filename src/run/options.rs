//! What a caller can ask of a run.

use std::time::Duration;

use indexmap::IndexMap;
use serde_json::{Map, Value};

use crate::model::StopRule;
use crate::variables::Variables;
use crate::workspace::local::EnvironmentFile;
use crate::workspace::{ActiveEnvironment, EnvironmentChoice, RequestChoice, RunPath, SettingOverrides};

/// A request, with changes that apply to one call only.
pub struct RequestTarget {
    pub request: RequestSource,
    pub changes: Option<Map<String, Value>>,
}

pub enum RequestSource {
    Saved(RequestChoice),
    /// No file holds the request. It inherits as one in that folder of that collection would.
    Unsaved {
        collection_path: String,
        folder_path: Option<String>,
        definition: Map<String, Value>,
    },
}

impl From<RequestChoice> for RequestTarget {
    fn from(choice: RequestChoice) -> Self {
        Self { request: RequestSource::Saved(choice), changes: None }
    }
}

/// Where a run's variables, cookies and tokens come from.
#[derive(Default)]
pub struct RunInputs {
    pub environment: Option<EnvironmentChoice>,
    /// The variables of this file lie under those of `environment`. With a file, no default environment is used.
    pub environment_file: Option<(EnvironmentFile, ActiveEnvironment)>,
    /// These replace the environment's own variables, in the environment's layer.
    pub environment_overrides: Variables,
    /// These replace the global environment's own variables, in the global layer.
    pub global_overrides: Variables,
    /// An override whose name marks it as secret is masked, as a runtime variable is.
    pub masks_overrides: bool,
    pub setting_overrides: SettingOverrides,
    pub runtime_variables: Variables,
    /// The answers are keyed by their prompts' labels.
    pub prompt_answers: Variables,
    /// The variables of a dotenv file with credentials for a secret manager. They may hold placeholders.
    pub secret_manager_credentials: IndexMap<String, String>,
    /// Without a context, the run starts empty and keeps nothing.
    pub context: Option<String>,
    /// The context is cleared before it is loaded, and external secrets are fetched again.
    pub fresh: bool,
    pub without_cookies: bool,
}

/// How each request of a run is executed.
#[derive(Clone, Copy, Default)]
pub struct RunOptions {
    pub saving: Saving,
    pub retries: u32,
    pub retry_delay: Duration,
    pub stop_rule: StopRule,
}

/// When the environment, global and collection variables that scripts set are saved to their files.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Saving {
    #[default]
    Never,
    /// Secrets go to the secret store, and a failure is the run's error.
    AtEnd,
    /// As in Bruno's CLI, secrets and unchanged overrides are not saved, and a failure is a warning.
    AfterEachRequest,
}

/// Which of a collection's requests run, and how often.
#[derive(Default)]
pub struct SuiteOptions {
    pub collection_path: String,
    /// Whether a folder that has no marker file counts as a `.yml` collection.
    pub takes_bare_folder: bool,
    pub paths: Vec<RunPath>,
    pub filter: Filter,
    pub iterations: Option<usize>,
    /// With data, the run has one iteration for each row, whatever `iterations` says.
    pub data: Option<DataSource>,
    pub schedule: Schedule,
    pub shard: Option<Shard>,
}

/// One of several parts of a run, which together run everything once.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    /// The index counts from 0, and is below `count`.
    pub index: usize,
    pub count: usize,
}

#[derive(Default)]
pub struct Filter {
    pub tags: Vec<String>,
    pub exclude_tags: Vec<String>,
    pub tests_only: bool,
}

pub enum DataSource {
    Rows(Vec<Variables>),
    /// The path of a CSV or JSON file, relative to the collection.
    File(String),
}

/// When the requests of a collection run start.
#[derive(Clone, Copy, Default)]
pub struct Schedule {
    pub bail: bool,
    pub delay: Duration,
    pub parallel: Option<Grouping>,
    /// After a bail, the requests of the later iterations are reported as not reached too.
    pub reports_later_iterations: bool,
}

/// Which requests of a parallel run share a lane, and so run one after another.
#[derive(Clone, Copy)]
pub enum Grouping {
    TopFolder,
    ParentFolder,
    /// All the requests of an iteration share a lane.
    Iteration,
}
