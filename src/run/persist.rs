//! Saves what scripts set to the files that it belongs in.

use super::stage::Stage;
use crate::error::Result;
use crate::variables::{Changes, Layer};
use crate::workspace::{ActiveEnvironment, VariableChanges};

/// Saves the changes of this call alone, not those that its context remembers. Returns warnings.
pub fn save(stage: &Stage) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    let [global, collection, environment] =
        [Layer::Global, Layer::Collection, Layer::Environment].map(|layer| savable(stage, layer, &mut warnings));
    let changes = VariableChanges { global, collection, environment };
    let name =
        |environment: &Option<ActiveEnvironment>| environment.as_ref().map(|environment| environment.name.clone());
    let (own_name, global_name) = (name(&stage.environments.own), name(&stage.environments.global));
    let workspace = &stage.machinery.workspace;
    warnings.extend(workspace.save_variables(
        &stage.collection,
        own_name.as_deref(),
        global_name.as_deref(),
        &changes,
    )?);

    // The files are the truth again, so a later edit of them must not be hidden by the context.
    let mut memory = stage.layers.memory();
    for (layer, saved, has_file) in [
        (Layer::Global, &changes.global, global_name.is_some()),
        (Layer::Collection, &changes.collection, true),
        (Layer::Environment, &changes.environment, own_name.is_some()),
    ] {
        saved.keys().filter(|_| has_file).for_each(|name| memory.forget(layer, name));
    }
    Ok(warnings)
}

/// In a file, a server's placeholder would count as the user's own.
fn savable(stage: &Stage, layer: Layer, warnings: &mut Vec<String>) -> Changes {
    let mut changes = stage.layers.own_changes(layer);
    changes.retain(|name, value| {
        let is_foreign = value.as_ref().is_some_and(|value| stage.layers.memory().holds_foreign(value));
        if is_foreign {
            warnings.push(format!("`{name}` was not saved, because it holds a placeholder that a server sent"));
        }
        !is_foreign
    });
    changes
}
