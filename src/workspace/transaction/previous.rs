//! What a file held when a transaction read it, which it must still hold at the commit.

use super::checksum::Checksum;
use crate::error::Result;
use crate::workspace::disk::location::Location;

#[derive(Clone, Copy)]
pub enum Previous<'a> {
    Missing,
    Text(&'a str),
    /// The file exists, but cannot be read as text.
    Unreadable,
}

impl<'a> Previous<'a> {
    /// Returns the text that the diff shows as removed.
    pub(super) fn shown(self) -> Option<&'a str> {
        match self {
            Self::Missing => None,
            Self::Text(text) => Some(text),
            Self::Unreadable => Some(""),
        }
    }

    pub(super) fn checksum(self, file: &Location) -> Result<Option<Checksum>> {
        match self {
            Self::Text(text) => Ok(Some(Checksum::of_bytes(text.as_bytes()))),
            // A file that has appeared since the read must become a conflict.
            Self::Missing if file.is_file() => Ok(None),
            // A link that leads nowhere also reads as missing, and may be replaced.
            Self::Missing | Self::Unreadable => Checksum::of_entry(file),
        }
    }
}
