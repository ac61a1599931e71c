//! Finds the undefined variables and the cycles that a placeholder leads to, without filling any text.
//!
//! Merging the layers and filling every placeholder for each request would repeat the work on everything that requests
//! share. Instead, the outcome for a name is kept for every level at which it must be the same. Requests can still
//! override so many different variables that little is shared, so the work also has a limit in proportion to the
//! collection.

mod levels;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use indexmap::IndexSet;

pub(super) use self::levels::{LevelId, Levels};
use crate::variables::first_step;
use crate::variables::{Variables, is_dynamic, placeholders};

/// One placeholder has at most this many faults, or the findings could grow with the square of the collection.
const MAX_FAULTS: usize = 32;
/// The limit for the work is a fixed number of steps, and a further number for each request and each placeholder.
const FIXED_STEPS: usize = 100_000;
const STEPS_PER_ITEM: usize = 50;

type Name = Rc<str>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Fault {
    pub name: Name,
    /// The variable has a value, which leads back to the variable itself.
    pub is_cycle: bool,
}

#[derive(Clone, Default)]
pub(super) struct Outcome {
    pub faults: Vec<Fault>,
    /// A folder or a request overrides a variable on the way, so the faults can differ between levels.
    pub can_vary: bool,
}

pub(super) struct Resolver<'a> {
    pub levels: Levels,
    /// These are the placeholders in the variables' values and in the inherited texts, each also under its first step.
    shared: HashMap<String, IndexSet<Name>>,
    /// These are the names that any folder or request defines.
    overridable: HashSet<&'a str>,
    /// Maps a level to its context: the first level at which every shared placeholder has the same faults.
    contexts: HashMap<LevelId, LevelId>,
    /// Maps an outer level and the faults of some overrides to the first level that had them.
    first_with_overrides: HashMap<(LevelId, Overrides), LevelId>,
    /// An outcome that cannot vary is kept under no level.
    outcomes: HashMap<(Option<LevelId>, Name), Outcome>,
    steps_left: usize,
    is_set_later: &'a dyn Fn(&str) -> bool,
}

type Overrides = Vec<(Name, Vec<Fault>)>;

/// A variable whose references are being searched.
struct Frame {
    variable: Name,
    references: Rc<[Name]>,
    next: usize,
    outcome: Outcome,
}

impl<'a> Resolver<'a> {
    /// `shared_texts` must include every variable's value, at any level, and every text that requests inherit. A name
    /// that `is_set_later` is never a fault.
    pub fn new(
        levels: Levels,
        shared_texts: impl Iterator<Item = impl AsRef<str>>,
        overridable: HashSet<&'a str>,
        requests: usize,
        is_set_later: &'a dyn Fn(&str) -> bool,
    ) -> Self {
        let (mut shared, mut items) = (HashMap::<_, IndexSet<_>>::new(), requests + overridable.len());
        for text in shared_texts {
            for found in placeholders(text.as_ref()) {
                items += 1;
                for key in [found.name, first_step(found.name)] {
                    shared.entry(key.to_owned()).or_default().insert(Name::from(found.name));
                }
            }
        }
        let (contexts, first_with_overrides, outcomes) = Default::default();
        let steps_left = FIXED_STEPS + items * STEPS_PER_ITEM;
        Self { levels, shared, overridable, contexts, first_with_overrides, outcomes, steps_left, is_set_later }
    }

    /// Past the limit, only a placeholder's own variable is looked up, and not those in its value.
    pub fn is_past_limit(&self) -> bool {
        self.steps_left == 0
    }

    pub fn charge(&mut self, steps: usize) {
        self.steps_left = self.steps_left.saturating_sub(steps);
    }

    /// Adds a folder's or a request's variables inside the level `outer`.
    pub fn add_level(&mut self, outer: LevelId, variables: Variables) -> LevelId {
        if variables.is_empty() {
            return outer;
        }
        if self.is_past_limit() {
            return self.levels.add(outer, variables);
        }
        let overridden = variables.keys().filter_map(|name| self.shared.get(name)).flatten();
        let overridden: Vec<_> = overridden.cloned().collect();
        self.charge(overridden.len());
        let level = self.levels.add(outer, variables);
        let mut overrides: Overrides =
            overridden.into_iter().map(|name| (name.clone(), self.resolve(level, &name).faults)).collect();
        // Where no override brings a fault, only those that remove one make a difference.
        if overrides.iter().all(|(_, faults)| faults.is_empty()) {
            overrides.retain(|(name, _)| !self.resolve(outer, name).faults.is_empty());
        }
        let context = if overrides.is_empty() {
            self.context(outer)
        } else {
            *self.first_with_overrides.entry((outer, overrides)).or_insert(level)
        };
        self.contexts.insert(level, context);
        level
    }

    pub fn context(&self, level: LevelId) -> LevelId {
        self.contexts.get(&level).copied().unwrap_or(level)
    }

    /// Returns what would stay unfilled if `{{name}}` were filled at a level. The search is depth first, on a stack of
    /// its own, because variables can refer to each other to any depth.
    pub fn resolve(&mut self, level: LevelId, name: &str) -> Outcome {
        let follows_values = !self.is_past_limit();
        let mut open = HashSet::new();
        let mut open_overridable = 0;
        let mut stack = Vec::<Frame>::new();
        let mut next = Some(Name::from(name));
        loop {
            let outcome = match next {
                Some(name) if open.contains(&name) => self.fault(name, true, open_overridable > 0),
                Some(name) => match (self.known(level, &name), self.levels.references(level, &name)) {
                    (Some(known), _) => known,
                    (None, None) => self.fault(name, false, false),
                    (None, Some(_)) if !follows_values => Outcome::default(),
                    (None, Some(references)) => {
                        self.charge(references.len());
                        let outcome = Outcome { faults: Vec::new(), can_vary: self.is_overridable(&name) };
                        open_overridable += usize::from(outcome.can_vary);
                        open.insert(name.clone());
                        stack.push(Frame { variable: name, references, next: 0, outcome });
                        Outcome::default()
                    }
                },
                None => {
                    let Some(Frame { variable, outcome, .. }) = stack.pop() else { return Outcome::default() };
                    open.remove(&variable);
                    open_overridable -= usize::from(self.is_overridable(&variable));
                    let holds_at = outcome.can_vary.then(|| self.sharing_level(level, &variable));
                    self.outcomes.insert((holds_at, variable), outcome.clone());
                    outcome
                }
            };
            let Some(frame) = stack.last_mut() else { return outcome };
            frame.outcome.include(outcome);
            next = frame.references.get(frame.next).cloned();
            frame.next += 1;
        }
    }

    fn known(&self, level: LevelId, name: &Name) -> Option<Outcome> {
        if is_dynamic(name) {
            return Some(Outcome::default());
        }
        let kept_at = |level| self.outcomes.get(&(level, name.clone())).cloned();
        kept_at(None).or_else(|| kept_at(Some(self.sharing_level(level, name))))
    }

    /// A name that is not shared has no part in the context, so two levels of one context may define it differently.
    fn sharing_level(&self, level: LevelId, name: &str) -> LevelId {
        let is_shared = self.shared.get(name).is_some_and(|placeholders| placeholders.contains(name));
        if is_shared || !self.is_overridable(name) { self.context(level) } else { level }
    }

    fn fault(&self, name: Name, is_cycle: bool, can_vary: bool) -> Outcome {
        let can_vary = can_vary || self.is_overridable(&name);
        Outcome {
            faults: if (self.is_set_later)(&name) { Vec::new() } else { vec![Fault { name, is_cycle }] },
            can_vary,
        }
    }

    fn is_overridable(&self, name: &str) -> bool {
        self.overridable.contains(name) || self.overridable.contains(first_step(name))
    }
}

impl Outcome {
    fn include(&mut self, inner: Self) {
        self.can_vary |= inner.can_vary;
        for fault in inner.faults {
            if self.faults.len() < MAX_FAULTS && !self.faults.contains(&fault) {
                self.faults.push(fault);
            }
        }
    }
}
