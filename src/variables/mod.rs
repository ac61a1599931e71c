//! Variable layers and interpolation.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::Result;

pub type Variables = IndexMap<String, Value>;

/// Where a value came from. Up to `Prompt`, a later layer beats an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layer {
    Global,
    Collection,
    Environment,
    Folder,
    Request,
    Oauth2,
    Runtime,
    Iteration,
    Prompt,
    Dotenv,
    Process,
    Dynamic,
}

/// The variables that one request sees. Shared through `&self`.
#[derive(Default)]
pub struct Scope;

impl Scope {
    /// One layer's value as it was stored.
    pub fn get(&self, layer: Layer, name: &str) -> Option<Value> {
        unimplemented!()
    }
    pub fn all(&self, layer: Layer) -> Variables {
        unimplemented!()
    }
    pub fn set(&self, layer: Layer, name: &str, value: Value) -> Result<()> {
        unimplemented!()
    }
    pub fn delete(&self, layer: Layer, name: &str) {
        unimplemented!()
    }
    pub fn clear(&self, layer: Layer) {
        unimplemented!()
    }
    /// One layer's value, interpolated, as `bru.getVar` and its kin give it.
    pub fn get_filled(&self, layer: Layer, name: &str) -> Result<Option<Value>> {
        unimplemented!()
    }
    /// The stored value of the highest layer that has `name`: what a bare name in an assertion means.
    pub fn visible(&self, name: &str) -> Option<Value> {
        unimplemented!()
    }
    pub fn process_env(&self, name: &str) -> Option<String> {
        unimplemented!()
    }
    /// `bru.interpolate`: fills text, or every text inside a value.
    pub fn interpolate(&self, value: &Value) -> Result<Value> {
        unimplemented!()
    }
}
