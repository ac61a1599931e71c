//! Requests that the caller gives as a definition, and that no file holds.

use super::*;

fn collections() -> [Workspace; 2] {
    let bru = Workspace::new()
        .bru_collection("c")
        .file("c/collection.bru", "auth {\n  mode: bearer\n}\n\nauth:bearer {\n  token: top-token\n}\n")
        .file("c/f/folder.bru", "meta {\n  name: f\n}\n\nheaders {\n  x-team: red\n}\n\nauth {\n  mode: inherit\n}\n");
    let root = "opencollection: 1.0.0\ninfo:\n  name: c\nrequest:\n  auth:\n    type: bearer\n    token: top-token\n";
    let folder = "info:\n  name: f\nrequest:\n  auth: inherit\n  headers:\n    - name: x-team\n      value: red\n";
    [bru, Workspace::new().file("c/opencollection.yml", root).file("c/f/folder.yml", folder)]
}

#[tokio::test]
async fn a_definition_inherits_from_its_place_unless_it_names_its_own_auth() {
    let api = Api::start().await;
    for workspace in collections() {
        let daemon = Daemon::start(&workspace).await;
        let request = json!({"url": api.url("/try"), "assertions": {"res.status": "eq 200"}});
        let in_folder = json!({"folder_path": "f", "definition": {"request": request}});
        let prepared = call(&daemon, "prepare_request", in_folder.clone()).await;
        assert_eq!((&prepared["prepared_request"]["headers"]["x-team"], api.hits().len()), (&json!("red"), 0));

        let (run, hit) = (call(&daemon, "run_request", in_folder).await, api.only_hit());
        assert_eq!([&run["assertions"][0]["status"], &run["item_pathname"]], ["pass", "f/(unsaved)"]);
        assert_eq!([hit.header("authorization"), hit.header("x-team")], [Some("Bearer top-token"), Some("red")]);

        let without_auth = json!({"definition": {"request": {"url": api.url("/"), "auth": {"mode": "none"}}}});
        call(&daemon, "run_request", without_auth).await;
        let hit = api.only_hit();
        assert_eq!([hit.header("authorization"), hit.header("x-team")], [None, None]);
        assert_eq!(std::fs::read_dir(workspace.path("c/f")).unwrap().count(), 1);
    }
}

#[tokio::test]
async fn a_definition_runs_its_scripts_with_the_collections_modules() {
    let api = Api::start().await;
    let workspace = Workspace::new().bru_collection("c").file("c/lib/word.js", "module.exports = 'hello';");
    let script = json!({"req": "req.setHeader('x-word', require('./lib/word'));"});
    let definition = json!({"name": "Try", "request": {"url": api.url("/"), "script": script}});
    let run = call(&Daemon::start(&workspace).await, "run_request", json!({"definition": definition})).await;
    assert_eq!((&run["name"], api.only_hit().header("x-word")), (&json!("Try"), Some("hello")));
}

#[tokio::test]
async fn a_definition_that_cannot_be_placed_or_read_is_refused_unsent() {
    let api = Api::start().await;
    let workspace = Workspace::new().bru_collection("c").file("c/r.bru", bru("GET", &api.url("/")));
    let daemon = Daemon::start(&workspace).await;
    let definition = json!({"request": {"url": api.url("/")}});
    for (arguments, code) in [
        (json!({"definition": definition}), "invalid_argument"),
        (json!({"collection_path": "c", "definition": definition, "item_pathname": "r.bru"}), "invalid_argument"),
        (json!({"collection_path": "c", "folder_path": ".", "item_pathname": "r.bru"}), "invalid_argument"),
        (json!({"collection_path": "c", "definition": {"request": {"uri": api.url("/")}}}), "invalid_argument"),
        (json!({"collection_path": "c", "definition": definition, "folder_path": "absent"}), "not_found"),
        (json!({"collection_path": "c", "definition": definition, "folder_path": "../.."}), "outside_workspace"),
    ] {
        assert_eq!(daemon.error("bruno_run_request", arguments.clone()).await["code"], code, "{arguments}");
    }
    assert!(api.hits().is_empty());
}

#[tokio::test]
async fn inherited_auth_beside_an_own_header_is_warned_of() {
    for workspace in collections() {
        let daemon = Daemon::start(&workspace).await;
        for (auth, is_warned) in [(Value::Null, true), (json!({"mode": "none"}), false)] {
            let request = json!({"url": "http://127.0.0.1", "headers": {"authorization": "Basic own"}, "auth": auth});
            let prepared = call(&daemon, "prepare_request", json!({"definition": {"request": request}})).await;
            assert_eq!(prepared["warnings"].to_string().contains("set `auth.mode` to `none`"), is_warned, "{prepared}");
        }
    }
}

#[tokio::test]
async fn a_grpc_definition_is_understood_or_told_how_to_give_its_message() {
    let workspace = Workspace::new().bru_collection("c");
    let daemon = Daemon::start(&workspace).await;
    let with = |kind: &str, body: Value| {
        let request = json!({"url": "grpc://127.0.0.1:1", "method": "/shop.Stock/Get", "body": body});
        json!({"collection_path": "c", "definition": {"type": kind, "request": request}})
    };
    let json_body = json!({"mode": "json", "json": "{\"sku\":\"a\"}"});
    let prepared = daemon.call("bruno_prepare_request", with("grpc", json_body.clone())).await;
    assert_eq!(prepared["messages"], json!(["{\"sku\":\"a\"}"]));
    let as_http = daemon.call("bruno_prepare_request", with("http", json_body)).await;
    assert!(as_http["error"]["hint"].as_str().unwrap().contains("`grpc-request`"), "{as_http}");
    for messages in [json!({"sku": "a"}), json!([{"sku": "a"}])] {
        let error = daemon.error("bruno_introspect", with("grpc", json!({"grpc": messages}))).await;
        assert!(error["hint"].as_str().unwrap().contains(r#"[{"content""#), "{error}");
    }
}
