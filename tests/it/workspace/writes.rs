//! Writes are guarded, all or nothing, and safe beside another daemon.

use std::os::unix::fs::PermissionsExt;

use futures_util::future::join_all;

use super::*;

fn sample() -> Workspace {
    (Workspace::new().bru_collection("c").file("c/r.bru", request("r", 1)).file("c/.env", "A=1"))
        .file("c/f/folder.bru", "meta {\n  name: f\n}\n")
        .file("c/environments/dev.bru", "vars {\n  a: 1\n}\n")
}

#[tokio::test]
async fn every_change_honours_a_dry_run_and_a_stale_revision() {
    let workspace = sample();
    let daemon = Daemon::start(&workspace).await;
    let before = contents(workspace.root());
    for (tool, arguments, in_diff) in [
        ("update_request", json!({"item_pathname": "r", "name": "new"}), "-  name: r\n+  name: new\n"),
        ("update_request_tab", json!({"item_pathname": "r", "tab": "docs", "value": "new"}), "+docs {\n"),
        ("set_script", json!({"item_pathname": "r", "script_type": "tests", "script": "new"}), "+tests {\n"),
        ("delete_request", json!({"item_pathname": "r"}), "--- a/c/r.bru\n+++ /dev/null\n"),
        ("move_item", json!({"source_path": "r", "target_folder": "f"}), "rename to c/f/r.bru\n"),
        ("resequence_items", json!({"items": [{"path": "r", "seq": 5}]}), "+  seq: 5\n"),
        ("update_folder", json!({"folder_path": "f", "set": {"docs": "new"}}), "+  new\n"),
        ("update_folder_tab", json!({"folder_path": "f", "tab": "settings", "value": {"name": "g"}}), "+  name: g\n"),
        ("delete_folder", json!({"folder_path": "f"}), "--- a/c/f/folder.bru\n"),
        ("update_collection", json!({"name": "new"}), "+++ b/c/bruno.json\n"),
        ("update_collection_tab", json!({"tab": "docs", "value": "new"}), "--- /dev/null\n+++ b/c/collection.bru\n"),
        ("move_collection", json!({"folder_name": "d"}), "rename to d\n"),
        ("delete_collection", json!({}), "--- a/c/.env\n"),
        ("update_environment", json!({"environment_name": "dev", "unset": ["variables[0]"]}), "-  a: 1\n"),
        ("set_environment_variables", json!({"environment_name": "dev", "variables": {"b": "2"}}), "+  b: 2\n"),
        ("delete_environment", json!({"environment_name": "dev"}), "-vars {\n"),
        ("set_dotenv", json!({"content": "A=2"}), "+A=2\n"),
        ("delete_dotenv", json!({}), "-A=1\n"),
    ] {
        let with = |key: &str, value: Value| {
            let mut arguments = in_c(arguments.clone());
            arguments[key] = value;
            arguments
        };
        let tool = format!("bruno_{tool}");
        let diff = daemon.call(&tool, with("dry_run", json!(true))).await["diff"].take();
        assert!(diff.as_str().unwrap().contains(in_diff), "{tool}: {diff}");
        assert_eq!(daemon.error(&tool, with("expected_revision", json!("stale"))).await["code"], "conflict", "{tool}");
        assert_eq!(contents(workspace.root()), before, "{tool}");
    }
}

#[tokio::test]
async fn one_bad_item_stops_a_whole_resequencing() {
    let workspace = sample().file("c/broken.bru", "meta {");
    let daemon = Daemon::start(&workspace).await;
    let before = contents(workspace.root());
    let items = json!([{"path": "r", "seq": 9}, {"path": "f", "seq": 9}, {"path": "broken", "seq": 9}]);
    assert_eq!(daemon.error("bruno_resequence_items", in_c(json!({"items": items}))).await["code"], "parse_error");
    assert_eq!(contents(workspace.root()), before);
    daemon.call("bruno_delete_request", in_c(json!({"item_pathname": "broken"}))).await;
}

#[tokio::test]
async fn a_file_keeps_its_mode_and_a_dotenv_becomes_private() {
    let workspace = sample();
    let mode = |path| fs::metadata(workspace.path(path)).unwrap().permissions().mode() & 0o777;
    fs::set_permissions(workspace.path("c/r.bru"), fs::Permissions::from_mode(0o640)).unwrap();
    let daemon = Daemon::start(&workspace).await;
    daemon.call("bruno_update_request", in_c(json!({"item_pathname": "r", "name": "new"}))).await;
    daemon.call("bruno_set_dotenv", in_c(json!({"content": "A=1"}))).await;
    daemon.call("bruno_clone_collection", in_c(json!({"folder_name": "d"}))).await;
    assert_eq!(["c/r.bru", "c/.env", "d/r.bru", "d/.env"].map(mode), [0o640, 0o600, 0o640, 0o600]);
}

#[tokio::test]
async fn two_daemons_lose_no_edit_and_leave_no_file() {
    let workspace = sample();
    let daemons = [Daemon::start(&workspace).await, Daemon::start(&workspace).await];
    let files = contents(workspace.root()).len();
    join_all((0..40).map(|number| {
        let merge = json!({"environment_name": "dev", "variables": {format!("v{number}"): "x"}});
        daemons[number % 2].call("bruno_set_environment_variables", in_c(merge))
    }))
    .await;
    let listed = daemons[0].call("bruno_list_environments", in_c(json!({}))).await;
    assert_eq!(listed["environments"][0]["variables"].as_array().unwrap().len(), 41);
    assert_eq!(contents(workspace.root()).len(), files);
}
