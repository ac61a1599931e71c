//! The variables that one request sees.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;

use super::fill::{Filler, Found, Lookup};
use super::layer::{Author, Layer, Variables};
use super::layers::Layers;
use super::{external, path};
use crate::error::Result;

const HIGHEST_FIRST: [Layer; 9] = [
    Layer::Prompt,
    Layer::Iteration,
    Layer::Runtime,
    Layer::Oauth2,
    Layer::Request,
    Layer::Folder,
    Layer::Environment,
    Layer::Collection,
    Layer::Global,
];

/// A scope is changed through `&self`, because scripts change it while its request is under way.
#[derive(Debug, Default)]
pub struct Scope {
    pub(super) shared: Arc<Layers>,
    folder: Variables,
    request: Variables,
    oauth2: Mutex<Variables>,
}

impl Scope {
    pub fn new(shared: Arc<Layers>, folder: Variables, request: Variables) -> Self {
        Self { shared, folder, request, oauth2: Mutex::default() }
    }

    pub fn set_oauth2(&self, variables: Variables) {
        *self.oauth2.lock() = variables;
    }

    /// Returns one layer's value with its placeholders unfilled.
    pub fn get(&self, layer: Layer, name: &str) -> Option<Value> {
        self.read(layer, name, |value, _| value.clone())
    }

    pub fn all(&self, layer: Layer) -> Variables {
        match layer {
            Layer::Folder => self.folder.clone(),
            Layer::Request => self.request.clone(),
            Layer::Oauth2 => self.oauth2.lock().clone(),
            _ => self.shared.all(layer),
        }
    }

    pub fn set(&self, layer: Layer, name: &str, value: Value) -> Result<()> {
        self.shared.set(layer, name, value)
    }

    pub fn delete(&self, layer: Layer, name: &str) {
        self.shared.delete(layer, name);
    }

    pub fn clear(&self, layer: Layer) {
        for name in self.all(layer).keys().rev() {
            self.delete(layer, name);
        }
    }

    /// Returns one layer's value with its placeholders filled, as getters such as `bru.getVar` do.
    pub fn get_filled(&self, layer: Layer, name: &str) -> Result<Option<Value>> {
        let Some((mut value, author)) = self.read(layer, name, |value, author| (value.clone(), author)) else {
            return Ok(None);
        };
        Filler::new(self, author).fill_value(&mut value)?;
        Ok(Some(value))
    }

    /// Returns the unfilled value from the highest layer that has `name`. A bare name in an assertion means this.
    pub fn visible(&self, name: &str) -> Option<Value> {
        self.find_whole(name).map(|found| found.value)
    }

    /// Returns the value that a placeholder's name leads to, with the placeholders inside that value unfilled.
    pub fn unfilled(&self, name: &str) -> Option<Value> {
        self.look_up(name).map(|found| found.value)
    }

    /// Returns the variable that a placeholder's name leads to, and every layer that has it, the highest first.
    pub fn layers_with<'a>(&self, placeholder: &'a str) -> (&'a str, Vec<Layer>) {
        let having = |name| -> Vec<_> {
            HIGHEST_FIRST.into_iter().filter(|layer| self.read(*layer, name, |_, _| ()).is_some()).collect()
        };
        let layers = having(placeholder);
        match path::steps(placeholder).as_deref() {
            Some([first, _, ..]) if layers.is_empty() => (first.key(), having(first.key())),
            _ => (placeholder, layers),
        }
    }

    pub fn process_env(&self, name: &str) -> Option<String> {
        self.find_in_process(name).map(|(value, _)| value.clone())
    }

    /// Fills a text, or every text inside a value, for `bru.interpolate`.
    pub fn interpolate(&self, value: &Value) -> Result<Value> {
        let mut value = value.clone();
        Filler::new(self, Author::Script).fill_value(&mut value)?;
        Ok(value)
    }

    /// Returns a filler for text from the user's own files.
    pub fn filler(&self) -> Filler<'_> {
        Filler::new(self, Author::User)
    }

    /// An external secret beats every layer but the prompts, whose names begin with `?` and so never meet its name.
    fn find_whole(&self, name: &str) -> Option<Found> {
        match external::find(&self.shared.sources().secret_manager, name) {
            Some(value) => Some(Found { value, layer: Layer::SecretManager, author: Author::Server }),
            None => self.find(name, &[]),
        }
    }

    fn find(&self, name: &str, steps: &[path::Step<'_>]) -> Option<Found> {
        HIGHEST_FIRST.into_iter().find_map(|layer| {
            self.read(layer, name, |value, author| Some(Found { value: path::follow(value, steps)?, layer, author }))
        })?
    }

    fn find_in_process(&self, name: &str) -> Option<(&String, Layer)> {
        let sources = self.shared.sources();
        let in_dotenv = sources.dotenv.get(name).map(|value| (value, Layer::Dotenv));
        in_dotenv.or_else(|| sources.process.get(name).map(|value| (value, Layer::Process)))
    }

    fn read<T>(&self, layer: Layer, name: &str, look: impl FnOnce(&Value, Author) -> T) -> Option<T> {
        match layer {
            Layer::Folder => self.folder.get(name).map(|value| look(value, Author::User)),
            Layer::Request => self.request.get(name).map(|value| look(value, Author::User)),
            Layer::Oauth2 => self.oauth2.lock().get(name).map(|value| look(value, Author::Server)),
            _ => self.shared.read(layer, name, look),
        }
    }
}

impl Lookup for Scope {
    /// Tries the whole name as one key first, and then as a path into a value.
    fn look_up(&self, name: &str) -> Option<Found> {
        if let Some(found) = self.find_whole(name) {
            return Some(found);
        }
        match path::steps(name)?.as_slice() {
            [process, env, rest @ ..] if (process.key(), env.key()) == ("process", "env") => {
                let name = rest.iter().map(|step| step.key()).collect::<Vec<_>>().join(".");
                let (value, layer) = self.find_in_process(&name)?;
                Some(Found { value: value.as_str().into(), layer, author: Author::User })
            }
            [first, rest @ ..] if !rest.is_empty() => self.find(first.key(), rest),
            _ => None,
        }
    }

    fn is_tainted(&self, name: &str) -> bool {
        self.shared.is_tainted(name)
    }
}
