//! A path in a collection that callers may read and write as a plain file.

use std::borrow::Cow;

use crate::format::masking;
use crate::workspace::disk::location::Location;

/// A visible path. Nothing has to exist there.
pub struct VisibleFile {
    /// The path from the collection.
    pub path: String,
    pub location: Location,
    /// The same file by a path without links.
    pub target: Location,
}

impl VisibleFile {
    /// Tells whether the name ends like that of a file that Bruno reads, in either format.
    pub fn has_bruno_extension(&self) -> bool {
        self.has_suffix(&[".bru", ".yml", ".yaml"]) || self.location.name() == "bruno.json"
    }

    /// Tells whether the file is a key store, or holds a PEM private key and is not one of Bruno's files.
    pub(in crate::workspace) fn is_private_key(&self, content: &[u8]) -> bool {
        self.has_suffix(&[".pfx", ".p12"])
            || (!self.has_bruno_extension() && masking::has_private_key(&lossy_text(content)))
    }

    fn has_suffix(&self, suffixes: &[&str]) -> bool {
        let names = [&self.location, &self.target].map(|path| path.name().to_ascii_lowercase());
        names.iter().any(|name| suffixes.iter().any(|suffix| name.ends_with(suffix)))
    }
}

/// Decodes any content as far as it goes, so that a secret is also found in UTF-16 or beside a byte that is not UTF-8.
pub(in crate::workspace) fn lossy_text(content: &[u8]) -> Cow<'_, str> {
    str::from_utf8(content).map_or_else(|_| encoding_rs::UTF_8.decode(content).0, Cow::Borrowed)
}
