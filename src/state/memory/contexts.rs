//! The contexts in memory. The least recently used one is forgotten first.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::error::Result;
use crate::state::context::{Change, Context};
use crate::state::retention::{MAX_CONTEXT_BYTES, MAX_CONTEXTS, MAX_IDLE_CONTEXT_BYTES, context_too_large};
use crate::state::store::Key;

/// All callers share this limit and the one on bytes, because they share the process's memory.
const MAX_CONTEXTS_OF_ALL: usize = MAX_CONTEXTS * 8;

#[derive(Default)]
pub struct StoredContexts {
    /// The most recently used context is last.
    by_key: IndexMap<Key, Arc<Context>>,
    last_generation: u64,
}

impl StoredContexts {
    pub fn load(&mut self, key: &Key) -> Arc<Context> {
        let Some(index) = self.by_key.get_index_of(key) else { return Arc::default() };
        let last = self.by_key.len() - 1;
        self.by_key.move_index(index, last);
        self.by_key[last].clone()
    }

    pub fn commit(&mut self, key: &Key, generation: u64, changes: Vec<Change>) -> Result<()> {
        if self.load(key).generation > generation {
            return Ok(());
        }
        if self.load(key).variable_bytes() > MAX_CONTEXT_BYTES {
            return Err(context_too_large());
        }
        let context = Arc::make_mut(self.by_key.entry(key.clone()).or_default());
        for change in changes {
            context.apply(change);
        }
        self.forget_least_recent(key);
        Ok(())
    }

    pub fn clear(&mut self, key: &Key) {
        self.last_generation += 1;
        self.by_key.shift_remove(key);
        self.by_key.insert(key.clone(), Arc::new(Context::empty(self.last_generation)));
        self.forget_least_recent(key);
    }

    fn forget_least_recent(&mut self, in_use: &Key) {
        let mut own = self.by_key.keys().enumerate().filter(|(_, key)| key.owner == in_use.owner);
        if let Some((index, _)) = own.nth_back(MAX_CONTEXTS) {
            self.by_key.shift_remove_index(index);
        }
        let (mut kept, mut idle_bytes) = (1, 0);
        for context in self.by_key.values().rev().skip(1) {
            idle_bytes += context.variable_bytes();
            if kept == MAX_CONTEXTS_OF_ALL || idle_bytes > MAX_IDLE_CONTEXT_BYTES {
                break;
            }
            kept += 1;
        }
        self.by_key.drain(..self.by_key.len() - kept);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::caller::{Caller, Role};
    use crate::state::EnvironmentKey;

    fn key(name: &str) -> Key {
        Key { owner: Caller::default().owner, name: name.into() }
    }

    fn environment() -> EnvironmentKey {
        EnvironmentKey { collection_path: "shop".into(), environment: None }
    }

    fn taint(name: &str) -> Vec<Change> {
        vec![Change::Taint(environment(), name.into())]
    }

    fn has(context: &Context, name: &str) -> bool {
        context.environment(&environment()).is_some_and(|state| state.variables.is_tainted(name))
    }

    #[test]
    fn a_context_lasts_until_it_is_cleared_or_crowded_out() {
        let mut contexts = StoredContexts::default();
        let of_another = Key { owner: Caller::named("ann", Role::Run).unwrap().owner, name: "idle".into() };
        contexts.commit(&of_another, 0, taint("x")).unwrap();
        for name in ["used", "idle"] {
            contexts.commit(&key(name), 0, taint("x")).unwrap();
        }
        for n in 0..MAX_CONTEXTS {
            contexts.commit(&key(&n.to_string()), 0, taint("x")).unwrap();
            assert!(has(&contexts.load(&key("used")), "x"));
        }
        assert!(!has(&contexts.load(&key("idle")), "x"));
        assert!(has(&contexts.load(&of_another), "x"));
        contexts.clear(&key("used"));
        assert!(!has(&contexts.load(&key("used")), "x"));
    }

    #[test]
    fn a_run_that_began_before_a_clear_cannot_undo_it() {
        let mut contexts = StoredContexts::default();
        let before = contexts.load(&key("a")).generation;
        contexts.clear(&key("a"));
        let after = contexts.load(&key("a")).generation;
        contexts.commit(&key("a"), before, taint("old")).unwrap();
        contexts.commit(&key("a"), after, taint("new")).unwrap();
        assert_eq!(["old", "new"].map(|name| has(&contexts.load(&key("a")), name)), [false, true]);
    }

    #[test]
    fn a_commit_does_not_change_what_was_loaded_before_it() {
        let mut contexts = StoredContexts::default();
        contexts.commit(&key("a"), 0, taint("first")).unwrap();
        let before = contexts.load(&key("a"));
        contexts.commit(&key("a"), 0, taint("second")).unwrap();
        let after = contexts.load(&key("a"));
        assert_eq!([has(&before, "second"), has(&after, "first"), has(&after, "second")], [false, true, true]);
    }
}
