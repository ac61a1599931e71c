//! The values of all secret variables of a workspace.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::workspace::disk::location::{Location, path_below};

/// Maps the path of each environment file to the values of its secrets by name.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Secrets(BTreeMap<String, IndexMap<String, Value>>);

impl Secrets {
    /// Returns whether a secret has a value. `environment` is the path of its file from the workspace.
    pub fn has(&self, environment: &str, name: &str) -> bool {
        self.0.get(environment).is_some_and(|values| values.contains_key(name))
    }

    /// Returns the names and the values of one environment's secrets.
    pub fn of(&self, environment: &str) -> impl Iterator<Item = (&String, &Value)> {
        self.0.get(environment).into_iter().flatten()
    }

    pub fn all_values(&self) -> impl Iterator<Item = &Value> {
        self.0.values().flat_map(IndexMap::values)
    }

    pub fn take(&mut self, environment: &Location) -> IndexMap<String, Value> {
        self.0.remove(&*environment.shown()).unwrap_or_default()
    }

    pub fn put(&mut self, environment: &Location, values: IndexMap<String, Value>) {
        if !values.is_empty() {
            self.0.insert(environment.to_string(), values);
        }
    }

    /// Replaces the secrets of the environments at or below `to` with those at or below `from`.
    pub fn copy(&mut self, from: &Location, to: &Location) {
        self.remove(to);
        let (from, to) = (from.shown(), to.shown());
        let copies: Vec<_> = (self.0.iter())
            .filter_map(|(file, values)| match path_below(file, &from)? {
                "" => Some((to.to_string(), values.clone())),
                rest => Some((format!("{to}/{rest}"), values.clone())),
            })
            .collect();
        self.0.extend(copies);
    }

    /// Removes the secrets of every environment at or below `entry`.
    pub fn remove(&mut self, entry: &Location) {
        let path = entry.shown();
        self.0.retain(|file, _| path_below(file, &path).is_none());
    }
}
