//! The tools that create and change whole collections, count what is in them, and fill them.

use schemars::JsonSchema;
use serde::Deserialize;

use super::address::InCollection;
use super::tabs::Tab;
use crate::app::{CollectionChange, CollectionTab};
use crate::config::Toolset::{Core, Suites};
use crate::error::Result;
use crate::mcp::Effect::{Create, Delete, Read, Update};
use crate::mcp::reply::{MovedCollection, Reply, Whole};
use crate::mcp::{Call, Tool};
use crate::workspace::{CrudRequests, Destination, Edit, NewCollection, TestSuite, WriteOptions};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(Core, Create, "bruno_create_collection", "Create a collection in a new folder.", create),
        Tool::new(
            Core,
            Update,
            "bruno_update_collection",
            "Change a collection's definition, {brunoConfig, root}. Every request inherits from `root`.",
            update,
        ),
        Tool::new(
            Core,
            Update,
            "bruno_update_collection_tab",
            "Replace one tab of a collection. `overview` is {name, docs}.",
            update_tab,
        ),
        Tool::new(Core, Create, "bruno_clone_collection", "Copy a collection, with its .env and secrets.", clone),
        Tool::new(Core, Update, "bruno_move_collection", "Move or rename a collection's folder.", move_to),
        Tool::new(
            Core,
            Delete,
            "bruno_delete_collection",
            "Delete a collection's folder and every file in it.",
            delete,
        ),
        Tool::new(
            Suites,
            Read,
            "bruno_get_collection_stats",
            "Count a collection's requests by method, and name its folders, environments and untested requests.",
            stats,
        ),
        Tool::new(
            Suites,
            Create,
            "bruno_create_crud_requests",
            "Create the list, get, create, update and delete requests of a REST resource. They use {{id}}.",
            create_crud_requests,
        ),
        Tool::new(
            Suites,
            Create,
            "bruno_create_test_suite",
            "Create a folder of requests, ordered by their dependencies, all or nothing.",
            create_test_suite,
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Rename {
    /// Never renames the folder
    name: Option<String>,
}

async fn create(call: Call, new: NewCollection) -> Result<impl Reply> {
    call.collections.create(new).await
}

async fn update(call: Call, at: InCollection, rename: Rename, edit: Edit, options: WriteOptions) -> Result<impl Reply> {
    call.collections
        .update(at.collection_path, CollectionChange::Edit { edit: edit.into(), name: rename.name }, options)
        .await
}

async fn update_tab(
    call: Call,
    at: InCollection,
    tab: Tab<CollectionTab>,
    options: WriteOptions,
) -> Result<impl Reply> {
    call.collections.update(at.collection_path, tab.into(), options).await
}

async fn clone(call: Call, at: InCollection, to: Destination) -> Result<impl Reply> {
    call.collections.clone_to(at.collection_path, to).await
}

async fn move_to(call: Call, at: InCollection, to: Destination, options: WriteOptions) -> Result<impl Reply> {
    call.collections.move_to(at.collection_path, to, options).await.map(MovedCollection)
}

async fn delete(call: Call, at: InCollection, options: WriteOptions) -> Result<impl Reply> {
    call.collections.delete(at.collection_path, options).await
}

async fn stats(call: Call, at: InCollection) -> Result<impl Reply> {
    call.collections.stats(at.collection_path).await
}

async fn create_crud_requests(call: Call, at: InCollection, crud: CrudRequests) -> Result<impl Reply> {
    call.requests.create_crud(at.collection_path, crud).await.map(Whole)
}

async fn create_test_suite(call: Call, at: InCollection, suite: TestSuite) -> Result<impl Reply> {
    call.requests.create_suite(at.collection_path, suite).await.map(Whole)
}
