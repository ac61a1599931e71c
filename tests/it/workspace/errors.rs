//! The wording of refusals: each names its cause and the next step, and changes no file.

use std::fmt::Write;

use super::*;

#[tokio::test]
async fn refusals_explain_themselves() {
    let workspace = (Workspace::new().bru_collection("c").yml_collection("shop").file("shop/ci.yml", "on: push\n"))
        .file("c/users/get.bru", request("Fetch user", 1))
        .file("c/users/list.bru", request("List", 2))
        .file("c/latin.bru", b"meta {\n  name: Zo\xeb\n}\n")
        .file("c/environments/dev.bru", "vars {\n  host: a\n}\n");
    let daemon = Daemon::start(&workspace).await;
    let before = contents(workspace.root());
    let get = |more: Value| {
        let mut arguments = in_c(more);
        arguments["item_pathname"] = "users/get".into();
        arguments
    };
    let mut snapshot = String::new();
    for (tool, arguments) in [
        ("get_collection", json!({"collection_path": "shpo"})),
        ("get_collection", json!({"collection_path": "c/users"})),
        ("get_collection", json!({"collection_path": "../c"})),
        ("get_collection", json!({"collection_path": "c\0"})),
        ("get_request", in_c(json!({}))),
        ("get_request", in_c(json!({"item_pathname": "user/get.bru"}))),
        ("get_request", in_c(json!({"item_pathname": "fetch user"}))),
        ("get_request", in_c(json!({"item_pathname": "latin"}))),
        ("get_request", in_c(json!({"item_pathname": "environments/dev.bru"}))),
        ("get_request", json!({"request_uid": "0123456789abcdef"})),
        ("get_folder", in_c(json!({"folder_path": "usres"}))),
        ("get_environment", in_c(json!({"environment_name": "dve"}))),
        ("get_environment", json!({"environment_name": "dev"})),
        ("get_dotenv", in_c(json!({"filename": "bruno.json"}))),
        ("create_collection", json!({"name": "shop"})),
        ("create_collection", json!({"name": "x", "bruno_config": {"ignores": []}})),
        ("create_folder", in_c(json!({"folder_name": "environments"}))),
        ("create_folder", in_c(json!({"folder_name": "x", "parent_path": "bruno.json"}))),
        ("create_request", in_c(json!({"name": "folder"}))),
        ("create_request", in_c(json!({"name": "x", "filename": "../x"}))),
        ("create_request", in_c(json!({"name": "get", "folder_path": "users"}))),
        ("create_request", in_c(json!({"name": "x", "definition": {"headers": []}}))),
        ("create_environment", in_c(json!({"name": "dev"}))),
        ("update_request", get(json!({"expected_revision": "stale", "name": "x"}))),
        ("update_request", get(json!({"set": {"request.auth.mode": "api-key"}}))),
        ("update_request", get(json!({"changes": {"request": {"headers": [{"name": "a", "enabled": "no"}]}}}))),
        ("update_request", get(json!({"new_item_pathname": "users/list.bru"}))),
        ("update_request_tab", get(json!({"tab": "message", "value": []}))),
        ("set_script", get(json!({"script_type": "after-call-end", "script": "x"}))),
        ("set_environment_variables", in_c(json!({"environment_name": "dev", "remove": ["hots"]}))),
        ("set_dotenv", json!({})),
        ("move_item", in_c(json!({"source_path": "users", "target_folder": "users/inner"}))),
        ("delete_folder", in_c(json!({"folder_path": "users/.."}))),
        ("delete_request", json!({"collection_path": "shop", "item_pathname": "ci.yml"})),
    ] {
        let error = daemon.error(&format!("bruno_{tool}"), arguments.clone()).await;
        writeln!(snapshot, "{tool} {arguments}").unwrap();
        for (field, value) in error.as_object().unwrap() {
            writeln!(snapshot, "  {field}: {}", value.as_str().map_or_else(|| value.to_string(), str::to_owned))
                .unwrap();
        }
    }
    assert_eq!(contents(workspace.root()), before);
    insta::assert_snapshot!(snapshot);
}
