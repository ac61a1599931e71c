//! Finds, reads and safely changes the workspace's files. Every method blocks.
//!
//! Every file is reached through a [`location::Location`], which cannot lie outside the boundary.

mod boundary;
mod change;
mod collection;
mod discovery;
mod disk;
mod dotenv;
mod edit;
mod enclosing;
mod environment;
mod index;
mod layout;
mod listing;
mod location;
mod manifest;
mod misses;
mod order;
mod parallel;
mod query;
mod secrets;
mod source;
mod stats;
#[cfg(test)]
mod tests;
mod tree;
mod views;
mod write;

use std::sync::Arc;

pub use self::change::{
    Built, CrudRequests, Dependency, Destination, DotenvContent, Duplicate, EnvironmentNaming, Move, NewCollection,
    NewEnvironment, NewFolder, NewRequest, Position, TestSuite, VariableChanges, VariableEdits,
};
pub use self::collection::{Collection, Item};
pub use self::edit::{Edit, ScriptMode};
pub use self::enclosing::Enclosed;
pub use self::environment::{ActiveEnvironment, EnvironmentChoice};
pub use self::layout::Layout;
pub use self::listing::Listed;
pub use self::location::Location;
pub use self::source::{Saved, Uid};
pub use self::views::RequestChoice;
pub use self::write::{Guard, Transaction};

use self::boundary::Boundary;
use self::index::Index;
use self::manifest::ManifestFile;
use self::secrets::SecretStore;
use crate::config::Config;
use crate::error::Result;

#[derive(Clone)]
pub struct Workspace {
    name: String,
    boundary: Arc<Boundary>,
    index: Arc<Index>,
    secrets: Arc<SecretStore>,
    takes_bare_folders: bool,
    is_read_only: bool,
    max_diff_bytes: usize,
}

impl Workspace {
    /// Writes nothing, and scans nothing.
    pub fn open(config: &Config) -> Result<Self> {
        let boundary = Boundary::open(config)?;
        let root = &boundary.root;
        let listed_name = || ManifestFile::read(root).ok()??.value.name.filter(|name| !name.is_empty());
        Ok(Self {
            name: config.workspace_name.clone().or_else(listed_name).unwrap_or_else(|| root.name().to_owned()),
            secrets: Arc::new(SecretStore::open(root, config.secrets_key.as_ref())?),
            takes_bare_folders: false,
            index: Arc::new(Index::new(config.max_request_files)),
            boundary: Arc::new(boundary),
            is_read_only: config.read_only,
            // As JSON text a diff grows, and a reply holds more than the diff.
            max_diff_bytes: config.max_reply_bytes / 2,
        })
    }

    pub fn name(&self) -> String {
        self.name.clone()
    }

    /// Absolute, and without links.
    pub fn path(&self) -> String {
        self.boundary.root.absolute().to_string_lossy().into_owned()
    }

    /// False once the folder is gone.
    pub fn is_present(&self) -> bool {
        self.boundary.root.is_mounted()
    }
}
