//! Translates the arguments of the run tools into the application's inputs.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::app::Launch;
use crate::error::{Code, Error, Result};
use crate::mcp::reply::DetailChoice;
use crate::mcp::wording::ToolWording;
use crate::model::{DEFAULT_MAX_BODY_BYTES, StopRule};
use crate::report::Report;
use crate::run::{
    DataSource, DescriptionSource, Filter, Grouping, RunInputs, RunOptions, Saving, Schedule, SuiteOptions,
};
use crate::state::{Detail, ViewOptions};
use crate::workspace::{EnvironmentChoice, RunPath};

type Object = Map<String, Value>;

#[derive(Deserialize, JsonSchema)]
pub struct ScopeArguments {
    environment_name: Option<String>,
    environment_uid: Option<String>,
    /// For this call; they beat the files' variables
    runtime_variables: Option<Object>,
    /// Answers to {{?Label}}, by label
    prompt_variables: Option<Object>,
    /// Named memory of cookies, tokens and variables
    context: Option<String>,
    /// Empty the context and refetch external secrets first
    #[serde(default)]
    fresh: bool,
}

impl ScopeArguments {
    pub fn inputs(self) -> Result<RunInputs> {
        let environment = match (self.environment_name, self.environment_uid) {
            (Some(_), Some(_)) => return Err(only_one_of("`environment_name` and `environment_uid`")),
            (name, uid) => name.map(EnvironmentChoice::Name).or(uid.map(EnvironmentChoice::Uid)),
        };
        Ok(RunInputs {
            environment,
            runtime_variables: self.runtime_variables.into_iter().flatten().collect(),
            prompt_answers: self.prompt_variables.into_iter().flatten().collect(),
            context: self.context,
            fresh: self.fresh,
            ..RunInputs::default()
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct RunArguments {
    run_id: Option<String>,
    /// Your label, repeated in the result and the log
    correlation_id: Option<String>,
    /// `start` returns at once, with a run_id to poll
    wait_mode: Option<WaitMode>,
    /// Default 10240
    max_body_bytes: Option<usize>,
    /// Save what bru.setEnvVar and its kin set
    #[serde(default)]
    persist_variables: bool,
    /// Run a request again while it does not pass
    #[serde(default)]
    #[schemars(range(max = 1000))]
    retries: u32,
    #[serde(default)]
    retry_delay_ms: u32,
    /// Check responses against this OpenAPI file in the collection, or URL; may hold {{variables}}
    openapi: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum WaitMode {
    Complete,
    Start,
}

impl RunArguments {
    pub fn launch(&self) -> Launch {
        let options = RunOptions {
            saving: if self.persist_variables { Saving::AtEnd } else { Saving::Never },
            retries: self.retries,
            retry_delay: duration(self.retry_delay_ms),
            stop_rule: StopRule::default(),
        };
        let max_body_bytes = self.max_body_bytes.unwrap_or(DEFAULT_MAX_BODY_BYTES);
        Launch {
            run_id: self.run_id.clone(),
            correlation_id: self.correlation_id.clone(),
            options,
            description: self.openapi.clone().map(DescriptionSource::Location),
            view_options: ViewOptions { max_body_bytes, detail: Detail::Full },
            ..Launch::new(Arc::new(ToolWording))
        }
    }

    pub fn returns_at_once(&self) -> bool {
        self.wait_mode == Some(WaitMode::Start)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct StreamLimits {
    /// For WebSocket, gRPC and SSE. Default 2000
    #[schemars(range(min = 1))]
    idle_timeout_ms: Option<u32>,
    /// Default 100
    #[schemars(range(min = 1))]
    max_messages: Option<usize>,
    /// Default 30000
    #[schemars(range(min = 1))]
    duration_ms: Option<u32>,
}

impl StreamLimits {
    pub fn stop_rule(&self) -> StopRule {
        let usual = StopRule::default();
        StopRule {
            idle_timeout: self.idle_timeout_ms.map_or(usual.idle_timeout, duration),
            max_messages: self.max_messages.unwrap_or(usual.max_messages),
            duration: self.duration_ms.map_or(usual.duration, duration),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct SuiteArguments {
    collection_path: String,
    /// Folders and requests; default all
    #[serde(default)]
    paths: Vec<String>,
    #[serde(default)]
    tags: Vec<String>,
    #[serde(default)]
    exclude_tags: Vec<String>,
    /// Only requests with a test or an assertion
    #[serde(default)]
    tests_only: bool,
    /// Stop at the first failure
    #[serde(default)]
    bail: bool,
    #[serde(default)]
    delay_ms: u32,
    /// Top-level folders and iterations side by side, each with its own variables and cookies
    #[serde(default)]
    parallel: bool,
    /// Default true
    pub cookie_jar: Option<bool>,
    #[schemars(range(min = 1))]
    iterations: Option<usize>,
    /// One iteration for each row of variables
    #[schemars(with = "Option<Vec<Object>>")]
    data: Option<Vec<crate::variables::Variables>>,
    /// The same from a CSV or JSON file in the collection
    data_file: Option<String>,
    detail: Option<DetailChoice>,
    /// Written under .bruno-headless/reports/
    #[serde(default)]
    pub save_reports: Vec<Report>,
}

impl SuiteArguments {
    pub fn detail(&self) -> Detail {
        self.detail.map_or(Detail::Failures, Detail::from)
    }

    pub fn options(self) -> Result<SuiteOptions> {
        let data = match (self.data, self.data_file) {
            (Some(_), Some(_)) => return Err(only_one_of("`data` and `data_file`")),
            (Some(rows), None) if rows.is_empty() => {
                return Err(Error::new(Code::InvalidArgument, "`data` has no rows"));
            }
            (rows, path) => rows.map(DataSource::Rows).or(path.map(DataSource::File)),
        };
        Ok(SuiteOptions {
            collection_path: self.collection_path,
            takes_bare_folder: false,
            paths: self.paths.into_iter().map(RunPath::with_subfolders).collect(),
            filter: Filter { tags: self.tags, exclude_tags: self.exclude_tags, tests_only: self.tests_only },
            iterations: self.iterations,
            data,
            schedule: Schedule {
                bail: self.bail,
                delay: duration(self.delay_ms),
                parallel: self.parallel.then_some(Grouping::TopFolder),
                reports_later_iterations: false,
            },
            shard: None,
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct RunId {
    pub run_id: String,
}

fn duration(millis: u32) -> Duration {
    Duration::from_millis(millis.into())
}

fn only_one_of(names: &str) -> Error {
    Error::new(Code::InvalidArgument, format!("give only one of {names}"))
}
