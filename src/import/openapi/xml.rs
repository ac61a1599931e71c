//! Writes a value as XML, with the names, attributes and wrappers that its schema asks for.

use quick_xml::escape::escape;
use serde_json::Value;

use super::schema::Schema;
use crate::import::loose::{Loose, first_filled};
use crate::import::parts::variable_name;

pub fn document(value: &Value, schema: &Schema) -> String {
    let component = schema.text("$ref").rsplit('/').next().unwrap_or_default();
    let mut text = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>");
    element(&mut text, first_filled([component, "root"]), value, schema, 0);
    text
}

fn element(text: &mut String, usual_name: &str, value: &Value, schema: &Schema, level: usize) {
    let hints = schema.get("xml");
    if let Some(items) = value.as_array().filter(|_| level > 0 && !hints.is_on("wrapped")) {
        return items.iter().for_each(|item| element(text, usual_name, item, &schema.items(), level));
    }
    let (name, line) = (name_of(usual_name, hints), format!("\n{}", "  ".repeat(level)));
    text.extend([&line, "<", &name]);
    if let Some(namespace) = hints["namespace"].as_str() {
        let prefix = variable_name(hints.text("prefix"));
        text.extend([" xmlns", if prefix.is_empty() { "" } else { ":" }, &prefix, "=\"", &escape(namespace), "\""]);
    }
    let fields = value.fields().map(|(name, field)| (name, field, schema.property(name)));
    let (attributes, children): (Vec<_>, Vec<_>) = fields.partition(|(.., field)| field.get("xml").is_on("attribute"));
    for (name, field, schema) in attributes {
        text.extend([" ", &name_of(name, schema.get("xml")), "=\"", &escape(field.spelled()), "\""]);
    }
    text.push('>');
    match value {
        Value::Object(_) => {
            children.iter().for_each(|(name, field, schema)| element(text, name, field, schema, level + 1))
        }
        Value::Array(items) => {
            items.iter().for_each(|item| element(text, usual_name, item, &schema.items(), level + 1))
        }
        scalar => text.push_str(&escape(scalar.spelled())),
    }
    text.extend([if value.is_object() || value.is_array() { &line } else { "" }, "</", &name, ">"]);
}

fn name_of(usual_name: &str, hints: &Value) -> String {
    let name = variable_name(first_filled([hints.text("name"), usual_name]));
    match hints.text("prefix") {
        "" => name,
        prefix => format!("{}:{name}", variable_name(prefix)),
    }
}
