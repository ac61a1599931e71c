//! Looks over a whole collection for the facts that decide how each of its scripts is converted.

use indexmap::IndexMap;
use serde_json::Value;

use super::fields::is_enabled;
use super::jumps::{EXPORTED_NAME, ID_KEYS, Jumps};
use crate::import::lenient::LenientJson;
use crate::import::parts::{one_line, variable_name};
use crate::import::warnings::Warnings;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Event {
    PreRequest,
    Test,
}

impl Event {
    pub fn key(self) -> &'static str {
        match self {
            Self::PreRequest => "prerequest",
            Self::Test => "test",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::PreRequest => "pre-request",
            Self::Test => "test",
        }
    }
}

#[derive(Default)]
pub struct Survey {
    /// The collection becomes a folder, so its variables are not the Bruno collection's variables.
    pub is_nested: bool,
    /// Postman converts what a script stores in one of these collection variables to the declared type.
    pub variable_types: IndexMap<String, String>,
    /// Maps each request's name and id to its name in Bruno.
    pub targets: IndexMap<String, String>,
    pub jumps: Jumps,
    /// Some request has got another name, so that `setNextRequest` finds the right one.
    pub has_renamed_requests: bool,
    /// These are the values of the variables that a script may evaluate as code.
    pub stored_code: Vec<String>,
    /// Some script may add a method to a built-in type, which only the module passes on to other scripts.
    pub extends_types: bool,
    /// Some script may skip its request, and then only the module keeps the later scripts from running.
    pub skips_requests: bool,
    pub reads_location: bool,
    pub reads_id: bool,
    pub reads_description: bool,
    pub reads_file: bool,
    /// Some script may look at the rows of a query or a form, and so at the disabled ones.
    pub reads_rows: bool,
    /// Some script may set a variable whose name is not ASCII, which Bruno does not allow.
    pub has_non_ascii_script: bool,
}

impl Survey {
    /// This renames the requests in `export` that `setNextRequest` would mistake for others.
    pub fn of(export: &mut Value, is_nested: bool, warnings: &mut Warnings) -> Self {
        let mut code = Vec::new();
        collect_scripts(export, &mut code);
        let evaluates_text = code.iter().any(|source| source.contains("eval(") || source.contains("Function("));
        let mut stored_code = Vec::new();
        if evaluates_text {
            let texts = export.list("variable").iter().map(|row| row.text("value"));
            stored_code.extend(texts.filter(|text| text.contains('(')).map(str::to_owned));
        }
        code.extend(stored_code.iter().cloned());

        let mentions = |words: &[&str]| code.iter().any(|source| words.iter().any(|word| source.contains(word)));
        let jumps = Jumps::of(&code);
        let mut survey = Self {
            is_nested,
            has_renamed_requests: jumps.make_names_unique(export, warnings),
            jumps,
            stored_code,
            extends_types: mentions(&["prototype."]),
            skips_requests: mentions(&["skipRequest"]),
            reads_location: mentions(&["execution.location"]),
            reads_id: mentions(&["info.requestId", "request.id"]),
            reads_description: mentions(&["request.description"]),
            reads_file: mentions(&["body.file"]),
            reads_rows: mentions(&["url.query", "body.urlencoded", "body.formdata"]),
            has_non_ascii_script: code.iter().any(|source| !source.is_ascii()),
            ..Self::default()
        };
        for row in export.list("variable").iter().filter(|row| is_enabled(row)) {
            if let kind @ ("string" | "number" | "boolean") = row.text("type") {
                survey.variable_types.insert(variable_name(row.text("key")), kind.to_owned());
            }
        }
        survey.add_targets(export);
        survey
    }

    fn add_targets(&mut self, item: &Value) {
        if !item["request"].is_null() {
            let name = one_line(item.text("name"));
            let keys = ["name", EXPORTED_NAME].iter().chain(&ID_KEYS).map(|key| item.text(key));
            self.targets.extend(keys.filter(|key| !key.is_empty()).map(|key| (key.to_owned(), name.clone())));
        }
        for inner in item.list("item") {
            self.add_targets(inner);
        }
    }
}

fn collect_scripts(item: &Value, code: &mut Vec<String>) {
    code.extend([Event::PreRequest, Event::Test].into_iter().flat_map(|event| scripts_of(item, event)).flatten());
    for inner in item.list("item") {
        collect_scripts(inner, code);
    }
}

/// Returns the text of each script that `owner` has for an event, or `None` for one that is disabled or has a URL.
pub fn scripts_of(owner: &Value, event: Event) -> impl Iterator<Item = Option<String>> {
    owner.list("event").iter().filter(move |given| given["listen"] == event.key()).map(|given| {
        let script = &given["script"];
        let lines = script.list("exec").iter().chain([&script["exec"], script]).filter_map(Value::as_str);
        (is_enabled(given) && script["src"].is_null())
            .then(|| lines.collect::<Vec<_>>().join("\n").replace("\r\n", "\n"))
    })
}
