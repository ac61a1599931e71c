//! The operations on the folders of a collection, and on the place and order of the items in them.

use serde_json::Value;

use super::files::Files;
use super::tabs::FolderTab;
use crate::error::Result;
use crate::workspace::operations::{folders, items};
use crate::workspace::{
    Changed, Deleted, Edit, FolderDetails, Listing, Move, Moved, NewFolder, Position, Resequenced, SavedFolder,
    TreeItem, WriteOptions,
};

pub struct Folders(pub(super) Files);

pub enum FolderChange {
    Edit(Box<Edit>),
    Tab(FolderTab, Value),
}

impl Folders {
    /// Lists the tree under `folder`, or under the collection's root, in run order and to `depth` levels.
    pub async fn tree(
        &self,
        collection: String,
        folder: Option<String>,
        depth: Option<usize>,
    ) -> Result<Listing<TreeItem>> {
        self.0.read(move |workspace| workspace.list_items(&collection, folder.as_deref().unwrap_or("."), depth)).await
    }

    pub async fn get(&self, collection: String, folder: String) -> Result<FolderDetails> {
        self.0.read(move |workspace| workspace.get_folder(&collection, &folder)).await
    }

    pub async fn create(&self, collection: String, new: NewFolder) -> Result<FolderDetails> {
        self.0.write_unconditionally(move |transaction| folders::create(transaction, &collection, &new)).await
    }

    pub async fn update(
        &self,
        collection: String,
        folder: String,
        change: FolderChange,
        options: WriteOptions,
    ) -> Result<Changed<SavedFolder>> {
        let edit = match change {
            FolderChange::Edit(edit) => *edit,
            FolderChange::Tab(tab, value) => tab.edit(value),
        };
        self.0.write(options, move |transaction| folders::update(transaction, &collection, &folder, &edit)).await
    }

    pub async fn delete(&self, collection: String, folder: String, options: WriteOptions) -> Result<Changed<Deleted>> {
        self.0.write(options, move |transaction| folders::delete(transaction, &collection, &folder)).await
    }

    /// Moves or renames a request's file or a folder.
    pub async fn move_item(&self, collection: String, wanted: Move, options: WriteOptions) -> Result<Changed<Moved>> {
        self.0.write(options, move |transaction| items::move_to(transaction, &collection, &wanted)).await
    }

    pub async fn resequence(
        &self,
        collection: String,
        positions: Vec<Position>,
        options: WriteOptions,
    ) -> Result<Changed<Resequenced>> {
        self.0.write(options, move |transaction| items::resequence(transaction, &collection, &positions)).await
    }
}
