//! The rules about a response's status, media type, headers and body, and the warning about a request's body.

use super::*;

const JSON: &str = "application/json";

#[tokio::test]
async fn a_status_is_listed_by_code_then_by_range_then_as_default() {
    let needs = |name: &str| content(JSON, json!({"required": [name]}));
    let all = json!({"default": needs("default"), "4XX": needs("range"), "404": needs("code")});
    let cases = vec![
        Case::new(all.clone(), 404, "{}", &["schema /code: the required property is missing"]),
        Case::new(all.clone(), 418, "{}", &["schema /range: the required property is missing"]),
        Case::new(all, 500, "{}", &["schema /default: the required property is missing"]),
        Case::new(
            json!({"200": {}, "4xx": {}}),
            503,
            "{}",
            &["status: the status 503 is not among those listed (200, 4XX)"],
        ),
        Case::new(json!({}), 200, "{}", &[]).warns("lists no responses"),
        // The redirect is what the operation describes. Its target answers for another operation.
        Case::new(json!({"302": {}}), 302, "", &[]).headers(&[("location", "/3")]).warns("only its status is checked"),
        Case::new(
            json!({"201": {}}),
            302,
            "",
            &["status: the status 503 is not among those listed (201), after a redirect to `/3`"],
        )
        .headers(&[("location", "/3")]),
    ];
    judge(describe("3.1.0", json!({})), cases).await;
}

#[tokio::test]
async fn a_media_type_must_be_listed_for_its_status() {
    let typed = |described: &str, actual, body, expected| {
        let responses = json!({"200": content(described, json!({"type": "object"}))});
        Case::new(responses, 200, body, expected).headers(&[("content-type", actual)])
    };
    let both =
        json!({"200": {"content": {"*/*": {"schema": {"type": "string"}}, JSON: {"schema": {"type": "array"}}}}});
    let cases = vec![
        typed("application/json; charset=utf-8", "Application/JSON;charset=ISO-8859-1", "{}", &[]),
        typed("*/*", "text/html", "<p>", &[]).warns("the body is not sent as JSON"),
        typed("image/*", "image/gif", "GIF89a", &[]),
        typed("application/x-ndjson", "application/x-ndjson", "{}\n{}\n", &[]),
        typed("*/*", "application/problem+json", "[]", &["schema : the array is not an object"]),
        typed(JSON, "text/html", "<p>", &["content_type: the media type `text/html` is not `application/json`"]),
        typed("image/*", JSON, "{}", &["content_type: the media type `application/json` is not `image/*`"]),
        typed(JSON, JSON, "{}", &["content_type: there is no `Content-Type`, and `application/json` is described"])
            .headers(&[]),
        Case::new(both, 200, "[]", &[]),
        Case::new(json!({"200": {}}), 200, "not JSON", &[]),
    ];
    judge(describe("3.0.3", json!({})), cases).await;
}

#[tokio::test]
async fn a_header_is_read_as_the_type_that_its_schema_has() {
    let with = |schema: Value, headers, expected| {
        let described =
            json!({"X-Limit": {"required": true, "schema": schema}, "X-Spare": {"schema": {"type": "integer"}}});
        Case::new(json!({"200": {"headers": described}}), 200, "", expected).headers(headers)
    };
    let (integer, list) =
        (json!({"type": "integer", "maximum": 99}), json!({"type": "array", "items": {"type": "integer"}}));
    let cases = vec![
        with(integer.clone(), &[("x-limit", "42")], &[]),
        with(json!({"type": "string", "maxLength": 2}), &[("x-limit", "42")], &[]),
        with(json!({"type": "boolean"}), &[("x-limit", "true")], &[]),
        with(list.clone(), &[("x-limit", "1, 2"), ("x-limit", "3")], &[]),
        with(json!({"type": "object", "required": ["a"]}), &[("x-limit", "a=1,b=2")], &[]),
        with(integer.clone(), &[], &["header: the header `X-Limit` is required, and is missing"]),
        with(integer.clone(), &[("x-limit", "many")], &["header: the header `X-Limit` is not an integer"]),
        with(integer.clone(), &[("x-limit", "100")], &["header: the header `X-Limit` is greater than 99"]),
        with(integer, &[("x-limit", "1"), ("x-spare", "x")], &["header: the header `X-Spare` is not an integer"]),
        with(list, &[("x-limit", "1,b")], &["header: a part of the header `X-Limit` is not an integer"]),
    ];
    judge(describe("3.0.3", json!({})), cases).await;
}

#[tokio::test]
async fn a_described_body_must_be_there_and_must_parse() {
    let object = || json!({"type": "object"});
    let cases = vec![
        Case::of_schema(object(), "", &["body: the body is empty, and one is described for the status 200"]),
        Case::of_schema(
            object(),
            r#"{"id": 1"#,
            &["body: the body is not valid JSON: EOF while parsing an object at line 1 column 8"],
        ),
        Case::of_schema(object(), "\u{feff}{}\r\n", &[]),
        Case::of_schema(json!({"type": "string", "format": "binary"}), "{}", &[]),
        Case { method: "HEAD", ..Case::of_schema(object(), "", &[]) },
        Case::new(json!({"204": content(JSON, object())}), 204, "", &[]),
        Case::new(json!({"304": content(JSON, object())}), 304, "", &[]),
    ];
    judge(describe("3.0.3", json!({})), cases).await;
}

#[tokio::test]
async fn swagger_has_the_same_rules() {
    let gives = |schema: Value, body, expected| Case::new(json!({"200": {"schema": schema}}), 200, body, expected);
    let pet = || json!({"$ref": "#/definitions/Pet"});
    let counted = json!({"200": {"headers": {"X-Total": {"type": "integer", "format": "int64"}}}});
    let ids = json!({"type": "array", "items": {"type": "integer"}, "collectionFormat": "pipes"});
    let cases = vec![
        Case::new(json!({"200": {"headers": {"X-Ids": ids}}}), 200, "", &[]).headers(&[("x-ids", "1|2")]),
        Case::new(counted.clone(), 200, "", &["header: the header `X-Total` is not an integer"])
            .headers(&[("x-total", "1"), ("x-total", "all")]),
        Case::new(json!({"200": {"$ref": "#/definitions/Cat"}}), 200, "1", &[])
            .warns("`#/definitions/Cat` is a schema where a response belongs"),
        gives(json!({"type": "string", "x-nullable": true}), "null", &[]),
        gives(json!({"type": "string"}), "null", &["schema : null is not a string"]),
        gives(json!({"type": "file"}), "[]", &[]),
        gives(pet(), r#"{"kind": "Cat", "lives": 9}"#, &[]),
        gives(pet(), r#"{"kind": "Cat"}"#, &["schema /lives: the required property is missing"]),
        gives(pet(), "<p>", &["content_type: the media type `text/html` is not `application/json`"])
            .headers(&[("content-type", "text/html")]),
        Case::new(counted, 200, "", &["header: the header `X-Total` is not an integer"]).headers(&[("x-total", "all")]),
    ];
    let definitions = json!({"Pet": {"discriminator": "kind"}, "Cat": {"allOf": [pet(), {"required": ["lives"]}]}});
    judge(json!({"swagger": "2.0", "produces": [JSON], "definitions": definitions}), cases).await;
}

#[tokio::test]
async fn a_result_keeps_twenty_violations_of_a_body_that_is_longer_than_any_reply() {
    // One long item makes the body long, because very many items would reach the time limit on a busy machine.
    let body = [vec!["x".to_owned(); 999], vec!["x".repeat(400_000)]].concat();
    let api = Api::with(Router::new().route("/ids", any(async move || axum::Json(body)))).await;
    let ids = content(JSON, json!({"items": {"type": "integer"}}));
    let workspace = Workspace::new()
        .yml_collection("c")
        .file("c/ids.yml", yml("GET", &api.url("/ids")))
        .file("c/api.json", describe("3.1.0", json!({"/ids": {"get": {"responses": {"200": ids}}}})).to_string());
    let result = &run(&Daemon::start(&workspace).await, json!({})).await["results"][0];
    let expected = Vec::from_iter((0..20).map(|index| format!(r#"schema /{index}: "x" is not an integer"#)));
    assert_eq!((violations(result), &result["contract"]["more_violations"]), (expected, &json!(980)));
}

#[tokio::test]
async fn a_request_body_that_breaks_its_schema_is_a_warning_if_it_is_accepted() {
    let api = Api::with(Router::new().route("/pets/strict", any(async || StatusCode::BAD_REQUEST))).await;
    let properties = json!({"id": {"readOnly": true}, "age": {"type": "integer"}, "pin": {"writeOnly": true}});
    let body = content(JSON, json!({"required": ["id", "pin"], "properties": properties}));
    let paths = json!({"/pets/{kind}": {"post": {"requestBody": body, "responses": {"default": {}}}}});
    let workspace = Workspace::new().bru_collection("c").file("c/api.json", describe("3.0.3", paths).to_string());
    let requests = [("lax", r#"{"pin": 1}"#), ("lax", r#"{"pin": 1, "age": "3"}"#), ("strict", r#"{"age": "3"}"#)];
    for (seq, (kind, body)) in (1..).zip(requests) {
        let request = bru("POST", &api.url(&format!("/pets/{kind}"))).named("save", seq).body("json", body);
        workspace.write(&format!("c/{seq}.bru"), request);
    }
    let reply = run(&Daemon::start(&workspace).await, json!({})).await;
    let warning = "the server answered 200 to a request whose body breaks its schema: /age is not an integer";
    assert_eq!([0, 1, 2].map(|index| warnings(&reply["results"][index])), [vec![], vec![warning], vec![]]);
    assert_eq!(reply["status"], "passed");
}
