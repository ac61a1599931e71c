//! A caller's edit of a request, folder, collection or environment.

use serde_json::{Map, Value};

use super::append::append;
use super::decode::{decode, to_json};
use super::field_path::FieldPath;
use super::merge::{fill_in, merge};
use super::modes::with_implied_modes;
use super::replace::Replacement;
use super::rules::Definition;
use crate::error::Result;

/// The parts of an edit are applied in the order of these fields.
#[derive(Clone, Debug, Default)]
pub struct Edit {
    /// This object replaces the whole definition.
    pub definition: Option<Map<String, Value>>,
    /// This object is merged at every depth. A list is replaced, and a null removes its field.
    pub changes: Option<Map<String, Value>>,
    /// Each key is the path of a field to set, such as `request.headers[0].value`.
    pub set: Option<Map<String, Value>>,
    /// These are the paths of fields to remove.
    pub unset: Option<Vec<String>>,
    /// Each key is the path of a list or a script, and its value is what to add there.
    pub append: Option<Map<String, Value>>,
    pub replace: Option<Replacement>,
}

impl Edit {
    /// Returns an edit that merges `changes`.
    pub fn merging(changes: Map<String, Value>) -> Self {
        Self { changes: Some(changes), ..Self::default() }
    }

    /// Makes this edit also set the field at `path`, if there is a `value`.
    pub fn setting(mut self, path: &str, value: Option<impl Into<Value>>) -> Self {
        if let Some(value) = value {
            self.set.get_or_insert_default().insert(path.to_owned(), value.into());
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        [&self.definition, &self.changes, &self.set, &self.append].into_iter().flatten().all(Map::is_empty)
            && self.unset.as_ref().is_none_or(Vec::is_empty)
            && self.replace.is_none()
    }

    /// Returns what `old` becomes.
    pub fn apply<T: Definition>(&self, old: &T) -> Result<T> {
        let mut new = old.clone();
        if let Some(definition) = &self.definition {
            let mut json = Value::Object(with_implied_modes(definition, &Value::Null));
            fill_in(&mut json, old.kept_fields());
            old.keep_secret_flags(&mut json);
            new = decode(&json)?;
        }
        if let Some(changes) = &self.changes {
            let mut json = to_json(&new)?;
            let changes = with_implied_modes(changes, &json);
            let nulled = merge(&mut json, &changes);
            old.keep_secret_flags(&mut json);
            new = remove_and_decode::<T>(json, nulled)?;
        }
        if self.set.is_some() || self.unset.is_some() {
            let mut json = to_json(&new)?;
            for (path, value) in self.set.iter().flatten() {
                FieldPath::parse(path)?.set(&mut json, value.clone())?;
            }
            old.keep_secret_flags(&mut json);
            let unset = self.unset.iter().flatten().map(|path| FieldPath::parse(path));
            new = remove_and_decode::<T>(json, unset.collect::<Result<_>>()?)?;
        }
        if self.append.is_some() || self.replace.is_some() {
            let mut json = to_json(&new)?;
            for (path, addition) in self.append.iter().flatten() {
                append(old, &mut json, &FieldPath::parse(path)?, addition)?;
            }
            if let Some(replacement) = &self.replace {
                replacement.apply(&mut json)?;
            }
            new = decode(&json)?;
        }
        new.validate(old)?;
        Ok(new)
    }
}

/// A path that names nothing is accepted if the definition could have such a field, and is an error otherwise.
fn remove_and_decode<T: Definition>(mut json: Value, mut paths: Vec<FieldPath>) -> Result<T> {
    // Later entries of a list are removed first, so that every index keeps the meaning that the caller saw.
    paths.sort_unstable_by(|a, b| b.cmp(a));
    paths.dedup();
    let mut probe = None;
    for path in paths.iter().filter(|path| path.get(&json).is_none()) {
        path.insert_null(probe.get_or_insert_with(|| json.clone()))?;
    }
    if let Some(probe) = probe {
        decode::<T>(&probe)?;
    }
    for path in &paths {
        path.remove(&mut json);
    }
    decode(&json)
}
