//! The tools that search the content of files and rename a variable.

use schemars::JsonSchema;
use serde::Deserialize;

use super::address::MaybeInCollection;
use crate::config::Toolset::Workbench;
use crate::error::{Code, Error, Result};
use crate::mcp::Effect::{Read, Update};
use crate::mcp::reply::{BulkEdit, Reply};
use crate::mcp::{Call, Paging, Tool};
use crate::search::{Rename, Wanted};
use crate::workspace::WriteOptions;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            Workbench,
            Read,
            "bruno_search_content",
            "Find lines in Bruno's files and script modules, by `query` or by `variable`.",
            search_content,
        ),
        Tool::new(
            Workbench,
            Update,
            "bruno_rename_variable",
            "Rename a variable wherever a collection defines, sets or uses it, all or nothing. Read `warnings`.",
            rename_variable,
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Search {
    /// Text in any case
    query: Option<String>,
    /// `query` is a regular expression
    #[serde(default)]
    regex: bool,
    /// An exact name; each match has a role: defines, sets or uses
    variable: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Renaming {
    collection_path: String,
    from: String,
    to: String,
    #[serde(default)]
    dry_run: bool,
}

async fn search_content(call: Call, search: Search, at: MaybeInCollection, paging: Paging) -> Result<impl Reply> {
    let wanted = match search {
        Search { query: Some(query), regex, variable: None } => Wanted::Text { query, is_regex: regex },
        Search { query: None, regex: false, variable: Some(name) } => Wanted::Variable(name),
        _ => {
            let error = Error::new(Code::InvalidArgument, "exactly one of `query` and `variable` must be given");
            return Err(error.hint("`regex` goes only with `query`"));
        }
    };
    Ok(paging.page_of_files("matches", call.search(at.collection_path, wanted).await?))
}

async fn rename_variable(call: Call, renaming: Renaming) -> Result<impl Reply> {
    let Renaming { collection_path, from, to, dry_run } = renaming;
    let options = WriteOptions { expected_revision: None, dry_run };
    call.rename_variable(Rename { collection_path, from, to }, options).await.map(BulkEdit)
}
