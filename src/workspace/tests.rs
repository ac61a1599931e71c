//! Tests of what only the runner asks of a workspace.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::operations::{reports, variables};
use super::{EnvironmentChoice, VariableChanges, Workspace, WriteOptions};
use crate::config::{Config, Transport};
use crate::error::Code;

const MARKER: &str = r#"{"name": "c"}"#;
const REQUEST: &str = "meta {\n  name: r\n}\n";

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn open(root: &Path) -> Workspace {
    Workspace::open(&Config::new(root)).unwrap()
}

#[test]
fn a_plan_leaves_out_what_lies_under_a_broken_folder_file() {
    let root = folder_with(&[
        ("bruno.json", MARKER),
        ("r.bru", REQUEST),
        ("a/folder.bru", "meta {\n  name: a\n}\n"),
        ("a/plain/b/folder.bru", "meta {\n  name: b\n}\n"),
        ("a/plain/b/r.bru", REQUEST),
        ("broken/folder.bru", "meta {"),
        ("broken/inner/r.bru", REQUEST),
    ]);
    let collection = open(root.path()).collection(".").unwrap();
    for paths in [vec![], vec!["a/plain".to_owned(), "broken/inner/r".into(), "r".into()]] {
        let plan = collection.plan(&Vec::from_iter(paths.into_iter().map(super::RunPath::with_subfolders))).unwrap();
        assert_eq!(plan.items.iter().map(|item| &item.pathname).collect::<Vec<_>>(), ["a/plain/b/r.bru", "r.bru"]);
        let folders: Vec<_> = plan.items[0].folders.iter().map(|folder| &folder.file).collect();
        assert_eq!(folders, ["a/folder.bru", "a/plain/b/folder.bru"]);
        assert_eq!(plan.parse_failures.iter().flat_map(|error| &error.file).collect::<Vec<_>>(), ["broken/folder.bru"]);
    }
}

#[test]
fn a_module_comes_from_its_own_collection_alone() {
    let root = folder_with(&[("c/bruno.json", MARKER), ("c/lib.js", "inside"), ("lib.js", "outside")]);
    std::os::unix::fs::symlink("../lib.js", root.path().join("c/link.js")).unwrap();
    let collection = open(root.path()).collection("c").unwrap();
    assert_eq!(collection.read_module("./x/../lib.js").unwrap().as_deref(), Some("inside"));
    assert_eq!(collection.read_module("missing.js").unwrap(), None);
    for path in ["../lib.js", "link.js"] {
        assert_eq!(collection.read_module(path).unwrap_err().code, Code::OutsideWorkspace, "{path}");
    }
}

#[test]
fn a_collection_listed_elsewhere_is_served_over_stdio_only() {
    let manifest = "collections:\n  - name: far\n    path: ../far\n  - name: bare\n    path: ..\n";
    let home = folder_with(&[("own/workspace.yml", manifest), ("far/bruno.json", MARKER), ("far/r.bru", REQUEST)]);
    let over = |transport| Workspace::open(&Config { transport, ..Config::new(home.path().join("own")) }).unwrap();
    assert_eq!(over(Transport::Http).collection("../far").err().unwrap().code, Code::OutsideWorkspace);

    let workspace = over(Transport::Stdio);
    let listed = json!(workspace.list_requests(None).unwrap().entries);
    let collection = workspace.collection(listed[0]["collection_path"].as_str().unwrap()).unwrap();
    assert_eq!(collection.item("r").unwrap().pathname, "r.bru");
    assert_eq!(workspace.collection("..").err().unwrap().code, Code::OutsideWorkspace);
}

#[tokio::test]
async fn what_scripts_set_is_saved_with_its_type_but_never_a_secret() {
    let root = folder_with(&[
        ("environments/team.yml", "name: team\n"),
        ("c/bruno.json", MARKER),
        ("c/environments/base.bru", "vars:secret [\n  token\n]\n"),
        ("c/environments/dev.bru", "extends: base\nvars {\n  ~id: off\n  gone: 1\n}\n"),
    ]);
    let values = |object: Value| {
        let pairs = object.as_object().cloned().unwrap().into_iter();
        pairs.map(|(name, value)| (name, Some(value).filter(|value| !value.is_null()))).collect()
    };
    let changes = VariableChanges {
        environment: values(json!({"id": 7, "gone": null, "token": "hunter2"})),
        global: values(json!({"g": "1"})),
        collection: values(json!({"on": true})),
    };
    let workspace = open(root.path());
    let collection = workspace.collection("c").unwrap();
    let read = |path| fs::read_to_string(root.path().join(path)).unwrap();

    assert_eq!(
        variables::persist(
            workspace.begin(WriteOptions::default()).await.unwrap(),
            "c",
            Some("dev"),
            Some("no"),
            &changes
        )
        .unwrap_err()
        .code,
        Code::NotFound
    );
    assert!(read("c/environments/dev.bru").contains("gone"));

    variables::persist(
        workspace.begin(WriteOptions::default()).await.unwrap(),
        "c",
        Some("dev"),
        Some("team"),
        &changes,
    )
    .unwrap();
    let dev = "extends: base\nvars {\n  ~id: off\n  @number\n  id: 7\n}\nvars:secret [\n  token\n]\n";
    assert_eq!(read("c/environments/dev.bru"), dev);
    assert_eq!(read("environments/team.yml"), "name: team\nvariables:\n  - name: g\n    value: \"1\"\n");
    assert_eq!(read("c/collection.bru"), "vars:pre-request {\n  @boolean\n  on: true\n}\n");
    let active = workspace.active_environment(Some(&collection), &EnvironmentChoice::Name("dev".into())).unwrap();
    assert_eq!(json!(active.variables), json!({"id": 7, "token": "hunter2"}));
}

#[tokio::test]
async fn a_report_is_saved_where_git_does_not_look() {
    let root = folder_with(&[]);
    let transaction = open(root.path()).begin(WriteOptions::default()).await.unwrap();
    let path =
        reports::save(transaction, &crate::caller::Caller::default().owner, vec![("run.xml".into(), "<a/>".into())])
            .unwrap()
            .subject
            .remove(0);
    assert_eq!(path, ".bruno-headless/reports/run.xml");
    assert_eq!(
        [&path, ".bruno-headless/.gitignore"].map(|path| fs::read_to_string(root.path().join(path)).unwrap()),
        ["<a/>", "*\n"]
    );

    let read_only = Workspace::open(&Config { read_only: true, ..Config::new(root.path()) }).unwrap();
    assert_eq!(read_only.begin(WriteOptions::default()).await.err().unwrap().code, Code::ReadOnly);
}
