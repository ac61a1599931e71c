//! Reads files and lists folders.

use std::io::{self, Read as _};
use std::time::{SystemTime, UNIX_EPOCH};

use cap_std::fs::{Dir, File, FileType, Metadata, MetadataExt as _, OpenOptions, OpenOptionsExt as _};

use super::errors::{read_error, too_large, unless_missing};
use super::location::{Location, is_git};
use crate::error::{Code, Error, Result};
use crate::model::limits::FILE_BYTES;

pub struct DirEntry {
    pub name: String,
    pub kind: EntryKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Folder,
    Link,
    /// The entry is a socket, a pipe or a device, or its name is not UTF-8.
    Special,
}

/// The parts of a file's metadata that change whenever its content does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Fingerprint {
    size: u64,
    inode: u64,
    modified: (i64, i64),
    status_changed: (i64, i64),
}

impl Fingerprint {
    fn of(status: &Metadata) -> Self {
        Self {
            size: status.len(),
            inode: status.ino(),
            modified: (status.mtime(), status.mtime_nsec()),
            status_changed: (status.ctime(), status.ctime_nsec()),
        }
    }

    /// File systems have coarse clocks, so a file that has just changed could change again and keep its fingerprint.
    pub fn is_reliable(&self, now: SystemTime) -> bool {
        const CLOCK_SECONDS: i64 = 2;
        let now = now.duration_since(UNIX_EPOCH).unwrap_or_default();
        self.status_changed < (now.as_secs().cast_signed() - CLOCK_SECONDS, now.subsec_nanos().into())
    }
}

impl Location {
    /// Returns `None` if there is no such file.
    pub fn read_text(&self) -> Result<Option<String>> {
        self.read_bytes(FILE_BYTES)?.map(|bytes| decode(self, bytes)).transpose()
    }

    /// Returns `None` if there is no such file.
    pub fn read_bytes(&self, limit: usize) -> Result<Option<Vec<u8>>> {
        Ok(read(self, open(self.handle(), self.path()), limit)?.map(|(bytes, _)| bytes))
    }

    /// Opens the file and returns its size. Returns `None` if there is no such file.
    pub fn open_up_to(&self, limit: usize) -> Result<Option<(std::fs::File, usize)>> {
        let checked = check(self, self.open_for_reading(), limit)?;
        Ok(checked.map(|(file, status)| (file.into_std(), status.len() as usize)))
    }

    pub(in crate::workspace) fn open_for_reading(&self) -> io::Result<File> {
        open(self.handle(), self.path())
    }

    /// Lists this folder in the byte order of the names. A folder that does not exist has no entries.
    pub fn entries(&self) -> Result<Vec<DirEntry>> {
        Ok(self.entries_if_present()?.unwrap_or_default())
    }

    /// Lists this folder in the byte order of the names. Returns `None` if there is no such folder.
    pub fn entries_if_present(&self) -> Result<Option<Vec<DirEntry>>> {
        let listing = (self.handle().read_dir(self.path()))
            .and_then(|listing| listing.map(|entry| describe(&entry?)).collect::<io::Result<Vec<_>>>());
        let Some(mut entries) = unless_missing(self, listing)? else { return Ok(None) };
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(Some(entries))
    }

    /// Lists everything below this folder but its subfolders. Links and `.git` are listed, and not entered.
    pub fn files_below(&self) -> Result<Vec<Self>> {
        let mut files = Vec::new();
        let mut folders = if self.is_link() { Vec::new() } else { vec![self.clone()] };
        while let Some(folder) = folders.pop() {
            for entry in folder.entries()? {
                let inner = folder.child_unchecked(&entry.name);
                if entry.kind == EntryKind::Folder && !is_git(&entry.name) {
                    folders.push(inner);
                } else {
                    files.push(inner);
                }
            }
        }
        Ok(files)
    }

    /// Tells whether only the owner may use this file.
    pub fn is_private(&self) -> bool {
        self.handle().metadata(self.path()).is_ok_and(|status| status.mode() & 0o077 == 0)
    }

    pub fn is_executable(&self) -> bool {
        self.handle().metadata(self.path()).is_ok_and(|status| status.mode() & 0o111 != 0)
    }

    /// Returns the size in bytes, or `None` if this is not a regular file.
    pub fn size(&self) -> Option<u64> {
        self.handle().metadata(self.path()).ok().filter(Metadata::is_file).map(|status| status.len())
    }

    pub fn reliable_fingerprint(&self) -> Option<Fingerprint> {
        let fingerprint = Fingerprint::of(&self.handle().metadata(self.path()).ok()?);
        fingerprint.is_reliable(SystemTime::now()).then_some(fingerprint)
    }

    pub fn open_folder(&self) -> Result<Option<OpenFolder<'_>>> {
        let handle = unless_missing(self, self.handle().open_dir(self.path()))?;
        Ok(handle.map(|handle| OpenFolder { location: self, handle }))
    }

    /// Returns the error for a file that does not exist. It suggests similar names from the same folder.
    pub fn not_found_error(&self) -> Error {
        let siblings = self.parent().and_then(|folder| folder.entries().ok()).unwrap_or_default();
        let names = siblings.iter().map(|entry| &entry.name).filter(|name| !name.starts_with('.'));
        Error::new(Code::NotFound, format!("there is no file `{self}`")).suggest(self.name(), names)
    }
}

/// A folder that is held open, so that each of its files costs the kernel one lookup.
pub struct OpenFolder<'a> {
    location: &'a Location,
    handle: Dir,
}

impl OpenFolder<'_> {
    pub fn fingerprint(&self, name: &str) -> Option<Fingerprint> {
        self.handle.symlink_metadata(name).ok().as_ref().map(Fingerprint::of)
    }

    /// Reads a listed file. A link gets no fingerprint, because its target can change while the link does not.
    pub fn read_text(&self, entry: &DirEntry) -> Result<Option<(String, Option<Fingerprint>)>> {
        if entry.kind == EntryKind::Link {
            return Ok(self.location.child(&entry.name)?.read_text()?.map(|text| (text, None)));
        }
        let file = self.location.child_unchecked(&entry.name);
        let Some((bytes, fingerprint)) = read(&file, open(&self.handle, &entry.name), FILE_BYTES)? else {
            return Ok(None);
        };
        Ok(Some((decode(&file, bytes)?, Some(fingerprint))))
    }
}

fn open(folder: &Dir, path: &str) -> io::Result<File> {
    // Without `O_NONBLOCK`, opening a named pipe would wait for a writer.
    folder.open_with(path, OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK))
}

/// Returns `None` if the file is missing or is not a regular file.
fn check(location: &Location, opened: io::Result<File>, limit: usize) -> Result<Option<(File, cap_std::fs::Metadata)>> {
    let Some(file) = unless_missing(location, opened)? else { return Ok(None) };
    let status = file.metadata().map_err(|cause| read_error(location, &cause))?;
    if !status.is_file() {
        return Ok(None);
    }
    if status.len() > limit as u64 {
        return Err(too_large(location, limit));
    }
    Ok(Some((file, status)))
}

fn read(location: &Location, opened: io::Result<File>, limit: usize) -> Result<Option<(Vec<u8>, Fingerprint)>> {
    let Some((file, status)) = check(location, opened, limit)? else { return Ok(None) };
    let mut bytes = Vec::with_capacity(status.len() as usize);
    file.take(status.len()).read_to_end(&mut bytes).map_err(|cause| read_error(location, &cause))?;
    Ok(Some((bytes, Fingerprint::of(&status))))
}

pub fn decode(file: &Location, bytes: Vec<u8>) -> Result<String> {
    String::from_utf8(bytes).map_err(|cause| {
        let valid = cause.as_bytes().iter().take(cause.utf8_error().valid_up_to());
        let line = valid.filter(|byte| **byte == b'\n').count() + 1;
        Error::new(Code::ParseError, "the file is not UTF-8 text")
            .hint("save it as UTF-8")
            .in_file(file.shown())
            .at_line(u32::try_from(line).ok())
    })
}

fn describe(entry: &cap_std::fs::DirEntry) -> io::Result<DirEntry> {
    let kind = match kind_of(entry.file_type()?) {
        // Some file systems leave the type out of a listing.
        EntryKind::Special => entry.metadata().map_or(EntryKind::Special, |status| kind_of(status.file_type())),
        kind => kind,
    };
    Ok(match entry.file_name().into_string() {
        Ok(name) => DirEntry { name, kind },
        Err(name) => DirEntry { name: name.to_string_lossy().into_owned(), kind: EntryKind::Special },
    })
}

fn kind_of(file_type: FileType) -> EntryKind {
    if file_type.is_file() {
        EntryKind::File
    } else if file_type.is_dir() {
        EntryKind::Folder
    } else if file_type.is_symlink() {
        EntryKind::Link
    } else {
        EntryKind::Special
    }
}
