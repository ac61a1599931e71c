//! Reads the files that curl commands name, from the collection that the commands are imported into.

use std::cell::Cell;

use crate::error::{Code, Error, Result};
use crate::workspace::{FileContent, FileDetails, FileOrFolder, Workspace};

/// A short command can name a large file many times, so all that one import reads is limited.
const MAX_BYTES: usize = 16 << 20;

pub struct WorkspaceFiles<'a> {
    workspace: &'a Workspace,
    collection_path: Option<&'a str>,
    bytes_read: Cell<usize>,
}

impl<'a> WorkspaceFiles<'a> {
    pub fn new(workspace: &'a Workspace, collection_path: Option<&'a str>) -> Self {
        Self { workspace, collection_path, bytes_read: Cell::new(0) }
    }

    /// The text goes into a request that any caller can read, so a file with a secret is refused.
    pub fn text(&self, path: &str) -> Result<String> {
        let Some(collection_path) = self.collection_path else {
            return Err(Error::new(Code::NotFound, "a new collection has no files yet"));
        };
        if self.bytes_read.get() > MAX_BYTES {
            return Err(Error::new(Code::TooLarge, format!("one import reads at most {} MiB", MAX_BYTES >> 20)));
        }
        let found = self.workspace.visible_files(collection_path)?.get(path)?;
        let FileOrFolder::File(FileDetails { content: FileContent::Text(text), is_masked: false, .. }) = found else {
            return Err(Error::new(Code::InvalidArgument, "it is not text, or holds a secret"));
        };
        self.bytes_read.update(|bytes| bytes + text.len());
        Ok(text)
    }
}
