//! The tools that read, write and delete any file of a collection.

use base64::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use super::address::InCollection;
use crate::blocking::in_background;
use crate::config::Toolset::Workbench;
use crate::error::{Code, Error, Result};
use crate::mcp::Effect::{Delete, Read, Update};
use crate::mcp::reply::{FilePage, Paging, Reply};
use crate::mcp::{Call, Tool};
use crate::workspace::WriteOptions;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(Workbench, Read, "bruno_get_file", "Read any file of a collection, or list a folder's files.", get),
        Tool::new(
            Workbench,
            Update,
            "bruno_set_file",
            "Write a fixture, data, script module or .proto file, or repair a Bruno file.",
            set,
        ),
        Tool::new(Workbench, Delete, "bruno_delete_file", "Delete any file of a collection.", delete),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct FilePart {
    path: Option<String>,
    offset: Option<usize>,
    /// Bytes, or files
    #[schemars(range(min = 1))]
    limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
struct FilePath {
    path: String,
}

#[derive(Deserialize, JsonSchema)]
struct NewContent {
    content: Option<String>,
    content_base64: Option<String>,
}

impl NewContent {
    fn into_bytes(self) -> Result<Vec<u8>> {
        match (self.content, self.content_base64) {
            (Some(text), None) => Ok(text.into_bytes()),
            (None, Some(mut encoded)) => {
                // The `base64` command breaks its output into lines.
                encoded.retain(|letter| !letter.is_ascii_whitespace());
                BASE64_STANDARD_NO_PAD.decode(encoded.trim_end_matches('=')).map_err(|cause| {
                    Error::new(Code::InvalidArgument, format!("`content_base64` is not base64: {cause}"))
                })
            }
            _ => Err(Error::new(Code::InvalidArgument, "exactly one of `content` and `content_base64` must be given")),
        }
    }
}

async fn get(call: Call, at: InCollection, part: FilePart) -> Result<impl Reply> {
    let found = call.plain_files.get(at.collection_path, part.path.unwrap_or_default()).await?;
    Ok(FilePage { found, paging: Paging { limit: part.limit, offset: part.offset } })
}

async fn set(
    call: Call,
    at: InCollection,
    file: FilePath,
    content: NewContent,
    options: WriteOptions,
) -> Result<impl Reply> {
    let content = in_background(move || content.into_bytes()).await?;
    call.plain_files.set(at.collection_path, file.path, content, options).await
}

async fn delete(call: Call, at: InCollection, file: FilePath, options: WriteOptions) -> Result<impl Reply> {
    call.plain_files.delete(at.collection_path, file.path, options).await
}
