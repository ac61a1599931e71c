//! The tools that compare runs, and that save a run's response as an example.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::RunId;
use crate::app::{ComparedRuns, NewExample};
use crate::blocking::in_background;
use crate::caller::Role;
use crate::config::Toolset::Workbench;
use crate::error::{Code, Error, Result};
use crate::mcp::Effect::{Read, Update};
use crate::mcp::reply::{ComparisonPage, Reply, parse_json_path};
use crate::mcp::wording::ToolWording;
use crate::mcp::{Call, Paging, Tool};
use crate::workspace::WriteOptions;

/// Each path to ignore is searched in every body that differs.
const MAX_IGNORED_PATHS: usize = 200;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            Workbench,
            Read,
            "bruno_compare_runs",
            "Show what differs between two runs, such as of two environments or two days: verdicts, statuses and bodies.",
            compare_runs,
        )
        .needs(Role::Run),
        Tool::new(
            Workbench,
            Update,
            "bruno_save_example",
            "Save a run's response as an example in its request's file.",
            save_example,
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Compared {
    /// A run_id, or the path of a saved JSON report
    before: String,
    after: String,
    /// JSONPaths into bodies, such as $..created_at
    #[serde(default)]
    ignore: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct ExampleArguments {
    /// One result of a collection run
    index: Option<usize>,
    /// Default: the status. Replaces one of that name
    name: Option<String>,
}

async fn compare_runs(call: Call, given: Compared, paging: Paging) -> Result<impl Reply> {
    if given.ignore.len() > MAX_IGNORED_PATHS {
        return Err(Error::new(Code::TooLarge, format!("`ignore` takes at most {MAX_IGNORED_PATHS} paths"))
            .hint("`$..name` and `[*]` each cover many places"));
    }
    let Compared { before, after, ignore } = given;
    let ignore = in_background(move || ignore.iter().map(|path| parse_json_path("ignore", path)).collect()).await?;
    let runs = ComparedRuns { before, after, ignore };
    Ok(ComparisonPage(call.compare_runs(runs, Arc::new(ToolWording)).await?, paging))
}

async fn save_example(call: Call, id: RunId, given: ExampleArguments, options: WriteOptions) -> Result<impl Reply> {
    let new = NewExample { index: given.index, name: given.name };
    call.save_example(&id.run_id, new, options, Arc::new(ToolWording)).await
}
