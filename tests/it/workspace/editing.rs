//! Creating and changing requests, folders, environments and dotenv files.

use super::*;

const FORMATS: [&str; 2] = ["bru", "yml"];

async fn empty_collection(format: &str) -> (Workspace, Daemon) {
    let workspace = Workspace::new();
    let daemon = Daemon::start(&workspace).await;
    daemon.call("bruno_create_collection", json!({"name": "c", "format": format})).await;
    (workspace, daemon)
}

#[tokio::test]
async fn a_request_is_created_duplicated_moved_and_deleted() {
    for format in FORMATS {
        let (workspace, daemon) = empty_collection(format).await;
        let new = json!({"name": "Get: user", "folder_path": "a/b", "method": "put", "url": "{{base}}/:id?full=1"});
        let made = daemon.call("bruno_create_request", in_c(new)).await;
        let spec = &made["definition"]["request"];
        assert_eq!(made["item_pathname"], format!("a/b/Get- user.{format}"));
        assert_eq!([&spec["method"], &spec["auth"]["mode"]], ["PUT", "inherit"]);
        assert_eq!(each(&spec["params"], "name"), json!(["full", "id"]));

        let by_uid = json!({"request_uid": made["uid"]});
        daemon.call("bruno_duplicate_request", by_uid.clone()).await;
        let copy = daemon.call("bruno_duplicate_request", by_uid.clone()).await;
        assert_eq!((&copy["definition"]["name"], &copy["definition"]["seq"]), (&json!("Get: user copy 2"), &json!(3)));

        let moved = json!({"request_uid": copy["uid"], "name": "Top", "new_item_pathname": "x/top"});
        let moved = daemon.call("bruno_update_request", moved).await;
        let got = daemon.call("bruno_get_request", json!({"request_uid": moved["uid"]})).await;
        assert_eq!((&got["item_pathname"], &got["revision"]), (&json!(format!("x/top.{format}")), &moved["revision"]));

        daemon.call("bruno_delete_request", by_uid).await;
        daemon.call("bruno_move_item", in_c(json!({"source_path": "a/b", "new_filename": "d"}))).await;
        let left = daemon.call("bruno_list_requests", json!({})).await;
        let expected = [format!("d/Get- user copy.{format}"), format!("x/top.{format}")];
        assert_eq!(each(&left["requests"], "item_pathname"), json!(expected));
        assert!(!workspace.has("c/a/b"));
    }
}

#[tokio::test]
async fn a_method_is_saved_as_bruno_would_save_it() {
    let (workspace, daemon) = empty_collection("bru").await;
    daemon.call("bruno_create_request", in_c(json!({"name": "odd", "method": "custom@method", "url": "u"}))).await;
    assert!(workspace.read("c/odd.bru").contains("http {\n  method: custom@method\n"));
    daemon.call("bruno_create_request", in_c(json!({"name": "bare", "definition": {"request": {"method": ""}}}))).await;
    assert_eq!(workspace.read("c/bare.bru"), "meta {\n  name: bare\n  type: http\n  seq: 2\n}\n");
}

#[tokio::test]
async fn an_example_without_a_url_is_saved_as_bruno_would_save_it_and_warned_of() {
    let (_workspace, daemon) = empty_collection("bru").await;
    let examples = json!([{"request": {"method": "GET"}}, {"request": {"method": "GET", "url": ""}}, {"name": "bare"}]);
    let made =
        daemon.call("bruno_create_request", in_c(json!({"name": "r", "definition": {"examples": examples}}))).await;
    assert_eq!(each(&each(&made["definition"]["examples"], "request"), "url"), json!(["undefined", "", ""]));
    assert_eq!(
        made["warnings"],
        json!(["c/r.bru: an example's request has no `url`, which Bruno saves as the word `undefined`"])
    );
}

#[tokio::test]
async fn each_tab_of_a_request_reads_back() {
    let row = json!({"name": "a", "value": "eq 1", "enabled": true});
    let tabs = [
        ("http", "headers", json!([row]), "/request/headers"),
        ("http", "assert", json!([row]), "/request/assertions"),
        ("http", "body", json!({"mode": "json", "json": "{}"}), "/request/body"),
        ("http", "auth", json!({"mode": "bearer", "bearer": {"token": "t"}}), "/request/auth"),
        ("http", "vars", json!({"req": [row], "res": []}), "/request/vars"),
        ("http", "script", json!({"req": "a()", "res": "b()"}), "/request/script"),
        ("http", "docs", json!("{}"), "/request/docs"),
        ("graphql", "query", json!("{ me }"), "/request/body/graphql/query"),
        ("grpc", "metadata", json!([row]), "/request/headers"),
        ("grpc", "message", json!([{"name": "one", "content": "{\"a\": 1}"}]), "/request/body/grpc"),
        ("ws", "message", json!([{"name": "one", "type": "text", "content": "hi"}]), "/request/body/ws"),
    ];
    for format in FORMATS {
        let (_workspace, daemon) = empty_collection(format).await;
        for (kind, tab, value, field) in &tabs {
            let new = json!({"name": format!("{kind} {tab}"), "type": kind, "url": "localhost"});
            let made = daemon.call("bruno_create_request", in_c(new)).await;
            assert_eq!(made["warnings"], Value::Null, "{format} {kind}");
            daemon
                .call("bruno_update_request_tab", json!({"request_uid": made["uid"], "tab": tab, "value": value}))
                .await;
            let got = daemon.call("bruno_get_request", json!({"request_uid": made["uid"]})).await;
            assert_eq!(got["definition"].pointer(field), Some(value), "{format} {kind} {tab}");
        }
    }
}

#[tokio::test]
async fn an_edit_changes_its_own_lines_and_a_yaml_file_keeps_its_name() {
    let text = format!("# keep me\r\n{}x-team: red\r\n", yml("GET", "u").replace('\n', "\r\n"));
    let workspace = Workspace::new().yml_collection("c").file("c/r.yaml", &text);
    let daemon = Daemon::start(&workspace).await;
    let got = daemon.call("bruno_get_request", in_c(json!({"item_pathname": "r"}))).await;
    let same =
        daemon.call("bruno_update_request", in_c(json!({"item_pathname": "r", "definition": got["definition"]}))).await;
    assert_eq!((&same["changed"], &same["revision"]), (&json!(false), &got["revision"]));
    let edit = json!({"item_pathname": "r", "set": {"request.method": "PUT"}, "new_item_pathname": "s"});
    daemon.call("bruno_update_request", in_c(edit)).await;
    assert_eq!(workspace.read("c/s.yaml"), text.replace("GET", "PUT"));
}

#[tokio::test]
async fn folders_are_ordered_and_get_a_file_when_they_need_one() {
    for format in FORMATS {
        let (workspace, daemon) = empty_collection(format).await;
        fs::create_dir(workspace.path("c/plain")).unwrap();
        let made = daemon.call("bruno_create_folder", in_c(json!({"folder_name": "a", "name": "Users"}))).await;
        assert_eq!(made["definition"]["meta"], json!({"name": "Users", "seq": 2}));
        daemon.call("bruno_update_folder", in_c(json!({"folder_path": "plain", "definition": {}}))).await;
        assert!(contents(&workspace.path("c/plain")).is_empty());

        let order = json!({"items": [{"path": "a", "seq": 1}, {"path": "plain", "seq": 2}]});
        daemon.call("bruno_resequence_items", in_c(order)).await;
        let tab = json!({"folder_path": "plain", "tab": "headers", "value": "{\"x\": 1}"});
        daemon.call("bruno_update_folder_tab", in_c(tab)).await;
        assert_eq!(
            each(&daemon.call("bruno_get_collection", in_c(json!({}))).await["items"], "name"),
            json!(["Users", "plain"])
        );
        let got = daemon.call("bruno_get_folder", in_c(json!({"folder_path": "plain"}))).await;
        assert_eq!(got["definition"]["request"]["headers"], json!([{"name": "x", "value": "1", "enabled": true}]));

        let delete = json!({"folder_path": "plain", "expected_revision": got["revision"]});
        assert_eq!(daemon.call("bruno_delete_folder", in_c(delete)).await["deleted"], true);
        assert!(!workspace.has("c/plain"));
    }
}

#[tokio::test]
async fn variables_merge_by_name_and_heirs_follow_a_rename() {
    for format in FORMATS {
        let (_workspace, daemon) = empty_collection(format).await;
        let variables =
            json!([{"name": "off", "value": "x", "enabled": false}, {"name": "a", "value": "1"}, {"name": "b"}]);
        daemon
            .call("bruno_create_environment", in_c(json!({"name": "base", "definition": {"variables": variables}})))
            .await;
        daemon.call("bruno_create_environment", in_c(json!({"name": "dev", "definition": {"extends": "base"}}))).await;
        daemon
            .call(
                "bruno_update_collection_tab",
                in_c(json!({"tab": "presets", "value": {"defaultEnvironment": "base"}})),
            )
            .await;
        let merge = json!({"environment_name": "base", "variables": {"a": 2, "new": true}, "remove": ["b"]});
        daemon.call("bruno_set_environment_variables", in_c(merge)).await;
        daemon
            .call("bruno_update_environment", in_c(json!({"environment_name": "base", "new_filename": "common"})))
            .await;

        let get = async |name| daemon.call("bruno_get_environment", in_c(json!({"environment_name": name}))).await;
        assert_eq!(each(&get("common").await["definition"]["variables"], "value"), json!(["x", 2, true]));
        assert_eq!(get("dev").await["definition"]["extends"], "common");
        let config = daemon.call("bruno_get_collection", in_c(json!({}))).await["brunoConfig"].take();
        assert_eq!(config["presets"]["defaultEnvironment"], "common");
        assert_eq!(
            daemon.error("bruno_get_environment", in_c(json!({"environment_name": "base"}))).await["code"],
            "not_found"
        );
    }
}

#[tokio::test]
async fn scripts_are_appended_and_removed() {
    let workspace = Workspace::new().bru_collection("c").file("c/r.bru", request("r", 1));
    let daemon = Daemon::start(&workspace).await;
    let before = workspace.read("c/r.bru");
    for script in ["a();", "b();"] {
        let change = json!({"item_pathname": "r", "script_type": "post-response", "script": script, "mode": "append"});
        daemon.call("bruno_set_script", in_c(change)).await;
    }
    assert_eq!(workspace.read("c/r.bru"), format!("{before}\nscript:post-response {{\n  a();\n  b();\n}}\n"));
    daemon
        .call("bruno_set_script", in_c(json!({"item_pathname": "r", "script_type": "post-response", "mode": "remove"})))
        .await;
    assert_eq!(workspace.read("c/r.bru"), before);
}

#[tokio::test]
async fn the_workspace_has_environments_and_a_dotenv_of_its_own() {
    let workspace = Workspace::new();
    let daemon = Daemon::start(&workspace).await;
    daemon.call("bruno_create_environment", json!({"name": "Team", "definition": {"variables": {"a": "1"}}})).await;
    assert_eq!(workspace.read("environments/Team.yml"), "name: Team\nvariables:\n  - name: a\n    value: \"1\"\n");

    workspace.write(".env", b"\xff\xfeA\0=\0");
    let stars: serde_json::Map<_, _> = (0..50).map(|number| (format!("KEY{number}"), json!("*"))).collect();
    let masked = daemon.call("bruno_set_dotenv", json!({"variables": stars, "dry_run": true})).await;
    assert!(masked["diff"].as_str().unwrap().contains("\n+KEY7=********\n"), "{masked}");
    let set = daemon.call("bruno_set_dotenv", json!({"variables": {"PORT": 80, "API_KEY": "hunter2"}})).await;
    assert_eq!(
        set["diff"].as_str().unwrap().lines().skip(3).take(2).collect::<Vec<_>>(),
        ["+PORT=80", "+API_KEY=********"]
    );
    assert_eq!(
        daemon.call("bruno_get_dotenv", json!({})).await["variables"],
        json!({"PORT": "80", "API_KEY": "hunter2"})
    );
    for deleted in [true, false] {
        assert_eq!(daemon.call("bruno_delete_dotenv", json!({})).await["deleted"], deleted);
    }
}

#[tokio::test]
async fn a_new_pathname_that_ends_in_a_slash_is_no_name_of_a_file() {
    let workspace = Workspace::new().bru_collection("c").file("c/r.bru", request("r", 1));
    let daemon = Daemon::start(&workspace).await;
    let moving = in_c(json!({"item_pathname": "r", "new_item_pathname": "new/"}));
    assert_eq!(daemon.error("bruno_update_request", moving).await["message"], "`new/` is a folder");
}
