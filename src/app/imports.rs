//! The operations that bring requests in from outside: import, and sync with an OpenAPI description.

use super::App;
use crate::caller::Role;
use crate::error::{Code, Error, Result};
use crate::import::{self, Imported, Input, Kind, Source, SyncOptions, Synced, Target};
use crate::workspace::{Changed, WriteOptions};

impl App {
    /// Makes a new collection from an API description, an export or curl commands, or adds them to an existing one.
    pub async fn import(&self, source: Source, kind: Option<Kind>, target: Target) -> Result<Imported> {
        let options = WriteOptions { dry_run: target.dry_run, ..WriteOptions::default() };
        let input = self.input(source).await?;
        let import = self.files.read(move |workspace| import::prepare(workspace, input, kind, target)).await?;
        let workspace = self.files.workspace();
        self.files.write(options, move |transaction| import.save(&workspace, transaction)).await
    }

    /// Brings a collection up to a new version of its OpenAPI description.
    pub async fn sync(&self, source: Source, options: SyncOptions) -> Result<Changed<Synced>> {
        let write_options = WriteOptions { dry_run: options.dry_run, ..WriteOptions::default() };
        let input = self.input(source).await?;
        let new = self.files.read(move |workspace| import::read_description(workspace, input)).await?;
        let workspace = self.files.workspace();
        self.files.write(write_options, move |transaction| import::sync(&workspace, transaction, new, &options)).await
    }

    /// Downloads the source if it is a URL. Nothing is downloaded if no file may be written.
    async fn input(&self, source: Source) -> Result<Input> {
        self.caller.require(Role::Write, "importing")?;
        match (source.source, source.source_path, source.source_url) {
            (Some(text), None, None) => Ok(Input::Text(text)),
            (None, Some(path), None) => Ok(Input::File(path)),
            (None, None, Some(url)) => {
                self.workspace.check_writable()?;
                self.runs.runner.download(&url).await.map(Input::Download)
            }
            _ => Err(Error::new(Code::InvalidArgument, "give exactly one of `source`, `source_path` and `source_url`")),
        }
    }
}
