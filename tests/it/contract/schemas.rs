//! What each version's schemas mean, and how a fault is worded.

use super::*;

fn with_schemas(version: &str, schemas: Value) -> Value {
    let mut description = describe(version, json!({}));
    description["components"]["schemas"] = schemas;
    description
}

fn sound(schema: Value, body: &str) -> Case {
    Case::of_schema(schema, body, &[])
}

fn faulty(schema: Value, body: &str, violation: &'static str) -> Case {
    Case::of_schema(schema, body, &[violation])
}

#[tokio::test]
async fn a_fault_has_its_pointer_and_a_short_sentence() {
    let tags = json!({"properties": {"tags": {"items": {"properties": {"id": {"type": "integer"}}}}}});
    let cases = vec![
        faulty(tags, r#"{"tags": [{"id": "7"}]}"#, r#"schema /tags/0/id: "7" is not an integer"#),
        faulty(
            named("Tree"),
            r#"{"id": 1, "children": [{}]}"#,
            "schema /children/0/id: the required property is missing",
        ),
        faulty(
            json!({"properties": {"a": {}}, "additionalProperties": false}),
            r#"{"a/b~": 1}"#,
            "schema /a~1b~0: the property is not allowed",
        ),
        faulty(json!({"additionalProperties": false}), r#"{"a": 1}"#, "schema /a: the property is not allowed"),
        faulty(json!({"enum": ["new", "sold"]}), r#""lost""#, r#"schema : "lost" is not one of "new", "sold""#),
        faulty(json!({"type": "string", "enum": ["new"]}), "1", "schema : 1 is not a string"),
        faulty(
            json!({"pattern": "^[A-Z]{3}$"}),
            r#""eur""#,
            r#"schema : "eur" does not match the pattern `^[A-Z]{3}$`"#,
        ),
        faulty(
            json!({"maxLength": 9}),
            &format!("\"{}\"", "x".repeat(81)),
            "schema : the string is longer than the maximum length of 9",
        ),
        faulty(
            json!({"maximum": 9007199254740992u64}),
            "9007199254740993",
            "schema : 9007199254740993 is greater than 9007199254740992",
        ),
        sound(
            json!({"uniqueItems": true, "items": {"type": "integer"}}),
            "[9007199254740992, 9007199254740993, 123456789012345678901234567890]",
        ),
        sound(json!({"pattern": r"^[\w-.]+\d-[\s-]$"}), r#""a-.1--""#),
        sound(json!({"multipleOf": 0.01}), "19.99"),
    ];
    let tree = json!({"required": ["id"], "properties": {"children": {"items": named("Tree")}}});
    judge(with_schemas("3.0.3", json!({"Tree": tree})), cases).await;
}

#[tokio::test]
async fn openapi_3_0_has_its_own_keywords() {
    let name = || json!({"$ref": "#/components/schemas/Name", "maxLength": 2});
    let positive = || json!({"minimum": 0, "exclusiveMinimum": true});
    let cases = vec![
        sound(json!({"type": "string", "nullable": true}), "null"),
        sound(json!({"enum": ["a"], "nullable": true}), "null"),
        sound(json!({"allOf": [named("Name")], "nullable": true}), "null"),
        sound(json!({"$ref": "#/components/schemas/Name", "nullable": true}), "null"),
        sound(json!({"oneOf": [{"type": "string", "nullable": true}, {"type": "integer", "nullable": true}]}), "null"),
        faulty(json!({"allOf": [named("Name")], "nullable": true}), "1", "schema : 1 is not a string"),
        faulty(named("Name"), "null", "schema : null is not a string"),
        sound(positive(), "0.5"),
        faulty(positive(), "0", "schema : 0 is not greater than 0"),
        sound(json!({"maximum": 5, "exclusiveMaximum": false}), "5"),
        sound(name(), r#""long""#),
    ];
    let schemas = json!({"Name": {"type": "string"}});
    judge(with_schemas("3.0.3", schemas.clone()), cases).await;

    let closed = || json!({"allOf": [named("Base")], "unevaluatedProperties": false});
    let cases = vec![
        faulty(name(), r#""long""#, r#"schema : "long" is longer than the maximum length of 2"#),
        faulty(json!({"type": ["string", "null"]}), "1", "schema : 1 is not a string or null"),
        faulty(json!({"prefixItems": [{}, {"const": 1}]}), "[0, 2]", "schema /1: 2 is not 1"),
        sound(closed(), r#"{"id": 1}"#),
        faulty(closed(), r#"{"id": 1, "more": 2}"#, "schema /more: the property is not allowed"),
    ];
    judge(with_schemas("3.1.0", json!({"Name": schemas["Name"], "Base": {"properties": {"id": {}}}})), cases).await;
}

#[tokio::test]
async fn a_write_only_property_is_never_required_and_must_be_absent() {
    let split = || json!({"allOf": [named("Login"), {"required": ["name", "pin"]}]});
    let login_with = |more: Value| json!({"allOf": [named("Login"), more]});
    let [pin, sso] = ["pin", "sso"].map(|name| json!({"required": [name]}));
    let cases = vec![
        sound(login_with(json!({"oneOf": [pin, sso]})), r#"{"sso": "x"}"#),
        sound(login_with(json!({"not": pin})), "{}"),
        sound(login_with(json!({"if": pin, "then": sso})), "{}"),
        sound(named("Login"), "{}"),
        sound(split(), r#"{"name": "ann"}"#),
        faulty(split(), "{}", "schema /name: the required property is missing"),
        faulty(
            named("Login"),
            r#"{"pin": "1"}"#,
            "schema /pin: the property is `writeOnly`, and must not be in a response",
        ),
    ];
    let login = json!({"required": ["pin"], "properties": {"pin": named("Pin")}});
    judge(with_schemas("3.0.3", json!({"Login": login, "Pin": {"writeOnly": true}})), cases).await;
}

#[tokio::test]
async fn a_discriminator_alone_picks_the_branch() {
    let union = || json!({"oneOf": [named("Car"), named("Van")], "discriminator": {"propertyName": "kind", "mapping": {"car": "Car"}}});
    let declared = || json!({"oneOf": [named("Bike"), named("Van")], "discriminator": {"propertyName": "kind"}});
    let either = || json!({"oneOf": [named("Cat"), named("Dog")]});
    let cases = vec![
        sound(union(), r#"{"kind": "car"}"#),
        sound(union(), r#"{"kind": "Van", "seats": "any"}"#),
        faulty(union(), r#"{"kind": "car", "seats": "4"}"#, r#"schema /seats: "4" is not an integer"#),
        faulty(union(), r#"{"kind": "bus"}"#, r#"schema /kind: "bus" is not one of "car", "Car", "Van""#),
        sound(union(), "{}"),
        sound(declared(), r#"{"kind": "bike"}"#),
        faulty(declared(), r#"{"kind": "bus"}"#, r#"schema /kind: "bus" is not one of "Van", "bike""#),
        // `Cat` and `Dog` inherit their discriminator from `Pet`.
        faulty(either(), "{}", "schema /kind: the required property is missing"),
        sound(either(), r#"{"kind": "Dog"}"#),
        sound(named("Cat"), r#"{"kind": "Cat", "lives": 9}"#),
        faulty(either(), r#"{"kind": "Cat", "lives": "9"}"#, r#"schema /lives: "9" is not an integer"#),
        faulty(named("Pet"), r#"{"kind": "Cat", "lives": "9"}"#, r#"schema /lives: "9" is not an integer"#),
    ];
    let schemas = json!({
        "Car": {"properties": {"seats": {"type": "integer"}}},
        "Bike": {"properties": {"kind": {"enum": ["bike"]}}},
        "Van": {"type": "object"},
        "Pet": {"required": ["kind"], "discriminator": {"propertyName": "kind"}},
        "Cat": {"allOf": [named("Pet"), {"properties": {"lives": {"type": "integer"}}}]},
        "Dog": {"allOf": [named("Pet")]},
    });
    judge(with_schemas("3.0.3", schemas), cases).await;
}

#[tokio::test]
async fn a_union_inherits_a_discriminator_in_each_usual_way() {
    let one_of = |names: &[&str]| json!({"oneOf": Value::from_iter(names.iter().map(|name| named(name)))});
    let mapped = json!({"allOf": [named("Shape")], "oneOf": [named("Disc"), named("Box")]});
    let cases = vec![
        sound(one_of(&["Pet", "Cat", "Dog"]), r#"{"kind": "Cat"}"#),
        sound(one_of(&["Pet", "Cat"]), r#"{"kind": "Dog"}"#),
        sound(one_of(&["Cat", "Dog", "Problem"]), r#"{"kind": "Cat"}"#),
        sound(one_of(&["Cat", "Dog", "Problem"]), r#"{"kind": "timeout", "code": 1}"#),
        sound(one_of(&["Hen", "Owl"]), r#"{"kind": "Owl"}"#),
        sound(mapped.clone(), r#"{"form": "box"}"#),
        faulty(mapped, r#"{"form": "disc", "radius": "1"}"#, r#"schema /radius: "1" is not a number"#),
        faulty(named("Tool"), r#"{"kind": "saw", "teeth": "9"}"#, r#"schema /teeth: "9" is not an integer"#),
        sound(named("Tool"), r#"{"kind": "axe"}"#),
        faulty(named("Toy"), r#"{"kind": "Ball"}"#, "schema /size: the required property is missing"),
    ];
    let by_kind = json!({"propertyName": "kind"});
    let bird = json!({"allOf": [named("Pet")], "discriminator": by_kind});
    let saw = json!({"properties": {"kind": {"enum": ["saw"]}, "teeth": {"type": "integer"}}});
    let mut description = with_schemas(
        "3.0.3",
        json!({
            "Pet": {"required": ["kind"], "discriminator": by_kind},
            "Cat": {"allOf": [named("Pet")]}, "Dog": {"allOf": [named("Pet")]}, "Hen": bird, "Owl": bird,
            "Problem": {"required": ["code"]},
            "Shape": {"discriminator": {"propertyName": "form", "mapping": {"disc": "Disc", "box": "Box"}}},
            "Disc": {"properties": {"radius": {"type": "number"}}}, "Box": {},
            "Tool": {"properties": {"kind": {"enum": ["saw", "axe"]}}, "discriminator": by_kind},
            "Saw": {"allOf": [named("Tool"), saw]},
            "Toy": {"discriminator": by_kind},
        }),
    );
    // This is where `models.yaml#/Ball` lies once it is bundled.
    description["x-bundled"] = json!({"models": {"Ball": {"allOf": [named("Toy")], "required": ["size"]}}});
    judge(description, cases).await;
}

#[tokio::test]
async fn the_closest_branch_is_found_below_lists_envelopes_and_references() {
    let either = |wrap: &dyn Fn(Value) -> Value| json!({"anyOf": [wrap(named("Cat")), wrap(named("Dog"))]});
    let list = |item| json!({"type": "array", "items": item});
    let tagged = |tag: &str, required: &[&str]| json!({"properties": {"kind": named(tag)}, "required": required});
    let cases = vec![
        faulty(either(&list), r#"[{"bark": 3}]"#, "schema /0/bark: 3 is not a boolean"),
        faulty(
            either(&|pet| json!({"properties": {"data": list(pet)}})),
            r#"{"data": [{"bark": 3}]}"#,
            "schema /data/0/bark: 3 is not a boolean",
        ),
        faulty(
            json!({"oneOf": [tagged("A", &[]), tagged("B", &["size"])]}),
            r#"{"kind": "b"}"#,
            "schema /size: the required property is missing",
        ),
    ];
    let schemas = json!({
        "Cat": {"required": ["lives"]}, "Dog": {"properties": {"bark": {"type": "boolean"}}},
        "A": {"enum": ["a"]}, "B": {"enum": ["b"]},
    });
    judge(with_schemas("3.0.3", schemas), cases).await;
}

#[tokio::test]
async fn a_failed_union_reports_its_closest_branch() {
    let bank = json!({"type": "object", "required": ["iban", "bic"]});
    let card = json!({"type": "object", "required": ["card", "month"], "properties": {"card": {}, "month": {"type": "integer"}}});
    let tagged = |tag: &str, required: &[&str]| json!({"properties": {"type": {"const": tag}}, "required": required});
    let cases = vec![
        faulty(
            json!({"oneOf": [bank, card]}),
            r#"{"card": "visa", "month": "May"}"#,
            r#"schema /month: "May" is not an integer"#,
        ),
        faulty(
            json!({"anyOf": [{"type": "null"}, bank, card]}),
            r#"{"card": "visa"}"#,
            "schema /month: the required property is missing",
        ),
        faulty(
            json!({"oneOf": [tagged("a", &[]), tagged("b", &["size"])]}),
            r#"{"type": "b"}"#,
            "schema /size: the required property is missing",
        ),
        faulty(
            json!({"anyOf": [{"type": "integer"}, {"type": "null"}]}),
            "true",
            "schema : true is not an integer or null",
        ),
        faulty(
            json!({"oneOf": [{"type": "integer"}, {"minimum": 0}]}),
            "1",
            "schema : 1 matches 2 branches of `oneOf`, not exactly one",
        ),
    ];
    judge(describe("3.1.0", json!({})), cases).await;
}

#[tokio::test]
async fn only_the_listed_formats_are_checked() {
    let formats = [
        ("date", r#""2024-02-29""#, r#""2023-02-29""#, r#"schema : "2023-02-29" is not a valid date"#),
        (
            "date-time",
            r#""2024-05-01T10:00:00.123456789+02:00""#,
            r#""today""#,
            r#"schema : "today" is not a valid date-time"#,
        ),
        ("uuid", r#""3F2B8C1E-5D4A-4B6F-9A7C-0E1D2C3B4A59""#, r#""3f2b""#, r#"schema : "3f2b" is not a valid uuid"#),
        ("email", r#""ann+shop@example.com""#, r#""ann""#, r#"schema : "ann" is not a valid email"#),
        ("uri", r#""urn:isbn:0451450523""#, r#""a b""#, r#"schema : "a b" is not a valid uri"#),
        ("ipv4", r#""192.0.2.1""#, r#""192.0.2.256""#, r#"schema : "192.0.2.256" is not a valid ipv4"#),
        ("ipv6", r#""2001:db8::1""#, r#""2001:::1""#, r#"schema : "2001:::1" is not a valid ipv6"#),
        ("int32", "-2147483648", "2147483648", "schema : 2147483648 is out of the range of int32"),
        (
            "int64",
            "9223372036854775807",
            "9223372036854775808",
            "schema : 9223372036854775808 is out of the range of int64",
        ),
    ];
    let mut cases = vec![
        sound(json!({"format": "hostname"}), r#""not a host""#),
        sound(json!({"type": "string", "format": "int64"}), r#""7""#),
        sound(json!({"items": {"format": "date-time"}}), r#"["2024-05-01T10:00:00"]"#)
            .warns("a date-time with no offset at /0"),
    ];
    for (format, good, bad, violation) in formats {
        cases.extend([sound(json!({"format": format}), good), faulty(json!({"format": format}), bad, violation)]);
    }
    judge(describe("3.0.3", json!({})), cases).await;
}

#[tokio::test]
async fn what_cannot_be_compiled_is_named_and_the_rest_is_checked() {
    let beside = |broken: Value| {
        let schema = json!({"properties": {"a": broken, "b": {"type": "integer"}}});
        faulty(schema, r#"{"a": "x", "b": "x"}"#, r#"schema /b: "x" is not an integer"#)
    };
    let cases = vec![
        beside(json!({"type": "text"}))
            .warns("`#/paths/~10/get/responses/200/content/application~1json/schema/properties/a/type` is not a type"),
        beside(json!({"pattern": "("})).warns("/properties/a/pattern` is not a valid pattern"),
        beside(json!({"minLength": "two"})).warns("/properties/a/minLength` is not a count"),
        beside(named("Gone")).warns("/properties/a/$ref` leads to no schema (`#/components/schemas/Gone`)"),
        beside(json!({"patternProperties": {"(": {}}})).warns("/patternProperties/(` is not a valid pattern"),
        sound(json!({"patternProperties": {"(": {}}, "additionalProperties": false}), r#"{"a": 1}"#)
            .warns("not a valid pattern"),
        faulty(
            json!({"patternProperties": {r"^[\w-.]+$": {"type": "string"}}}),
            r#"{"a-b": 1}"#,
            "schema /a-b: 1 is not a string",
        ),
        sound(json!({"not": {"type": "text"}}), "1").warns("/not/type` is not a type"),
        sound(json!({"not": {"format": "phone"}}), r#""a""#).warns("/not/format` is a format that is not checked"),
        faulty(json!({"not": {"type": "integer"}}), "1", "schema : 1 matches the schema under `not`"),
        sound(json!({"oneOf": [{"type": "integer"}, named("Gone")]}), "1").warns("/oneOf/1/$ref` leads to no schema"),
        Case::new(json!({"200": {"$ref": "#/components/responses/Gone"}}), 200, "1", &[])
            .warns("only the status is checked"),
    ];
    let reply = judge(describe("3.0.3", json!({})), cases).await;
    let place = "#/paths/~13/get/responses/200/content/application~1json/schema/properties/a";
    let expected = format!("the description's `$ref` `#/components/schemas/Gone` at `{place}` leads to nothing");
    assert_eq!(warnings(&reply)[0], expected);
}

#[tokio::test]
async fn no_pattern_and_no_recursion_hangs_a_run() {
    let branch = |name: &str| json!({"type": "object", "required": [name], "properties": {"next": named("Chain")}});
    let mut schemas = json!({
        "Chain": {"anyOf": [branch("a"), branch("b"), branch("c")]},
        "Loop": {"allOf": [named("Loop")], "type": "object"},
        "Level40": {"required": ["id"]},
    });
    for level in 0..40 {
        let below = named(&format!("Level{}", level + 1));
        schemas[format!("Level{level}")] = json!({"allOf": [below, below]});
    }
    let nested = |depth: usize, innermost: &str| {
        r#"{"a": 1, "b": 1, "c": 1, "next": "#.repeat(depth) + innermost + &"}".repeat(depth)
    };
    let many_names = Value::from_iter((0..3000).map(|number| (format!("{}{number}", "a".repeat(50)), 1)));
    let text = format!("\"{}!\"", "a".repeat(100));
    let cases = vec![
        faulty(json!({"pattern": "^(a+)+$"}), &text, "schema : the string does not match the pattern `^(a+)+$`"),
        sound(json!({"pattern": r"^(a*)*\1(?=b)$"}), &text).warns("backtracks too much"),
        sound(json!({"patternProperties": {r"^(a*)*\1(?=b)$": {}}}), &many_names.to_string())
            .warns("backtracks too much"),
        faulty(named("Loop"), "1", "schema : 1 is not an object"),
        faulty(named("Level0"), "{}", "schema /id: the required property is missing"),
        faulty(named("Chain"), &nested(100, "1"), format!("schema {}: 1 is not an object", "/next".repeat(100)).leak()),
        sound(named("Chain"), &nested(200, "1")).warns("the body is not fully checked"),
    ];
    judge(with_schemas("3.1.0", schemas), cases).await;
}
