//! Reads Postman's variables and environments. A name that Bruno refuses is changed in the same way everywhere.

use serde_json::{Value, json};

use super::fields::{description, is_enabled};
use crate::import::lenient::{LenientJson, first_non_blank};
use crate::import::parts::{non_blank, variable_name};
use crate::import::warnings::Warnings;
use crate::model::{Environment, EnvironmentVariable, RequestSpec, Variable};
use crate::variables::{is_dynamic, placeholders};

/// The module reads a request's `pm.execution.location` from this variable.
pub const LOCATION: &str = "postman-api.location";
/// The module reads a list from the variable with this prefix. The list's own variable holds the text that is filled in.
const LIST_PREFIX: &str = "postman-api.list.";

/// Returns the name that a variable gets in Bruno, if it must change.
fn renamed(name: &str, warnings: &mut Warnings) -> Option<String> {
    let new = variable_name(name);
    if new == name {
        return None;
    }
    warnings.add_for(name, "a variable has `_` in its name for each character that Bruno refuses");
    Some(new)
}

/// Renames the variables in every text inside `value`.
pub fn adapt_placeholders(value: &mut Value, warnings: &mut Warnings) {
    match value {
        Value::String(text) if text.contains("{{") => *text = adapted(text, warnings),
        Value::Array(items) => {
            for item in items {
                adapt_placeholders(item, warnings);
            }
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                if !matches!(key.as_str(), "event" | "description" | "response") {
                    adapt_placeholders(field, warnings);
                }
            }
        }
        _ => {}
    }
}

fn adapted(text: &str, warnings: &mut Warnings) -> String {
    let (mut new, mut end) = (String::new(), 0);
    for found in placeholders(text) {
        // Any other text between the braces belongs to another template language.
        let is_name =
            found.name.starts_with(char::is_alphanumeric) && !found.name.contains(['"', '\'', '|', '(', '\n']);
        if is_nested(found.name) {
            continue;
        }
        if found.name.starts_with('$') && !is_dynamic(found.name) {
            warnings.add_for(found.name, "a dynamic variable is not one of Bruno's, and is sent as it is written");
        } else if is_name && let Some(name) = renamed(found.name, warnings) {
            new.extend([&text[end..found.span.start], "{{", &name, "}}"]);
            end = found.span.end;
        }
    }
    new + &text[end..]
}

/// Recognises a name such as `url_{{stage`, which is how `{{url_{{stage}}}}` begins.
fn is_nested(name: &str) -> bool {
    name.contains("{{") && !name.contains(['"', '\n'])
}

/// Warns of a nested placeholder in a text that no script can change.
pub fn warn_if_nested(text: &str, warnings: &mut Warnings) {
    if placeholders(text).any(|found| is_nested(found.name)) {
        warnings.add("a variable inside the name of another is not filled in a variable's value or in auth");
    }
}

/// Returns whether a request has a placeholder that Postman fills and Bruno does not.
pub fn needs_module(spec: &RequestSpec, scripts_set_non_ascii: bool) -> bool {
    let body = &spec.body;
    let mut names =
        body.form_url_encoded.iter().map(|row| &row.name).chain(body.multipart_form.iter().map(|row| &row.name));
    let texts = json!([spec.url, spec.headers, spec.auth.bearer, body]).to_string();
    let is_unfilled = |name: &str| is_nested(name) || (scripts_set_non_ascii && !name.is_ascii());
    names.any(|name| name.contains("{{")) || placeholders(&texts).any(|found| is_unfilled(found.name))
}

pub fn read(rows: &[Value], warnings: &mut Warnings) -> Vec<Variable> {
    rows.iter().flat_map(|row| variables_of(row, warnings)).collect()
}

/// Returns a row's variable. Postman fills in a list with commas between its items, so a list takes two variables.
fn variables_of(row: &Value, warnings: &mut Warnings) -> Vec<Variable> {
    let Some(name) = non_blank(first_non_blank([&*row["key"].to_plain_text(), row.text("id")])) else {
        return Vec::new();
    };
    let name = renamed(&name, warnings).unwrap_or(name);
    warn_if_nested(row.text("value"), warnings);
    let values = match (&row["value"], row.text("type")) {
        (Value::Null, _) => vec![(name, "".into())],
        (value @ (Value::Number(_) | Value::Bool(_) | Value::Array(_)), "string") => vec![(name, joined(value).into())],
        (Value::String(text), "number") => {
            vec![(name, text.trim().parse().map_or_else(|_| json!(text), Value::Number))]
        }
        (list @ Value::Array(_), _) => {
            vec![(name.clone(), joined(list).into()), (format!("{LIST_PREFIX}{name}"), list.clone())]
        }
        (value, _) => vec![(name, value.clone())],
    };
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
        let secret = row["type"] == "secret";
        for Variable { name, value, enabled, .. } in variables_of(row, warnings) {
            variables.push(EnvironmentVariable { enabled, secret, ..EnvironmentVariable::new(name, value) });
        }
    }
    Environment { name: non_blank(export.text("name")), variables, ..Environment::default() }
}
