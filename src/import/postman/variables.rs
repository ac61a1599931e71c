//! Reads Postman's variables and environments. A name that Bruno refuses is changed in the same way everywhere.

use serde_json::{Value, json};

use super::api::reserved;
use super::fields::{description, is_enabled};
use super::placeholders::warn_if_nested;
use crate::import::lenient::{LenientJson, first_non_blank};
use crate::import::parts::{non_blank, variable_name};
use crate::import::warnings::Warnings;
use crate::model::{Environment, EnvironmentVariable, Variable};

pub fn read(rows: &[Value], warnings: &mut Warnings) -> Vec<Variable> {
    rows.iter().flat_map(|row| variables_of(row, warnings)).collect()
}

/// Reads the variables of a folder or a request. Postman never uses them, and in Bruno they would beat the environment's.
pub fn read_disabled(rows: &[Value], warnings: &mut Warnings) -> Vec<Variable> {
    if rows.iter().any(is_enabled) {
        warnings.add("the variables of a folder or a request are disabled, because Postman does not use them");
    }
    read(rows, warnings).into_iter().map(|variable| Variable { enabled: false, ..variable }).collect()
}

/// Returns a row's variable, and then the module's notes about it, which `js/src/postman/variables/names.ts` describes.
fn variables_of(row: &Value, warnings: &mut Warnings) -> Vec<Variable> {
    let Some(given_name) = non_blank(first_non_blank([&*row["key"].to_plain_text(), row.text("id")])) else {
        return Vec::new();
    };
    let name = variable_name(&given_name);
    warn_if_nested(row.text("value"), warnings);
    // Postman fills in a list or null as JavaScript converts it to text, and gives scripts the value itself.
    let with_note = |text: String, value: &Value| {
        let note = json!({"text": text, "value": value});
        vec![(name.clone(), text.into()), (reserved(&format!("value.{name}")), note)]
    };
    let only = |value: Value| vec![(name.clone(), value)];
    let mut values = match (row.get("value"), row.text("type")) {
        (None, _) | (Some(Value::Null), "secret") => only("".into()),
        (Some(Value::Null), "string") => only("null".into()),
        (Some(Value::Null), _) => with_note("null".to_owned(), &Value::Null),
        (Some(value @ (Value::Number(_) | Value::Bool(_) | Value::Array(_))), "string") => only(joined(value).into()),
        (Some(Value::String(text)), "number") => only(text.trim().parse().map_or_else(|_| json!(text), Value::Number)),
        (Some(list @ Value::Array(_)), _) => with_note(joined(list), list),
        (Some(value), _) => only(value.clone()),
    };
    if name != given_name {
        values.push((reserved(&format!("name.{name}")), given_name.into()));
    }
    let (enabled, description) = (is_enabled(row), non_blank(description(row)));
    let variable = |(name, value)| Variable { enabled, description: description.clone(), ..Variable::new(name, value) };
    values.into_iter().map(variable).collect()
}

/// Converts a value to text as JavaScript does.
fn joined(value: &Value) -> String {
    match value {
        Value::Array(items) => items.iter().map(joined).collect::<Vec<_>>().join(","),
        Value::Object(_) => "[object Object]".to_owned(),
        other => other.to_plain_text(),
    }
}

pub fn environment(export: &Value, warnings: &mut Warnings) -> Environment {
    let mut variables = Vec::new();
    for row in export.list("values") {
        for Variable { name, value, enabled, .. } in variables_of(row, warnings) {
            let secret = row["type"] == "secret" && !name.starts_with(&reserved("name."));
            variables.push(EnvironmentVariable { enabled, secret, ..EnvironmentVariable::new(name, value) });
        }
    }
    Environment { name: non_blank(export.text("name")), variables, ..Environment::default() }
}
