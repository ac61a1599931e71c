//! Finds the modules that a script requires, and the variables that a script or a module sets.

use super::{Call, CodeOrigin, Outline, Pattern, Text};

/// What some code sets by name, and where more may be set.
#[derive(Debug, Default)]
pub struct Setters {
    pub names: Vec<String>,
    /// These are paths from the collection, which end as they were required.
    pub modules: Vec<String>,
}

impl Setters {
    /// `folder` is where the code lies in the collection. Code that cannot be read adds nothing.
    pub fn add(&mut self, code: &str, origin: CodeOrigin, folder: &str) {
        // Most scripts have neither word, and need not be parsed.
        if !code.contains("set") && !code.contains("require") {
            return;
        }
        for call in Outline::of(code, origin).unwrap_or_default().calls {
            self.modules.extend(required_paths(&call, folder));
            self.names.extend(call.names_set().into_iter().map(str::to_owned));
        }
    }
}

/// Returns the paths from the collection that a call of `require` in `folder` may load.
pub fn required_paths(call: &Call, folder: &str) -> Vec<String> {
    if call.callee != "require" {
        return Vec::new();
    }
    let relative = |path: &str| if path.starts_with('.') { module_path(folder, path) } else { None };
    let of_pattern = |pattern: &Pattern| match pattern {
        Pattern::Exactly(path) => [relative(path), None],
        // What comes before such an ending is usually `bru.cwd()` or `__dirname`.
        Pattern::Around { prefix, suffix } if prefix.is_empty() && suffix.starts_with('/') => {
            [module_path("", suffix), module_path(folder, suffix)]
        }
        Pattern::Around { .. } => [None, None],
    };
    match &call.first_argument {
        Text::Literal { value, .. } => relative(value).into_iter().collect(),
        Text::Computed(patterns) => patterns.iter().flat_map(of_pattern).flatten().collect(),
    }
}

/// Returns the folder of a module's path, from which its own calls of `require` start.
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Returns `None` if the module lies outside the collection.
fn module_path(folder: &str, required: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(required.split('/')) {
        match part {
            "" | "." => {}
            ".." => parts.truncate(parts.len().checked_sub(1)?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
