//! Checks that new text for one of Bruno's files parses.

use crate::error::{Code, Error, Result};
use crate::format::{Document, bruno_json, manifest};
use crate::model::{CollectionDefinition, Environment, Format, Note, Request, Root};
use crate::workspace::catalog::bruno_file::BrunoFile;
use crate::workspace::disk::file_names::format_of;
use crate::workspace::disk::location::Location;

/// Parses `text`, which is to replace `old`, and returns what has no effect in it.
pub fn check_text(kind: BrunoFile, text: &str, old: &str, root: &Location) -> Result<Vec<Note>> {
    match kind {
        BrunoFile::Manifest => refuse_new_outside_collections(text, old, root).map(|()| Vec::new()),
        BrunoFile::Marker(Format::Bru) => Ok(bruno_json::read(text)?.notes),
        BrunoFile::Marker(format) => notes_of::<CollectionDefinition>(format, text, "a collection"),
        BrunoFile::CollectionRoot => notes_of::<CollectionDefinition>(Format::Bru, text, "a collection"),
        BrunoFile::Folder(format) => notes_of::<Root>(format, text, "a folder"),
        BrunoFile::Environment(format) => notes_of::<Environment>(format, text, "an environment"),
        // A request must stay one, or a slip in its top-level keys would drop it from every list and run in silence.
        BrunoFile::Request(format) if !old.is_empty() && matches!(Request::read(format, old), Ok(Some(_))) => {
            notes_of::<Request>(format, text, "a request")
        }
        BrunoFile::Request(format) => Ok(Request::read(format, text)?.unwrap_or_default().notes),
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
