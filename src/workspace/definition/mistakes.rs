//! Finds what an edit has plainly broken in a request. The edit is still valid, so these are only warnings.

use std::collections::HashSet;

use indexmap::IndexSet;

use crate::error::Code;
use crate::javascript;
use crate::model::{RequestSpec, ScriptSlot, misspelt_operator};

pub fn new_mistakes(old: &RequestSpec, new: &RequestSpec) -> Vec<String> {
    let mut mistakes = Vec::new();
    let syntax_error =
        |code: &str| javascript::parse(code, |_| ()).err().filter(|error| error.code == Code::ParseError);
    for slot in ScriptSlot::ALL.into_iter().filter(|slot| old.script_in(*slot) != new.script_in(*slot)) {
        if let Some(error) = syntax_error(new.script_in(slot))
            && syntax_error(old.script_in(slot)).is_none()
        {
            mistakes.push(format!("a script no longer parses: {error}"));
        }
    }
    let old_assertions: HashSet<_> = old.assertions.iter().map(|assertion| &assertion.value).collect();
    let added = new.assertions.iter().filter(|assertion| !old_assertions.contains(&assertion.value));
    mistakes.extend(added.filter_map(|assertion| misspelt_operator(&assertion.value)).map(|found| found.to_string()));

    let (before, after) = (path_params(old), path_params(new));
    for (name, _) in after.iter().filter(|param| param.1.is_empty() && !before.contains(*param)) {
        mistakes.push(format!("the path param `{name}` has no value"));
    }
    mistakes
}

fn path_params(spec: &RequestSpec) -> IndexSet<(&str, &str)> {
    let in_path = spec.params.iter().filter(|param| param.is_path());
    in_path.map(|param| (param.name.as_str(), param.value.as_str())).collect()
}
