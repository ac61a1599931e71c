//! The tools that find, read and change files.

mod boundary;
mod builders;
mod collections;
mod editing;
mod errors;
mod reading;
mod secrets;
mod writes;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::*;

/// Every entry below `folder` with its content; a folder or a link has none.
fn contents(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (path, kind) = (entry.path(), entry.file_type().unwrap());
        if kind.is_dir() {
            found.extend(contents(&path));
        }
        let bytes = if kind.is_file() { fs::read(&path).unwrap() } else { Vec::new() };
        found.insert(path, String::from_utf8_lossy(&bytes).into_owned());
    }
    found
}

/// The field `key` of each entry of `list`.
fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|entry| entry[key].clone()).collect()
}

/// `arguments`, for the collection `c`.
fn in_c(mut arguments: Value) -> Value {
    arguments["collection_path"] = "c".into();
    arguments
}

fn request(name: &str, seq: u32) -> impl AsRef<[u8]> + use<> {
    bru("GET", "http://localhost/").named(name, seq)
}
