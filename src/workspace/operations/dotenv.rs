//! Replaces and deletes `.env` files.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Map, Value};

use super::deleted::{self, Deleted};
use crate::config::is_own_secret;
use crate::error::{Code, Error, Result};
use crate::format::dotenv;
use crate::model::{json, names_a_secret};
use crate::workspace::disk::location::Location;
use crate::workspace::disk::parsed_file::revision_of;
use crate::workspace::read;
use crate::workspace::transaction::{Access, Changed, Previous, Transaction};

/// The new content of a dotenv file. Exactly one of the fields must be given.
pub struct DotenvContent {
    /// The file's whole text.
    pub content: Option<String>,
    /// The variables by name, from which the text is made.
    pub variables: Option<Map<String, Value>>,
}

#[derive(Serialize)]
pub struct SavedDotenv {
    pub file: String,
    pub revision: String,
}

pub fn set(
    mut transaction: Transaction,
    collection_path: Option<&str>,
    filename: Option<&str>,
    content: DotenvContent,
) -> Result<Changed<SavedDotenv>> {
    let text = content.into_text()?;
    let old = OldFile::read(&mut transaction, collection_path, filename)?;
    mask_secrets(&mut transaction, &text);
    transaction.replace(&old.file, old.previous(), &text, Access::OwnerOnly)?;
    transaction.commit(SavedDotenv { file: old.file.to_string(), revision: revision_of(&text) })
}

/// Deleting a file that does not exist is not an error.
pub fn delete(
    mut transaction: Transaction,
    collection_path: Option<&str>,
    filename: Option<&str>,
) -> Result<Changed<Deleted>> {
    let old = OldFile::read(&mut transaction, collection_path, filename)?;
    if old.exists {
        transaction.remove_file(&old.file, old.previous())?;
    }
    deleted::commit(transaction, &old.file)
}

/// A dotenv file that is about to be replaced or deleted.
struct OldFile {
    file: Location,
    exists: bool,
    /// A file that is not UTF-8 has no text. Replacing it is the way to repair it.
    text: Option<String>,
}

impl OldFile {
    /// Also checks the file's revision, and keeps its secrets out of the diff.
    fn read(transaction: &mut Transaction, collection_path: Option<&str>, filename: Option<&str>) -> Result<Self> {
        let file = read::dotenv::file(&transaction.catalog.collection_or_root(collection_path)?, filename)?;
        if file.is_folder() {
            return Err(Error::new(Code::InvalidArgument, format!("`{file}` is a folder")));
        }
        let (exists, text) = match file.read_text() {
            Ok(text) => (text.is_some(), text),
            Err(error) if error.code == Code::ParseError => (true, None),
            Err(error) => return Err(error),
        };
        let readable = text.as_deref().unwrap_or_default();
        transaction.catalog.boundary.daemon_secrets.refuse_caller_tokens(&file, readable.as_bytes())?;
        transaction.check_revision(&file, &revision_of(readable))?;
        mask_secrets(transaction, readable);
        Ok(Self { file, exists, text })
    }

    fn previous(&self) -> Previous<'_> {
        match &self.text {
            Some(text) => Previous::Text(text),
            None if self.exists => Previous::Unreadable,
            None => Previous::Missing,
        }
    }
}

fn mask_secrets(transaction: &mut Transaction, text: &str) {
    let catalog = transaction.catalog.clone();
    let daemon_secrets = &catalog.boundary.daemon_secrets;
    for secret in daemon_secrets.fixed_in(text) {
        transaction.mask(secret);
    }
    for (name, value) in dotenv::read(text) {
        if names_a_secret(&name) || is_own_secret(&name) || daemon_secrets.is_in(value.as_bytes()) {
            transaction.mask(&value);
        }
    }
}

impl DotenvContent {
    fn into_text(self) -> Result<String> {
        match (self.content, self.variables) {
            (Some(content), None) => Ok(content),
            (None, Some(variables)) => {
                let text_of = |value: &Value| if value.is_null() { String::new() } else { json::to_text(value).into() };
                let texts: IndexMap<_, _> =
                    variables.into_iter().map(|(name, value)| (name, text_of(&value))).collect();
                dotenv::create(&texts)
            }
            _ => Err(Error::new(Code::InvalidArgument, "exactly one of `content` and `variables` must be given")),
        }
    }
}
