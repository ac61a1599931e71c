//! Writes the new content of many files to the disk at once, instead of waiting for the disk once for each.

use std::collections::HashSet;
use std::io;

use cap_std::fs::{File, MetadataExt as _};

use crate::error::Result;
use crate::workspace::disk::errors::write_error;
use crate::workspace::disk::location::Location;

/// Syncing a whole file system also waits for what other programs have written, which pays only for many files.
const MANY_FILES: usize = 256;

/// Tells whether this many files are synced by [`file_systems`], and not one by one.
pub fn is_done_together(files: usize) -> bool {
    cfg!(target_os = "linux") && files >= MANY_FILES
}

/// Syncs each file system that holds one of the `folders`.
pub fn file_systems(folders: impl Iterator<Item = Location>) -> Result<()> {
    let (mut paths, mut devices) = (HashSet::new(), HashSet::new());
    for folder in folders.filter(|folder| paths.insert(folder.to_string())) {
        let synced = folder.open_for_reading().and_then(|opened| {
            if devices.insert(opened.metadata()?.dev()) { sync_file_system(&opened) } else { Ok(()) }
        });
        synced.map_err(|cause| write_error(&folder, &cause))?;
    }
    Ok(())
}

#[cfg(target_os = "linux")]
fn sync_file_system(folder: &File) -> io::Result<()> {
    Ok(rustix::fs::syncfs(folder)?)
}

#[cfg(not(target_os = "linux"))]
fn sync_file_system(_: &File) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
