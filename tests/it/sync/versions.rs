//! Swagger 2, a move to a newer version of OpenAPI, and files as Windows saves them.

use super::*;

fn swagger(path: &str, required: &[&str]) -> Value {
    let age = json!({"type": "integer", "minimum": 0, "exclusiveMinimum": true});
    let pet = json!({"required": required, "properties": {"age": age, "nick": {"type": "string", "x-nullable": true}}});
    let schema = json!({"$ref": "#/definitions/Pet"});
    let parameters = json!([
        {"in": "query", "name": "shop", "required": true, "type": "integer"},
        {"in": "body", "name": "pet", "required": true, "schema": schema},
    ]);
    let operation = json!({"operationId": "Add", "parameters": parameters, "responses": {"200": {"schema": schema}}});
    json!({
        "swagger": "2.0", "info": {"title": "Shop"}, "host": "shop.test", "basePath": "/v1", "schemes": ["http"],
        "paths": {path: {"post": operation}}, "definitions": {"Pet": pet},
    })
}

fn openapi(version: &str, properties: Value) -> Value {
    let mut pet = content(json!({"properties": properties}));
    pet["required"] = true.into();
    let parameters = json!([{"in": "query", "name": "shop", "required": true, "schema": {"type": "integer"}}]);
    let operation =
        json!({"operationId": "Add", "parameters": parameters, "requestBody": pet, "responses": {"200": pet}});
    let mut description = describe(json!({"/pets": {"post": operation}}));
    description["openapi"] = version.into();
    description
}

#[tokio::test]
async fn swagger_is_synced_into_files_with_a_byte_order_mark_and_crlf() {
    for format in FORMATS {
        let shop = Imported::from(&swagger("/pets", &[]), format).await;
        shop.edit("Add", json!({"request.body.json": "{\n  \"age\": 4\n}"})).await;
        let from_windows = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let file = format!("c/{}", shop.file("Add"));
        for file in [&file, KEPT] {
            shop.workspace.write(file, from_windows(shop.workspace.read(file)));
        }
        shop.workspace.write("new.json", from_windows(format!("{:#}", swagger("/animals", &["nick"]))));

        shop.daemon.call("bruno_sync_openapi", json!({"collection_path": "c", "source_path": "new.json"})).await;
        let request = shop.request("Add").await;
        assert_eq!(request["url"], "{{baseUrl}}/animals?shop=1");
        assert_eq!(
            request["body"]["json"].as_str().unwrap().replace('\r', ""),
            "{\n  \"age\": 4,\n  \"nick\": \"string\"\n}"
        );
        let text = shop.workspace.read(&file);
        assert!(text.starts_with('\u{feff}') && !text.replace("\r\n", "").contains('\n'), "{text:?}");
    }
}

#[tokio::test]
async fn the_same_api_in_a_newer_version_of_openapi_changes_nothing() {
    let age = json!({"type": "integer", "minimum": 0, "exclusiveMinimum": true});
    let v3_0 = openapi("3.0.3", json!({"age": age, "nick": {"type": "string", "nullable": true}}));
    let v3_1 = openapi(
        "3.1.0",
        json!({"age": {"type": "integer", "exclusiveMinimum": 0}, "nick": {"type": ["string", "null"]}}),
    );
    let v2 = swagger("/pets", &[]);
    for (old, new) in [(&v2, &v3_0), (&v2, &v3_1), (&v3_0, &v3_1)] {
        let synced = Imported::from(old, "yml").await.sync(new).await;
        assert!(synced["changed"] == json!([]) && synced["diff"] == "" && synced["warnings"].is_null(), "{synced:#}");
    }
}
