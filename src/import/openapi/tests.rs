use serde_json::{Value, json};

use super::*;
use crate::model::Request;
use crate::openapi::Origin;

fn imported(operation: &Value, schemas: &Value) -> (Request, Vec<String>) {
    let description = json!({
        "openapi": "3.1.0", "servers": [{"url": "http://h"}], "paths": {"/a/{id}/{name}.json": {"post": operation}}, "s": schemas,
    });
    let mut warnings = Warnings::default();
    let request =
        read(&Description::new(description, Origin::Text).unwrap(), &mut warnings).unwrap().top.requests.remove(0);
    (request, warnings.into_lines())
}

fn with_body(media_type: &str, schema: &Value) -> Value {
    json!({"requestBody": {"content": {media_type: {"schema": schema}}}})
}

fn sample(schema: &Value, schemas: &Value) -> Value {
    let body = imported(&with_body("application/json", schema), schemas).0.request.body;
    serde_json::from_str(&body.json.unwrap()).unwrap()
}

#[test]
fn a_sample_keeps_to_its_schema() {
    let schemas = json!({
        "Base": {"properties": {"id": {"type": "integer", "readOnly": true}, "a": {"type": "boolean"}}, "example": {"a": false}},
        "Node": {"required": ["all"], "properties": {"next": {"$ref": "#/s/Node"}, "all": {"items": {"$ref": "#/s/Node"}}}},
        "Loop": {"$ref": "#/s/Loop"},
    });
    for (schema, expected) in [
        (json!({"type": "integer", "minimum": 10, "exclusiveMinimum": true, "multipleOf": 5}), json!(15)),
        (json!({"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}), json!(0.5)),
        (json!({"type": "integer", "maximum": -3}), json!(-3)),
        (json!({"type": ["null", "string"], "maxLength": 3}), json!("str")),
        (json!({"type": "string", "minLength": 8}), json!("stringxx")),
        (json!({"type": "string", "format": "date"}), json!("2024-01-15")),
        (json!({"type": "string", "pattern": r"^[A-Z]{2}-\d+$", "minLength": 5}), json!("AA-11")),
        (json!({"type": "string", "example": "{{process.env.A}}"}), json!("{{process.env.A}}")),
        (json!({"items": {"enum": ["a", "b"]}, "minItems": 2, "uniqueItems": true}), json!(["a", "b"])),
        (json!({"anyOf": [{"type": "null"}, {"const": 4}]}), json!(4)),
        (json!({"allOf": [{"$ref": "#/s/Base"}, {"properties": {"b": {"default": 2}}}]}), json!({"a": false, "b": 2})),
        (
            json!({"oneOf": [{"$ref": "#/s/Node"}], "discriminator": {"propertyName": "t"}}),
            json!({"all": [], "t": "Node"}),
        ),
        (json!({"properties": {"loop": {"$ref": "#/s/Loop"}}}), json!({})),
    ] {
        assert_eq!(sample(&schema, &schemas), expected, "{schema}");
    }
}

#[test]
fn a_sample_is_bounded_however_its_schema_branches() {
    let level = |number: usize| {
        let names = ["a", "b", "c", "d", "e", "f"];
        let properties: Value =
            names.iter().map(|name| (*name, json!({"$ref": format!("#/s/{}", number + 1)}))).collect();
        json!({"required": names, "properties": properties})
    };
    let schemas = (0..20).map(level).chain([json!({"type": "string"})]).collect();
    let (request, warnings) = imported(&with_body("application/json", &json!({"$ref": "#/s/0"})), &schemas);
    assert!(request.request.body.json.unwrap().len() < 256 << 10);
    assert!(warnings[0].contains("too large"), "{warnings:?}");
}

#[test]
fn parameters_follow_their_style_and_optional_ones_are_off() {
    let query = |name, more: Value| {
        let mut parameter = json!({"name": name, "in": "query", "required": true, "example": ["a b", "c"]});
        more.fields().for_each(|(key, value)| parameter[key] = value.clone());
        parameter
    };
    let parameters = [
        json!({"name": "id", "in": "path", "example": "x/y"}),
        query("many", json!({})),
        query("one", json!({"explode": false})),
        query("deep", json!({"style": "deepObject", "example": {"k": 1}})),
        query("off", json!({"required": false})),
    ];
    let spec = imported(&json!({"parameters": parameters}), &Value::Null).0.request;
    assert_eq!(spec.url, "{{baseUrl}}/a/:id/{{name}}.json?many=a%20b&many=c&one=a%20b,c&deep%5Bk%5D=1");
    assert_eq!((&*spec.params[0].value, &spec.vars.req[0].value), ("x%2Fy", &json!("1")));
}

#[test]
fn an_authorization_parameter_takes_a_secret() {
    let parameters = json!([{"name": "Authorization", "in": "header", "required": true, "schema": {"type": "string"}}]);
    let (request, warnings) = imported(&json!({"parameters": parameters}), &Value::Null);
    assert_eq!(request.request.headers[0].value, "{{authorization}}");
    assert!(warnings[0].contains("`authorization`"), "{warnings:?}");
}

#[test]
fn xml_follows_the_hints_of_its_schema() {
    let properties = json!({
        "id": {"example": "<1>", "xml": {"attribute": true}},
        "tags": {"xml": {"wrapped": true}, "items": {"example": "a&b", "xml": {"name": "tag"}}},
    });
    let operation = with_body("application/xml", &json!({"xml": {"name": "pet"}, "properties": properties}));
    let xml = imported(&operation, &Value::Null).0.request.body.xml.unwrap();
    assert!(xml.ends_with("\n<pet id=\"&lt;1&gt;\">\n  <tags>\n    <tag>a&amp;b</tag>\n  </tags>\n</pet>"), "{xml}");
}

#[test]
fn the_documented_success_is_asserted() {
    for (responses, expected) in [
        (json!({"400": {}, "201": {}}), Some("eq 201")),
        (json!({"200": {}, "204": {}, "304": {}}), Some("in 200,204")),
        (json!({"2XX": {}}), Some("between 200,299")),
        (json!({"302": {}}), Some("eq 302")),
        (json!({"default": {}}), None),
    ] {
        let assertions = imported(&json!({"responses": responses}), &Value::Null).0.request.assertions;
        assert_eq!(assertions.first().map(|assertion| &*assertion.value), expected);
    }
}

#[test]
fn a_type_is_read_in_any_case() {
    let schema = json!({"type": "OBJECT", "properties": {"on": {"type": "Boolean"}}});
    assert!(sample(&schema, &Value::Null)["on"].is_boolean());
}
