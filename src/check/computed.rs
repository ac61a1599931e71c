//! Follows a run of the collection, to know at each request which computed names its scripts could have set by then.

use std::collections::{BTreeSet, HashMap};

use indexmap::{IndexMap, IndexSet};

use crate::javascript::Pattern;
use crate::model::ScriptSlot;
use crate::variables::first_step;
use crate::workspace::{Collection, Item};

/// The warnings name at most this many scripts, and this many placeholders for each.
const MAX_NAMED: usize = 10;

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Source<'a> {
    Script(&'a str, ScriptSlot),
    /// The path is relative to the collection, and ends as it was required.
    Module(String),
}

/// What running one script or module can lead to.
#[derive(Default)]
pub(super) struct Effects<'a> {
    /// Each name that it computes for a setter comes with the file and line of the call.
    pub computed: Vec<(Pattern, String)>,
    pub modules: Vec<String>,
    pub requests: Vec<&'a Item>,
}

pub(super) struct ComputedNames<'a> {
    collection: &'a Collection,
    not_yet_run: HashMap<Source<'a>, Effects<'a>>,
    setters: HashMap<Pattern, String>,
    /// Knowing the lengths of the prefixes and suffixes lets a name be looked up without trying every pattern.
    affix_lengths: BTreeSet<(usize, usize)>,
    /// Maps the place of a setter to the placeholders that were not reported because of it.
    hidden: IndexMap<String, IndexSet<String>>,
}

impl<'a> ComputedNames<'a> {
    pub fn new(collection: &'a Collection, effects: HashMap<Source<'a>, Effects<'a>>) -> Self {
        let (setters, affix_lengths, hidden) = Default::default();
        Self { collection, not_yet_run: effects, setters, affix_lengths, hidden }
    }

    /// Records that a request's scripts in these slots have run, with the modules and the requests that they call.
    pub fn run(&mut self, item: &'a Item, slots: &[ScriptSlot]) {
        let mut pending = self.scripts_of(item, slots);
        while let Some(source) = pending.pop() {
            let Some(effects) = self.not_yet_run.remove(&source) else { continue };
            for (pattern, place) in effects.computed {
                if let Pattern::Around { prefix, suffix } = &pattern {
                    self.affix_lengths.insert((prefix.len(), suffix.len()));
                }
                self.setters.entry(pattern).or_insert(place);
            }
            pending.extend(effects.modules.into_iter().map(Source::Module));
            pending.extend(effects.requests.into_iter().flat_map(|called| self.scripts_of(called, &ScriptSlot::ALL)));
        }
    }

    fn scripts_of(&self, item: &'a Item, slots: &[ScriptSlot]) -> Vec<Source<'a>> {
        let folders = item.folders.iter().map(|folder| &folder.file);
        let files = folders.chain([&self.collection.root.file, &item.request.file]);
        files.flat_map(|file| slots.iter().map(|slot| Source::Script(file, *slot))).collect()
    }

    /// Returns whether a script that has run could have set the variable of a placeholder.
    pub fn hides(&mut self, placeholder: &str) -> bool {
        let names = [placeholder, first_step(placeholder)];
        if names.iter().any(|name| self.setters.contains_key(&Pattern::Exactly((*name).to_owned()))) {
            return true;
        }
        let Some(place) = names.iter().find_map(|name| self.possible_setter(name)).cloned() else { return false };
        self.hidden.entry(place).or_default().insert(format!("{{{{{placeholder}}}}}"));
        true
    }

    fn possible_setter(&self, name: &str) -> Option<&String> {
        self.affix_lengths.range(..(name.len() + 1, 0)).find_map(|&(prefix, suffix)| {
            let (prefix, rest) = name.split_at_checked(prefix)?;
            let suffix = rest.get(rest.len().checked_sub(suffix)?..)?;
            self.setters.get(&Pattern::Around { prefix: prefix.to_owned(), suffix: suffix.to_owned() })
        })
    }

    /// Says which placeholders could not be checked.
    pub fn warnings(&self) -> Vec<String> {
        let describe = |(place, placeholders): (&String, &IndexSet<String>)| {
            let mut names = Vec::from_iter(placeholders.iter().take(MAX_NAMED).cloned()).join(", ");
            if placeholders.len() > MAX_NAMED {
                names += &format!(" and {} more", placeholders.len() - MAX_NAMED);
            }
            format!("{place}: the script computes a name, so the check cannot tell whether it sets {names}")
        };
        let mut warnings = Vec::from_iter(self.hidden.iter().take(MAX_NAMED).map(describe));
        if self.hidden.len() > MAX_NAMED {
            warnings.push(format!("{} more computed names limit the check", self.hidden.len() - MAX_NAMED));
        }
        warnings
    }
}
