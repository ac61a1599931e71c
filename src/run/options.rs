//! What a caller may ask of a run.

use std::time::Duration;

use serde_json::{Map, Value};

use super::Snapshot;
use crate::error::Result;
use crate::model::StopRule;
use crate::variables::Variables;
use crate::workspace::{EnvironmentChoice, RequestChoice};

/// A saved request, and changes to it for one call.
pub struct Target {
    pub request: RequestChoice,
    pub changes: Option<Map<String, Value>>,
}

/// The variables and the memory that requests see.
#[derive(Default)]
pub struct Surroundings {
    pub environment: Option<EnvironmentChoice>,
    /// Laid over the environment's own variables.
    pub environment_overrides: Variables,
    pub runtime_variables: Variables,
    /// By label.
    pub prompt_answers: Variables,
    /// With none, the call starts empty and keeps nothing.
    pub context: Option<String>,
    pub fresh: bool,
    pub without_cookies: bool,
}

#[derive(Clone, Default)]
pub struct RunOptions {
    pub run_id: Option<String>,
    pub correlation_id: Option<String>,
    pub max_body_bytes: usize,
    pub persist_variables: bool,
    pub retries: u32,
    pub retry_delay: Duration,
    pub stop_rule: StopRule,
}

/// Who is told how a run goes.
#[derive(Default)]
pub struct Watchers {
    pub on_progress: Option<OnProgress>,
    pub on_end: Option<OnEnd>,
}

/// Told how many requests have ended, of how many, and the name of the last.
pub type OnProgress = Box<dyn Fn(usize, usize, &str) + Send + Sync>;

/// Sees the whole run before anyone else does, and may block. Gives the paths of the reports that it saved.
pub type OnEnd = Box<dyn FnOnce(&Snapshot) -> Result<Vec<String>> + Send>;

/// Which of a collection's requests run, and how often.
#[derive(Default)]
pub struct SuiteOptions {
    pub collection_path: String,
    /// Whether a folder that has no marker counts as a `.yml` collection.
    pub takes_bare_folder: bool,
    pub paths: Vec<String>,
    pub filter: Filter,
    pub iterations: Option<usize>,
    /// One iteration for each row, whatever `iterations` says.
    pub data: Option<Data>,
    pub pace: Pace,
    pub detail: Detail,
}

#[derive(Default)]
pub struct Filter {
    pub tags: Vec<String>,
    pub exclude_tags: Vec<String>,
    pub tests_only: bool,
}

pub enum Data {
    Rows(Vec<Variables>),
    /// CSV or JSON, relative to the collection.
    File(String),
}

#[derive(Clone, Copy, Default)]
pub struct Pace {
    pub bail: bool,
    pub delay: Duration,
    pub parallel: Option<Grouping>,
}

/// Which requests of a parallel run share a lane, and so run in turn.
#[derive(Clone, Copy)]
pub enum Grouping {
    TopFolder,
    ParentFolder,
}

/// Which results of a collection run are spelled out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    /// What did not pass, or has warnings.
    #[default]
    Failures,
    Summary,
    Full,
}

pub const DEFAULT_MAX_BODY_BYTES: usize = 10_240;
