//! Which changes are listed, and which of them are breaking.

use super::*;

#[tokio::test]
async fn each_change_is_named_and_judged() {
    let property = |schema: Value| content(json!({"type": "object", "properties": {"v": schema}}));
    let input = |schema: Value| json!({"requestBody": property(schema)});
    let output = |schema: Value| json!({"responses": {"200": property(schema)}});
    let query = |is_required: bool| json!({"parameters": [{"in": "query", "name": "q", "required": is_required}]});
    let [string, integer, number] = ["string", "integer", "number"].map(|kind| json!({"type": kind}));
    let (a, b) = (json!({"properties": {"a": string}}), json!({"properties": {"b": string}}));
    let tree = json!({"$ref": "#/components/schemas/Tree"});
    let cases = [
        (json!({}), query(true), "! the query parameter `q` is new and required"),
        (json!({}), query(false), "the query parameter `q` is new and optional"),
        (query(false), query(true), "! the query parameter `q` is now required"),
        (query(true), json!({}), "the query parameter `q` is gone"),
        (json!({}), json!({"security": [{"key": []}]}), "! the operation now takes `key`"),
        (input(json!({"enum": [1, 2]})), input(json!({"enum": [1]})), "! `v` in the body can no longer be 2"),
        (input(json!({"enum": [1]})), input(json!({"enum": [1, 2]})), "`v` in the body can now be 2"),
        (input(json!({"maxLength": 9})), input(json!({"maxLength": 5})), "! `v` in the body now has the `maxLength` 5"),
        (input(json!({"minItems": 2})), input(json!({"minItems": 1})), "`v` in the body now has the `minItems` 1"),
        (input(number.clone()), input(integer.clone()), "! the type of `v` in the body changed from number to integer"),
        (input(integer.clone()), input(number), "the type of `v` in the body changed from integer to number"),
        (
            input(a.clone()),
            input(json!({"allOf": [a, {"required": ["a"]}]})),
            "! the body now requires the property `v.a`",
        ),
        (output(integer), output(string.clone()), "! the type of `v` in the response changed from integer to string"),
        (
            output(json!({"items": a})),
            output(json!({"items": {"type": "object"}})),
            "! the response lost the property `v[].a`",
        ),
        (output(a.clone()), output(json!({"allOf": [a, b]})), "the response gained the property `v.b`"),
        (output(tree.clone()), output(tree), "! the response lost the property `v.girth`"),
        (
            input(json!({"type": "number", "exclusiveMinimum": 0})),
            input(json!({"minimum": 0})),
            "`v` in the body now has the `minimum` 0",
        ),
        (
            input(json!({"maxLength": 9})),
            input(json!({"allOf": [{"maxLength": 9}, {"maxLength": 8}]})),
            "! `v` in the body now has the `maxLength` 8",
        ),
        (
            input(json!({"enum": [1, 2]})),
            input(json!({"allOf": [{"enum": [1, 2]}, {"enum": [1]}]})),
            "! `v` in the body can no longer be 2",
        ),
        (
            input(string.clone()),
            input(json!({"oneOf": [{"type": "string", "format": "uuid"}, {"type": "string", "format": "email"}]})),
            "! `v` in the body must now fit one of several alternatives",
        ),
        (input(json!({"enum": [1, 2]})), input(json!({"oneOf": [{"const": 1}, {"const": 2}]})), ""),
        (
            input(json!({"required": ["id"], "properties": {"id": {"readOnly": true}}})),
            input(json!({"required": ["id"], "properties": {"id": {}}})),
            "! the body now requires the property `v.id`",
        ),
        (
            input(json!({"$ref": "#/components/schemas/Name"})),
            input(json!({"$ref": "#/components/schemas/Name", "maxLength": 7})),
            "",
        ),
        (
            json!({"requestBody": {"content": {"application/json": {}}}}),
            json!({"requestBody": {"content": {"image/*": {}}}}),
            "! the body can no longer be `application/json`",
        ),
        (
            json!({"responses": {"200": {"content": {"application/json": {}}}}}),
            json!({"responses": {"200": {"content": {"application/xml": {}}}}}),
            "! the response can no longer be `application/json`",
        ),
        (
            output(json!({"additionalProperties": {"type": "string", "nullable": true}})),
            output(json!({"additionalProperties": {"type": "integer"}})),
            "! the type of `v.*` in the response changed from string or null to integer",
        ),
        (output(json!({"oneOf": [a, b]})), output(json!({"oneOf": [b, a]})), ""),
        (output(json!({"type": "string", "nullable": true})), output(json!({"anyOf": [string, {"type": "null"}]})), ""),
        (json!({"summary": "Old", "description": "Old"}), json!({"summary": "New", "description": "New"}), ""),
    ];
    let version = |is_new: bool| {
        let operation = |(old, new, _): &(Value, Value, &str)| json!({"post": if is_new { new } else { old }});
        let mut description =
            describe(cases.iter().enumerate().map(|(at, case)| (format!("/{at}"), operation(case))).collect());
        let mut properties = json!({"children": {"items": {"$ref": "#/components/schemas/Tree"}}});
        if !is_new {
            properties["girth"] = json!({"type": "number"});
        }
        description["components"] = json!({"schemas": {"Tree": {"properties": properties}, "Name": string}});
        description
    };
    let synced = Imported::from(&version(false), "yml").await.sync(&version(true)).await;
    for (at, (_, _, expected)) in cases.iter().enumerate() {
        let changed =
            synced["changed"].as_array().unwrap().iter().filter(|each| each["operation"] == format!("POST /{at}"));
        let line = |change: &Value| {
            format!("{}{}", if change["breaking"] == true { "! " } else { "" }, change["message"].as_str().unwrap())
        };
        let lines = Vec::from_iter(changed.flat_map(|each| each["changes"].as_array().unwrap()).map(line));
        assert_eq!(lines.join("\n"), *expected);
    }
}

#[tokio::test]
async fn a_renamed_path_parameter_breaks_nothing_and_a_new_path_does() {
    let version = |paths: [&str; 2]| describe(json!({paths[0]: {"get": {}}, paths[1]: {"get": {"operationId": "b"}}}));
    let synced = Imported::from(&version(["/a/{id}", "/b"]), "yml").await.sync(&version(["/a/{key}", "/c"])).await;
    let changes = |at: usize| (&synced["changed"][at]["operation"], &synced["changed"][at]["changes"]);
    assert_eq!(changes(0), (&json!("GET /c"), &json!([{"message": "the path moved from `/b`", "breaking": true}])));
    let renamed = json!([{"message": "the path parameter `id` is now named `key`", "breaking": false}]);
    assert_eq!(changes(1), (&json!("GET /a/{key}"), &renamed));
}

#[tokio::test]
async fn a_long_result_is_cut_to_fit_and_counts_what_it_leaves_out() {
    let workspace = Workspace::new().yml_collection("c");
    let daemon = Daemon::start_with(&workspace, &[("BRUNO_MAX_REPLY_BYTES", "8000")]).await;
    let description = describe((0..300).map(|number| (format!("/{number}"), json!({"get": {}}))).collect());
    let synced = sync(&daemon, &description, json!({"dry_run": true})).await.unwrap();
    let shown = synced["added"].as_array().unwrap().len();
    assert!(shown > 10 && synced.to_string().len() <= 8000, "{synced}");
    assert_eq!(synced["omitted"], json!({"added": 300 - shown}));
}
