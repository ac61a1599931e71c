//! The tools that create and change folders, and arrange the items in them.

use schemars::JsonSchema;
use serde::Deserialize;

use super::address::{FolderAddress, InCollection};
use super::tabs::Tab;
use crate::app::{FolderChange, FolderTab};
use crate::config::Toolset::Core;
use crate::error::Result;
use crate::mcp::Effect::{Create, Delete, Update};
use crate::mcp::reply::{Reply, Whole};
use crate::mcp::{Call, Tool};
use crate::workspace::{Edit, Move, NewFolder, Position, WriteOptions};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            Core,
            Create,
            "bruno_create_folder",
            "Create a folder, with settings that its requests inherit.",
            create,
        ),
        Tool::new(
            Core,
            Update,
            "bruno_update_folder",
            "Change a folder's definition: {meta: {name, seq}, request: {headers, auth, vars, script, tests}, docs}.",
            update,
        ),
        Tool::new(
            Core,
            Update,
            "bruno_update_folder_tab",
            "Replace one tab of a folder. `settings` is {name, seq}.",
            update_tab,
        ),
        Tool::new(Core, Delete, "bruno_delete_folder", "Delete a folder and every file in it.", delete),
        Tool::new(
            Core,
            Update,
            "bruno_move_item",
            "Move or rename a request's file or a folder, within its collection.",
            move_item,
        ),
        Tool::new(
            Core,
            Update,
            "bruno_resequence_items",
            "Set the run order of requests and folders, all or nothing. Folders run before requests.",
            resequence,
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Order {
    items: Vec<Position>,
}

async fn create(call: Call, at: InCollection, new: NewFolder) -> Result<impl Reply> {
    call.folders.create(at.collection_path, new).await.map(Whole)
}

async fn update(call: Call, at: FolderAddress, edit: Edit, options: WriteOptions) -> Result<impl Reply> {
    call.folders.update(at.collection_path, at.folder_path, FolderChange::Edit(edit.into()), options).await
}

async fn update_tab(call: Call, at: FolderAddress, tab: Tab<FolderTab>, options: WriteOptions) -> Result<impl Reply> {
    call.folders.update(at.collection_path, at.folder_path, tab.into(), options).await
}

async fn delete(call: Call, at: FolderAddress, options: WriteOptions) -> Result<impl Reply> {
    call.folders.delete(at.collection_path, at.folder_path, options).await
}

async fn move_item(call: Call, at: InCollection, wanted: Move, options: WriteOptions) -> Result<impl Reply> {
    call.folders.move_item(at.collection_path, wanted, options).await
}

async fn resequence(call: Call, at: InCollection, order: Order, options: WriteOptions) -> Result<impl Reply> {
    call.folders.resequence(at.collection_path, order.items, options).await
}
