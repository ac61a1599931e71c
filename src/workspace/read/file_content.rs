//! Turns the bytes of a visible file into what a caller may see of them.

use super::visible_file::{VisibleFile, lossy_text};
use crate::error::{Code, Error, Result};
use crate::format::masking;
use crate::model::Format;

pub struct FileDetails {
    /// The path from the collection.
    pub path: String,
    pub revision: String,
    pub content: FileContent,
    pub is_masked: bool,
}

pub enum FileContent {
    Text(String),
    /// The content is not UTF-8.
    Bytes(Vec<u8>),
}

impl FileContent {
    /// Masks the secrets of an `environment` and the private keys inside a Bruno file, and says whether there were any.
    /// Any other file that holds a private key is refused.
    pub(in crate::workspace) fn shown(
        file: &VisibleFile,
        bytes: Vec<u8>,
        environment: Option<Format>,
    ) -> Result<(Self, bool)> {
        if file.is_private_key(&bytes) {
            let message = format!("`{}` holds a private key, which can be written but not read", file.path);
            return Err(Error::new(Code::OutsideWorkspace, message).in_file(file.location.shown()));
        }
        let text = lossy_text(&bytes);
        let masked = masking::mask(&text, environment);
        if masked != text {
            return Ok((Self::Text(masked), true));
        }
        Ok((String::from_utf8(bytes).map_or_else(|invalid| Self::Bytes(invalid.into_bytes()), Self::Text), false))
    }
}
