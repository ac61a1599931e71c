//! The tool that finds the faults in a collection.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::check::{CheckResult, Severity};
use crate::config::Toolset::Assist;
use crate::error::Result;
use crate::mcp::Effect::Read;
use crate::mcp::reply::Reply;
use crate::mcp::{Call, Paging, Tool};

pub fn tools() -> Vec<Tool> {
    vec![Tool::new(
        Assist,
        Read,
        "bruno_check_collection",
        "Find faults before a run, each with file and line: broken files and scripts, undefined variables, parts \
         that are not sent, missing files, plain credentials. Sends nothing.",
        check_collection,
    )]
}

#[derive(Deserialize, JsonSchema)]
struct Subject {
    collection_path: String,
    /// Default: a variable of any environment counts as defined
    environment_name: Option<String>,
}

async fn check_collection(call: Call, subject: Subject, paging: Paging) -> Result<impl Reply> {
    let CheckResult { findings, warnings } =
        call.check(&subject.collection_path, subject.environment_name.as_deref()).await?;
    let errors = findings.iter().filter(|finding| finding.severity == Severity::Error).count();
    let page = paging.page("findings", findings).with("errors", errors);
    Ok(if warnings.is_empty() { page } else { page.with("warnings", warnings) })
}
