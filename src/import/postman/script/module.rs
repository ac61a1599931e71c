//! Writes the module that gives scripts Postman's API, and the lines with which they call it.

use std::hash::{DefaultHasher, Hash, Hasher};

use indexmap::IndexSet;
use serde_json::{Map, Value, json};

use crate::import::outline::SupportFile;
use crate::import::postman::survey::Survey;
use crate::script::POSTMAN_MODULE;

pub struct Module {
    file_name: String,
    is_used: bool,
}

impl Module {
    /// The file ends with facts about its own collection, so in a shared collection each export has its own file.
    pub fn new(export: &Value, is_nested: bool) -> Self {
        let file_name = if is_nested {
            let mut hasher = DefaultHasher::new();
            (POSTMAN_MODULE, export.to_string()).hash(&mut hasher);
            format!("postman-{:08x}.js", hasher.finish() as u32)
        } else {
            "postman.js".to_owned()
        };
        Self { file_name, is_used: false }
    }

    /// Wraps a script that uses these `globals`. Its own lines are not indented, because that would change its strings.
    pub fn wrap(&mut self, source: &str, globals: &[&str], owner: Option<&str>) -> String {
        let parameter = if globals.is_empty() { String::new() } else { format!("{{ {} }}", globals.join(", ")) };
        let owner = owner.map(|name| format!(", {}", json!(name))).unwrap_or_default();
        format!("await {}.run(async ({parameter}) => {{\n{source}\n}}{owner});", self.require())
    }

    pub fn call(&mut self, function: &str) -> String {
        format!("{}.{function}();", self.require())
    }

    pub fn into_file(self, survey: &Survey) -> Option<SupportFile> {
        if !self.is_used {
            return None;
        }
        let unknown = survey.jumps.literals.iter().filter(|target| !survey.targets.contains_key(*target));
        let mut next_requests: Map<_, _> = unknown.map(|target| (target.clone(), Value::Null)).collect();
        if !survey.jumps.is_empty() {
            let changed = survey.targets.iter().filter(|(given, name)| given != name);
            next_requests.extend(changed.map(|(given, name)| (given.clone(), json!(name))));
        }
        let mut settings = json!({"isFolder": survey.is_nested, "variableTypes": survey.variable_types, "nextRequests": next_requests});
        if survey.jumps.has_computed {
            settings["requestNames"] = json!(survey.targets.values().collect::<IndexSet<_>>());
        }
        let text = format!(
            "{POSTMAN_MODULE}\n// Facts about the imported collection.\nmodule.exports.configure({settings:#});\n"
        );
        Some(SupportFile { name: self.file_name, text })
    }

    fn require(&mut self) -> String {
        self.is_used = true;
        format!("require(\"./{}\")", self.file_name)
    }
}
