//! The operations on environments and `.env` files. Without a `collection`, each acts on those of the workspace.

use indexmap::IndexMap;

use super::files::Files;
use crate::caller::Role;
use crate::error::Result;
use crate::workspace::operations::{dotenv, environments, variables};
use crate::workspace::{
    Changed, Deleted, DotenvContent, DotenvDetails, Edit, EnvironmentChoice, EnvironmentDetails, EnvironmentNaming,
    ListedEnvironment, Listing, NewEnvironment, SavedDotenv, SavedEnvironment, VariableEdits, WriteOptions,
};

pub struct Environments(pub(super) Files);

impl Environments {
    pub async fn list(&self, collection: Option<String>) -> Result<Listing<ListedEnvironment>> {
        self.0.read(move |workspace| workspace.environments(collection.as_deref())?.list()).await
    }

    pub async fn get(&self, collection: Option<String>, choice: EnvironmentChoice) -> Result<EnvironmentDetails> {
        self.0.read(move |workspace| workspace.get_environment(collection.as_deref(), &choice)).await
    }

    /// Reads the variables of the `.env` files that a run of the collection uses.
    pub async fn dotenv_variables(&self, collection: String) -> Result<IndexMap<String, String>> {
        self.0.caller.require(Role::Write, "reading a dotenv file")?;
        self.0.read(move |workspace| workspace.dotenv_variables(&workspace.collection(&collection)?)).await
    }

    pub async fn create(&self, collection: Option<String>, new: NewEnvironment) -> Result<EnvironmentDetails> {
        self.0
            .write_unconditionally(move |transaction| environments::create(transaction, collection.as_deref(), &new))
            .await
    }

    pub async fn update(
        &self,
        collection: Option<String>,
        choice: EnvironmentChoice,
        naming: EnvironmentNaming,
        edit: Edit,
        options: WriteOptions,
    ) -> Result<Changed<SavedEnvironment>> {
        self.0
            .write(options, move |transaction| {
                environments::update(transaction, collection.as_deref(), &choice, &naming, &edit)
            })
            .await
    }

    pub async fn set_variables(
        &self,
        collection: Option<String>,
        choice: EnvironmentChoice,
        edits: VariableEdits,
        options: WriteOptions,
    ) -> Result<Changed<SavedEnvironment>> {
        self.0
            .write(options, move |transaction| variables::set(transaction, collection.as_deref(), &choice, &edits))
            .await
    }

    pub async fn delete(
        &self,
        collection: Option<String>,
        choice: EnvironmentChoice,
        options: WriteOptions,
    ) -> Result<Changed<Deleted>> {
        self.0
            .write(options, move |transaction| environments::delete(transaction, collection.as_deref(), &choice))
            .await
    }

    pub async fn get_dotenv(&self, collection: Option<String>, filename: Option<String>) -> Result<DotenvDetails> {
        self.0.caller.require(Role::Write, "reading a dotenv file")?;
        self.0.read(move |workspace| workspace.get_dotenv(collection.as_deref(), filename.as_deref())).await
    }

    pub async fn set_dotenv(
        &self,
        collection: Option<String>,
        filename: Option<String>,
        content: DotenvContent,
        options: WriteOptions,
    ) -> Result<Changed<SavedDotenv>> {
        self.0
            .write(options, move |transaction| {
                dotenv::set(transaction, collection.as_deref(), filename.as_deref(), content)
            })
            .await
    }

    pub async fn delete_dotenv(
        &self,
        collection: Option<String>,
        filename: Option<String>,
        options: WriteOptions,
    ) -> Result<Changed<Deleted>> {
        self.0
            .write(options, move |transaction| dotenv::delete(transaction, collection.as_deref(), filename.as_deref()))
            .await
    }
}
