//! Warns of unresolved variables, and names the files that set them.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use indexmap::{IndexMap, IndexSet};

use crate::blocking::in_background;
use crate::model::Variable;
use crate::run::prepare::{braced, is_prompt};
use crate::variables::steps;
use crate::workspace::Collection;

const MAX_SETTERS_NAMED: usize = 5;

/// Knows which file sets each variable. The collection is read once, and only if a variable is unresolved.
pub struct VariableSetters {
    collection: Arc<Collection>,
    files_by_variable: OnceLock<HashMap<String, String>>,
}

impl VariableSetters {
    pub fn new(collection: Arc<Collection>) -> Self {
        Self { collection, files_by_variable: OnceLock::new() }
    }

    /// Calls [`Self::blocking_warning`] off the async threads.
    pub async fn warning(self: &Arc<Self>, unresolved: &IndexSet<String>) -> Option<String> {
        if unresolved.is_empty() || self.files_by_variable.get().is_some() {
            return self.blocking_warning(unresolved);
        }
        let (setters, unresolved) = (self.clone(), unresolved.clone());
        in_background(move || Ok(setters.blocking_warning(&unresolved))).await.ok()?
    }

    /// Returns the warning about these placeholders. Prompts are left out, because an unanswered one is an error.
    pub fn blocking_warning(&self, unresolved: &IndexSet<String>) -> Option<String> {
        let names = Vec::from_iter(unresolved.iter().filter(|name| !is_prompt(name)));
        if names.is_empty() {
            return None;
        }
        let mut names_by_file = IndexMap::<&str, Vec<&String>>::new();
        for name in &names {
            if let Some(file) = self.file_that_sets(name) {
                names_by_file.entry(file).or_default().push(name);
            }
        }
        let mut warning = format!("unresolved, and left as written: {}", braced(names));
        for (file, names) in names_by_file.into_iter().take(MAX_SETTERS_NAMED) {
            warning += &format!("; `{file}` sets {}", braced(names));
        }
        Some(warning)
    }

    fn file_that_sets(&self, placeholder: &str) -> Option<&str> {
        let files = self.files_by_variable.get_or_init(|| read_setters(&self.collection));
        let file = files.get(placeholder).or_else(|| files.get(steps(placeholder)?.first()?.key()));
        file.map(String::as_str)
    }
}

/// Maps each variable to the first request in run order that sets it, by its path from the collection.
fn read_setters(collection: &Collection) -> HashMap<String, String> {
    let mut files = HashMap::new();
    // The warning is still right without a setter, so a collection that cannot be read is no error here.
    for item in collection.plan(&[]).unwrap_or_default().items {
        let spec = &item.request.value.request;
        for name in names_set(&spec.vars.res) {
            files.entry(name).or_insert_with(|| item.pathname.clone());
        }
    }
    files
}

fn names_set(variables: &[Variable]) -> Vec<String> {
    variables.iter().filter(|variable| variable.enabled).map(|variable| variable.name.clone()).collect()
}
