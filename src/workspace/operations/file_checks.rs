//! Tells which kind of Bruno file lies at a path, and checks that new text for it parses.

use crate::error::{Code, Error, Result};
use crate::format::{Document, bruno_json, manifest};
use crate::model::{CollectionDefinition, Environment, Format, Note, Request, Root};
use crate::workspace::catalog::Catalog;
use crate::workspace::catalog::layout::CollectionLayout;
use crate::workspace::disk::file_names::{ENVIRONMENTS, FileRole, format_of};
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
        if layout.pathname(&folder) == ENVIRONMENTS {
            return Some(Self::Environment(format));
        }
        if layout.why_hidden(layout.pathname(file)).is_some() {
            return None;
        }
        Some(match format.role(name) {
            Some(FileRole::Request) => Self::Request(format),
            Some(FileRole::FolderFile) => Self::Folder(format),
            None => Self::CollectionRoot,
        })
    }

    /// Parses `text`, which is to replace `old`, and returns what has no effect in it.
    pub fn check(self, text: &str, old: &str, root: &Location) -> Result<Vec<Note>> {
        match self {
            Self::Manifest => refuse_new_outside_collections(text, old, root).map(|()| Vec::new()),
            Self::Marker(Format::Bru) => Ok(bruno_json::read(text)?.notes),
            Self::Marker(format) => notes_of::<CollectionDefinition>(format, text, "a collection"),
            Self::CollectionRoot => notes_of::<CollectionDefinition>(Format::Bru, text, "a collection"),
            Self::Folder(format) => notes_of::<Root>(format, text, "a folder"),
            Self::Environment(format) => notes_of::<Environment>(format, text, "an environment"),
            // Otherwise a slip in a request's top-level keys would take it out of every list and run in silence.
            Self::Request(format) if !old.is_empty() && matches!(Request::read(format, old), Ok(Some(_))) => {
                notes_of::<Request>(format, text, "a request")
            }
            Self::Request(format) => Ok(Request::read(format, text)?.unwrap_or_default().notes),
        }
    }
}

/// Returns the format of the collection around `file`, if `text` is a request in the other format.
pub fn format_that_ignores(file: &Location, text: &str) -> Option<Format> {
    let own = file.ancestors().find_map(|folder| format_of(&folder))?;
    let other = if own == Format::Bru { Format::Yml } else { Format::Bru };
    (other.stem(file.name()).is_some() && matches!(Request::read(other, text), Ok(Some(_)))).then_some(own)
}

fn notes_of<T: Document>(format: Format, text: &str, kind: &str) -> Result<Vec<Note>> {
    let other_kind = || Error::new(Code::ParseError, format!("the text does not describe {kind}")).at_line(1);
    Ok(T::read(format, text)?.ok_or_else(other_kind)?.notes)
}

/// Over stdio the next start would serve such a collection, and only the operator may widen the boundary.
fn refuse_new_outside_collections(text: &str, old: &str, root: &Location) -> Result<()> {
    let listed = manifest::read(old).map(|manifest| manifest.collections);
    for entry in manifest::read(text)?.collections {
        let was_listed = match &listed {
            Ok(listed) => listed.iter().any(|before| before.path == entry.path),
            Err(_) => old.split_whitespace().any(|word| word.trim_matches(['"', '\'']) == entry.path),
        };
        if !was_listed {
            root.join(&entry.path)?;
        }
    }
    Ok(())
}
