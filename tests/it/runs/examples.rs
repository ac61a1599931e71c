//! Saving a run's response as an example of its request.

use super::*;

const SECRET: &str = "made-up-key-4417";

async fn save(daemon: &Daemon, run: &Value, mut arguments: Value) -> Result<Value, Value> {
    arguments["run_id"] = run["run_id"].clone();
    daemon.try_call("bruno_save_example", arguments).await
}

async fn examples(daemon: &Daemon, file: &str) -> Value {
    call(daemon, "get_request", json!({"item_pathname": file})).await["definition"]["examples"].take()
}

#[tokio::test]
async fn an_example_has_the_saved_request_and_the_response_without_secrets_or_cookies() {
    let headers = [("content-type", "application/json"), ("set-cookie", "sid=crumb")];
    let body = format!(r#"{{"id": 12345678901234567890123, "key": "{SECRET}"}}"#);
    let api = Api::with(Router::new().route("/made", any(async move || (StatusCode::CREATED, headers, body)))).await;
    let url = api.url("/made?key={{key}}");
    for (workspace, file) in [
        (Workspace::new().bru_collection("c").file("c/r.bru", bru("GET", &url)), "r.bru"),
        (Workspace::new().yml_collection("c").file("c/r.yml", format!("# Kept.\n{}", yml("GET", &url))), "r.yml"),
    ] {
        let (daemon, original) = (Daemon::start(&workspace).await, workspace.read(&format!("c/{file}")));
        let variables = json!([{"name": "key", "value": SECRET, "secret": true}]);
        call(&daemon, "create_environment", json!({"name": "dev", "definition": {"variables": variables}})).await;
        let run = call(&daemon, "run_request", json!({"item_pathname": file, "environment_name": "dev"})).await;

        let preview = save(&daemon, &run, json!({"dry_run": true})).await.unwrap();
        assert!(preview["diff"].as_str().unwrap().contains("201 Created"), "{preview}");
        assert_eq!(workspace.read(&format!("c/{file}")), original);
        for arguments in [json!({}), json!({"name": "Other"}), json!({})] {
            save(&daemon, &run, arguments).await.unwrap();
        }
        let saved = examples(&daemon, file).await;
        assert_eq!(
            (column(&saved, "name"), &saved[0]["request"]["url"]),
            (json!(["201 Created", "Other"]), &json!(url))
        );
        let content = "{\n  \"id\": 12345678901234567890123,\n  \"key\": \"********\"\n}";
        assert_eq!(saved[0]["response"]["body"], json!({"type": "json", "content": content}));
        let text = workspace.read(&format!("c/{file}"));
        assert!(text.starts_with(&original) && !text.contains(SECRET) && !text.contains("crumb"), "{text}");
    }
}

#[tokio::test]
async fn a_servers_text_stays_text_in_both_formats() {
    const BODY: &str = "<a>\n}\nscript:pre-request {\n  \"\n- x: |\n\t{{name}}\n</a>";
    let api = Api::with(Router::new().route("/", any(async || ([("content-type", "text/xml")], BODY)))).await;
    for (workspace, file) in [
        (Workspace::new().bru_collection("c").file("c/r.bru", bru("GET", &api.url("/"))), "r.bru"),
        (Workspace::new().yml_collection("c").file("c/r.yml", yml("GET", &api.url("/"))), "r.yml"),
    ] {
        let daemon = Daemon::start(&workspace).await;
        let run = call(&daemon, "run_request", json!({"item_pathname": file})).await;
        save(&daemon, &run, json!({})).await.unwrap();
        assert_eq!(examples(&daemon, file).await[0]["response"]["body"], json!({"type": "xml", "content": BODY}));
    }
}

#[tokio::test]
async fn a_result_that_cannot_be_an_example_is_refused_and_changes_nothing() {
    let api = Api::start().await;
    let workspace = Workspace::new()
        .bru_collection("c")
        .file("c/sent.bru", bru("GET", &api.url("/")))
        .file("c/unsent.bru", bru("GET", "{{nowhere}}").named("unsent", 2));
    let (daemon, original) = (Daemon::start(&workspace).await, workspace.read("c/sent.bru"));
    let run = call(&daemon, "run_collection", json!({})).await;
    let unsaved = call(&daemon, "run_request", json!({"definition": {"request": {"url": api.url("/")}}})).await;
    for (run, arguments, code) in [
        (&run, json!({}), "invalid_argument"),
        (&run, json!({"index": 1}), "invalid_argument"),
        (&run, json!({"index": 2}), "not_found"),
        (&run, json!({"index": 0, "name": " "}), "invalid_argument"),
        (&run, json!({"index": 0, "expected_revision": "stale"}), "conflict"),
        (&unsaved, json!({}), "invalid_argument"),
    ] {
        assert_eq!(save(&daemon, run, arguments.clone()).await.unwrap_err()["code"], code, "{arguments}");
    }
    assert_eq!(workspace.read("c/sent.bru"), original);
    save(&daemon, &run, json!({"index": 0})).await.unwrap();
    assert_eq!(column(&examples(&daemon, "sent.bru").await, "name"), json!(["200 OK"]));
}

#[tokio::test]
async fn a_large_body_is_saved_whole_and_the_reply_stays_small() {
    let body = json!({"text": "'''''x".repeat(20_000)});
    let api = Api::with(Router::new().route("/", json_route(&body.to_string()))).await;
    let workspace = Workspace::new().bru_collection("c").file("c/r.bru", bru("GET", &api.url("/")));
    let daemon = Daemon::start(&workspace).await;
    let run = call(&daemon, "run_request", json!({"item_pathname": "r.bru"})).await;
    let saved = save(&daemon, &run, json!({})).await.unwrap();
    assert!(saved.to_string().len() <= 65_536 && saved["revision"].is_string());
    let content = examples(&daemon, "r.bru").await[0]["response"]["body"]["content"].take();
    assert_eq!(content.as_str().unwrap().parse::<Value>().unwrap(), body);
}

#[tokio::test]
async fn a_graphql_request_in_yaml_is_refused_because_its_file_has_no_place_for_examples() {
    let api = Api::start().await;
    let workspace = Workspace::new().yml_collection("c");
    let daemon = Daemon::start(&workspace).await;
    call(&daemon, "create_request", json!({"name": "g", "type": "graphql", "url": api.url("/")})).await;
    let run = call(&daemon, "run_request", json!({"item_pathname": "g.yml"})).await;
    let error = save(&daemon, &run, json!({})).await.unwrap_err();
    assert_eq!(error["message"], "`g.yml` is a GraphQL request, for which a .yml file cannot hold examples");
}

#[tokio::test]
async fn an_example_has_no_secret_even_if_replies_are_not_masked() {
    let api = Api::with(Router::new().route("/", json_route(&json!({"key": SECRET}).to_string()))).await;
    let workspace = Workspace::new().bru_collection("c").file("c/r.bru", bru("GET", &api.url("/")));
    let daemon = Daemon::start_with(&workspace, &[("BRUNO_MASK_SECRETS", "false")]).await;
    let variables = json!([{"name": "key", "value": SECRET, "secret": true}]);
    call(&daemon, "create_environment", json!({"name": "dev", "definition": {"variables": variables}})).await;
    let run = call(&daemon, "run_request", json!({"item_pathname": "r.bru", "environment_name": "dev"})).await;
    save(&daemon, &run, json!({})).await.unwrap();
    let text = workspace.read("c/r.bru");
    assert!(text.contains("********") && !text.contains(SECRET), "{text}");
}
