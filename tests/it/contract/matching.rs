//! Which operation a request belongs to, and which requests are checked at all.

use super::*;

#[tokio::test]
async fn a_request_matches_by_its_method_and_its_path_below_a_base_path() {
    let api = Api::start().await;
    let operation = json!({"responses": {"200": {}}});
    let paths = json!({
        "/": {"get": operation},
        "/pets/{id}": {"get": operation, "delete": operation},
        "/pets/{id}.{format}": {"get": operation},
        "/pets/mine": {"get": operation},
        "/{kind}/7/toys": {"get": operation},
        "/pets/{id}/toys": {"get": operation},
        "/café": {"get": operation},
        "/files": {"servers": [{"url": "/upload"}], "post": operation},
        "/report?mode=short": {"get": operation},
        "/report?mode=long": {"get": operation},
        "/shared": {"$ref": "#/paths/~1pets~1mine", "put": operation},
    });
    let mut description = describe("3.0.3", paths);
    description["servers"] = json!([
        {"url": "https://shop.invalid/api/{version}/", "variables": {"version": {"default": "v2", "enum": ["v1", "v2"]}}},
        {"url": "/tenants/{tenant}", "variables": {"tenant": {"default": "demo"}}},
    ]);
    let requests = [
        ("GET", "/api/v2", Some("GET /")),
        ("GET", "/api/v2/pets/7?full=1", Some("GET /pets/{id}")),
        ("GET", "/api/v1/pets/a%2Fb/", Some("GET /pets/{id}")),
        ("GET", "/tenants/acme/pets/mine", Some("GET /pets/mine")),
        ("DELETE", "/api/v2/pets/mine", Some("DELETE /pets/{id}")),
        ("GET", "/api/v2/pets/7.json", Some("GET /pets/{id}.{format}")),
        ("GET", "/api/v2/pets/7/toys", Some("GET /pets/{id}/toys")),
        ("GET", "/api/v2/café", Some("GET /café")),
        ("POST", "/upload/files", Some("POST /files")),
        ("GET", "/pets/7", None),
        ("PUT", "/api/v2/pets/7", None),
        ("GET", "/api/v3/pets/7", None),
        ("GET", "/api/v2/pets//toys", None),
        ("GET", "/api/v2/report?a=1&mode=long", Some("GET /report?mode=long")),
        ("GET", "/api/v2/shared", Some("GET /shared")),
        ("PUT", "/api/v2/shared", Some("PUT /shared")),
    ];
    let workspace = Workspace::new().bru_collection("c").file("c/api.json", description.to_string());
    for (seq, (method, path, _)) in (1..).zip(requests) {
        workspace.write(&format!("c/{seq}.bru"), bru(method, &api.url(path)).named("request", seq));
    }
    let reply = run(&Daemon::start(&workspace).await, json!({"max_body_bytes": 0})).await;
    for (index, (_, path, operation)) in requests.into_iter().enumerate() {
        let result = &reply["results"][index];
        assert_eq!(result["contract"]["operation"].as_str(), operation, "{path}");
        assert_eq!(
            (&result["status"], warnings(result).len()),
            (&json!("passed"), operation.is_none().into()),
            "{path}"
        );
    }
    let expected = "`GET /pets/7` matches no operation of the description, so it is not checked; it lacks the server's \
                    base path `/api/v2`";
    assert_eq!(warnings(&reply["results"][9]), [expected]);
}

#[tokio::test]
async fn what_was_sent_and_received_counts_whatever_scripts_do() {
    let (_api, workspace) = pet_shop().await;
    let socket = SocketServer::start().await;
    let rewritten = bru("GET", "{{baseUrl}}/health")
        .block("script:pre-request", "await bru.runRequest('bad'); req.setUrl('{{baseUrl}}/pets/2');")
        .block("script:post-response", "res.setBody({weight: 1});");
    workspace.write("c/rewritten.bru", rewritten);
    workspace.write(
        "c/skipped.bru",
        bru("DELETE", "{{baseUrl}}/pets/1").block("script:pre-request", "bru.runner.skipRequest();"),
    );
    let url = socket.url("/pets/1");
    workspace.write("c/socket.bru", format!("meta {{\n  name: socket\n  type: ws\n}}\n\nws {{\n  url: {url}\n}}\n"));

    let paths = ["rewritten.bru", "skipped.bru", "socket.bru"];
    let reply = run(&Daemon::start(&workspace).await, json!({"paths": paths})).await;
    assert_eq!(violations(&reply["results"][0]), [r#"schema /weight: "<heavy>" is not an integer"#]);
    assert_eq!(reply["summary"]["contract"], json!({"checked": 1, "violated": 1}));
    assert_eq!(reply["coverage"]["operations"], json!({"total": 2, "covered": 1}));
    assert_eq!((&reply["results"][2]["status"], warnings(&reply["results"][2])), (&json!("passed"), vec![]));
}
