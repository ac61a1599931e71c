//! Reads a saved report. No other path that a caller gives can lead into the daemon's own folder.

use openssl::sha::sha256;

use crate::caller::Owner;
use crate::error::{Code, Error, Result};
use crate::model::limits::RUN_BYTES;
use crate::workspace::disk::boundary::Boundary;
use crate::workspace::disk::location::Location;
use crate::workspace::transaction::REPORTS_FOLDER;

const OWNER_MARK_BYTES: usize = 8;

/// Returns the name under which `owner` saves the report `file_name`. Two callers can use the same run id, so each
/// but the default one has a mark before the extension, as in `nightly.5f2c9e01b7a4d368.json`.
pub fn saved_name(owner: &Owner, file_name: &str) -> String {
    match (mark_of(owner), file_name.rsplit_once('.')) {
        (Some(mark), Some((stem, extension))) => format!("{stem}.{mark}.{extension}"),
        _ => file_name.to_owned(),
    }
}

/// Reads one of `owner`'s reports from the folder of reports, or a copy of one from anywhere in the workspace.
pub fn read(boundary: &Boundary, owner: &Owner, path: &str) -> Result<String> {
    let file = locate(boundary, owner, path)?;
    let bytes = file.read_bytes(RUN_BYTES)?.ok_or_else(|| missing(&file))?;
    String::from_utf8(bytes)
        .map_err(|_| Error::new(Code::ParseError, format!("`{file}` is not UTF-8 text")).in_file(file.shown()))
}

/// Returns the bytes that [`read`] would read, which are none if it would fail.
pub fn size(boundary: &Boundary, owner: &Owner, path: &str) -> usize {
    let size = locate(boundary, owner, path).ok().and_then(|file| usize::try_from(file.size()?).ok());
    size.filter(|size| *size <= RUN_BYTES).unwrap_or(0)
}

/// Returns the path of the report that `owner` saved with this file name, if there is one.
pub fn find(boundary: &Boundary, owner: &Owner, file_name: &str) -> Option<String> {
    let file = boundary.root.in_own_folder(&[REPORTS_FOLDER, &saved_name(owner, file_name)]).ok()?;
    file.is_file().then(|| file.to_string())
}

fn locate(boundary: &Boundary, owner: &Owner, path: &str) -> Result<Location> {
    let (absolute, reports) = (boundary.root.absolute_path_of(path)?, boundary.root.in_own_folder(&[REPORTS_FOLDER])?);
    match absolute.file_name().and_then(|name| name.to_str()) {
        Some(name) if absolute.parent() == Some(&reports.absolute()) => {
            let file = boundary.root.in_own_folder(&[REPORTS_FOLDER, name])?;
            if mark_in(name) == mark_of(owner).as_deref() { Ok(file) } else { Err(missing(&file)) }
        }
        _ => boundary.resolve(path),
    }
}

fn mark_of(owner: &Owner) -> Option<String> {
    (!owner.is_default()).then(|| hex::encode(&sha256(owner.as_str().as_bytes())[..OWNER_MARK_BYTES]))
}

fn mark_in(saved_name: &str) -> Option<&str> {
    let (_run_id, mark) = saved_name.rsplit_once('.')?.0.rsplit_once('.')?;
    (mark.len() == 2 * OWNER_MARK_BYTES).then_some(mark)
}

fn missing(file: &Location) -> Error {
    Error::new(Code::NotFound, format!("there is no report at `{file}`"))
}
