//! The flag `--openapi`, which names the description that a run is held to.

use std::path::Path;
use std::sync::Arc;

use crate::cli::exit::{Exit, Failure};
use crate::openapi::{Contract, Description, Origin, ReferencedFiles};
use crate::run::DescriptionSource;
use crate::workspace::local;

/// A file is read here, because it may lie outside the workspace. A URL needs the run's variables and network settings.
pub fn read(given: &str) -> Result<DescriptionSource, Failure> {
    if given.contains("://") || given.starts_with("{{") {
        return Ok(DescriptionSource::Location(given.to_owned()));
    }
    let read = |path: &str| local::read_text(Path::new(path));
    let text = read(given).map_err(|error| Failure::of_file("--openapi", Exit::PathNotFound, error))?;
    let description = Description::parse(&text, Origin::File(ReferencedFiles { path: given, read: &read }))
        .map_err(|error| Failure::of_file("--openapi", Exit::InvalidFile, error))?;
    Ok(DescriptionSource::Read(Arc::new(Contract::new(description))))
}
