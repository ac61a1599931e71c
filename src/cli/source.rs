//! The flag `--source` of the commands that bring requests into a collection.

use std::path::{Path, PathBuf};

use super::exit::Failure;
use super::project::{self, Project};
use super::runtime;
use crate::app::App;
use crate::error::Error;
use crate::import::Source;
use crate::protocol::as_url;
use crate::workspace::local;

pub struct SourceFlag {
    source: Source,
    /// The files that the source refers to may lie in this folder.
    boundary: Option<PathBuf>,
}

impl SourceFlag {
    /// Takes a file, a URL, or `-` for standard input.
    pub fn read(given: &Path) -> Result<Self, Failure> {
        let (mut source, mut boundary) = (Source::default(), None);
        if let Some(url) = as_url(&given.to_string_lossy()) {
            source.source_url = Some(url);
        } else if given == Path::new("-") {
            source.source = Some(local::read_standard_input()?);
        } else if given.is_file() {
            let file = project::real_path(given)?;
            boundary = Some(local::boundary_around(file.parent().unwrap_or(&file)).to_owned());
            source.source_path = Some(file.to_string_lossy().into_owned());
        } else {
            source.source = Some(local::read_text(given)?);
        }
        Ok(Self { source, boundary })
    }

    /// Opens the project so that the source can be read, and runs `write` with both.
    pub fn write_into<T>(
        self,
        project: &Project,
        write: impl AsyncFnOnce(&App, Source) -> Result<T, Error>,
    ) -> Result<T, Failure> {
        let mut config = project.config(Vec::new())?;
        config.outside_folders = Vec::from_iter(self.boundary);
        // A folder that is no workspace, such as a desktop, has no later use for the lock file of this one write.
        let own_folder = local::own_folder(project.root());
        let removes_own_folder = project.workspace.is_none() && !own_folder.exists();

        runtime::block_on(async |interrupted| {
            let app = App::open(config)?;
            let outcome = interrupted.run_until_cancelled(write(&app, self.source)).await;
            // A write that has begun is finished, even after an interrupt.
            app.drain().await;
            if removes_own_folder {
                local::remove_lock_file(&own_folder);
            }
            outcome.ok_or_else(Failure::interrupted)?.map_err(|error| project.located(error.into()))
        })
    }
}
