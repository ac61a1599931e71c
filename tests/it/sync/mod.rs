//! `bruno_sync_openapi` and `sync`: a collection follows its description, and keeps what its users wrote.

mod bodies;
mod changes;
mod collections;
mod command;
mod generated;
mod kept;
mod parameters;
mod review;
mod servers;
mod versions;

use std::collections::BTreeMap;

use crate::support::*;

const FORMATS: [&str; 2] = ["yml", "bru"];
const KEPT: &str = "c/resources/spec/openapi.json";

/// A daemon with the collection `c`, which was imported from a description.
struct Imported {
    workspace: Workspace,
    daemon: Daemon,
    format: &'static str,
}

impl Imported {
    async fn from(description: &Value, format: &'static str) -> Self {
        let workspace = Workspace::new();
        let daemon = Daemon::start(&workspace).await;
        daemon.call("bruno_import", json!({"source": description.to_string(), "name": "c", "format": format})).await;
        Self { workspace, daemon, format }
    }

    async fn sync(&self, description: &Value) -> Value {
        sync(&self.daemon, description, json!({})).await.unwrap()
    }

    /// Sets fields of a request's definition, by their paths.
    async fn edit(&self, name: &str, set: Value) {
        let arguments = json!({"collection_path": "c", "item_pathname": self.file(name), "set": set});
        self.daemon.call("bruno_update_request", arguments).await;
    }

    async fn create(&self, name: &str, request: Value) {
        let arguments = json!({"collection_path": "c", "name": name, "definition": {"request": request}});
        self.daemon.call("bruno_create_request", arguments).await;
    }

    /// Returns the `request` part of a definition.
    async fn request(&self, name: &str) -> Value {
        let arguments = json!({"collection_path": "c", "item_pathname": self.file(name)});
        self.daemon.call("bruno_get_request", arguments).await["definition"]["request"].take()
    }

    fn file(&self, name: &str) -> String {
        format!("{name}.{}", self.format)
    }

    /// Checks that `review` has just these messages, each on a line that holds the text beside it.
    #[track_caller]
    fn assert_reviews(&self, synced: &Value, expected: &[(&str, &str)]) {
        let review = synced["review"].as_array().unwrap();
        assert_eq!(review.len(), expected.len(), "{review:#?}");
        for (message, text) in expected {
            let is_expected = |entry: &Value| {
                let file = self.workspace.read(entry["file"].as_str().unwrap());
                let line = file.lines().nth(entry["line"].as_u64().unwrap() as usize - 1).unwrap();
                entry["message"].as_str().unwrap().contains(message) && line.contains(text)
            };
            assert!(review.iter().any(is_expected), "`{message}` at `{text}` in {}: {review:#?}", self.format);
        }
    }
}

async fn sync(daemon: &Daemon, description: &Value, mut arguments: Value) -> Result<Value, Value> {
    arguments["collection_path"] = "c".into();
    arguments["source"] = description.to_string().into();
    daemon.try_call("bruno_sync_openapi", arguments).await
}

fn describe(paths: Value) -> Value {
    json!({"openapi": "3.0.3", "info": {"title": "Shop"}, "servers": [{"url": "http://shop.test/v1"}], "paths": paths})
}

/// Describes a GET for each path, in the folder `pets` and named after the path's last word.
fn gets(paths: &[&str]) -> Value {
    let operation = |path: &str| json!({"get": {"summary": path.rsplit('/').next(), "tags": ["pets"]}});
    describe(paths.iter().map(|path| (*path, operation(path))).collect())
}

fn content(schema: Value) -> Value {
    json!({"content": {"application/json": {"schema": schema}}})
}

/// Returns the rows of a table as `name=value`, with `~` before a disabled one, in the order of their names.
fn rows(table: &Value) -> String {
    let row = |row: &Value| {
        let sign = if row["enabled"] == true { "" } else { "~" };
        (row["name"].to_string(), format!("{sign}{}={}", row["name"].as_str().unwrap(), row["value"].as_str().unwrap()))
    };
    let mut rows = Vec::from_iter(table.as_array().unwrap().iter().map(row));
    rows.sort();
    Vec::from_iter(rows.into_iter().map(|(_, row)| row)).join(" ")
}

fn files(workspace: &Workspace) -> BTreeMap<String, String> {
    let (mut files, mut folders) = (BTreeMap::new(), vec!["c".to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in std::fs::read_dir(workspace.path(&folder)).unwrap().flatten() {
            let path = format!("{folder}/{}", entry.file_name().display());
            if entry.path().is_dir() {
                folders.push(path);
            } else {
                files.insert(path.clone(), workspace.read(&path));
            }
        }
    }
    files
}
