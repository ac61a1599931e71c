//! Where a run's description comes from, and what happens if it cannot be read.

use super::*;
use crate::cli::exits;

fn bad_request(openapi: &str) -> Value {
    json!({"collection_path": "c", "item_pathname": "bad.bru", "openapi": openapi})
}

#[tokio::test]
async fn a_url_may_hold_variables_and_is_fetched_first() {
    let (api, workspace) = pet_shop().await;
    let daemon = Daemon::start(&workspace).await;
    let result = daemon.call("bruno_run_request", bad_request("{{baseUrl}}/openapi.json")).await;
    let violation = json!({"rule": "schema", "pointer": "/weight", "message": "\"<heavy>\" is not an integer"});
    assert_eq!(result["contract"], json!({"operation": "GET /pets/{id}", "violations": [violation]}));
    assert_eq!((&result["status"], result.get("coverage")), (&json!("failed"), None));
    assert_eq!(targets(&api), ["/openapi.json", "/pets/2"]);

    let guarded = Daemon::start_with(&workspace, &[("BRUNO_SSRF_PROTECTION", "strict")]).await;
    assert_eq!(guarded.error("bruno_run_request", bad_request("{{baseUrl}}/openapi.json")).await["code"], "blocked");
    assert!(targets(&api).is_empty());
}

#[tokio::test]
async fn a_change_to_the_description_or_to_a_file_that_it_names_counts_at_once() {
    let (_api, workspace) = pet_shop().await;
    let yaml = "\u{feff}openapi: 3.0.3\npaths:\n  /pets/{id}:\n    get:\n      responses:\n        200:\n          \
                content:\n            application/json:\n              schema: {$ref: parts/pet.yaml}\n";
    workspace.write("specs/api.yaml", yaml.replace('\n', "\r\n"));
    let daemon = Daemon::start(&workspace).await;
    let missing = daemon.call("bruno_run_request", bad_request("../specs/api.yaml")).await;
    assert!(warnings(&missing).iter().any(|warning| warning.contains("`parts/pet.yaml`")), "{missing}");

    for (weight, status) in [("number", "failed"), ("string", "passed"), ("object", "failed")] {
        workspace.write("specs/parts/pet.yaml", format!("properties: {{weight: {{type: {weight}}}}}"));
        workspace.write("c/api.json", pet_description(weight).to_string());
        for openapi in ["../specs/api.yaml", "api.json"] {
            assert_eq!(daemon.call("bruno_run_request", bad_request(openapi)).await["status"], status, "{openapi}");
        }
    }
}

#[tokio::test]
async fn a_description_that_cannot_be_read_is_an_error_and_nothing_is_sent() {
    let (api, workspace) = pet_shop().await;
    workspace.write("c/cut.json", "{\n\"openapi\": \"3.0.3\",\n\"paths\": {");
    let daemon = Daemon::start(&workspace).await;
    for (openapi, code, cause) in [
        ("absent.json", "not_found", "c/absent.json"),
        ("cut.json", "parse_error", "not valid JSON"),
        ("bruno.json", "invalid_argument", "not an OpenAPI description"),
        ("../../api.json", "outside_workspace", "outside"),
        ("{{nowhere}}/openapi.json", "invalid_argument", "{{nowhere}} has no value"),
        ("{{baseUrl}}/gone.json", "not_found", "HTTP 404"),
        ("{{baseUrl}}/docs", "parse_error", "an HTML page, not JSON or YAML (at `/docs`)"),
        (" ", "invalid_argument", "is empty"),
    ] {
        let error = daemon.error("bruno_run_collection", json!({"collection_path": "c", "openapi": openapi})).await;
        assert!(error["code"] == code && error["message"].as_str().unwrap().contains(cause), "{openapi}: {error}");
        assert_eq!(daemon.error("bruno_run_request", bad_request(openapi)).await, error);
    }
    assert_eq!(targets(&api), ["/gone.json", "/gone.json", "/docs", "/docs"]);
    let error = daemon.error("bruno_run_request", bad_request("cut.json")).await;
    assert_eq!((&error["file"], &error["line"]), (&json!("c/cut.json"), &json!(3)));
}

#[tokio::test]
async fn the_flag_takes_a_file_from_the_current_folder_or_a_url() {
    let (api, workspace) = pet_shop().await;
    workspace.write("specs/api.json", pet_description("integer").to_string());
    workspace.write("specs/cut.yaml", "openapi: 3.0.3\npaths: [");
    exits(0, &workspace, "specs", "run ../c/good.bru --openapi api.json").await;
    exits(1, &workspace, "specs", "run ../c/bad.bru --openapi api.json").await;
    exits(1, &workspace, "c", "run bad.bru --openapi {{baseUrl}}/openapi.json").await;
    exits(0, &workspace, "c", "run bad.bru").await;
    assert_eq!(targets(&api), ["/pets/1", "/pets/2", "/openapi.json", "/pets/2", "/pets/2"]);

    let without_scheme = api.url("/openapi.json").replace("http://", "");
    exits(1, &workspace, "c", &format!("run bad.bru --openapi {without_scheme}")).await;
    assert_eq!(targets(&api), ["/openapi.json", "/pets/2"]);
    let mistaken = exits(5, &workspace, "", "run c --openapi api.json").await.stderr;
    assert!(mistaken.contains("did you mean `c/api.json`?"), "{mistaken}");

    for (code, file) in [(5, "api.json"), (10, "specs/cut.yaml"), (10, "c/bruno.json")] {
        let ended = exits(code, &workspace, "", &format!("run c --openapi {file}")).await;
        assert!(ended.stderr.contains(file), "{}", ended.stderr);
    }
    assert!(targets(&api).is_empty());
}
