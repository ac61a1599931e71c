//! `workspace.yml`.

use crate::error::Result;
use crate::model::{Manifest, ManifestEntry};

pub fn read(text: &str) -> Result<Manifest> {
    unimplemented!()
}

/// `text` with its list of collections changed to `collections`; other entries keep their bytes.
pub fn edit(text: &str, collections: &[ManifestEntry]) -> Result<String> {
    unimplemented!()
}
