//! The layers that all the requests of a call share.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;

use super::memory::{check_size, weight};
use super::{Changes, Layer, Memory, Variables};
use crate::error::Result;

/// Of what one request sets, its result keeps a copy of this much, and after that only of small values.
const SHOWN_BYTES: usize = 8 << 20;
const ALWAYS_SHOWN_BYTES: usize = 1 << 10;

/// What a call read from files and arguments.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub global: Variables,
    pub collection: Variables,
    pub environment: Variables,
    /// The caller's `runtime_variables`.
    pub runtime: Variables,
    /// Answers, under `?Label`.
    pub prompts: Variables,
    pub dotenv: IndexMap<String, String>,
    pub process: Arc<HashMap<String, String>>,
}

/// [`Sources`] under the changes in a [`Memory`].
#[derive(Debug, Default)]
pub struct Layers {
    sources: Arc<Sources>,
    memory: Arc<Mutex<Memory>>,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    /// The caller's runtime variables beat the memory's, until a script changes them.
    given: Variables,
    row: Variables,
    /// The bytes that scripts have added to the row.
    row_growth: usize,
    recent: IndexMap<Layer, Variables>,
    recent_bytes: usize,
    changed: IndexSet<(Layer, String)>,
}

/// Who wrote a text, which decides whether its placeholders are filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Author {
    User,
    /// Those that a server has sent are not.
    Script,
    /// None is.
    Server,
}

impl Layers {
    pub fn new(sources: Arc<Sources>, memory: Arc<Mutex<Memory>>) -> Self {
        let state = State { given: sources.runtime.clone(), ..State::default() };
        Self { sources, memory, state: Mutex::new(state) }
    }

    /// A copy whose changes stay its own.
    pub fn fork(&self) -> Self {
        Self::new(self.sources.clone(), Arc::new(Mutex::new(self.memory().clone())))
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock()
    }

    pub fn begin_iteration(&self, row: Variables) {
        let mut state = self.state.lock();
        (state.row, state.row_growth) = (row, 0);
    }

    /// What has been set since this was last asked.
    pub fn take_recent(&self) -> IndexMap<Layer, Variables> {
        let mut state = self.state.lock();
        state.recent_bytes = 0;
        std::mem::take(&mut state.recent)
    }

    /// What this call has changed in a layer that has a file.
    pub fn own_changes(&self, layer: Layer) -> Changes {
        let (state, memory) = (self.state.lock(), self.memory());
        let names = state.changed.iter().filter(|(changed, _)| *changed == layer).map(|(_, name)| name);
        names.filter_map(|name| Some((name.clone(), memory.changes(layer)?.get(name)?.clone()))).collect()
    }

    pub(super) fn read<T>(&self, layer: Layer, name: &str, look: impl FnOnce(&Value, Author) -> T) -> Option<T> {
        if matches!(layer, Layer::Runtime | Layer::Iteration) {
            let state = self.state.lock();
            let own = if layer == Layer::Runtime { &state.given } else { &state.row };
            if let Some(value) = own.get(name) {
                return Some(look(value, if layer == Layer::Runtime { Author::User } else { Author::Script }));
            }
        }
        match self.memory().changes(layer).and_then(|changes| changes.get(name)) {
            Some(changed) => changed.as_ref().map(|value| look(value, Author::Script)),
            None => self.saved(layer)?.get(name).map(|value| look(value, Author::User)),
        }
    }

    pub(super) fn all(&self, layer: Layer) -> Variables {
        let mut all = self.saved(layer).cloned().unwrap_or_default();
        if let Some(changes) = self.memory().changes(layer) {
            all.extend(changes.iter().filter_map(|(name, value)| Some((name.clone(), value.clone()?))));
            all.retain(|name, _| changes.get(name) != Some(&None));
        }
        match layer {
            Layer::Runtime => all.extend(self.state.lock().given.clone()),
            Layer::Iteration => all.extend(self.state.lock().row.clone()),
            _ => {}
        }
        all
    }

    /// Sets a variable, or with `None` deletes it.
    pub(super) fn change(&self, layer: Layer, name: &str, value: Option<Value>) -> Result<()> {
        let mut state = self.state.lock();
        if layer == Layer::Iteration {
            let [old, new] =
                [state.row.get(name), value.as_ref()].map(|value| value.map_or(0, |_| weight(name, value)));
            let growth = (state.row_growth + new).saturating_sub(old);
            check_size(growth, name)?;
            state.row_growth = growth;
            put(&mut state.row, name, value);
            return Ok(());
        }
        match layer == Layer::Runtime && value.is_none() {
            // There is no saved value to hide.
            true => self.memory().forget(layer, name),
            false => self.memory().set(layer, name, value.clone())?,
        }
        if layer == Layer::Runtime {
            state.given.shift_remove(name);
        } else {
            state.changed.insert((layer, name.to_owned()));
        }
        let bytes = weight(name, value.as_ref());
        state.recent_bytes += bytes;
        let is_shown = state.recent_bytes <= SHOWN_BYTES || bytes <= ALWAYS_SHOWN_BYTES;
        let value = value.map(|value| if is_shown { value } else { "(set, but too large to show)".into() });
        put(state.recent.entry(layer).or_default(), name, value);
        Ok(())
    }

    fn saved(&self, layer: Layer) -> Option<&Variables> {
        match layer {
            Layer::Global => Some(&self.sources.global),
            Layer::Collection => Some(&self.sources.collection),
            Layer::Environment => Some(&self.sources.environment),
            Layer::Prompt => Some(&self.sources.prompts),
            _ => None,
        }
    }
}

fn put(variables: &mut Variables, name: &str, value: Option<Value>) {
    match value {
        Some(value) => variables.insert(name.to_owned(), value),
        None => variables.swap_remove(name),
    };
}
