//! Copies the files that a description refers to into it, under `x-bundled`, and points each `$ref` there.
//! A `$ref` is never followed to a URL.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fmt;

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use super::pointer::{self, Pointer};
use crate::error::Result;
use crate::format::parse_data;
use crate::model::lenient::LenientJson;
use crate::model::limits::IMPORTED_BYTES;

pub(super) const BUNDLED: &str = "x-bundled";
const MAX_FILES: usize = 10_000;

/// Gives access to the files that a description refers to.
#[derive(Clone, Copy)]
pub struct ReferencedFiles<'a> {
    /// This is the path of the description itself.
    pub path: &'a str,
    pub read: &'a dyn Fn(&str) -> Result<String>,
}

/// A `$ref` that could not be followed.
#[derive(Debug)]
pub struct BrokenReference {
    /// This is the `$ref` as it is written.
    pub reference: String,
    /// This is the first place that has it, with the file's path in front if that is not the description itself.
    pub place: String,
    /// This completes a sentence that begins "a `$ref`".
    pub problem: String,
    /// This is the `$ref` as the bundled document has it.
    pub(super) rewritten: String,
}

impl fmt::Display for BrokenReference {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "`$ref` `{:.200}` at `{:.300}` {}", self.reference, self.place, self.problem)
    }
}

/// Bundles the files into `root`, which must be an object.
pub fn bundle(root: &mut Value, files: Option<ReferencedFiles>) -> Vec<BrokenReference> {
    let root_path = files.map_or_else(String::new, |files| joined("", files.path));
    let mut bundler = Bundler {
        files,
        prefixes: HashMap::from([(root_path.clone(), Ok("#".to_owned()))]),
        names: root[BUNDLED].fields().map(|(name, _)| name.to_owned()).collect(),
        pending: VecDeque::new(),
        references: IndexMap::new(),
        bytes_left: IMPORTED_BYTES,
    };
    bundler.rewrite(root, &mut Place { file: &root_path, is_root: true, keys: Vec::new() });
    while let Some(PendingFile { path, name, mut document }) = bundler.pending.pop_front() {
        bundler.rewrite(&mut document, &mut Place { file: &path, is_root: false, keys: Vec::new() });
        if !root[BUNDLED].is_object() {
            root[BUNDLED] = Map::new().into();
        }
        root[BUNDLED][name] = document;
    }
    let broken = bundler.references.into_iter().filter_map(|(rewritten, Use { reference, place, refusal })| {
        let problem = match (refusal, pointer::target(root, &rewritten)) {
            (Some(why), _) => format!("is not followed: {why}"),
            (None, None) => "leads to nothing".to_owned(),
            (None, Some(target)) if pointer::follow(root, target).is_none() => "leads only to references".to_owned(),
            (None, Some(_)) => return None,
        };
        Some(BrokenReference { reference, place, problem, rewritten })
    });
    broken.collect()
}

struct Bundler<'a> {
    files: Option<ReferencedFiles<'a>>,
    /// For each file, this is how a `$ref` into it begins, or why the file was not read.
    prefixes: HashMap<String, Result<String, String>>,
    names: HashSet<String>,
    pending: VecDeque<PendingFile>,
    /// These are the references as they were rewritten, each with its first use.
    references: IndexMap<String, Use>,
    bytes_left: usize,
}

struct PendingFile {
    path: String,
    name: String,
    document: Value,
}

struct Use {
    reference: String,
    place: String,
    refusal: Option<String>,
}

struct Place<'a> {
    file: &'a str,
    is_root: bool,
    keys: Vec<String>,
}

impl Place<'_> {
    /// Returns whether `value`, which lies here, is an example. In an example, `$ref` is an ordinary key.
    fn is_example(&self, value: &Value) -> bool {
        let keys: Vec<_> = self.keys.iter().rev().take(3).map(String::as_str).collect();
        match keys[..] {
            ["example", "properties" | "schemas" | "definitions", ..] => false,
            ["example", ..] | ["value" | "dataValue", _, "examples"] => value.get("$ref").is_none(),
            _ => false,
        }
    }

    fn shown(&self) -> String {
        let pointer = self.keys.iter().fold(Pointer::default(), |pointer, key| pointer.child(key));
        format!("{}{pointer}", if self.is_root { "" } else { self.file })
    }
}

impl Bundler<'_> {
    fn rewrite(&mut self, value: &mut Value, place: &mut Place) {
        match value {
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.rewrite_child(&index.to_string(), item, place);
                }
            }
            Value::Object(fields) => {
                let is_mapping =
                    matches!(&place.keys[..], [.., outer, inner] if outer == "discriminator" && inner == "mapping");
                for (key, field) in fields {
                    match field {
                        // A discriminator maps a value to a schema's name or to a reference.
                        Value::String(text) if key == "$ref" || (is_mapping && is_reference(text)) => {
                            self.rewrite_reference(text, place);
                        }
                        _ => self.rewrite_child(key, field, place),
                    }
                }
            }
            _ => {}
        }
    }

    fn rewrite_child(&mut self, key: &str, value: &mut Value, place: &mut Place) {
        if value.is_array() || value.is_object() {
            place.keys.push(key.to_owned());
            if !place.is_example(value) {
                self.rewrite(value, place);
            }
            place.keys.pop();
        }
    }

    fn rewrite_reference(&mut self, text: &mut String, place: &Place) {
        let reference = text.clone();
        let (path, fragment) = reference.split_once('#').unwrap_or((&reference, ""));
        let prefix = match path {
            "" => self.prefix(place.file),
            _ if path.starts_with("//") || url::Url::parse(path).is_ok() => {
                Err("it is a URL, and nothing is downloaded".to_owned())
            }
            _ => self.prefix(&joined(place.file, &percent_decode_str(path).decode_utf8_lossy())),
        };
        if let Ok(prefix) = &prefix {
            *text = format!("{prefix}{fragment}");
        }
        if !self.references.contains_key(text) {
            self.references.insert(text.clone(), Use { reference, place: place.shown(), refusal: prefix.err() });
        }
    }

    fn prefix(&mut self, path: &str) -> Result<String, String> {
        if !self.prefixes.contains_key(path) {
            let prefix = self.load(path).map(|document| {
                let name = self.free_name(path);
                let prefix = Pointer::default().child(BUNDLED).child(&name).to_reference();
                self.pending.push_back(PendingFile { path: path.to_owned(), name, document });
                prefix
            });
            self.prefixes.insert(path.to_owned(), prefix);
        }
        self.prefixes[path].clone()
    }

    fn load(&mut self, path: &str) -> Result<Value, String> {
        let files = self.files.ok_or("it names a file, which needs the description to be read from a file too")?;
        if !is_data_file(path) {
            return Err("it names a file other than JSON or YAML".to_owned());
        }
        if self.prefixes.len() >= MAX_FILES || self.bytes_left == 0 {
            return Err("the description refers to too much".to_owned());
        }
        let text = (files.read)(path).map_err(|error| error.message)?;
        self.bytes_left = self.bytes_left.saturating_sub(text.len());
        parse_data(&text).map_err(|error| error.message)
    }

    /// Returns the key of a file in `x-bundled`. It is the stem of the file's name, because a schema that fills a file is
    /// known by that name to a discriminator and as an XML element.
    fn free_name(&mut self, path: &str) -> String {
        let file_name = path.rsplit('/').next().unwrap_or(path);
        let mut name = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem).to_owned();
        while !self.names.insert(name.clone()) {
            name = format!("{name}_{}", self.names.len());
        }
        name
    }
}

fn is_reference(text: &str) -> bool {
    text.contains('#') || is_data_file(text)
}

fn is_data_file(path: &str) -> bool {
    [".json", ".yaml", ".yml"].iter().any(|extension| path.to_lowercase().ends_with(extension))
}

/// Resolves `path` against the file `base` and normalises it, so that each file is read only once.
fn joined(base: &str, path: &str) -> String {
    let folder = match base.rfind('/') {
        Some(last) if !path.starts_with('/') => &base[..=last],
        _ => "",
    };
    let whole = [folder, path].concat().replace('\\', "/");
    let mut names = Vec::new();
    for name in whole.split('/').filter(|name| !matches!(*name, "" | ".")) {
        match names.last() {
            Some(last) if name == ".." && *last != ".." => drop(names.pop()),
            _ => names.push(name),
        }
    }
    [if whole.starts_with('/') { "/" } else { "" }, &names.join("/")].concat()
}
