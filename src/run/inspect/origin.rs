//! Says which file a variable's value came from, and which other values it beat.

use serde::Serialize;

use crate::model::Variable;
use crate::run::scope::RunScope;
use crate::variables::{Layer, Scope, Usage};
use crate::workspace::Item;

#[serde_with::skip_serializing_none]
#[derive(Serialize)]
pub struct UsedVariable {
    #[serde(flatten)]
    pub usage: Usage,
    /// A value that a script set, or that the caller passed, has no file.
    pub file: Option<String>,
    /// These lower layers have the variable too. The highest comes first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub overrides: Vec<Layer>,
}

impl UsedVariable {
    /// This function blocks, because it may read the `.env` files.
    pub(super) fn of(placeholder: &str, usage: Usage, scope: &RunScope, item: &Item, variables: &Scope) -> Self {
        if usage.source == Layer::Dotenv {
            let name = placeholder.trim_start_matches("process.env.");
            let file = scope.services.workspace.dotenv_file_defining(&scope.collection, name);
            let is_in_process = scope.layers.sources().process.contains_key(name);
            return Self { usage, file, overrides: if is_in_process { vec![Layer::Process] } else { Vec::new() } };
        }
        let (name, mut overrides) = variables.layers_with(placeholder);
        let mut folders = item.folders.iter().rev().filter(|folder| defines(&folder.value.request.vars.req, name));
        let file = match usage.source {
            _ if usage.set_by_script => None,
            Layer::Request => Some(item.request.file.clone()),
            Layer::Folder => folders.next().map(|folder| folder.file.clone()),
            Layer::Collection => Some(scope.collection.root.file.clone()),
            layer => scope.environments.defining_files.get(&(layer, name.to_owned())).cloned(),
        };
        // An inner folder's variable beats an outer folder's, which is in the same layer.
        if usage.source != Layer::Folder || folders.next().is_none() {
            overrides.retain(|layer| *layer != usage.source);
        }
        Self { usage, file, overrides }
    }
}

fn defines(variables: &[Variable], name: &str) -> bool {
    variables.iter().any(|variable| variable.enabled && variable.name == name)
}
