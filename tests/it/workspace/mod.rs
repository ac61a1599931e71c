//! The tools that find, read and change files.

mod boundary;
mod builders;
mod bulk;
mod collections;
mod editing;
mod errors;
mod file_secrets;
mod files;
mod locking;
mod reading;
mod recovery;
mod secrets;
mod writes;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::*;

/// Returns every entry below `folder` with its content, without what taking the write lock leaves.
fn contents(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (path, kind) = (entry.path(), entry.file_type().unwrap());
        if kind.is_dir() {
            found.extend(contents(&path));
        }
        let lock_files = [".bruno-headless", ".bruno-headless/write.lock", ".bruno-headless/.gitignore"];
        if lock_files.iter().any(|name| path.ends_with(name)) {
            continue;
        }
        let bytes = if kind.is_file() { fs::read(&path).unwrap() } else { Vec::new() };
        found.insert(path, String::from_utf8_lossy(&bytes).into_owned());
    }
    found
}

/// Returns the field `key` of each entry of `list`.
fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|entry| entry[key].clone()).collect()
}

/// Adds the collection `c` to `arguments`.
fn in_c(mut arguments: Value) -> Value {
    arguments["collection_path"] = "c".into();
    arguments
}

fn request(name: &str, seq: u32) -> impl AsRef<[u8]> + use<> {
    bru("GET", "http://localhost/").named(name, seq)
}
