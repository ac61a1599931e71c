//! Where the text of an import or a sync comes from.

use crate::error::Result;
use crate::openapi::{Origin, ReferencedFiles};
use crate::protocol::Download;
use crate::workspace::Workspace;

/// A source as a caller names it. Exactly one of the fields must be given.
#[derive(Default)]
pub struct Source {
    /// This is the text itself.
    pub source: Option<String>,
    /// This is the path of a file in the workspace.
    pub source_path: Option<String>,
    pub source_url: Option<String>,
}

/// A source that needs no network any more.
pub enum Input {
    Text(String),
    File(String),
    Download(Download),
}

impl Input {
    /// Calls `read` with the text and its origin. An error names the file, if there is one.
    pub(super) fn read<T>(self, workspace: &Workspace, read: impl FnOnce(String, Origin) -> Result<T>) -> Result<T> {
        match self {
            Self::Text(text) => read(text, Origin::Text),
            Self::Download(Download { text, url }) => read(text, Origin::Url(&url)),
            Self::File(path) => {
                let files = ReferencedFiles { path: &path, read: &|path| workspace.read_text(path) };
                read(workspace.read_text(&path)?, Origin::File(files)).map_err(|error| error.in_file(&path))
            }
        }
    }
}
