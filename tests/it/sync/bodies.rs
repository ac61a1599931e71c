//! JSON bodies and forms.

use super::*;

fn taking(media_type: &str, schema: Value) -> Value {
    let body = json!({"required": true, "content": {media_type: {"schema": schema}}});
    describe(json!({"/pets": {"post": {"summary": "Add", "requestBody": body}}}))
}

fn object(required: &[&str], properties: Value) -> Value {
    json!({"type": "object", "required": required, "properties": properties})
}

fn text(example: &str) -> Value {
    json!({"type": "string", "example": example})
}

fn versions() -> [Value; 2] {
    let old = object(
        &["name"],
        json!({
            "name": text("Rex"), "nick": text("R"), "note": text("none"), "size": {"enum": ["s", "m", "l"]},
            "age": text("3"), "toys": {"type": "array", "items": object(&[], json!({"id": {"type": "integer"}}))},
        }),
    );
    let new = object(
        &["name", "kind"],
        json!({
            "name": text("Tom"), "kind": text("dog"), "spare": text("x"), "size": {"enum": ["s", "m"]},
            "age": {"type": "integer", "example": 3},
            "toys": {"type": "array", "items": object(&["shop"], json!({"id": {"type": "integer"}, "shop": text("a")}))},
        }),
    );
    [old, new].map(|schema| taking("application/json", schema))
}

#[tokio::test]
async fn an_untouched_body_becomes_what_an_import_would_write() {
    let [old, new] = versions();
    for format in FORMATS {
        let (shop, fresh) = (Imported::from(&old, format).await, Imported::from(&new, format).await);
        shop.assert_reviews(&shop.sync(&new).await, &[]);
        let body = |request: Value| serde_json::from_str::<Value>(request["body"]["json"].as_str().unwrap()).unwrap();
        assert_eq!(body(shop.request("Add").await), body(fresh.request("Add").await));
    }
}

#[tokio::test]
async fn an_edited_body_keeps_its_values_comments_and_layout() {
    let before = r#"{
    // Ask the pets team.
    "nick": "R",
    "note": "mine",
    "size": "l",
    "age": "{{age}}",
    "toys": [{"id": {{toy}}}, {"id": 1.0, "shop": "b"}] // two
}"#;
    let after = r#"{
    // Ask the pets team.
    "note": "mine",
    "size": "l",
    "age": "{{age}}",
    "toys": [{"id": {{toy}}, "shop": "a"}, {"id": 1.0, "shop": "b"}], // two
    "kind": "dog"
}"#;
    let [old, new] = versions();
    for format in FORMATS {
        let shop = Imported::from(&old, format).await;
        shop.edit("Add", json!({"request.body.json": before})).await;
        shop.create("whole", json!({"method": "POST", "url": "{{baseUrl}}/pets", "body": {"json": "{{pet}}"}})).await;
        // A file from Windows keeps its line breaks.
        let file = format!("c/{}", shop.file("Add"));
        shop.workspace.write(&file, shop.workspace.read(&file).replace('\n', "\r\n"));

        let synced = shop.sync(&new).await;
        assert_eq!(shop.request("Add").await["body"]["json"].as_str().unwrap().replace('\r', ""), after);
        assert!(!shop.workspace.read(&file).replace("\r\n", "").contains('\n'));
        shop.assert_reviews(
            &synced,
            &[
                ("sends `note`, which the body no longer has", "\"note\""),
                ("`size` in the body is not", "\"size\""),
                ("sends `age` as a string", "\"age\""),
                ("updated by hand", "{{pet}}"),
            ],
        );
    }
}

#[tokio::test]
async fn a_body_gains_the_required_keys_of_its_own_branch() {
    let version = |cat: &[&str], dog: &[&str]| {
        let cat = object(cat, json!({"kind": {"enum": ["cat"]}, "lives": {"type": "integer", "example": 9}}));
        let dog = object(dog, json!({"kind": {"enum": ["dog"]}, "trick": text("sit")}));
        taking("application/json", json!({"oneOf": [cat, dog]}))
    };
    let shop = Imported::from(&version(&["kind"], &["kind"]), "yml").await;
    shop.edit("Add", json!({"request.body.json": r#"{"kind": "dog"}"#})).await;
    let synced = shop.sync(&version(&["kind", "lives"], &["kind", "trick"])).await;
    assert_eq!(shop.request("Add").await["body"]["json"], r#"{"kind": "dog", "trick": "sit"}"#);
    shop.assert_reviews(&synced, &[]);
}

#[tokio::test]
async fn form_fields_are_merged_like_parameters() {
    let old = object(&[], json!({"gone": text("1"), "size": text("s")}));
    let new =
        object(&["kind"], json!({"size": {"type": "string", "enum": ["s"]}, "kind": text("dog"), "spare": text("x")}));
    for (media_type, table) in
        [("application/x-www-form-urlencoded", "formUrlEncoded"), ("multipart/form-data", "multipartForm")]
    {
        for format in FORMATS {
            let shop = Imported::from(&taking(media_type, old.clone()), format).await;
            shop.edit("Add", json!({format!("request.body.{table}[1].value"): "xl"})).await;
            let synced = shop.sync(&taking(media_type, new.clone())).await;
            assert_eq!(rows(&shop.request("Add").await["body"][table]), "kind=dog size=xl ~spare=x");
            shop.assert_reviews(&synced, &[("the value of the form field `size`", "size")]);
        }
    }
}

#[tokio::test]
async fn another_media_type_replaces_only_an_untouched_body() {
    let schema = object(&["name"], json!({"name": text("Rex")}));
    for format in FORMATS {
        let shop = Imported::from(&taking("application/json", schema.clone()), format).await;
        shop.create("own", json!({"method": "POST", "url": "{{baseUrl}}/pets", "body": {"json": "[\"mine\"]"}})).await;
        let synced = shop.sync(&taking("application/x-www-form-urlencoded", schema.clone())).await;
        let body = shop.request("Add").await["body"].take();
        assert_eq!((&body["mode"], &*rows(&body["formUrlEncoded"])), (&json!("formUrlEncoded"), "name=Rex"));
        shop.assert_reviews(&synced, &[("a kind of body that the operation no longer takes", "mine")]);
    }
}

#[tokio::test]
async fn a_body_with_the_imported_values_keeps_its_comments() {
    let version = |name: &str, count: u8| {
        let tags = json!({"type": "array", "items": text("a"), "minItems": count});
        let cat = object(&["name"], json!({"name": text(name), "tags": tags}));
        taking("application/json", json!({"oneOf": [cat, object(&["trick"], json!({}))]}))
    };
    let shop = Imported::from(&version("Rex", 1), "yml").await;
    let body = "{\n  // Ask the pets team.\n  \"name\": \"Rex\", \"tags\": [\"a\" /* one */]\n}";
    shop.edit("Add", json!({"request.body.json": body})).await;
    let synced = shop.sync(&version("Tom", 2)).await;
    assert_eq!(shop.request("Add").await["body"]["json"], body.replace("Rex", "Tom"));
    shop.assert_reviews(&synced, &[("`tags` in the body has fewer items", "/* one */")]);
}

#[tokio::test]
async fn a_first_sync_merges_a_body_or_lists_it() {
    let with_body = |body: &str| {
        let head =
            "info: {name: own, type: http}\nhttp:\n  method: POST\n  url: '{{baseUrl}}/pets'\n  body:\n    type: json";
        format!("{head}\n    data: {}\nsettings:\n  timeout: 0\n  encodeUrl: true\n", json!(body))
    };
    let workspace = Workspace::new()
        .yml_collection("c")
        .file("c/whole.yml", with_body("{ {{common}}, \"a\": 1 }"))
        .file("c/comma.yml", with_body("{\"a\": [1,]}"))
        .file("c/quoted.yml", with_body("{\n  \"name\": \"a\",\n  \"size\": \"l\"\n}"));
    let shop = Imported { daemon: Daemon::start(&workspace).await, workspace, format: "yml" };
    let schema = object(&["name"], json!({"name": text("Rex"), "size": {"enum": ["s"]}}));
    let synced = shop.sync(&taking("application/json", schema)).await;
    assert_eq!(shop.request("comma").await["body"]["json"], r#"{"a": [1,], "name": "Rex"}"#);
    shop.assert_reviews(&synced, &[("updated by hand", "{{common}}"), ("`size` in the body is not", "size")]);
}

#[tokio::test]
async fn a_required_property_that_is_no_longer_read_only_is_added() {
    let version = |is_read_only: bool| {
        taking("application/json", object(&["id"], json!({"id": {"type": "integer", "readOnly": is_read_only}})))
    };
    let shop = Imported::from(&version(true), "yml").await;
    shop.edit("Add", json!({"request.body.json": r#"{"mine": 2}"#})).await;
    shop.sync(&version(false)).await;
    assert_eq!(shop.request("Add").await["body"]["json"], r#"{"mine": 2, "id": 1}"#);
}
