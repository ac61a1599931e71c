//! Warns of unresolved variables, and names the files that set them.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use indexmap::{IndexMap, IndexSet};

use crate::blocking::in_background;
use crate::javascript::{Origin, Outline};
use crate::model::{ScriptSlot, Variable};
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

/// Maps each variable to the file that sets it, by its path from the collection. The first request in run order is
/// preferred to later ones, and to the files of folders and of the collection.
fn read_setters(collection: &Collection) -> HashMap<String, String> {
    // The warning is still right without a setter, so a collection that cannot be read is no error here.
    let items = collection.plan(&[]).unwrap_or_default().items;
    let mut files = HashMap::new();
    let mut add = |pathname: &str, variables: &[Variable], scripts: &[&str]| {
        for name in names_set(variables, scripts) {
            files.entry(name).or_insert_with(|| pathname.to_owned());
        }
    };
    for item in &items {
        let spec = &item.request.value.request;
        add(&item.pathname, &spec.vars.res, &ScriptSlot::ALL.map(|slot| spec.script_in(slot)));
    }
    let (prefix, mut seen) = (format!("{}/", collection.path), HashSet::new());
    let folders = items.iter().flat_map(|item| &item.folders).map(|folder| &**folder);
    for root in folders.filter(|folder| seen.insert(&folder.file)).chain([&collection.root]) {
        let (pathname, inherited) = (root.file.strip_prefix(&prefix).unwrap_or(&root.file), &root.value.request);
        add(pathname, &inherited.vars.res, &ScriptSlot::ALL.map(|slot| inherited.script_in(slot)));
    }
    files
}

/// Returns the names of the post-response `variables`, and those that `scripts` pass to a setter as literals.
fn names_set(variables: &[Variable], scripts: &[&str]) -> Vec<String> {
    let enabled = variables.iter().filter(|variable| variable.enabled);
    let mut names = Vec::from_iter(enabled.map(|variable| variable.name.clone()));
    // Most scripts call no setter, and need not be parsed.
    for code in scripts.iter().filter(|code| code.contains("set")) {
        let calls = Outline::of(code, Origin::Script).unwrap_or_default().calls;
        let setters = calls.iter().filter(|call| call.sets_variable());
        names.extend(setters.filter_map(|call| call.first_argument.literal()).map(str::to_owned));
    }
    names
}
