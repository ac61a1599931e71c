//! Reads a saved report. No other path that a caller gives can lead into the daemon's own folder.

use crate::error::{Code, Error, Result};
use crate::model::limits::RUN_BYTES;
use crate::workspace::disk::boundary::Boundary;
use crate::workspace::disk::location::Location;
use crate::workspace::transaction::REPORTS_FOLDER;

/// Reads a report from the folder of reports, or a copy of one from anywhere in the workspace.
pub fn read(boundary: &Boundary, path: &str) -> Result<String> {
    let file = locate(boundary, path)?;
    let missing = || Error::new(Code::NotFound, format!("there is no report at `{file}`"));
    let bytes = file.read_bytes(RUN_BYTES)?.ok_or_else(missing)?;
    String::from_utf8(bytes)
        .map_err(|_| Error::new(Code::ParseError, format!("`{file}` is not UTF-8 text")).in_file(file.shown()))
}

/// Returns the bytes that [`read`] would read, which are none if it would fail.
pub fn size(boundary: &Boundary, path: &str) -> usize {
    let size = locate(boundary, path).ok().and_then(|file| usize::try_from(file.size()?).ok());
    size.filter(|size| *size <= RUN_BYTES).unwrap_or(0)
}

/// Returns the path of the saved report with this file name, if there is one.
pub fn find(boundary: &Boundary, file_name: &str) -> Option<String> {
    let file = boundary.root.in_own_folder(&[REPORTS_FOLDER, file_name]).ok()?;
    file.is_file().then(|| file.to_string())
}

fn locate(boundary: &Boundary, path: &str) -> Result<Location> {
    let (absolute, reports) = (boundary.root.absolute_path_of(path)?, boundary.root.in_own_folder(&[REPORTS_FOLDER])?);
    match absolute.file_name().and_then(|name| name.to_str()) {
        Some(name) if absolute.parent() == Some(&reports.absolute()) => {
            boundary.root.in_own_folder(&[REPORTS_FOLDER, name])
        }
        _ => boundary.resolve(path),
    }
}
