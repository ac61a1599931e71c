//! The variables that scripts have set, and the placeholders that servers have sent.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::layer::Layer;
use crate::error::{Code, Error, NextStep, Result};
use crate::model::{json, variable_name};

const MAX_BYTES: usize = 128 << 20;
const MAX_TAINTED_BYTES: usize = 1 << 20;

/// What a script made of one variable. Values are shared, so that a run can copy its context cheaply.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScriptValue {
    /// `None` means that the script deleted a variable that a file defines.
    #[serde(default, deserialize_with = "json::null_is_a_value")]
    pub value: Option<Arc<Value>>,
    /// The value that the layer's file had at that time. The script's value is dropped once the file has another.
    #[serde(default, deserialize_with = "json::null_is_a_value")]
    pub file_value: Option<Arc<Value>>,
    bytes: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ScriptValues {
    by_layer: IndexMap<Layer, IndexMap<String, ScriptValue>>,
    bytes: usize,
    /// The names of the placeholders that servers have sent.
    tainted: HashSet<String>,
    tainted_bytes: usize,
}

impl ScriptValue {
    pub(super) fn new(name: &str, value: Option<Value>, file_value: Option<Value>) -> Self {
        let bytes = size_in_memory(name, value.as_ref());
        Self { value: value.map(Arc::new), file_value: file_value.map(Arc::new), bytes }
    }

    /// Estimates the memory that the value takes.
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

impl ScriptValues {
    pub fn get(&self, layer: Layer, name: &str) -> Option<&ScriptValue> {
        self.by_layer.get(&layer)?.get(name)
    }

    pub fn in_layer(&self, layer: Layer) -> impl Iterator<Item = (&String, &ScriptValue)> {
        self.by_layer.get(&layer).into_iter().flatten()
    }

    /// Estimates the memory that these values take.
    pub fn bytes(&self) -> usize {
        self.bytes + self.tainted_bytes
    }

    pub fn insert(&mut self, layer: Layer, name: &str, value: ScriptValue) {
        self.bytes += value.bytes;
        if let Some(old) = self.by_layer.entry(layer).or_default().insert(name.to_owned(), value) {
            self.bytes -= old.bytes;
        }
    }

    pub fn remove(&mut self, layer: Layer, name: &str) {
        if let Some(old) = self.by_layer.get_mut(&layer).and_then(|values| values.swap_remove(name)) {
            self.bytes -= old.bytes;
        }
    }

    /// Fails if inserting `value` would take all the values past their limit.
    pub(super) fn check_room(&self, layer: Layer, name: &str, value: &ScriptValue) -> Result<()> {
        let freed = self.get(layer, name).map_or(0, ScriptValue::bytes);
        check_size(self.bytes - freed + value.bytes, name)
    }

    /// Records a placeholder that a server sent, so that the server cannot use it to read a variable.
    /// Returns whether the placeholder is new.
    pub fn taint(&mut self, name: &str) -> bool {
        let mut is_new = false;
        for spelling in spellings(innermost(name)) {
            let bytes = spelling.len() + size_of::<String>();
            if self.tainted_bytes <= MAX_TAINTED_BYTES && self.tainted.insert(spelling) {
                self.tainted_bytes += bytes;
                is_new = true;
            }
        }
        is_new
    }

    /// Once servers have sent too many placeholders to remember, every placeholder counts as tainted.
    pub fn is_tainted(&self, name: &str) -> bool {
        self.tainted_bytes > MAX_TAINTED_BYTES || self.tainted.contains(innermost(name))
    }
}

/// Returns a name with those that the module for Postman's scripts puts in its place, such as `api_key` for `api key`.
fn spellings(name: &str) -> [String; 3] {
    let imported = variable_name(name);
    let escaped = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("_u{unit:x}"),
    };
    let ascii = imported.encode_utf16().map(escaped).collect();
    [name.to_owned(), imported, ascii]
}

/// A script may cut `{{a {{b}}` down to `{{b}}`, so only the innermost name identifies a placeholder.
fn innermost(name: &str) -> &str {
    name.rsplit('{').next().unwrap_or(name)
}

/// `bytes` is the total that scripts would hold after setting the variable `name`.
pub(super) fn check_size(bytes: usize, name: &str) -> Result<()> {
    if bytes <= MAX_BYTES {
        return Ok(());
    }
    let message = format!("with `{name:.100}`, the variables that scripts have set would pass {} MiB", MAX_BYTES >> 20);
    Err(Error::new(Code::TooLarge, message).hint("store less").next_step(NextStep::EmptyContext))
}

pub(super) fn size_in_memory(name: &str, value: Option<&Value>) -> usize {
    name.len() + value.map_or(size_of::<Value>(), json::weight)
}
