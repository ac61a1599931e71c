//! The operations on whole collections.

use serde_json::Value;

use super::files::Files;
use super::tabs::CollectionTab;
use crate::error::Result;
use crate::workspace::operations::collections;
use crate::workspace::{
    Changed, CollectionDetails, Deleted, Destination, Edit, ListedCollection, Listing, NewCollection, SavedCollection,
    Stats, WriteOptions,
};

pub struct Collections(pub(super) Files);

pub enum CollectionChange {
    /// Applies `edit`, and gives the collection `name` without renaming its folder.
    Edit {
        edit: Box<Edit>,
        name: Option<String>,
    },
    Tab(CollectionTab, Value),
}

impl Collections {
    /// Lists the collections whose name or path holds every word of `query`.
    pub async fn list(&self, query: String) -> Result<Listing<ListedCollection>> {
        self.0.read(move |workspace| Ok(workspace.list_collections(&query))).await
    }

    pub async fn get(&self, path: String) -> Result<CollectionDetails> {
        self.0.read(move |workspace| workspace.get_collection(&path)).await
    }

    pub async fn stats(&self, path: String) -> Result<Stats> {
        self.0.read(move |workspace| workspace.collection_stats(&path)).await
    }

    pub async fn create(&self, new: NewCollection) -> Result<CollectionDetails> {
        self.0.write_unconditionally(move |transaction| collections::create(transaction, &new)).await
    }

    pub async fn update(
        &self,
        path: String,
        change: CollectionChange,
        options: WriteOptions,
    ) -> Result<Changed<SavedCollection>> {
        let edit = match change {
            CollectionChange::Edit { edit, name } => edit.setting("brunoConfig.name", name),
            CollectionChange::Tab(tab, value) => tab.edit(value),
        };
        self.0.write(options, move |transaction| collections::update(transaction, &path, &edit)).await
    }

    pub async fn clone_to(&self, path: String, to: Destination) -> Result<CollectionDetails> {
        self.0.write_unconditionally(move |transaction| collections::clone_to(transaction, &path, &to)).await
    }

    pub async fn move_to(
        &self,
        path: String,
        to: Destination,
        options: WriteOptions,
    ) -> Result<Changed<CollectionDetails>> {
        self.0.write(options, move |transaction| collections::move_to(transaction, &path, &to)).await
    }

    pub async fn delete(&self, path: String, options: WriteOptions) -> Result<Changed<Deleted>> {
        self.0.write(options, move |transaction| collections::delete(transaction, &path)).await
    }
}
