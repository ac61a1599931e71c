//! Converts an OpenAPI description. Each operation becomes a request, in a folder named after its first tag.

mod body;
mod examples;
mod losses;
mod operation;
mod parameters;
mod reader;
mod sample;
mod scalar;
mod security;
mod servers;
#[cfg(test)]
mod tests;
mod xml;

use indexmap::IndexMap;

pub use self::body::escape_placeholders;
pub use self::losses::warn_of_broken_references;
use self::operation::read_operation;
pub use self::operation::{read_inputs, title};
pub use self::reader::Reader;
pub use self::sample::example_value;
use self::security::read_shared_auth;
pub use self::servers::{BASE_URL, base_url, read_environments};
use super::outline::{Folder, Outline};
use super::size_limit::SizeLimit;
use super::warnings::Warnings;
use crate::error::Result;
use crate::model::AuthMode;
use crate::model::lenient::LenientJson;
use crate::openapi::{Description, Operation};

pub fn read(description: &Description, warnings: &mut Warnings) -> Result<Outline> {
    warn_of_broken_references(description, warnings);
    let reader = &mut Reader::new(description, warnings);
    let mut top = read_folders(reader, &description.operations)?;
    if reader.shared_auth.mode != AuthMode::None {
        top.shared.auth = reader.shared_auth.clone();
    }
    losses::warn_of_description(description, reader.warnings);
    let environments = read_environments(reader);
    Ok(Outline {
        top,
        environments,
        needs_own_folder: true,
        uses_sample_file: reader.uses_sample_file,
        ..Outline::default()
    })
}

/// Sorts the requests into folders, which follow the order of the description's `tags` and then of first use.
pub fn read_folders<'a>(
    reader: &mut Reader<'a>,
    operations: impl IntoIterator<Item = &'a Operation>,
) -> Result<Folder> {
    reader.shared_auth = read_shared_auth(reader);
    let root = reader.description.root();
    let info = &root["info"];
    let mut top = Folder { docs: info.text("description").to_owned(), ..Folder::named(&info["title"].to_plain_text()) };
    let declared = root.list("tags").iter().map(|tag| (tag["name"].to_plain_text(), tag.text("description")));
    let mut folders: IndexMap<_, _> =
        declared.map(|(name, docs)| (name.clone(), Folder { docs: docs.to_owned(), ..Folder::named(&name) })).collect();
    let mut size_limit = SizeLimit::default();
    for operation in operations {
        let mut request = read_operation(reader, operation);
        size_limit.charge(&request)?;
        examples::add_examples(reader, operation, &mut request);
        match operation.tags.first() {
            Some(tag) => folders.entry(tag.clone()).or_insert_with(|| Folder::named(tag)).requests.push(request),
            None => top.requests.push(request),
        }
    }
    top.folders = folders.into_values().filter(|folder| !folder.requests.is_empty()).collect();
    Ok(top)
}
