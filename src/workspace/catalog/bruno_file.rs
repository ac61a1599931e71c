//! Tells which kind of Bruno file lies at a path.

use super::Catalog;
use super::layout::CollectionLayout;
use crate::model::Format;
use crate::workspace::disk::file_names::{ENVIRONMENTS, FileRole};
use crate::workspace::disk::location::Location;
use crate::workspace::disk::manifest::MANIFEST;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BrunoFile {
    Manifest,
    Marker(Format),
    /// This is `collection.bru`.
    CollectionRoot,
    Folder(Format),
    Environment(Format),
    /// YAML in a request's place may also be something else, such as an API description.
    Request(Format),
}

impl BrunoFile {
    /// Returns `None` for a path that Bruno does not read. The nearest collection around it decides.
    pub fn at(catalog: &Catalog, file: &Location) -> Option<Self> {
        let (name, folder, root) = (file.name(), file.parent()?, &catalog.boundary.root);
        let formats = [Format::Yml, Format::Bru];
        if let Some(format) = formats.into_iter().find(|format| name.eq_ignore_ascii_case(format.marker())) {
            return Some(Self::Marker(format));
        }
        if folder == *root && name.eq_ignore_ascii_case(MANIFEST) {
            return Some(Self::Manifest);
        }
        let format = formats.into_iter().find(|format| format.stem(name).is_some())?;
        if format == Format::Yml && folder.below(root) == Some(ENVIRONMENTS) {
            return Some(Self::Environment(format));
        }
        let layout = file.ancestors().find_map(|folder| CollectionLayout::open(&folder, &catalog.index))?;
        if format == Format::Yml && layout.format == Format::Bru {
            return None;
        }
        Self::in_collection(&layout, layout.pathname(file), format)
    }

    /// `pathname` is the path from the collection of a file that has an extension of `format`.
    pub fn in_collection(layout: &CollectionLayout, pathname: &str, format: Format) -> Option<Self> {
        let (folder, name) = pathname.rsplit_once('/').unwrap_or(("", pathname));
        if folder == ENVIRONMENTS {
            return Some(Self::Environment(format));
        }
        if layout.why_hidden(pathname).is_some() {
            return None;
        }
        Some(match format.role(name) {
            Some(FileRole::Request) => Self::Request(format),
            Some(FileRole::FolderFile) => Self::Folder(format),
            None if name == format.marker() => Self::Marker(format),
            None => Self::CollectionRoot,
        })
    }
}
