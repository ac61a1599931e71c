//! The flag `--openapi`, which names the description that a run is held to.

use std::path::Path;
use std::sync::Arc;

use crate::cli::exit::{Exit, Failure};
use crate::cli::project::Project;
use crate::openapi::{Contract, Description, Origin, ReferencedFiles};
use crate::protocol::as_url;
use crate::run::DescriptionSource;
use crate::workspace::local;

/// A file is read here, because it may lie outside the workspace. A URL needs the run's variables and network settings.
pub fn read(given: &str, project: &Project) -> Result<DescriptionSource, Failure> {
    if as_url(given).is_some() || given.starts_with("{{") {
        return Ok(DescriptionSource::Location(given.to_owned()));
    }
    let read = |path: &str| local::read_text(Path::new(path));
    let text = read(given).map_err(|error| {
        let failure = Failure::of_file("--openapi", Exit::PathNotFound, error);
        if Path::new(given).exists() || !project.folder.join(given).is_file() {
            return failure;
        }
        let meant = project.shown(&format!("{}/{given}", project.path()));
        failure.hint(format!("the path starts from the current folder; did you mean `{meant}`?"))
    })?;
    let description = Description::parse(&text, Origin::File(ReferencedFiles { path: given, read: &read }))
        .map_err(|error| Failure::of_file("--openapi", Exit::InvalidFile, error))?;
    Ok(DescriptionSource::Read(Arc::new(Contract::new(description))))
}
