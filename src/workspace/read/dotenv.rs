//! Finds and reads `.env` files.

use indexmap::IndexMap;
use serde::Serialize;

use crate::config::is_own_secret;
use crate::error::{Code, Error, Result};
use crate::format::dotenv;
use crate::workspace::disk::boundary::Boundary;
use crate::workspace::disk::location::Location;
use crate::workspace::disk::parsed_file::revision_of;

const DOTENV: &str = ".env";

#[derive(Serialize)]
pub struct DotenvDetails {
    pub file: String,
    pub exists: bool,
    pub revision: String,
    pub content: String,
    pub variables: IndexMap<String, String>,
}

/// Reads the variables of the workspace's `.env`, overridden by those of the collection's.
pub fn variables(boundary: &Boundary, collection: &Location) -> Result<IndexMap<String, String>> {
    let mut folders = vec![&boundary.root, collection];
    folders.dedup();
    let mut variables = IndexMap::new();
    for folder in folders {
        if let Some(text) = folder.child(DOTENV)?.read_text()? {
            variables.extend(dotenv::read(&text));
        }
    }
    // The workspace's `.env` may be the file that the daemon's own settings came from.
    variables.retain(|name: &String, value: &mut String| {
        !is_own_secret(name) && !boundary.daemon_secrets.is_in(value.as_bytes())
    });
    Ok(variables)
}

/// Returns the `.env` file from which [`variables`] takes `name`.
pub fn file_defining(root: &Location, collection: &Location, name: &str) -> Option<Location> {
    let mut files = [collection, root].into_iter().filter_map(|folder| folder.child(DOTENV).ok());
    files.find(|file| file.read_text().ok().flatten().is_some_and(|text| dotenv::read(&text).contains_key(name)))
}

pub fn details(boundary: &Boundary, file: &Location) -> Result<DotenvDetails> {
    let content = file.read_text()?;
    let exists = content.is_some();
    let content = content.unwrap_or_default();
    let variables = dotenv::read(&content);
    if let Some((name, _)) = variables.iter().find(|(name, value)| is_own_secret(name) && !value.is_empty()) {
        return Err(Error::new(Code::OutsideWorkspace, format!("`{file}` sets {name}, which no tool may read"))
            .hint("keep the daemon's own settings in a file outside the workspace"));
    }
    // A short secret is recognised only as a whole value, and a comment may hold a long one.
    for text in variables.values().chain([&content]) {
        boundary.daemon_secrets.refuse(file, text.as_bytes())?;
    }
    Ok(DotenvDetails { file: file.to_string(), exists, revision: revision_of(&content), content, variables })
}

/// Returns the location of a dotenv file in `folder`. The default `filename` is `.env`.
pub fn file(folder: &Location, filename: Option<&str>) -> Result<Location> {
    let filename = filename.unwrap_or(DOTENV);
    let file = folder.join(filename)?;
    let is_plain = |letter: char| letter.is_alphanumeric() || "._-".contains(letter);
    let has_plain_suffix =
        filename.strip_prefix(".env.").is_some_and(|suffix| !suffix.is_empty() && suffix.chars().all(is_plain));
    if filename != DOTENV && !has_plain_suffix {
        return Err(Error::new(Code::InvalidArgument, format!("`{filename}` is not the name of a dotenv file"))
            .hint("use `.env`, or `.env.NAME` with letters, digits, `.`, `_` and `-`"));
    }
    Ok(file)
}
