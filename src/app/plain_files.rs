//! The operations on a collection's files as plain files.

use super::files::Files;
use crate::error::{Code, Error, NextStep, Result};
use crate::workspace::operations::files;
use crate::workspace::{Changed, Deleted, FileOrFolder, SavedFile, WriteOptions};

pub struct PlainFiles(pub(super) Files);

impl PlainFiles {
    /// Reads the file at `path`, or lists the files below the folder there.
    pub async fn get(&self, collection: String, path: String) -> Result<FileOrFolder> {
        self.0.read(move |workspace| workspace.visible_files(&collection)?.get(&path)).await
    }

    /// Adds the step that repairs the file, if `error` is about one that does not parse and that these operations reach.
    pub async fn with_repair_step(&self, error: Error) -> Error {
        let (Code::ParseError, Some(file)) = (error.code, error.file.clone()) else { return error };
        let is_visible = self.0.read(move |workspace| Ok(workspace.is_visible_file(&file))).await;
        if is_visible == Ok(true) { error.or_next_step(NextStep::RepairFile) } else { error }
    }

    pub async fn set(
        &self,
        collection: String,
        path: String,
        content: Vec<u8>,
        options: WriteOptions,
    ) -> Result<Changed<SavedFile>> {
        self.0.write(options, move |transaction| files::set(transaction, &collection, &path, content)).await
    }

    pub async fn delete(&self, collection: String, path: String, options: WriteOptions) -> Result<Changed<Deleted>> {
        self.0.write(options, move |transaction| files::delete(transaction, &collection, &path)).await
    }
}
