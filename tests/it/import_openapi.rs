//! What `bruno_import` keeps of an OpenAPI description, and where it reads one from.

use axum::Router;
use axum::routing::get;

use crate::support::{Api, Daemon, Value, Workspace, json};

fn describe(server: &str, operation: Value) -> Value {
    json!({"openapi": "3.2.0", "info": {"title": "c"}, "servers": [{"url": server}], "paths": {"/pets": operation}})
}

#[tokio::test]
async fn a_url_is_fetched_through_the_guard_and_resolves_a_relative_server() {
    let text = describe("../v3", json!({"get": {}})).to_string();
    let api = Api::with(Router::new().route("/shop/docs/api.json", get(async move || text))).await;
    let (workspace, arguments) = (Workspace::new(), json!({"source_url": api.url("/shop/docs/api.json")}));

    let guarded = Daemon::start_with(&workspace, &[("BRUNO_SSRF_PROTECTION", "strict")]).await;
    assert!(guarded.error("bruno_import", arguments.clone()).await.to_string().contains("SSRF"));
    assert!(api.hits().is_empty());

    let daemon = Daemon::start(&workspace).await;
    daemon.call("bruno_import", arguments).await;
    daemon.call("bruno_run_collection", json!({"collection_path": "c"})).await;
    assert_eq!(Vec::from_iter(api.hits().into_iter().map(|hit| hit.target)), ["/shop/docs/api.json", "/shop/v3/pets"]);
}

#[tokio::test]
async fn the_description_is_kept_as_one_file_and_a_dry_run_writes_nothing() {
    let schema = json!({"content": {"application/json": {"schema": {"$ref": "parts/pet.yaml"}}}});
    let description =
        describe("http://h.test", json!({"post": {"summary": "Add", "tags": ["resources"], "requestBody": schema}}));
    let workspace = Workspace::new().file("api.json", description.to_string()).file("parts/pet.yaml", "title: Pet\n");
    let daemon = Daemon::start(&workspace).await;

    let mut tried = daemon.call("bruno_import", json!({"source_path": "api.json", "dry_run": true})).await;
    assert!(!workspace.has("c"));
    tried.as_object_mut().unwrap().remove("dry_run");
    assert_eq!(daemon.call("bruno_import", json!({"source_path": "api.json"})).await, tried);

    assert_eq!(tried["openapi_path"], "resources/spec/openapi.json");
    let kept: Value = serde_json::from_str(&workspace.read("c/resources/spec/openapi.json")).unwrap();
    let reference = &kept["paths"]["/pets"]["post"]["requestBody"]["content"]["application/json"]["schema"]["$ref"];
    assert_eq!(kept.pointer(&reference.as_str().unwrap()[1..]), Some(&json!({"title": "Pet"})));
    assert!(workspace.read("c/opencollection.yml").contains("- resources\n") && workspace.has("c/_resources/Add.yml"));
}

#[tokio::test]
async fn a_folder_named_resources_that_holds_requests_is_not_ignored() {
    let workspace =
        Workspace::new().yml_collection("c").file("c/resources/own.yml", crate::support::yml("GET", "http://h.test"));
    let (daemon, marker) = (Daemon::start(&workspace).await, workspace.read("c/opencollection.yml"));
    let source = describe("http://h.test", json!({"get": {}})).to_string();
    let imported = daemon.call("bruno_import", json!({"source": source, "collection_path": "c"})).await;
    assert_eq!(
        (&imported["openapi_path"], workspace.read("c/opencollection.yml")),
        (&json!("resources/spec/c.json"), marker)
    );
}

#[tokio::test]
async fn examples_relative_token_urls_and_the_additions_of_3_2_are_carried_over() {
    let examples = json!({"application/json": {"examples": {"rex": {"dataValue": {"name": "Rex"}}}}});
    let form = json!({"application/x-www-form-urlencoded": {"example": {"term": "a b"}}});
    let mut description = describe(
        "http://h.test/v2",
        json!({
            "query": {"summary": "Find", "security": [{"o": []}], "responses": {"200": {"content": examples}}},
            "additionalOperations": {"COPY": {"summary": "Copy", "parameters": [{"name": "q", "in": "querystring", "required": true, "content": form}]}},
        }),
    );
    description["servers"].as_array_mut().unwrap().push(json!({"url": "http://other.test"}));
    description["components"] =
        json!({"securitySchemes": {"o": {"type": "oauth2", "flows": {"password": {"tokenUrl": "/token"}}}}});
    let workspace = Workspace::new();
    let daemon = Daemon::start(&workspace).await;
    for format in ["yml", "bru"] {
        daemon.call("bruno_import", json!({"source": description.to_string(), "name": format, "format": format})).await;
        let get = async |name: &str| {
            let arguments = json!({"collection_path": format, "item_pathname": format!("{name}.{format}")});
            daemon.call("bruno_get_request", arguments).await["definition"].take()
        };
        let (find, copy) = (get("Find").await, get("Copy").await);
        assert_eq!((&find["request"]["method"], &copy["request"]["method"]), (&json!("QUERY"), &json!("COPY")));
        assert_eq!(copy["request"]["url"], "{{baseUrl}}/pets?term=a%20b");
        assert_eq!(find["examples"][0]["response"]["body"]["content"], "{\n  \"name\": \"Rex\"\n}");
        assert_eq!(find["request"]["auth"]["oauth2"]["accessTokenUrl"], "{{oTokenUrl}}");
        assert!(workspace.read(&format!("{format}/environments/h.test.{format}")).contains("http://h.test/token"));
    }
}
