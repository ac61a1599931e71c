//! Warns of unresolved variables, and names the files that set them.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use indexmap::{IndexMap, IndexSet};

use crate::blocking::in_background;
use crate::run::prepare::{braced, is_prompt};
use crate::variables::{first_step, placeholders};
use crate::workspace::{Collection, files_by_variable_set};

const UNRESOLVED: &str = "unresolved, and left as written: ";
const MAX_SETTERS_NAMED: usize = 5;

/// Knows which file sets each variable. The collection is scanned once, and only if a variable is unresolved.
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
        let mut warning = format!("{UNRESOLVED}{}", braced(names));
        for (file, names) in names_by_file.into_iter().take(MAX_SETTERS_NAMED) {
            warning += &format!("; `{file}` sets {}", braced(names));
        }
        Some(warning)
    }

    fn file_that_sets(&self, placeholder: &str) -> Option<&str> {
        let files = self.files_by_variable.get_or_init(|| files_by_variable_set(&self.collection));
        files.get(placeholder).or_else(|| files.get(first_step(placeholder))).map(String::as_str)
    }
}

/// Splits a warning about unresolved variables into one for each, so that each can be counted over a run. Any other
/// warning stays whole.
pub fn split_by_variable(warning: String) -> Vec<String> {
    let Some(rest) = warning.strip_prefix(UNRESOLVED) else { return vec![warning] };
    let (listed, setters) = rest.split_once("; `").unwrap_or((rest, ""));
    let about = |name: &str| {
        let mut clauses = setters.split("; `").filter_map(|clause| clause.split_once("` sets "));
        match clauses.find(|(_, names)| names.contains(name)) {
            Some((file, _)) => format!("{UNRESOLVED}{name}; `{file}` sets {name}"),
            None => format!("{UNRESOLVED}{name}"),
        }
    };
    placeholders(listed).map(|found| about(&listed[found.span])).collect()
}
