//! Finds the variables of folders and requests that hide those of the chosen environment.

use indexmap::{IndexMap, IndexSet};

use super::run_scope::RunScope;
use crate::model::json::to_text;
use crate::workspace::Item;

const MAX_WARNINGS: usize = 20;

/// Returns a warning for each such variable. One that repeats the environment's value changes nothing, and gets none.
pub fn hidden_environment_variables(scope: &RunScope, items: &[Item]) -> Vec<String> {
    let Some(environment) = &scope.environments.name else { return Vec::new() };
    let in_environment = &scope.layers.sources().environment;
    let mut files_by_name = IndexMap::<&str, IndexSet<&str>>::new();
    for item in items {
        let folders = item.folders.iter().map(|folder| (&folder.file, &folder.value.request.vars.req));
        for (file, variables) in folders.chain([(&item.request.file, &item.request.value.request.vars.req)]) {
            for variable in variables.iter().filter(|variable| variable.enabled) {
                if in_environment.get(&variable.name).is_some_and(|value| to_text(value) != to_text(&variable.value)) {
                    files_by_name.entry(&variable.name).or_default().insert(file);
                }
            }
        }
    }

    let mut warnings = Vec::new();
    for (name, files) in files_by_name.iter().take(MAX_WARNINGS) {
        let others = if files.len() > 1 { format!(" and {} more", files.len() - 1) } else { String::new() };
        let file = files[0];
        warnings
            .push(format!("the variable `{name}` of `{file}`{others} hides that of the environment `{environment}`"));
    }
    if files_by_name.len() > MAX_WARNINGS {
        let count = files_by_name.len() - MAX_WARNINGS;
        warnings.push(format!("{count} more variables of the environment `{environment}` are hidden"));
    }
    warnings
}
