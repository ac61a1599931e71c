//! Writes a value as XML, with the names, attributes and wrappers that its schema asks for.

use quick_xml::escape::escape;
use serde_json::Value;

use crate::import::parts::variable_name;
use crate::model::lenient::{LenientJson, first_non_blank};
use crate::openapi::Schema;

pub fn document(value: &Value, schema: &Schema) -> String {
    let component = schema.text("$ref").rsplit('/').next().unwrap_or_default();
    let mut text = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>");
    element(&mut text, first_non_blank([component, "root"]), value, schema, 0);
    text
}

fn element(text: &mut String, default_name: &str, value: &Value, schema: &Schema, level: usize) {
    let hints = schema.get("xml");
    if level > 0
        && !(hints.is_on("wrapped") || hints["nodeType"] == "element")
        && let Some(items) = value.as_array()
    {
        for item in items {
            element(text, default_name, item, &schema.items(), level);
        }
        return;
    }
    if level > 0 && matches!(hints.text("nodeType"), "text" | "cdata") {
        return text.push_str(&escape(value.to_plain_text()));
    }
    let (name, line) = (name_of(default_name, hints), format!("\n{}", "  ".repeat(level)));
    text.extend([&line, "<", &name]);
    if let Some(namespace) = hints["namespace"].as_str() {
        let prefix = variable_name(hints.text("prefix"));
        text.extend([" xmlns", if prefix.is_empty() { "" } else { ":" }, &prefix, "=\"", &escape(namespace), "\""]);
    }
    let fields = value.fields().map(|(name, field)| (name, field, schema.property(name)));
    let (attributes, children): (Vec<_>, Vec<_>) = fields.partition(|(.., field)| is_attribute(field.get("xml")));
    for (name, field, schema) in attributes {
        text.extend([" ", &name_of(name, schema.get("xml")), "=\"", &escape(field.to_plain_text()), "\""]);
    }
    text.push('>');
    match value {
        Value::Object(_) => {
            for (name, field, schema) in &children {
                element(text, name, field, schema, level + 1);
            }
        }
        Value::Array(items) => {
            for item in items {
                element(text, default_name, item, &schema.items(), level + 1);
            }
        }
        scalar => text.push_str(&escape(scalar.to_plain_text())),
    }
    text.extend([if value.is_object() || value.is_array() { &line } else { "" }, "</", &name, ">"]);
}

fn is_attribute(hints: &Value) -> bool {
    hints.is_on("attribute") || hints["nodeType"] == "attribute"
}

fn name_of(default_name: &str, hints: &Value) -> String {
    let name = variable_name(first_non_blank([hints.text("name"), default_name]));
    match hints.text("prefix") {
        "" => name,
        prefix => format!("{}:{name}", variable_name(prefix)),
    }
}
