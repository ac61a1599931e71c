//! Finds, reads and safely changes the workspace's files. Every method blocks.

use std::sync::Arc;

use bytes::Bytes;
use indexmap::IndexMap;
use serde_json::Value;

use crate::config::Config;
use crate::error::{Error, Result};
use crate::model::{BrunoConfig, CollectionFiles, Format, Lines, Note, Request, Root};

pub struct Workspace;

/// What a file held when it was read.
#[derive(Clone, Debug, Default)]
pub struct Saved<T> {
    /// Relative to the workspace.
    pub file: String,
    pub revision: String,
    pub value: T,
    pub lines: Lines,
    pub notes: Vec<Note>,
}

/// A collection as it was when it was opened.
pub struct Collection {
    /// Relative to the workspace; `.` for the workspace itself.
    pub path: String,
    pub name: String,
    pub format: Format,
    pub config: Saved<BrunoConfig>,
    /// Empty where there is no `collection.bru`.
    pub root: Saved<Root>,
}

/// A request with the folders that it inherits from.
pub struct Item {
    /// Relative to the collection.
    pub pathname: String,
    pub request: Saved<Request>,
    /// From the outside in; those without a folder file are left out.
    pub folders: Vec<Arc<Saved<Root>>>,
}

/// The requests under some paths, in run order.
pub struct Plan {
    pub items: Vec<Item>,
    /// Each names its file. The requests under a folder file that does not parse are not in `items`.
    pub parse_failures: Vec<Error>,
}

pub enum EnvironmentChoice {
    Name(String),
    Uid(String),
    Filename(String),
}

/// An environment as a run sees it: `extends` followed, disabled variables dropped, secrets filled.
#[derive(Clone, Debug, Default)]
pub struct ActiveEnvironment {
    pub name: String,
    /// A secret with no value is not among them.
    pub variables: IndexMap<String, Value>,
    /// The names of all secrets, with or without a value.
    pub secrets: Vec<String>,
    pub warnings: Vec<String>,
}

impl Workspace {
    pub fn open(config: &Config) -> Result<Self> {
        Ok(Self)
    }

    pub fn name(&self) -> String {
        String::new()
    }

    /// False once the folder is gone.
    pub fn is_present(&self) -> bool {
        true
    }

    pub fn collection(&self, collection_path: &str) -> Result<Collection> {
        unimplemented!()
    }

    /// The collection and `item_pathname` of the request with this uid.
    pub fn locate(&self, request_uid: &str) -> Result<(Collection, String)> {
        unimplemented!()
    }

    /// A collection's environment, or with no collection one of the workspace's own.
    pub fn active_environment(
        &self,
        collection: Option<&Collection>,
        choice: &EnvironmentChoice,
    ) -> Result<ActiveEnvironment> {
        unimplemented!()
    }

    /// The collection's `.env` over the workspace's.
    pub fn dotenv_variables(&self, collection: &Collection) -> Result<IndexMap<String, String>> {
        unimplemented!()
    }
}

impl Collection {
    /// The extension is optional. A folder file above it that does not parse is an error.
    pub fn item(&self, item_pathname: &str) -> Result<Item> {
        unimplemented!()
    }

    /// `paths` are folders and requests, taken in the order given; none means all.
    pub fn plan(&self, paths: &[String]) -> Result<Plan> {
        unimplemented!()
    }

    /// Its absolute path, for `bru.cwd()` and `__dirname`.
    pub fn directory(&self) -> &std::path::Path {
        unimplemented!()
    }

    /// A file to be sent: from the workspace or `BRUNO_UPLOAD_DIRS`, and never a hidden one.
    pub fn read_upload(&self, path: &str) -> Result<Bytes> {
        unimplemented!()
    }

    /// A script module, which must lie inside this collection. `Ok(None)` where there is no such file.
    pub fn read_module(&self, path: &str) -> Result<Option<String>> {
        unimplemented!()
    }
}

/// Proto files, certificates, keys and data files: anywhere in the workspace but `.git`.
impl CollectionFiles for Collection {
    fn read(&self, path: &str) -> Result<Vec<u8>> {
        unimplemented!()
    }
}
