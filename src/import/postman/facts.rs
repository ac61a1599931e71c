//! Saves what Postman knows about a request and Bruno does not, for the scripts that may ask for it.
//! `js/src/postman/request-facts.ts` reads it.

use serde_json::{Map, Value, json};

use super::api::reserved;
use super::fields::{description, is_enabled};
use super::jumps::{EXPORTED_NAME, ID_KEYS};
use super::survey::Survey;
use crate::import::lenient::{LenientJson, first_non_blank};
use crate::import::parts::non_blank;
use crate::model::Variable;

/// `path` has the names of the collection and of the folders around the request.
pub fn variable(item: &Value, path: &[String], survey: &Survey) -> Option<Variable> {
    let (request, body) = (&item["request"], &item["request"]["body"]);
    let name = first_non_blank([item.text(EXPORTED_NAME), item.text("name")]);
    let location: Vec<_> = path.iter().map(String::as_str).chain([name]).collect();
    let file = if body["mode"] == "file" { non_blank(body["file"].text("src")) } else { None };
    let all = [
        ("name", true, item[EXPORTED_NAME].clone()),
        ("location", survey.reads_location, json!(location)),
        ("id", survey.reads_id, json!(non_blank(first_non_blank(ID_KEYS.map(|key| item.text(key)))))),
        ("description", survey.reads_description, json!(non_blank(description(request)))),
        ("file", survey.reads_file, json!(file)),
        ("query", survey.reads_rows, disabled_rows(request["url"].list("query"))),
        ("form", survey.reads_rows, disabled_rows(body.list(body.text("mode")))),
    ];
    let wanted = all.into_iter().filter(|(_, is_read, value)| *is_read && !value.is_null());
    let facts: Map<_, _> = wanted.map(|(key, _, value)| (key.to_owned(), value)).collect();
    if facts.is_empty() {
        return None;
    }
    // Bruno fills the placeholders in a variable as a script reads it, so their braces are escaped.
    let text = Value::Object(facts).to_string().replace("{{", r"{\u007b");
    Some(Variable::new(reserved("request"), text.into()))
}

fn disabled_rows(rows: &[Value]) -> Value {
    let disabled = rows.iter().enumerate().filter(|(_, row)| !is_enabled(row));
    let listed: Vec<_> =
        disabled.map(|(index, row)| json!([index, {"key": row["key"], "value": row["value"]}])).collect();
    if listed.is_empty() { Value::Null } else { listed.into() }
}
