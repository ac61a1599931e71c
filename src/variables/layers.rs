//! The variables that all the requests of one run share.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use parking_lot::Mutex;
use serde_json::Value;

use super::layer::{Author, Layer, Variables};
use super::placeholder::placeholders;
use super::script_values::{ScriptValue, ScriptValues, check_size, size_in_memory};
use crate::error::Result;
use crate::model::json;

/// A request's result keeps a copy of what the request set, up to this size.
const SHOWN_BYTES: usize = 8 << 20;
/// A value of at most this size is copied to the result even past that limit.
const ALWAYS_SHOWN_BYTES: usize = 1 << 10;
const LAYERS_WITH_FILES: [Layer; 3] = [Layer::Global, Layer::Collection, Layer::Environment];

/// New values by name. `None` means that the variable was deleted.
pub type Changes = IndexMap<String, Option<Value>>;

/// What a run read from files and arguments.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub global: Variables,
    pub collection: Variables,
    pub environment: Variables,
    /// The variables that the caller passed with the run.
    pub runtime: Variables,
    /// The values of external secrets, each under `ROW` or `ROW.KEY`.
    pub secret_manager: Variables,
    /// The answers to prompts, each under `?Label`.
    pub prompts: Variables,
    pub dotenv: IndexMap<String, String>,
    pub process: Arc<HashMap<String, String>>,
}

/// A run's [`Sources`], overlaid with its own copy of what scripts have set.
#[derive(Debug, Default)]
pub struct Layers {
    sources: Arc<Sources>,
    state: Mutex<State>,
}

/// What a run has changed since it last committed to its context.
pub struct Uncommitted {
    /// `None` means that the context should forget the variable.
    pub values: Vec<(Layer, String, Option<ScriptValue>)>,
    /// These values were dropped at the start, because their variables had changed in their files.
    pub outdated: Vec<(Layer, String, ScriptValue)>,
    pub tainted: Vec<String>,
}

#[derive(Debug, Default)]
struct State {
    script_values: ScriptValues,
    /// The caller's runtime variables beat the context's, until a script changes them.
    from_caller: Variables,
    row: Variables,
    /// The bytes that scripts have added to the row.
    row_growth: usize,
    /// What the current request has set, for its result.
    recent: IndexMap<Layer, Variables>,
    recent_bytes: usize,
    /// The variables that this run's scripts changed, and that can be saved to a file.
    unsaved: IndexSet<(Layer, String)>,
    /// The values that [`Layers::take_unsaved`] last returned, which their files hold instead of the sources' values.
    taken: HashMap<(Layer, String), Option<Arc<Value>>>,
    uncommitted: IndexSet<(Layer, String)>,
    uncommitted_outdated: Vec<(Layer, String, ScriptValue)>,
    uncommitted_taints: Vec<String>,
}

impl Layers {
    /// Drops each of `script_values` whose variable has changed in its file since the script set it.
    pub fn new(sources: Arc<Sources>, script_values: ScriptValues) -> Self {
        let mut state = State { script_values, from_caller: sources.runtime.clone(), ..State::default() };
        for layer in LAYERS_WITH_FILES {
            let values = state.script_values.in_layer(layer);
            let outdated = values.filter(|(name, set)| set.file_value.as_deref() != sources.get(layer, name));
            for (name, set) in Vec::from_iter(outdated.map(|(name, set)| (name.clone(), set.clone()))) {
                state.script_values.remove(layer, &name);
                state.uncommitted_outdated.push((layer, name, set));
            }
        }
        Self { sources, state: Mutex::new(state) }
    }

    /// Makes a copy whose changes do not reach the original.
    pub fn fork(&self) -> Self {
        Self::new(self.sources.clone(), self.state.lock().script_values.clone())
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn begin_iteration(&self, row: Variables) {
        let mut state = self.state.lock();
        state.row = row;
        state.row_growth = 0;
    }

    /// Returns what has been set since the last call.
    pub fn take_recent(&self) -> IndexMap<Layer, Variables> {
        let mut state = self.state.lock();
        state.recent_bytes = 0;
        std::mem::take(&mut state.recent)
    }

    pub fn take_uncommitted(&self) -> Uncommitted {
        let mut state = self.state.lock();
        let mut values = Vec::new();
        for (layer, name) in std::mem::take(&mut state.uncommitted) {
            let value = state.script_values.get(layer, &name).cloned();
            values.push((layer, name, value));
        }
        let outdated = std::mem::take(&mut state.uncommitted_outdated);
        Uncommitted { values, outdated, tainted: std::mem::take(&mut state.uncommitted_taints) }
    }

    /// Returns what this run changed in a layer that has a file. Earlier runs' changes in the context are left out.
    pub fn unsaved_changes(&self, layer: Layer) -> Changes {
        let state = self.state.lock();
        let values = state.script_values.in_layer(layer);
        let unsaved = values.filter(|(name, _)| state.unsaved.contains(&(layer, (*name).clone())));
        unsaved.map(|(name, set)| (name.clone(), set.value.as_deref().cloned())).collect()
    }

    /// Returns the variables of a layer whose values differ from those at the last call, or at the start of the run.
    pub fn take_unsaved(&self, layer: Layer) -> Changes {
        let state = &mut *self.state.lock();
        let mut changes = Changes::new();
        for (_, name) in state.unsaved.extract_if(.., |(its_layer, _)| *its_layer == layer) {
            let value = state.script_values.get(layer, &name).and_then(|set| set.value.clone());
            let has_changed = match state.taken.insert((layer, name.clone()), value.clone()) {
                Some(before) => before != value,
                None => self.sources.get(layer, &name) != value.as_deref(),
            };
            if has_changed {
                changes.insert(name, value.as_deref().cloned());
            }
        }
        changes
    }

    /// Forgets a script's value because its file holds it now.
    pub fn mark_saved(&self, layer: Layer, name: &str) {
        self.state.lock().forget(layer, name);
    }

    /// Records a placeholder that a server sent. It is not filled in text that a script has set.
    pub fn taint(&self, name: &str) {
        let mut state = self.state.lock();
        if state.script_values.taint(name) {
            state.uncommitted_taints.push(name.to_owned());
        }
    }

    pub fn is_tainted(&self, name: &str) -> bool {
        self.state.lock().script_values.is_tainted(name)
    }

    pub fn holds_tainted_placeholder(&self, value: &Value) -> bool {
        placeholders(&json::to_text(value)).any(|found| self.is_tainted(found.name))
    }

    pub(super) fn read<T>(&self, layer: Layer, name: &str, look: impl FnOnce(&Value, Author) -> T) -> Option<T> {
        let state = self.state.lock();
        if layer == Layer::Iteration {
            return Some(look(state.row.get(name)?, Author::Script));
        }
        if layer == Layer::Runtime
            && let Some(value) = state.from_caller.get(name)
        {
            return Some(look(value, Author::User));
        }
        match state.script_values.get(layer, name) {
            Some(set) => Some(look(set.value.as_deref()?, Author::Script)),
            None => Some(look(self.sources.get(layer, name)?, Author::User)),
        }
    }

    pub(super) fn all(&self, layer: Layer) -> Variables {
        let state = self.state.lock();
        let mut all = self.sources.layer(layer).cloned().unwrap_or_default();
        all.retain(|name, _| state.script_values.get(layer, name).is_none_or(|set| set.value.is_some()));
        for (name, set) in state.script_values.in_layer(layer) {
            if let Some(value) = &set.value {
                all.insert(name.clone(), Value::clone(value));
            }
        }
        match layer {
            Layer::Runtime => all.extend(state.from_caller.clone()),
            Layer::Iteration => all.extend(state.row.clone()),
            _ => {}
        }
        all
    }

    pub(super) fn set(&self, layer: Layer, name: &str, value: Value) -> Result<()> {
        let mut state = self.state.lock();
        if layer == Layer::Iteration {
            return state.set_in_row(name, value);
        }
        let set = ScriptValue::new(name, Some(value), self.sources.get(layer, name).cloned());
        state.script_values.check_room(layer, name, &set)?;
        state.show_in_result(layer, name, &set);
        state.script_values.insert(layer, name, set);
        state.mark_changed(layer, name);
        Ok(())
    }

    pub(super) fn delete(&self, layer: Layer, name: &str) {
        let mut state = self.state.lock();
        match layer {
            Layer::Iteration => return state.delete_from_row(name),
            // No file defines a runtime variable, so there is nothing that a deletion must hide.
            Layer::Runtime => state.script_values.remove(layer, name),
            _ => {
                let deletion = ScriptValue::new(name, None, self.sources.get(layer, name).cloned());
                state.script_values.insert(layer, name, deletion);
            }
        }
        state.recent.entry(layer).or_default().swap_remove(name);
        state.mark_changed(layer, name);
    }
}

impl Sources {
    fn layer(&self, layer: Layer) -> Option<&Variables> {
        match layer {
            Layer::Global => Some(&self.global),
            Layer::Collection => Some(&self.collection),
            Layer::Environment => Some(&self.environment),
            Layer::Prompt => Some(&self.prompts),
            _ => None,
        }
    }

    fn get(&self, layer: Layer, name: &str) -> Option<&Value> {
        self.layer(layer)?.get(name)
    }
}

impl State {
    fn mark_changed(&mut self, layer: Layer, name: &str) {
        self.uncommitted.insert((layer, name.to_owned()));
        if layer == Layer::Runtime {
            self.from_caller.shift_remove(name);
        } else {
            self.unsaved.insert((layer, name.to_owned()));
        }
    }

    fn forget(&mut self, layer: Layer, name: &str) {
        self.script_values.remove(layer, name);
        self.uncommitted.insert((layer, name.to_owned()));
    }

    fn show_in_result(&mut self, layer: Layer, name: &str, set: &ScriptValue) {
        self.recent_bytes += set.bytes();
        let fits = self.recent_bytes <= SHOWN_BYTES || set.bytes() <= ALWAYS_SHOWN_BYTES;
        let shown = match &set.value {
            Some(value) if fits => Value::clone(value),
            _ => "(set, but too large to show)".into(),
        };
        self.recent.entry(layer).or_default().insert(name.to_owned(), shown);
    }

    fn set_in_row(&mut self, name: &str, value: Value) -> Result<()> {
        let freed = self.row.get(name).map_or(0, |old| size_in_memory(name, Some(old)));
        let growth = (self.row_growth + size_in_memory(name, Some(&value))).saturating_sub(freed);
        check_size(growth, name)?;
        self.row_growth = growth;
        self.row.insert(name.to_owned(), value);
        Ok(())
    }

    fn delete_from_row(&mut self, name: &str) {
        if let Some(old) = self.row.swap_remove(name) {
            self.row_growth = self.row_growth.saturating_sub(size_in_memory(name, Some(&old)));
        }
    }
}
