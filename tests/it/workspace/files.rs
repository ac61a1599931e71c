//! The tools that read, write and delete any file of a collection.

use std::os::unix::fs::{PermissionsExt, symlink};

use base64::prelude::*;

use super::*;

/// Reads a file page by page, and returns each page's `key`.
pub async fn pages(daemon: &Daemon, mut arguments: Value, key: &str) -> Vec<String> {
    let mut pages = Vec::new();
    loop {
        let page = daemon.call("bruno_get_file", in_c(arguments.clone())).await;
        pages.push(page[key].as_str().unwrap().to_owned());
        if page["next_offset"].is_null() {
            return pages;
        }
        arguments["offset"] = page["next_offset"].clone();
    }
}

pub async fn set(daemon: &Daemon, path: &str, content: &str) -> Result<Value, Value> {
    daemon.try_call("bruno_set_file", in_c(json!({"path": path, "content": content}))).await
}

#[tokio::test]
async fn a_file_is_written_read_listed_and_deleted() {
    let workspace = Workspace::new().bru_collection("c");
    let daemon = Daemon::start(&workspace).await;
    let binary = json!({"path": "data/img/a.bin", "content_base64": "/wAB\nAg=="});
    let mut dry = binary.clone();
    dry["dry_run"] = true.into();
    daemon.call("bruno_set_file", in_c(dry)).await;
    assert!(!workspace.has("c/data"));

    let revision = daemon.call("bruno_set_file", in_c(binary)).await["revision"].take();
    assert_eq!(fs::read(workspace.path("c/data/img/a.bin")).unwrap(), [255, 0, 1, 2]);
    assert_eq!(
        daemon.call("bruno_get_file", in_c(json!({"path": "data/img/a.bin", "offset": 1, "limit": 2}))).await,
        json!({"path": "data/img/a.bin", "size": 4, "revision": revision, "content_base64": "AAE=", "next_offset": 3})
    );
    set(&daemon, "data/empty.txt", "").await.unwrap();
    assert_eq!(
        daemon.call("bruno_get_file", in_c(json!({"path": "data"}))).await["files"],
        json!([{"path": "data/empty.txt", "size": 0}, {"path": "data/img/a.bin", "size": 4}])
    );

    let first = set(&daemon, "lib.js", "one\n").await.unwrap();
    let second = set(&daemon, "lib.js", "two\n").await.unwrap();
    assert_eq!(second["diff"], "--- a/c/lib.js\n+++ b/c/lib.js\n@@ -1 +1 @@\n-one\n+two\n");
    assert_eq!(set(&daemon, "lib.js", "two\n").await.unwrap()["changed"], false);
    let at = |reply: &Value| in_c(json!({"path": "lib.js", "expected_revision": reply["revision"]}));
    assert_eq!(daemon.try_call("bruno_delete_file", at(&first)).await.unwrap_err()["code"], "conflict");
    assert_eq!(daemon.call("bruno_delete_file", at(&second)).await["deleted"], true);
    let again = daemon.try_call("bruno_delete_file", in_c(json!({"path": "lib.js"}))).await;
    assert_eq!(again.unwrap_err()["code"], "not_found");
}

#[tokio::test]
async fn pages_end_between_characters_and_fit_the_reply() {
    let (text, bytes) = ("é\"😀\u{1}".repeat(900), vec![200_u8; 5000]);
    let workspace =
        Workspace::new().bru_collection("c").file("c/t.txt", &text).file("c/b.bin", &bytes).file("c/s.txt", "aé😀");
    let daemon = Daemon::start_with(&workspace, &[("BRUNO_MAX_REPLY_BYTES", "2000")]).await;
    assert_eq!(pages(&daemon, json!({"path": "s.txt", "limit": 2}), "content").await, ["a", "é", "😀"]);
    assert_eq!(pages(&daemon, json!({"path": "t.txt"}), "content").await.concat(), text);
    let encoded = pages(&daemon, json!({"path": "b.bin"}), "content_base64").await;
    assert_eq!(encoded.iter().flat_map(|page| BASE64_STANDARD.decode(page).unwrap()).collect::<Vec<_>>(), bytes);
    for path in ["t.txt", "b.bin"] {
        let size = daemon.call("bruno_get_file", in_c(json!({"path": path}))).await.to_string().len();
        assert!((1900..=2000).contains(&size), "{path}: {size}");
    }
}

#[tokio::test]
async fn a_file_too_large_to_read_can_still_be_deleted() {
    let workspace = Workspace::new().bru_collection("c").file("c/big.bin", vec![0; (16 << 20) + 1]);
    let daemon = Daemon::start(&workspace).await;
    let big = in_c(json!({"path": "big.bin"}));
    assert_eq!(daemon.try_call("bruno_get_file", big.clone()).await.unwrap_err()["code"], "too_large");
    daemon.call("bruno_delete_file", big).await;
    assert!(!workspace.has("c/big.bin"));
}

#[tokio::test]
async fn hidden_paths_and_links_to_them_are_outside() {
    let hidden = [".env", "a/.b/c.txt", "Node_Modules/m/i.js", "../d/note.txt"];
    let workspace = Workspace::new().bru_collection("c").bru_collection("d").file("c/open.txt", "open");
    hidden.iter().for_each(|path| workspace.write(&format!("c/{path}"), "hidden"));
    workspace.write("c/token.txt", TOKEN);
    let links =
        [("env", ".env"), ("modules", "Node_Modules"), ("other", "../d"), ("nowhere", ".new"), ("ok", "open.txt")];
    links.iter().for_each(|(link, target)| symlink(target, workspace.path(&format!("c/{link}"))).unwrap());
    let daemon = Daemon::start(&workspace).await;
    let before = contents(workspace.root());
    let others = ["env", "modules/m/i.js", "modules/new.js", "other/note.txt", "other/new/x", "nowhere", "token.txt"];
    for path in hidden.iter().chain(&others) {
        for tool in ["bruno_get_file", "bruno_delete_file"] {
            let error = daemon.try_call(tool, in_c(json!({"path": path}))).await.unwrap_err();
            assert_eq!(error["code"], "outside_workspace", "{tool} {path}");
        }
        assert_eq!(set(&daemon, path, "x").await.unwrap_err()["code"], "outside_workspace", "{path}");
    }
    assert_eq!(contents(workspace.root()), before);
    let listed = daemon.call("bruno_get_file", in_c(json!({}))).await;
    assert_eq!(each(&listed["files"], "path"), json!(["bruno.json", "ok", "open.txt", "token.txt"]));

    set(&daemon, "ok", "through").await.unwrap();
    daemon.call("bruno_delete_file", in_c(json!({"path": "ok"}))).await;
    assert_eq!((workspace.read("c/open.txt").as_str(), workspace.has("c/ok")), ("through", false));
}

#[tokio::test]
async fn written_content_is_never_executable() {
    let workspace = Workspace::new().bru_collection("c").file("c/run.sh", "true");
    fs::set_permissions(workspace.path("c/run.sh"), fs::Permissions::from_mode(0o750)).unwrap();
    let daemon = Daemon::start(&workspace).await;
    assert_eq!(set(&daemon, "run.sh", "false").await.unwrap()["warnings"], json!(["`run.sh` is no longer executable"]));
    assert_eq!(fs::metadata(workspace.path("c/run.sh")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[tokio::test]
async fn every_kind_of_bruno_file_must_parse() {
    let workspace = Workspace::new().bru_collection("c").yml_collection("c/y").file("c/y/r.yml", yml("GET", "/"));
    symlink("y/r.yml", workspace.path("c/alias.txt")).unwrap();
    let daemon = Daemon::start(&workspace).await;
    let before = contents(workspace.root());
    let (bad_bru, bad_yml) = ("\nhaeders {\n}\n", "info:\n\tname: x\n");
    let bru_files = ["r.bru", "f/folder.bru", "collection.bru", "environments/dev.bru"].map(|path| (path, bad_bru));
    let yml_files =
        ["y/r.yml", "y/new.yaml", "y/f/folder.yml", "y/opencollection.yml", "y/environments/e.yml", "alias.txt"];
    for (path, text) in
        bru_files.into_iter().chain(yml_files.map(|path| (path, bad_yml))).chain([("bruno.json", "{\n,")])
    {
        let error = set(&daemon, path, text).await.unwrap_err();
        assert_eq!((&error["code"], &error["line"]), (&json!("parse_error"), &json!(2)), "{path}: {error}");
    }
    assert_eq!(
        set(&daemon, "y/r.yml", "just words").await.unwrap_err()["message"],
        "the text does not describe a request"
    );
    assert_eq!(set(&daemon, "opencollection.yml", "info: {}").await.unwrap_err()["code"], "invalid_argument");
    for marker in ["bruno.json", "y/opencollection.yml"] {
        let error = daemon.try_call("bruno_delete_file", in_c(json!({"path": marker}))).await.unwrap_err();
        assert_eq!(error["code"], "invalid_argument");
    }
    assert_eq!(contents(workspace.root()), before);
    set(&daemon, "y/api.yml", "openapi: 3.0.0\ninfo:\n  title: API\n").await.unwrap();
    set(&daemon, "not-read.yml", bad_yml).await.unwrap();
    daemon.call("bruno_set_file", in_c(json!({"path": "latin.yml", "content_base64": "6Q=="}))).await;
}

#[tokio::test]
async fn a_parse_error_leads_to_the_repair() {
    let workspace = Workspace::new().bru_collection("c").file("c/r.bru", request("r", 1)).file("c/bruno.json", "{");
    let daemon = Daemon::start(&workspace).await;
    let address = in_c(json!({"item_pathname": "r.bru"}));
    let error = daemon.try_call("bruno_prepare_request", address.clone()).await.unwrap_err();
    assert!(
        error["hint"]
            .as_str()
            .unwrap()
            .ends_with("bruno_get_file shows the text of a broken file; bruno_set_file replaces it")
    );
    assert_eq!(pages(&daemon, json!({"path": "bruno.json"}), "content").await, ["{"]);
    set(&daemon, "bruno.json", r#"{"name": "c"}"#).await.unwrap();
    assert_eq!(daemon.call("bruno_prepare_request", address).await["ready"], true);
}

#[tokio::test]
async fn the_manifest_cannot_gain_a_collection_outside_the_workspace() {
    let workspace = Workspace::new().bru_collection(".");
    let daemon = Daemon::start(&workspace).await;
    let listing = |path: &str| {
        let content = format!("collections:\n  - name: a\n    path: {path}\n");
        daemon.try_call("bruno_set_file", json!({"collection_path": ".", "path": "workspace.yml", "content": content}))
    };
    assert_eq!(listing("../elsewhere").await.unwrap_err()["code"], "outside_workspace");
    assert_eq!(listing("inside").await.unwrap()["changed"], true);
}

#[tokio::test]
async fn read_only_mode_only_reads() {
    let workspace = Workspace::new().bru_collection("c").file("c/a.txt", "a");
    let daemon = Daemon::start_with(&workspace, &[("BRUNO_READ_ONLY", "true")]).await;
    assert_eq!(pages(&daemon, json!({"path": "a.txt"}), "content").await, ["a"]);
    for tool in ["bruno_set_file", "bruno_delete_file", "bruno_update_requests"] {
        assert_eq!(daemon.try_call(tool, in_c(json!({}))).await.unwrap_err()["code"], "read_only");
    }
}

#[tokio::test]
async fn a_reply_that_names_a_broken_file_leads_to_its_repair() {
    let workspace = Workspace::new().bru_collection("c").file("c/e.bru", "meta {\n");
    let daemon = Daemon::start(&workspace).await;
    for tool in ["bruno_list_requests", "bruno_check_collection", "bruno_run_collection"] {
        let hint = daemon.call(tool, in_c(json!({}))).await["hint"].to_string();
        assert!(hint.contains("bruno_get_file") && hint.contains("bruno_set_file"), "{tool}: {hint}");
    }
    let read = daemon.error("bruno_get_file", in_c(json!({"path": "c/e.bru"}))).await;
    for error in [read, set(&daemon, "c/e.bru", "").await.unwrap_err()] {
        assert!(error["hint"].as_str().unwrap().starts_with("did you mean `e.bru`?"), "{error}");
    }
}

#[tokio::test]
async fn a_refused_path_says_what_to_do_instead() {
    let workspace = Workspace::new().bru_collection("c").file("c/f/a.txt", "").file("other.txt", "");
    symlink("../other.txt", workspace.path("c/link.txt")).unwrap();
    let daemon = Daemon::start(&workspace).await;
    for (tool, path, words) in [
        ("bruno_delete_file", "f", "bruno_delete_folder"),
        ("bruno_get_file", ".env", "bruno_get_dotenv"),
        ("bruno_get_file", "link.txt", "through a link"),
    ] {
        let error = daemon.error(tool, in_c(json!({"path": path}))).await;
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[tokio::test]
async fn a_request_in_the_other_format_is_written_with_a_warning() {
    let workspace = Workspace::new().yml_collection("c");
    let daemon = Daemon::start(&workspace).await;
    let reply = set(&daemon, "r.bru", "get {\n  url: /\n}\n").await.unwrap();
    assert_eq!(reply["warnings"], json!(["`r.bru` is never run, because its collection reads only .yml files"]));
}
