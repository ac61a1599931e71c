//! `workspace.yml`.

use super::reader::{Fields, read_file};
use crate::error::Result;
use crate::format::yaml;
use crate::model::{Manifest, ManifestEntry};

pub fn read(text: &str) -> Result<Manifest> {
    let manifest = |file: &Fields| Manifest {
        name: file.get("info").fields().get("name").or(file.get("name")).filled(),
        collections: file.get("collections").rows(|row| {
            let (name, remote) = (row.get("name").string(), row.get("remote").filled());
            Some(ManifestEntry { name, path: row.get("path").filled()?, remote })
        }),
    };
    Ok(read_file(&yaml::parse(text)?, manifest)?.value)
}

/// `text` with its list of collections changed to `collections`; other entries keep their bytes.
pub fn edit(text: &str, collections: &[ManifestEntry]) -> Result<String> {
    unimplemented!()
}
