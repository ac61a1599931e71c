//! The model as an outline of blocks, spelled and ordered as Bruno writes them.

mod auth;
mod body;
mod environment;
mod example;
mod request;
mod root;
mod rows;
mod spell;

pub use environment::environment;
pub use request::request;
pub use root::root;

use super::outline::{Item, Section};
use crate::model::{DataType, Entry, Vars};

pub struct Writer {
    /// A new file gets Bruno's very bytes, even where they lose something. An edit loses nothing that it can keep.
    is_new: bool,
    pub warnings: Vec<String>,
}

impl Writer {
    pub fn for_new_file() -> Self {
        Self { is_new: true, warnings: Vec::new() }
    }

    pub fn for_edit() -> Self {
        Self { is_new: false, warnings: Vec::new() }
    }

    /// A block of rows that a new file has in Bruno's order: plain ones, local ones, then the disabled of each.
    fn table(&mut self, name: &'static str, items: impl Iterator<Item = Item>) -> Section {
        let mut items: Vec<_> = items.collect();
        let has_locals = name.starts_with("vars:");
        let group =
            |item: &Item| (item.key.starts_with('~'), has_locals && item.key.trim_start_matches('~').starts_with('@'));
        if self.is_new && !items.is_sorted_by_key(group) {
            items.sort_by_key(group);
            self.warnings.push(format!("`{name}` is saved with its disabled or local entries after the others"));
        }
        Section::rows(name, items)
    }

    fn entries(&mut self, name: &'static str, entries: &[Entry], key: fn(&str) -> String) -> Section {
        self.table(name, entries.iter().map(|entry| rows::entry(entry, key)))
    }

    fn variables(&mut self, vars: &Vars) -> [Section; 2] {
        let before = vars.req.iter().map(|var| rows::variable(var, var.data_type.or(DataType::of(&var.value))));
        let after = vars.res.iter().map(|var| rows::variable(var, var.data_type));
        [self.table("vars:pre-request", before), self.table("vars:post-response", after)]
    }
}

/// The word that a definition has for a mode.
fn word(mode: &impl serde::Serialize) -> String {
    spell::line(serde_json::to_value(mode).unwrap_or_default().as_str().unwrap_or_default())
}

/// The pairs that have a value.
fn given<const N: usize>(pairs: [(&str, Option<String>); N]) -> Vec<Item> {
    pairs.into_iter().filter_map(|(key, value)| Some(Item::new(key, value?))).collect()
}

fn unless_empty(text: &str, spell: fn(&str) -> String) -> Option<String> {
    (!text.is_empty()).then(|| spell(text))
}

fn list(items: &[String]) -> Option<String> {
    (!items.is_empty()).then(|| spell::list(items))
}
