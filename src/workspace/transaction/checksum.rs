//! Tells whether a file or folder is still what a transaction read or wrote.

use std::io::{self, BufRead as _, BufReader};

use openssl::sha::{Sha256, sha256};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::workspace::disk::errors::{read_error, unless_missing};
use crate::workspace::disk::location::Location;
use crate::workspace::disk::parsed_file::REVISION_BYTES;

/// A SHA-256 hash in hexadecimal.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checksum(String);

impl Checksum {
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(hex::encode(sha256(bytes)))
    }

    /// Returns the revision of the file whose checksum this is.
    pub fn revision(&self) -> String {
        self.0.chars().take(2 * REVISION_BYTES).collect()
    }

    /// Returns the checksum of what is on the disk, or `None` if nothing is there. Links are not followed.
    ///
    /// A file's checksum covers its content. A folder's covers the name, size and time of each file below it.
    pub fn of_entry(entry: &Location) -> Result<Option<Self>> {
        let Some(status) = unless_missing(entry, entry.handle().symlink_metadata(entry.path()))? else {
            return Ok(None);
        };
        let mut hash = Sha256::new();
        if status.is_file() {
            if unless_missing(entry, add_content(&mut hash, entry))?.is_none() {
                return Ok(None);
            }
        } else if status.is_dir() {
            for file in entry.files_below()? {
                add_metadata(&mut hash, &file)?;
            }
        } else {
            add_metadata(&mut hash, entry)?;
        }
        Ok(Some(Self(hex::encode(hash.finish()))))
    }

    /// Returns the checksum of a file's content, following links.
    pub fn of_content(file: &Location) -> Result<Self> {
        let mut hash = Sha256::new();
        add_content(&mut hash, file).map_err(|cause| read_error(file, &cause))?;
        Ok(Self(hex::encode(hash.finish())))
    }
}

fn add_content(hash: &mut Sha256, file: &Location) -> io::Result<()> {
    let mut reader = BufReader::new(file.open_for_reading()?);
    loop {
        let chunk = reader.fill_buf()?;
        if chunk.is_empty() {
            return Ok(());
        }
        hash.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
}

fn add_metadata(hash: &mut Sha256, entry: &Location) -> Result<()> {
    if let Some(status) = unless_missing(entry, entry.handle().symlink_metadata(entry.path()))? {
        hash.update(format!("{entry}\0{}\0{:?}\0", status.len(), status.modified().ok()).as_bytes());
    }
    Ok(())
}
