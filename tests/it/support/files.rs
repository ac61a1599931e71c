//! A workspace in a temporary folder, and the text of small request files.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// Removed when dropped, so keep it for as long as its daemon.
pub struct Workspace(TempDir);

impl Workspace {
    pub fn new() -> Self {
        Self(TempDir::with_prefix("workspace-").unwrap())
    }

    pub fn file(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(path, content);
        self
    }

    /// Adds an empty `.bru` collection, named after its folder.
    pub fn bru_collection(self, folder: &str) -> Self {
        let config = format!(r#"{{"version": "1", "name": "{folder}", "type": "collection"}}"#);
        self.file(&format!("{folder}/bruno.json"), config)
    }

    /// Adds an empty `.yml` collection, named after its folder.
    pub fn yml_collection(self, folder: &str) -> Self {
        self.file(
            &format!("{folder}/opencollection.yml"),
            format!("opencollection: 1.0.0\n\ninfo:\n  name: {folder}\n"),
        )
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    /// Makes the folders on the way.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|cause| panic!("cannot read {path}: {cause}"))
    }

    pub fn has(&self, path: &str) -> bool {
        self.path(path).exists()
    }
}

/// A `.bru` request: `bru("POST", url).body("json", "{}").block("tests", "…")`.
pub fn bru(method: &str, url: &str) -> Bru {
    Bru::default().named("Request", 1).with(|bru| bru.head = format!("{} {{\n  url: {url}\n", method.to_lowercase()))
}

#[derive(Clone, Default)]
pub struct Bru {
    meta: String,
    head: String,
    blocks: String,
    text: String,
}

impl Bru {
    pub fn named(self, name: &str, seq: u32) -> Self {
        self.with(|bru| bru.meta = format!("meta {{\n  name: {name}\n  type: http\n  seq: {seq}\n}}\n"))
    }

    /// Adds `name { … }`, with `content` indented.
    pub fn block(self, name: &str, content: &str) -> Self {
        self.with(|bru| bru.blocks += &format!("\n{name} {{\n{}}}\n", indented(content)))
    }

    /// Selects the body `mode` and adds its block.
    pub fn body(self, mode: &str, content: &str) -> Self {
        let block = match mode {
            "formUrlEncoded" => "form-urlencoded",
            "multipartForm" => "multipart-form",
            same => same,
        };
        self.with(|bru| bru.head += &format!("  body: {mode}\n")).block(&format!("body:{block}"), content)
    }

    /// Selects the auth `mode`, and adds its block unless `content` is empty.
    pub fn auth(self, mode: &str, content: &str) -> Self {
        let selected = self.with(|bru| bru.head += &format!("  auth: {mode}\n"));
        if content.is_empty() { selected } else { selected.block(&format!("auth:{mode}"), content) }
    }

    fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self.text = format!("{}\n{}}}\n{}", self.meta, self.head, self.blocks);
        self
    }
}

impl AsRef<[u8]> for Bru {
    fn as_ref(&self) -> &[u8] {
        self.text.as_bytes()
    }
}

/// A `.yml` request. It ends inside `http:`, so append `"  headers: …"` or `"runtime: …"` to it.
pub fn yml(method: &str, url: &str) -> String {
    format!("info:\n  name: Request\n  type: http\n  seq: 1\n\nhttp:\n  method: {method}\n  url: {url:?}\n")
}

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("  {line}\n")).collect()
}
