//! Imports requests from OpenAPI, Postman and curl. A reader turns its source into an [`Outline`], and one writer saves
//! the outline, all or nothing. The warnings name everything that is not carried over. `sync` later brings
//! the requests of an OpenAPI description up to its new versions.

mod curl;
mod input;
mod kept;
mod openapi;
mod outline;
mod parts;
mod postman;
mod size_limit;
mod source;
mod sync;
mod warnings;
mod workspace_files;
mod write;

pub use self::input::{Input, Source};
use self::outline::Outline;
use self::source::Content;
pub use self::source::Kind;
pub use self::sync::{SyncOptions, Synced, read_description, sync};
use self::warnings::Warnings;
use self::workspace_files::WorkspaceFiles;
pub use self::write::{Imported, Target};
use crate::error::{Code, Error, Result};
use crate::model::lenient;
use crate::openapi::{Description, Origin};
use crate::workspace::{Transaction, Workspace};

/// A source that has been read, and is ready to be saved.
pub struct Import {
    outline: Outline,
    target: Target,
    warnings: Warnings,
}

/// Reads a source. This can take seconds, so it is done before the write lock is taken.
pub fn prepare(workspace: &Workspace, input: Input, kind: Option<Kind>, target: Target) -> Result<Import> {
    let is_nested = target.collection_path.is_some();
    if is_nested && (target.name.is_some() || target.location.is_some()) {
        return Err(Error::new(Code::InvalidArgument, "`name` and `location` are for a new collection")
            .hint("leave them out to add to `collection_path`, or leave that out"));
    }
    let mut warnings = Warnings::default();
    let files = WorkspaceFiles::new(workspace, target.collection_path.as_deref());
    let outline = input.read(workspace, |text, origin| read(text, kind, origin, &files, is_nested, &mut warnings))?;
    Ok(Import { outline, target, warnings })
}

impl Import {
    pub fn save(self, workspace: &Workspace, transaction: Transaction) -> Result<Imported> {
        write::save(workspace, transaction, self.outline, &self.target, self.warnings)
    }
}

fn read(
    text: String,
    kind: Option<Kind>,
    origin: Origin,
    files: &WorkspaceFiles,
    is_nested: bool,
    warnings: &mut Warnings,
) -> Result<Outline> {
    let outline = match source::read(text, kind)? {
        Content::OpenApi(root) => {
            let description = Description::new(root, origin)?;
            let mut outline = openapi::read(&description, warnings)?;
            match kept::text(&description, &kept::History::default()) {
                Ok(text) => outline.description = Some(text),
                Err(error) => warnings.add_for("", format!("{error}, so it is not kept for a sync")),
            }
            outline
        }
        Content::Postman(export) => postman::read(export, is_nested, warnings)?,
        Content::Curl(commands) => curl::read(&commands, curl::Files(&|path| files.text(path)), warnings)?,
    };
    if outline.top.request_count() == 0 && (outline.needs_own_folder || outline.environments.is_empty()) {
        let causes = std::mem::take(warnings).into_lines().join("; ");
        let error = Error::new(Code::InvalidArgument, "the source holds no request");
        return Err(if causes.trim().is_empty() { error } else { error.hint(causes) });
    }
    Ok(outline)
}
