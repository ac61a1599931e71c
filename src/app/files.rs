//! The only way from an async operation to the workspace, whose methods block.

use std::sync::Arc;

use tokio_util::task::TaskTracker;

use crate::blocking::{in_background, panicked};
use crate::caller::{Caller, Role};
use crate::error::Result;
use crate::workspace::{Transaction, Workspace, WriteOptions};

#[derive(Clone)]
pub struct Files {
    pub caller: Caller,
    workspace: Arc<Workspace>,
    writes: TaskTracker,
}

impl Files {
    pub fn new(workspace: Arc<Workspace>) -> Self {
        Self { caller: Caller::default(), workspace, writes: TaskTracker::new() }
    }

    pub fn for_caller(&self, caller: Caller) -> Self {
        Self { caller, ..self.clone() }
    }

    /// Returns the same files, in which a folder that lies in no collection counts as a collection.
    pub fn with_bare_folders(&self) -> Self {
        Self { workspace: Arc::new(self.workspace.with_bare_folders()), ..self.clone() }
    }

    /// Returns the workspace, for a change that also reads files while it holds its transaction.
    pub fn workspace(&self) -> Arc<Workspace> {
        self.workspace.clone()
    }

    /// Runs `read`, which must change no file, off the async threads.
    pub async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Workspace) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let workspace = self.workspace.clone();
        in_background(move || read(&workspace)).await
    }

    /// Waits for the write lock, and then runs `change` off the async threads. Every edit goes through here.
    ///
    /// A front end drops this future when its client has gone. A change that is still waiting never happens. One
    /// that has begun finishes, and [`Files::drain`] waits for it.
    pub async fn write<T: Send + 'static>(
        &self,
        options: WriteOptions,
        change: impl FnOnce(Transaction) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.caller.require(Role::Write, "changing a file")?;
        let transaction = self.workspace.begin(options).await?;
        self.writes.spawn_blocking(move || change(transaction)).await.map_err(|_| panicked())?
    }

    /// Calls [`Files::write`] for an operation that takes neither an expected revision nor a dry run.
    pub async fn write_unconditionally<T: Send + 'static>(
        &self,
        change: impl FnOnce(Transaction) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.write(WriteOptions::default(), change).await
    }

    /// Waits for the changes that have begun.
    pub async fn drain(&self) {
        self.writes.close();
        self.writes.wait().await;
    }
}
