//! Checks the requests that scripts name.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::finding::{describe, with_hint};
use super::subject::Subject;
use super::suggestions::SuggestionBudget;
use crate::error::{Code, suggestion};
use crate::workspace::Item;

/// The requests that scripts can name, with the result for each name or path that was already looked up.
pub(super) struct Targets<'a> {
    subject: Subject<'a>,
    names: IndexSet<&'a str>,
    /// Each request's path is here both with and without its extension.
    paths: HashMap<&'a str, &'a Item>,
    name_faults: HashMap<String, String>,
    path_faults: HashMap<String, Option<String>>,
    suggestions: SuggestionBudget,
}

impl<'a> Targets<'a> {
    pub fn new(subject: Subject<'a>) -> Self {
        let names = subject.items.iter().map(|item| item.request.value.name.as_str()).collect();
        let mut paths = HashMap::new();
        for item in subject.items {
            let path = item.pathname.as_str();
            paths.extend([(path, item), (path.rsplit_once('.').map_or(path, |(stem, _)| stem), item)]);
        }
        let (name_faults, path_faults, suggestions) = Default::default();
        Self { subject, names, paths, name_faults, path_faults, suggestions }
    }

    pub fn item(&self, path: &str) -> Option<&'a Item> {
        self.paths.get(path.trim_start_matches("./")).copied()
    }

    /// Returns a message if no request has this name.
    pub fn check_name(&mut self, name: &str) -> Option<String> {
        if self.names.contains(name) {
            return None;
        }
        let explain = || {
            let hint = if self.suggestions.is_spent() { None } else { suggestion(name, &self.names) };
            self.suggestions.charge(self.names.len());
            with_hint(&format!("no request is named `{name}`"), hint.as_deref())
        };
        Some(self.name_faults.entry(name.to_owned()).or_insert_with(explain).clone())
    }

    /// Returns a message if there is no request at this path.
    pub fn check_path(&mut self, path: &str) -> Option<String> {
        if self.item(path).is_some() {
            return None;
        }
        let collection = self.subject.collection;
        let look_up = || {
            if self.suggestions.is_spent()
                && ["", ".bru", ".yml", ".yaml"].iter().all(|end| collection.lacks_file(&format!("{path}{end}")))
            {
                return Some(format!("the collection `{}` has no request `{path}`", collection.path));
            }
            // A target that does not parse is already reported in its own file.
            let error = collection.item(path).err().filter(|error| error.code != Code::ParseError)?;
            self.suggestions.charge_disk_search(self.subject.items.len());
            Some(describe(&error))
        };
        self.path_faults.entry(path.to_owned()).or_insert_with(look_up).clone()
    }
}
