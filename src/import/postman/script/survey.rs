//! Looks over a whole collection for the facts that decide how each of its scripts is converted.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::Value;

use crate::import::lenient::LenientJson;
use crate::import::parts::{one_line, variable_name};
use crate::import::postman::fields::is_enabled;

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
    /// Counts the requests that have each name in Bruno.
    pub name_counts: HashMap<String, usize>,
    /// Some script may add a method to a built-in type, which only the module passes on to other scripts.
    pub extends_types: bool,
    /// Some script may skip its request, and then only the module keeps the later scripts from running.
    pub skips_requests: bool,
    pub sets_next_request: bool,
    pub reads_location: bool,
    /// Some script may set a variable whose name is not ASCII, which Bruno does not allow.
    pub has_non_ascii_script: bool,
}

impl Survey {
    pub fn of(export: &Value, is_nested: bool) -> Self {
        let mut survey = Self { is_nested, ..Self::default() };
        for row in export.list("variable").iter().filter(|row| is_enabled(row)) {
            if let kind @ ("string" | "number" | "boolean") = row.text("type") {
                survey.variable_types.insert(variable_name(row.text("key")), kind.to_owned());
            }
        }
        survey.visit(export);
        survey
    }

    fn visit(&mut self, item: &Value) {
        for source in [Event::PreRequest, Event::Test].into_iter().flat_map(|event| scripts_of(item, event)).flatten() {
            self.extends_types |= source.contains("prototype.");
            self.skips_requests |= source.contains("skipRequest");
            self.sets_next_request |= source.contains("setNextRequest");
            self.reads_location |= source.contains("execution.location");
            self.has_non_ascii_script |= !source.is_ascii();
        }
        if !item["request"].is_null() {
            let name = one_line(item.text("name"));
            for key in ["name", "id", "_postman_id"].map(|key| item.text(key)).into_iter().filter(|key| !key.is_empty())
            {
                self.targets.insert(key.to_owned(), name.clone());
            }
            *self.name_counts.entry(name).or_default() += 1;
        }
        for inner in item.list("item") {
            self.visit(inner);
        }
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
