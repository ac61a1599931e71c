//! Runs that are held to an OpenAPI description.

mod descriptions;
mod matching;
mod reports;
mod rules;
mod schemas;

use axum::Router;
use axum::extract::Path;
use axum::response::IntoResponse;
use axum::routing::any;
use http::{HeaderName, StatusCode};

use crate::support::*;

/// One operation, the server's answer to it, and the violations that are expected, as [`violations`] writes them.
#[derive(Clone)]
struct Case {
    method: &'static str,
    responses: Value,
    status: u16,
    headers: Vec<(&'static str, &'static str)>,
    body: String,
    expected: Vec<&'static str>,
    warning: Option<&'static str>,
}

impl Case {
    /// The server answers with `status` and a JSON `body`.
    fn new(responses: Value, status: u16, body: &str, expected: &[&'static str]) -> Self {
        let headers = vec![("content-type", "application/json")];
        Self { method: "GET", responses, status, headers, body: body.into(), expected: expected.into(), warning: None }
    }

    fn of_schema(schema: Value, body: &str, expected: &[&'static str]) -> Self {
        Self::new(json!({"200": content("application/json", schema)}), 200, body, expected)
    }

    fn headers(self, headers: &[(&'static str, &'static str)]) -> Self {
        Self { headers: headers.into(), ..self }
    }

    /// Expects one warning, which holds `text`.
    fn warns(self, text: &'static str) -> Self {
        Self { warning: Some(text), ..self }
    }
}

fn content(media_type: &str, schema: Value) -> Value {
    json!({"content": {media_type: {"schema": schema}}})
}

fn named(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

fn describe(version: &str, paths: Value) -> Value {
    json!({"openapi": version, "info": {"title": "Shop", "version": "1"}, "paths": paths})
}

/// Returns a line such as `schema /id: "7" is not an integer` for each violation.
fn violations(result: &Value) -> Vec<String> {
    let line = |each: &Value| {
        let pointer = each["pointer"].as_str().map(|pointer| format!(" {pointer}")).unwrap_or_default();
        format!("{}{pointer}: {}", each["rule"].as_str().unwrap(), each["message"].as_str().unwrap())
    };
    result["contract"]["violations"].as_array().expect("the result has a contract").iter().map(line).collect()
}

fn warnings(result: &Value) -> Vec<&str> {
    result["warnings"].as_array().into_iter().flatten().map(|warning| warning.as_str().unwrap()).collect()
}

/// Runs the collection `c` with its `api.json`, unless `arguments` say otherwise.
async fn run(daemon: &Daemon, arguments: Value) -> Value {
    let mut all = json!({"collection_path": "c", "openapi": "api.json", "detail": "full"});
    all.as_object_mut().unwrap().extend(arguments.as_object().unwrap().clone());
    daemon.call("bruno_run_collection", all).await
}

/// Serves the cases, runs a request for each under `description`, which gains their paths, and checks each verdict.
async fn judge(mut description: Value, cases: Vec<Case>) -> Value {
    let served = cases.clone();
    let answer = move |Path(index): Path<usize>| {
        let Case { status, headers, body, .. } = served[index].clone();
        let mut response = (StatusCode::from_u16(status).unwrap(), axum::body::Body::from(body)).into_response();
        for (name, value) in headers {
            response.headers_mut().append(HeaderName::from_static(name), value.parse().unwrap());
        }
        async { response }
    };
    let api = Api::with(Router::new().route("/{index}", any(answer))).await;
    let workspace = Workspace::new().bru_collection("c");
    for (index, case) in cases.iter().enumerate() {
        description["paths"][format!("/{index}")][case.method.to_lowercase()] = json!({"responses": case.responses});
        let request = bru(case.method, &api.url(&format!("/{index}"))).named("case", index as u32 + 1);
        workspace.write(&format!("c/{index}.bru"), request);
    }
    workspace.write("c/api.json", description.to_string());

    let daemon = Daemon::start_with(&workspace, &[("BRUNO_MAX_REPLY_BYTES", "1000000")]).await;
    let reply = run(&daemon, json!({"max_body_bytes": 0})).await;
    let mut wrong = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        let result = &reply["results"][index];
        let is_warned_right = match (case.warning, &warnings(result)[..]) {
            (Some(expected), [warning]) => warning.contains(expected),
            (expected, found) => expected.is_none() && found.is_empty(),
        };
        let status = if case.expected.is_empty() { "passed" } else { "failed" };
        if violations(result) != case.expected || result["status"] != status || !is_warned_right {
            let (found, warned) = (violations(result), warnings(result));
            wrong.push(format!(
                "{:.300} with {:.100} gave {found:#?} and {warned:?}",
                case.responses.to_string(),
                case.body
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
    reply
}

/// The collection `c` has the requests `good`, `bad`, which has one violation, and `stray`, which matches nothing.
async fn pet_shop() -> (Api, Workspace) {
    let routes = Router::new()
        .route("/pets/1", any(async || axum::Json(json!({"weight": 4}))))
        .route("/pets/2", any(async || axum::Json(json!({"weight": "<heavy>"}))))
        .route("/openapi.json", any(async || axum::Json(pet_description("integer"))))
        .route("/docs", any(async || "\n<!DOCTYPE html>\n<html><p>a: b: c</p></html>"))
        .route("/gone.json", any(async || StatusCode::NOT_FOUND));
    let api = Api::with(routes).await;
    let workspace = Workspace::new()
        .bru_collection("c")
        .file("c/collection.bru", format!("vars:pre-request {{\n  baseUrl: {}\n}}\n", api.url("")))
        .file("c/api.json", pet_description("integer").to_string());
    for (seq, (name, path)) in (1..).zip([("good", "/pets/1"), ("bad", "/pets/2"), ("stray", "/health")]) {
        let request = bru("GET", &format!("{{{{baseUrl}}}}{path}")).named(name, seq);
        workspace.write(&format!("c/{name}.bru"), request.block("assert", "res.status: eq 200"));
    }
    (api, workspace)
}

fn pet_description(weight: &str) -> Value {
    let pet = content("application/json", json!({"properties": {"weight": {"type": weight}}}));
    let operations = json!({
        "get": {"responses": {"200": pet, "4XX": {}, "default": {}}},
        "delete": {"responses": {"204": {}, "404": {}}},
    });
    describe("3.0.3", json!({"/pets/{id}": operations}))
}

fn targets(api: &Api) -> Vec<String> {
    api.hits().into_iter().map(|hit| hit.target).collect()
}
