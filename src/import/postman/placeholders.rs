//! Renames the placeholders whose names Bruno refuses, and finds those that only the module can fill.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use crate::import::lenient::LenientJson;
use crate::import::parts::variable_name;
use crate::import::warnings::Warnings;
use crate::model::RequestSpec;
use crate::variables::{is_dynamic, placeholders};

struct Renamer<'a> {
    declared: HashSet<String>,
    /// Maps each name in Bruno to the first name in Postman that led to it.
    old_names: HashMap<String, String>,
    has_renamed: bool,
    warnings: &'a mut Warnings,
}

/// Renames the placeholders in every text of an export, and returns whether there was one to rename.
pub fn rename_all(export: &mut Value, warnings: &mut Warnings) -> bool {
    let mut renamer = Renamer { declared: HashSet::new(), old_names: HashMap::new(), has_renamed: false, warnings };
    for row in export.list("variable").iter().chain(export.list("values")) {
        renamer.new_name(row.text("key"));
        renamer.declared.insert(row.text("key").to_owned());
    }
    renamer.visit(export);
    renamer.has_renamed
}

impl Renamer<'_> {
    fn visit(&mut self, value: &mut Value) {
        match value {
            Value::String(text) if text.contains("{{") => *text = self.renamed(text),
            Value::Array(items) => {
                for item in items {
                    self.visit(item);
                }
            }
            Value::Object(fields) => {
                for (key, field) in fields {
                    if !matches!(key.as_str(), "event" | "description" | "response") {
                        self.visit(field);
                    }
                }
            }
            _ => {}
        }
    }

    fn renamed(&mut self, text: &str) -> String {
        let (mut new, mut end) = (String::new(), 0);
        for found in placeholders(text).filter(|found| !is_nested(found.name)) {
            // Any other text between the braces may belong to another template language.
            let is_name = self.declared.contains(found.name)
                || (found.name.starts_with(char::is_alphanumeric) && !found.name.contains(['"', '\'', '|', '(', '\n']));
            if is_name {
                let name = self.new_name(found.name);
                self.has_renamed |= name != found.name;
                new.extend([&text[end..found.span.start], "{{", &name, "}}"]);
                end = found.span.end;
            } else if found.name.starts_with('$') && !is_dynamic(found.name) {
                let message = "a dynamic variable is not one of Bruno's, and is sent as it is written";
                self.warnings.add_for(found.name, message);
            }
        }
        new + &text[end..]
    }

    fn new_name(&mut self, name: &str) -> String {
        let new = variable_name(name);
        if new != name {
            self.warnings.add_for(name, "a variable has `_` in its name for each character that Bruno refuses");
        }
        let first = self.old_names.entry(new.clone()).or_insert_with(|| name.to_owned());
        if first != name {
            let message = "two variables get the same name in Bruno and so become one; rename one in Postman";
            self.warnings.add_for(&new, message);
        }
        new
    }
}

/// Recognises a name such as `url_{{stage`, which is how `{{url_{{stage}}}}` begins.
fn is_nested(name: &str) -> bool {
    name.contains("{{") && !name.contains(['"', '\n'])
}

/// Recognises a name such as `@id`, which was not renamed, but which an environment or a script may define.
fn may_be_renamed_later(name: &str) -> bool {
    let is_other_syntax = name.starts_with([' ', '#', '/', '>', '!']) || name.contains(['"', '\\', '{']);
    !is_other_syntax && !is_dynamic(name) && variable_name(name) != name
}

/// Warns of a nested placeholder in a text that no script can change.
pub fn warn_if_nested(text: &str, warnings: &mut Warnings) {
    if placeholders(text).any(|found| is_nested(found.name)) {
        warnings.add("a variable inside the name of another is not filled in a variable's value or in auth");
    }
}

/// Returns whether a request has a placeholder that Postman fills and Bruno does not.
pub fn needs_fill_request(spec: &RequestSpec, scripts_set_non_ascii: bool) -> bool {
    let body = &spec.body;
    let mut names =
        body.form_url_encoded.iter().map(|row| &row.name).chain(body.multipart_form.iter().map(|row| &row.name));
    let texts = json!([spec.url, spec.headers, spec.auth.bearer, body]).to_string();
    let is_unfilled =
        |name: &str| is_nested(name) || may_be_renamed_later(name) || (scripts_set_non_ascii && !name.is_ascii());
    names.any(|name| name.contains("{{")) || placeholders(&texts).any(|found| is_unfilled(found.name))
}
