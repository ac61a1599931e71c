//! The variables of the collection, its folders and its requests, with each value scanned for placeholders once.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexSet;

use super::Name;
use crate::model::json::to_text;
use crate::variables::first_step;
use crate::variables::{Layers, Scope, Variables, placeholders};

pub struct Levels(Vec<Level>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LevelId(usize);

/// The variables of one request or folder. The outermost level holds the collection's and the environments'.
struct Level {
    outer: Option<LevelId>,
    scope: Scope,
    names: IndexSet<String>,
    /// Maps each name that was looked up to the placeholders in its value, or to `None` if it has no value.
    references: HashMap<Name, Option<Rc<[Name]>>>,
}

impl LevelId {
    pub const OUTERMOST: Self = Self(0);
}

impl Levels {
    /// `names` are the variables in `scope`, which becomes the outermost level.
    pub fn new(scope: Scope, names: IndexSet<String>) -> Self {
        Self(vec![Level { outer: None, scope, names, references: HashMap::new() }])
    }

    pub(super) fn add(&mut self, outer: LevelId, variables: Variables) -> LevelId {
        let names = variables.keys().cloned().collect();
        let scope = Scope::new(Arc::<Layers>::default(), Default::default(), variables);
        self.0.push(Level { outer: Some(outer), scope, names, references: HashMap::new() });
        LevelId(self.0.len() - 1)
    }

    /// Returns the names of the variables that are visible at a level, the innermost first.
    pub fn visible_names(&self, level: LevelId) -> impl Iterator<Item = &String> {
        self.outwards(level).flat_map(|level| &self.0[level.0].names)
    }

    /// Returns the placeholders in a variable's value, or `None` if the variable has no value.
    pub(super) fn references(&mut self, level: LevelId, name: &Name) -> Option<Rc<[Name]>> {
        let LevelId(index) = self.defining_level(level, name);
        let Level { scope, references, .. } = &mut self.0[index];
        let scan = || {
            let value = scope.unfilled(name)?;
            let names: IndexSet<Name> = placeholders(&to_text(&value)).map(|found| found.name.into()).collect();
            Some(names.into_iter().collect())
        };
        references.entry(name.clone()).or_insert_with(scan).clone()
    }

    /// Finds the level that a run would take a name from. The whole name is tried before the first step of a path.
    fn defining_level(&self, level: LevelId, name: &str) -> LevelId {
        let find = |key: &str| self.outwards(level).find(|level| self.0[level.0].names.contains(key));
        match find(name) {
            Some(level) => level,
            None if name.starts_with("process.env") => LevelId::OUTERMOST,
            None => find(first_step(name)).unwrap_or(LevelId::OUTERMOST),
        }
    }

    fn outwards(&self, level: LevelId) -> impl Iterator<Item = LevelId> {
        std::iter::successors(Some(level), |level| self.0[level.0].outer)
    }
}
