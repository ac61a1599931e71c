//! The contexts in memory. The least recently used one is forgotten first.

use std::sync::Arc;

use indexmap::IndexMap;

use super::largest_holder;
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

    pub fn clear(&mut self, key: &Key) -> u64 {
        self.last_generation += 1;
        self.by_key.shift_remove(key);
        self.by_key.insert(key.clone(), Arc::new(Context::empty(self.last_generation)));
        self.forget_least_recent(key);
        self.last_generation
    }

    fn forget_least_recent(&mut self, in_use: &Key) {
        let mut own = self.by_key.keys().enumerate().filter(|(_, key)| key.owner == in_use.owner);
        if let Some((index, _)) = own.nth_back(MAX_CONTEXTS) {
            self.by_key.shift_remove_index(index);
        }
        self.keep_idle_within(MAX_CONTEXTS_OF_ALL - 1, |_| 1);
        self.keep_idle_within(MAX_IDLE_CONTEXT_BYTES, Context::variable_bytes);
    }

    /// Forgets contexts of the caller who holds the most, until all but the one in use weigh at most `limit`.
    fn keep_idle_within(&mut self, limit: usize, weight: fn(&Context) -> usize) {
        loop {
            let idle = || self.by_key.iter().take(self.by_key.len() - 1).map(|(key, each)| (&key.owner, weight(each)));
            if idle().map(|(_, weight)| weight).sum::<usize>() <= limit {
                return;
            }
            let holder = largest_holder(idle());
            let Some(index) = idle().position(|(owner, weight)| Some(owner) == holder && weight > 0) else { return };
            self.by_key.shift_remove_index(index);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::caller::{Caller, Role};
    use crate::state::{EnvironmentKey, Remembered};
    use crate::variables::Layer;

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
    fn one_callers_large_contexts_push_out_only_their_own() {
        let mut contexts = StoredContexts::default();
        let of_ann = Key { owner: Caller::named("ann", Role::Run).unwrap().owner, name: "login".into() };
        contexts.commit(&of_ann, 0, taint("x")).unwrap();
        let value = serde_json::from_value(serde_json::json!({"value": 1, "bytes": 100 << 20})).unwrap();
        let value = Some(Remembered { value, secrets: Vec::new() });
        let large = Change::Variable(environment(), Layer::Runtime, "large".into(), value);
        for name in ["0", "1", "2", "3"] {
            contexts.commit(&key(name), 0, vec![large.clone()]).unwrap();
        }
        assert!(has(&contexts.load(&of_ann), "x"));
        assert_eq!(["0", "1"].map(|name| contexts.load(&key(name)).variable_bytes()), [0, 100 << 20]);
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
