//! The operations on saved requests.

use serde_json::Value;

use super::files::Files;
use super::tabs::RequestTab;
use crate::error::{Code, Error, Result};
use crate::model::{Request, ScriptSlot};
use crate::workspace::operations::{builders, bulk, requests};
use crate::workspace::{
    Changed, CreatedRequests, CrudRequests, Deleted, Duplicate, Edit, EditedFiles, ListedRequest, Listing, NewRequest,
    RequestChoice, RequestDetails, RequestSelection, SavedRequest, ScriptMode, TestSuite, WriteOptions,
};

pub struct Requests(pub(super) Files);

pub enum RequestChange {
    /// Applies `edit`, gives the request `name`, and moves its file to `new_pathname`.
    Edit {
        edit: Box<Edit>,
        name: Option<String>,
        new_pathname: Option<String>,
    },
    Tab(RequestTab, Value),
    Script {
        slot: ScriptSlot,
        mode: ScriptMode,
        script: Option<String>,
    },
}

impl Requests {
    /// Lists the requests of one collection, or of all.
    pub async fn list(&self, collection: Option<String>) -> Result<Listing<ListedRequest>> {
        self.0.read(move |workspace| workspace.list_requests(collection.as_deref())).await
    }

    pub async fn search(&self, query: String, collection: Option<String>) -> Result<Listing<ListedRequest>> {
        self.0.read(move |workspace| workspace.search_requests(&query, collection.as_deref())).await
    }

    pub async fn get(&self, request: RequestChoice) -> Result<RequestDetails> {
        self.0.read(move |workspace| workspace.get_request(&request)).await
    }

    pub async fn create(&self, collection: String, new: NewRequest) -> Result<RequestDetails> {
        self.0.write_unconditionally(move |transaction| requests::create(transaction, &collection, &new)).await
    }

    pub async fn create_crud(&self, collection: String, crud: CrudRequests) -> Result<CreatedRequests> {
        self.0.write_unconditionally(move |transaction| builders::create_crud(transaction, &collection, &crud)).await
    }

    pub async fn create_suite(&self, collection: String, suite: TestSuite) -> Result<CreatedRequests> {
        self.0
            .write_unconditionally(move |transaction| builders::create_suite(transaction, &collection, None, &suite))
            .await
    }

    pub async fn duplicate(&self, request: RequestChoice, copy: Duplicate) -> Result<RequestDetails> {
        self.0.write_unconditionally(move |transaction| requests::duplicate(transaction, &request, &copy)).await
    }

    pub async fn update(
        &self,
        request: RequestChoice,
        change: RequestChange,
        options: WriteOptions,
    ) -> Result<Changed<SavedRequest>> {
        let new_pathname = match &change {
            RequestChange::Edit { new_pathname, .. } => new_pathname.clone(),
            RequestChange::Tab(..) => None,
            RequestChange::Script { mode, script, .. } => {
                check_script(*mode, script.as_deref())?;
                None
            }
        };
        self.0
            .write(options, move |transaction| {
                requests::update(transaction, &request, new_pathname.as_deref(), |saved| change.into_edit(saved))
            })
            .await
    }

    /// Applies `edit` to every request of the selection, or to none.
    pub async fn update_many(
        &self,
        collection: String,
        selection: RequestSelection,
        edit: Edit,
        options: WriteOptions,
    ) -> Result<Changed<EditedFiles>> {
        self.0
            .write(options, move |transaction| bulk::update_requests(transaction, &collection, &selection, &edit))
            .await
    }

    pub async fn delete(&self, request: RequestChoice, options: WriteOptions) -> Result<Changed<Deleted>> {
        self.0.write(options, move |transaction| requests::delete(transaction, &request)).await
    }
}

impl RequestChange {
    fn into_edit(self, saved: &Request) -> Result<Edit> {
        match self {
            Self::Edit { edit, name, .. } => Ok(edit.setting("name", name)),
            Self::Tab(tab, value) => tab.edit(value, saved.kind),
            Self::Script { slot, mode, script } => mode.edit(saved, slot, &script.unwrap_or_default()),
        }
    }
}

/// A missing script would erase the saved one, and a script beside `remove` would be lost, so both are refused.
fn check_script(mode: ScriptMode, script: Option<&str>) -> Result<()> {
    let is_valid = match mode {
        ScriptMode::Replace | ScriptMode::Append => script.is_some(),
        ScriptMode::Remove => script.is_none_or(str::is_empty),
    };
    if !is_valid {
        return Err(Error::new(
            Code::InvalidArgument,
            "`replace` and `append` need a `script`, and `remove` takes none",
        ));
    }
    Ok(())
}
