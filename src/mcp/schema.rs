//! Schemas that every client takes: inlined, with one `type` or an `anyOf` of typed choices, and small.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

/// The plain schema of `T`. An object with `properties` takes no others unless it has `additionalProperties`.
pub fn of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    plain(settings.into_generator().into_root_schema_for::<T>().as_value())
}

fn plain(schema: &Value) -> Value {
    let mut choices = choices(schema);
    let mut plain = if choices.len() == 1 { choices.remove(0) } else { json!({"anyOf": choices}) };
    if let Some(description) = schema["description"].as_str() {
        plain["description"] = description.replace('\n', " ").into();
    }
    if says_something(&schema["default"]) {
        plain["default"] = schema["default"].clone();
    }
    plain
}

/// The typed schemas that `schema` allows, without `null`: leaving an argument out says the same.
fn choices(schema: &Value) -> Vec<Value> {
    let typed = |kind: &Value| kind.as_str().filter(|kind| *kind != "null").map(|kind| typed(kind, schema));
    match (schema["anyOf"].as_array().or(schema["oneOf"].as_array()), &schema["type"]) {
        (Some(alternatives), _) => merge_enums(alternatives.iter().flat_map(choices).collect()),
        (None, Value::Array(kinds)) => kinds.iter().filter_map(typed).collect(),
        (None, Value::Null) => anything(),
        (None, kind) => typed(kind).into_iter().collect(),
    }
}

fn typed(kind: &str, schema: &Value) -> Value {
    let mut typed = json!({"type": kind});
    let mut keep = |key: &str, value: Value| {
        if !value.is_null() {
            typed[key] = value;
        }
    };
    match kind {
        "object" => {
            let properties = schema["properties"].as_object().map(|properties| {
                properties.iter().map(|(name, property)| (name.clone(), plain(property))).collect::<Map<_, _>>()
            });
            let others = match &schema["additionalProperties"] {
                others if others.get("type").is_some() => plain(others),
                Value::Bool(true) if properties.is_some() => true.into(),
                _ => Value::Null,
            };
            keep("properties", properties.into());
            keep("required", schema["required"].clone());
            keep("additionalProperties", others);
        }
        "array" => keep("items", plain(&schema["items"])),
        "string" => {
            let listed = schema["enum"].as_array().into_iter().flatten();
            let words: Vec<_> = listed.chain([&schema["const"]]).filter_map(Value::as_str).collect();
            keep("enum", (!words.is_empty()).then_some(words).into());
        }
        _ => ["minimum", "maximum"].into_iter().for_each(|bound| keep(bound, schema[bound].clone())),
    }
    typed
}

/// An enum whose variants have doc comments comes as one choice for each.
fn merge_enums(choices: Vec<Value>) -> Vec<Value> {
    let words: Option<Vec<_>> = choices.iter().map(|choice| choice["enum"].as_array().cloned()).collect();
    words.map_or(choices, |words| vec![json!({"type": "string", "enum": words.concat()})])
}

/// Free-form JSON, for clients that refuse a schema with no type.
fn anything() -> Vec<Value> {
    let list = json!({"type": "array", "items": {"anyOf": [{"type": "object"}, {"type": "string"}]}});
    let simple = |kind| json!({"type": kind});
    vec![simple("object"), list, simple("string"), simple("number"), simple("boolean")]
}

fn says_something(default: &Value) -> bool {
    match default {
        Value::Bool(flag) => *flag,
        Value::Number(number) => number.as_u64() != Some(0),
        Value::String(text) => !text.is_empty(),
        _ => false,
    }
}
