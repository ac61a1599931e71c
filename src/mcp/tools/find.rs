//! The tools that list, search and read the workspace's files.

use schemars::JsonSchema;
use serde::Deserialize;

use super::address::{DotenvName, EnvironmentAddress, FolderAddress, InCollection, MaybeInCollection, RequestAddress};
use crate::caller::Role;
use crate::config::Toolset::Core;
use crate::error::Result;
use crate::mcp::Effect::Read;
use crate::mcp::reply::{Reply, Tree, Whole};
use crate::mcp::{Call, Paging, Tool};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            Core,
            Read,
            "bruno_list_collections",
            "List the collections, each with the `collection_path` that other tools take. Start here.",
            list_collections,
        ),
        Tool::new(
            Core,
            Read,
            "bruno_search_requests",
            "Find requests, best first. Every word must match the name, method, URL, type, a tag or the path.",
            search_requests,
        ),
        Tool::new(Core, Read, "bruno_list_requests", "List the requests of one collection, or of all.", list_requests),
        Tool::new(Core, Read, "bruno_get_request", "Read a request's definition and `revision`.", get_request),
        Tool::new(
            Core,
            Read,
            "bruno_list_environments",
            "List a collection's environments and their variables' names. With no collection: the global ones.",
            list_environments,
        ),
        Tool::new(
            Core,
            Read,
            "bruno_get_environment",
            "Read an environment; with no collection, a global one. A secret's value is never shown.",
            get_environment,
        ),
        Tool::new(
            Core,
            Read,
            "bruno_get_collection",
            "Read a collection's config, the `root` that its requests inherit, its top items and environment names.",
            get_collection,
        ),
        Tool::new(
            Core,
            Read,
            "bruno_list_collection_items",
            "Show a collection's or folder's tree in run order.",
            list_collection_items,
        ),
        Tool::new(
            Core,
            Read,
            "bruno_get_folder",
            "Read what a folder hands down to its requests: headers, auth, variables, scripts and tests.",
            get_folder,
        ),
        Tool::new(
            Core,
            Read,
            "bruno_get_dotenv",
            "Read a collection's .env file, or the workspace's: the source of {{process.env.NAME}}.",
            get_dotenv,
        )
        .needs(Role::Write),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Filter {
    /// Words in the name or path
    query: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Search {
    query: String,
}

#[derive(Deserialize, JsonSchema)]
struct Subtree {
    folder_path: Option<String>,
    /// Levels; default all
    #[schemars(range(min = 1))]
    depth: Option<usize>,
}

async fn list_collections(call: Call, filter: Filter, paging: Paging) -> Result<impl Reply> {
    let listing = call.collections.list(filter.query.unwrap_or_default()).await?;
    Ok(paging.page_of_files("collections", listing))
}

async fn search_requests(call: Call, search: Search, at: MaybeInCollection, paging: Paging) -> Result<impl Reply> {
    let listing = call.requests.search(search.query, at.collection_path).await?;
    Ok(paging.page_of_files("requests", listing))
}

async fn list_requests(call: Call, at: MaybeInCollection, paging: Paging) -> Result<impl Reply> {
    Ok(paging.page_of_files("requests", call.requests.list(at.collection_path).await?))
}

async fn get_request(call: Call, request: RequestAddress) -> Result<impl Reply> {
    call.requests.get(request.choice()?).await.map(Whole)
}

async fn list_environments(call: Call, at: MaybeInCollection, paging: Paging) -> Result<impl Reply> {
    Ok(paging.page_of_files("environments", call.environments.list(at.collection_path).await?))
}

async fn get_environment(call: Call, at: MaybeInCollection, environment: EnvironmentAddress) -> Result<impl Reply> {
    call.environments.get(at.collection_path, environment.choice()?).await.map(Whole)
}

async fn get_collection(call: Call, at: InCollection) -> Result<impl Reply> {
    call.collections.get(at.collection_path).await
}

async fn list_collection_items(call: Call, at: InCollection, subtree: Subtree, paging: Paging) -> Result<impl Reply> {
    let listing = call.folders.tree(at.collection_path, subtree.folder_path, subtree.depth).await?;
    Ok(Tree(paging.page_of_files("items", listing)))
}

async fn get_folder(call: Call, at: FolderAddress) -> Result<impl Reply> {
    call.folders.get(at.collection_path, at.folder_path).await.map(Whole)
}

async fn get_dotenv(call: Call, at: MaybeInCollection, name: DotenvName) -> Result<impl Reply> {
    call.environments.get_dotenv(at.collection_path, name.filename).await.map(Whole)
}
