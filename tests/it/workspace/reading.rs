//! Finding collections, and listing, searching and reading what is in them.

use super::*;

#[tokio::test]
async fn collections_are_found_by_their_markers_and_by_the_manifest() {
    let manifest =
        "collections:\n  - name: Far\n    path: ../far\n  - name: Gone\n    path: gone\n  - name: A\n    path: ./a\n";
    let workspace = (Workspace::new().bru_collection("a").yml_collection("a/inner").yml_collection("deep/b"))
        .bru_collection("deep/b")
        .bru_collection("node_modules/dependency")
        .file("broken/bruno.json", "{")
        .file("a/r.bru", request("outer", 1))
        .file("a/inner/r.yml", yml("GET", "inner"))
        .file("workspace.yml", manifest);
    let daemon = Daemon::start(&workspace).await;
    let listed = daemon.call("bruno_list_collections", json!({})).await;
    let collections = &listed["collections"];
    assert_eq!(each(collections, "collection_path"), json!(["a", "a/inner", "broken", "deep/b", "../far", "gone"]));
    assert_eq!(each(collections, "format"), json!(["bru", "yml", "bru", "yml", null, null]));
    assert_eq!(each(collections, "served"), json!([null, null, null, null, false, false]));
    assert_eq!(each(&listed["parse_failures"], "file"), json!(["broken/bruno.json"]));
    assert_eq!(daemon.call("bruno_list_collections", json!({"query": "DEEP"})).await["total"], 1);
    let requests = daemon.call("bruno_list_requests", json!({})).await;
    assert_eq!(each(&requests["requests"], "collection_path"), json!(["a", "a/inner"]));
}

#[tokio::test]
async fn items_come_in_run_order_without_what_is_hidden() {
    let config = r#"{"version": "1", "name": "c", "type": "collection", "ignore": ["old/", "z/draft.bru"]}"#;
    let mut workspace =
        Workspace::new().file("c/bruno.json", config).file("c/z/folder.bru", "meta {\n  name: Zed\n  seq: 1\n}\n");
    let seen = [("C", 2), ("a", 2), ("first", 1), ("B/r", 1), ("a/environments/r", 1), ("z/r", 1)];
    let hidden = ["old/r", "z/draft", "mocks/r", "environments/r", "a/node_modules/r", ".git/r"].map(|path| (path, 1));
    for (path, seq) in seen.into_iter().chain(hidden) {
        workspace = workspace.file(&format!("c/{path}.bru"), request(path, seq));
    }
    let daemon = Daemon::start(&workspace).await;
    let listed = daemon.call("bruno_list_requests", in_c(json!({}))).await;
    assert_eq!(each(&listed["requests"], "name"), json!(["z/r", "a/environments/r", "B/r", "first", "C", "a"]));

    let top = daemon.call("bruno_list_collection_items", in_c(json!({"depth": 1}))).await;
    assert_eq!(top["items"][0], json!({"type": "folder", "name": "Zed", "seq": 1, "folder_path": "z"}));
    let below = daemon.call("bruno_list_collection_items", in_c(json!({"folder_path": "a"}))).await;
    assert_eq!(below["items"][0]["items"][0]["item_pathname"], "a/environments/r.bru");
    assert_eq!(daemon.error("bruno_get_request", in_c(json!({"item_pathname": "old/r"}))).await["code"], "not_found");
}

#[tokio::test]
async fn a_file_that_cannot_be_read_hides_no_other() {
    let workspace = (Workspace::new().yml_collection("c").file("c/odd.yaml", yml("GET", "odd")))
        .file("c/ci.yml", "on: push\n")
        .file("c/workspace.yml", "opencollection: 1.0.0\ninfo:\n  name: w\n  type: workspace\n")
        .file("c/folder/folder.yml", "info: [")
        .file("c/folder/r.yml", yml("GET", "inside"))
        .file("c/huge.yml", "#".repeat((16 << 20) + 1))
        .file("c/latin.yml", b"info:\n  name: Zo\xeb\n");
    let daemon = Daemon::start(&workspace).await;
    let listed = daemon.call("bruno_list_requests", json!({})).await;
    assert_eq!(each(&listed["requests"], "item_pathname"), json!(["folder/r.yml", "odd.yaml"]));
    let failures = &listed["parse_failures"];
    assert_eq!(each(failures, "file"), json!(["c/huge.yml", "c/latin.yml", "c/folder/folder.yml"]));
    assert_eq!((&failures[0]["code"], &failures[1]["line"]), (&json!("too_large"), &json!(2)));
}

#[tokio::test]
async fn a_search_puts_the_best_name_first_and_sees_changes_at_once() {
    let workspace = (Workspace::new().bru_collection("c").file("c/users/get.bru", request("Fetch", 1)))
        .file("c/a.bru", request("Get users by role", 1))
        .file("c/b.bru", request("Get user", 2))
        .file("c/other.bru", request("Get role", 3));
    let daemon = Daemon::start(&workspace).await;
    let search =
        async || each(&daemon.call("bruno_search_requests", json!({"query": "GET  user"})).await["requests"], "name");
    assert_eq!(search().await, json!(["Get user", "Get users by role", "Fetch"]));
    workspace.write("c/other.bru", request("user get", 3));
    fs::remove_file(workspace.path("c/a.bru")).unwrap();
    assert_eq!(search().await, json!(["Get user", "user get", "Fetch"]));
}

#[tokio::test]
async fn a_uid_holds_on_another_daemon_and_for_every_spelling_of_its_path() {
    let workspace = Workspace::new().bru_collection("c").file("c/f/r.bru", request("r", 1));
    let first = Daemon::start(&workspace).await;
    let view = first.call("bruno_get_request", in_c(json!({"item_pathname": "f/r.bru"}))).await;
    let spelled = json!({"collection_path": workspace.path("c/"), "item_pathname": ".\\f\\..\\f\\r"});
    assert_eq!(first.call("bruno_get_request", spelled).await, view);
    let second = Daemon::start(&workspace).await;
    assert_eq!(second.call("bruno_get_request", json!({"request_uid": view["uid"]})).await, view);
}

#[tokio::test]
async fn a_listing_says_where_a_limit_cut_it() {
    let files = (1..=40).map(|number| (format!("c/f/{number}.bru"), request("r", number)));
    let workspace =
        files.fold(Workspace::new().bru_collection("c"), |workspace, (path, text)| workspace.file(&path, text));
    let daemon =
        Daemon::start_with(&workspace, &[("BRUNO_MAX_REQUEST_FILES", "39"), ("BRUNO_MAX_REPLY_BYTES", "4096")]).await;
    let listed = daemon.call("bruno_list_requests", json!({})).await;
    assert_eq!(
        (&listed["total"], &listed["truncated"], &listed["next_offset"]),
        (&json!(39), &json!(true), &listed["count"])
    );
    let tree = daemon.call("bruno_list_collection_items", in_c(json!({}))).await;
    assert!(tree["items"][0]["items"].is_null() && tree["items"][0]["hint"].is_string(), "{tree}");
}

#[tokio::test]
async fn an_environment_inherits_along_its_chain_and_dotenv_files_stack() {
    let url = "http://localhost/{{a}}/{{b}}/{{c}}/{{process.env.X}}/{{process.env.Y}}";
    let workspace = (Workspace::new().bru_collection("c").file("c/r.bru", bru("GET", url)))
        .file("c/environments/dev.bru", "extends: stage\nvars {\n  a: dev\n  ~b: off\n}\n")
        .file("c/environments/stage.bru", "extends: base\nvars {\n  a: stage\n  b: stage\n}\n")
        .file("c/environments/base.bru", "extends: dev\nvars {\n  c: base\n}\n")
        .file(".env", "X=outer\nY=outer\n")
        .file("c/.env", "Y=inner\n");
    let daemon = Daemon::start(&workspace).await;
    let prepared =
        daemon.call("bruno_prepare_request", in_c(json!({"item_pathname": "r", "environment_name": "dev"}))).await;
    assert_eq!(prepared["prepared_request"]["url"], "http://localhost/dev/stage/base/outer/inner");
    assert!(prepared["warnings"].to_string().contains("closes a cycle"), "{prepared}");
}

#[tokio::test]
async fn stats_count_as_tests_what_a_run_does() {
    let with_tests = |tests| bru("GET", "http://localhost/").block("tests", tests);
    let workspace = (Workspace::new().bru_collection("c"))
        .file("c/real.bru", with_tests("test('a', () => {});"))
        .file("c/comment.bru", with_tests("// test('a', () => {});"));
    let stats = Daemon::start(&workspace).await.call("bruno_get_collection_stats", in_c(json!({}))).await;
    assert_eq!(stats["requests_without_tests"], json!(["comment.bru"]));
}

#[tokio::test]
async fn yaml_that_is_plainly_no_request_is_not_a_parse_failure() {
    let helm = "{{- if .Values.on }}\nkind: Ingress\nspec:\n  http:\n  {{- toYaml . | nindent 4 }}\n{{- end }}\n";
    let workspace = (Workspace::new().yml_collection("c").file("c/chart/ingress.yaml", helm))
        .file("c/chart/service.yaml", "\u{feff}apiVersion: v1\r\nkind: Service\r\nname: {{ a }}-{{ b }}: [\r\n")
        .file("c/chart/values.yaml", "replicaCount: 1\ngrpc:\n  port: 9090\nhttp:\n  routers: []\n")
        .file("c/chart/map.yaml", "{{- if .Values.on }}\ndata:\n  info: a\n{{- end }}\n")
        .file("c/broken.yml", "team: a\nowner: b\nhttp:\n  url: [\n")
        .file("c/unclear.yml", "inf: [\n");
    let listed = Daemon::start(&workspace).await.call("bruno_list_requests", json!({})).await;
    assert_eq!(each(&listed["parse_failures"], "file"), json!(["c/broken.yml", "c/unclear.yml"]));
}
