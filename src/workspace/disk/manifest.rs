//! Reads the workspace's `workspace.yml`, which is optional.

use super::location::Location;
use super::parsed_file::ParsedFile;
use crate::error::Result;
use crate::format::manifest;
use crate::model::{Manifest, Parsed};

pub const MANIFEST: &str = "workspace.yml";

pub type ManifestFile = ParsedFile<Manifest>;

impl ManifestFile {
    pub fn read(root: &Location) -> Result<Option<Self>> {
        let parse = |text: &str| Ok(Some(Parsed { value: manifest::read(text)?, ..Parsed::default() }));
        Self::read_with(root.child(MANIFEST)?, parse)
    }
}
