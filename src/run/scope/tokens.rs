//! A run's copy of its OAuth2 tokens and pending authorizations.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;
use tokio::time::{Instant, timeout_at};

use super::context_link::ContextLink;
use super::renewal_locks::{RenewalGuard, RenewalLocks};
use crate::error::{Code, Error, Result};
use crate::model::{PendingAuthorization, Token, TokenKey};
use crate::run::mask::KnownSecrets;
use crate::state::{Change, Context, put_last};
use crate::variables::Variables;

/// One lane's view of the run's tokens.
pub struct Tokens {
    run: Arc<RunTokens>,
    /// Maps a credentials id to the token that this lane last used under it.
    last_used: Mutex<HashMap<String, TokenKey>>,
}

/// The lanes of a run share their tokens, so that a parallel run signs in once.
struct RunTokens {
    context: ContextLink,
    locks: Arc<RenewalLocks>,
    secrets: Arc<KnownSecrets>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    tokens: IndexMap<TokenKey, Token>,
    authorizations: IndexMap<TokenKey, PendingAuthorization>,
    uncommitted: Vec<Change>,
}

impl Tokens {
    /// `loaded` is the context as the run loaded it. `locks` are the ones that all runs with a context share.
    pub fn new(context: ContextLink, loaded: &Context, locks: &Arc<RenewalLocks>, secrets: Arc<KnownSecrets>) -> Self {
        let mut state = State::default();
        if let Some(stored) = loaded.environment(&context.environment) {
            state.tokens = stored.tokens.clone();
            state.authorizations = stored.authorizations.clone();
        }
        let locks = if context.key.is_some() { locks.clone() } else { Arc::default() };
        Self {
            run: Arc::new(RunTokens { context, locks, secrets, state: Mutex::new(state) }),
            last_used: Mutex::default(),
        }
    }

    pub fn for_new_lane(&self) -> Self {
        Self { run: self.run.clone(), last_used: Mutex::default() }
    }

    pub fn get(&self, key: &TokenKey) -> Option<Token> {
        self.run.state.lock().tokens.get(key).cloned()
    }

    /// Returns the token that this lane last used under a credentials id, or else the newest one with that id.
    pub fn current(&self, credentials_id: &str) -> Option<(TokenKey, Token)> {
        let last_used = self.last_used.lock().get(credentials_id).cloned();
        let state = self.run.state.lock();
        let with_id = state.tokens.iter().filter(|(key, _)| key.credentials_id == credentials_id);
        let (key, token) = with_id.max_by_key(|(key, token)| (last_used.as_ref() == Some(key), token.obtained_at))?;
        Some((key.clone(), token.clone()))
    }

    pub fn mark_used(&self, key: &TokenKey) {
        self.last_used.lock().insert(key.credentials_id.clone(), key.clone());
    }

    /// Returns every field of each id's current token, under `$oauth2.ID.FIELD`.
    pub fn variables(&self) -> Variables {
        let mut ids = Vec::from_iter(self.run.state.lock().tokens.keys().map(|key| key.credentials_id.clone()));
        ids.sort();
        ids.dedup();
        let mut variables = Variables::new();
        for (key, token) in ids.iter().filter_map(|id| self.current(id)) {
            for (name, value) in token.fields() {
                variables.insert(format!("$oauth2.{}.{name}", key.credentials_id), value.clone());
            }
        }
        variables
    }

    /// Waits until no other run is changing this token, and then takes over the context's version of it. The caller
    /// holds the returned guard until it has called [`Self::keep`].
    pub async fn lock_and_reload(&self, key: &TokenKey, deadline: Instant) -> Result<RenewalGuard> {
        let locking = async {
            let mut guard = self.run.locks.lock(&self.run.context, key).await;
            if guard.in_store.is_ok()
                && let Err(error) = self.reload(key).await
            {
                guard.in_store = Err(error);
            }
            guard
        };
        timeout_at(deadline, locking).await.map_err(|_| {
            Error::new(Code::Timeout, "another run was still fetching an OAuth2 token when this one's time ran out")
                .hint("the operator can raise BRUNO_REQUEST_TIMEOUT_MS")
        })
    }

    async fn reload(&self, key: &TokenKey) -> Result<()> {
        let context = &self.run.context;
        // A token whose commit failed is newer than the stored one.
        context.commit_with_unstored(self.take_uncommitted()).await?;
        let loaded = context.load().await?;
        let (stored, mut state) = (loaded.environment(&context.environment), self.run.state.lock());
        if let Some(token) = stored.and_then(|stored| stored.tokens.get(key)) {
            self.run.secrets.add(token.secrets());
            state.tokens.insert(key.clone(), token.clone());
        }
        if !stored.is_some_and(|stored| stored.authorizations.contains_key(key)) {
            state.authorizations.shift_remove(key);
        }
        Ok(())
    }

    /// Commits at once, and not when the request ends, because other runs may be waiting for this token.
    pub async fn keep(&self, key: TokenKey, token: Token) -> Result<()> {
        self.run.secrets.add(token.secrets());
        self.set_token(key, Some(token));
        self.commit().await
    }

    /// Removes every token with this credentials id, for `bru.resetOauth2Credential`.
    pub fn reset(&self, credentials_id: &str) {
        let keys = Vec::from_iter(self.run.state.lock().tokens.keys().cloned());
        for key in keys.into_iter().filter(|key| key.credentials_id == credentials_id) {
            self.set_token(key, None);
        }
    }

    pub fn pending_authorization(&self, key: &TokenKey) -> Option<PendingAuthorization> {
        self.run.state.lock().authorizations.get(key).cloned()
    }

    pub fn set_pending_authorization(&self, key: TokenKey, pending: Option<PendingAuthorization>) {
        let State { authorizations, uncommitted, .. } = &mut *self.run.state.lock();
        for (key, pending) in put_last(authorizations, key, pending) {
            uncommitted.push(Change::Authorization(self.run.context.environment.clone(), key, pending));
        }
    }

    pub fn take_uncommitted(&self) -> Vec<Change> {
        std::mem::take(&mut self.run.state.lock().uncommitted)
    }

    async fn commit(&self) -> Result<()> {
        self.run.context.commit(self.take_uncommitted()).await
    }

    fn set_token(&self, key: TokenKey, token: Option<Token>) {
        let State { tokens, uncommitted, .. } = &mut *self.run.state.lock();
        for (key, token) in put_last(tokens, key, token) {
            uncommitted.push(Change::Token(self.run.context.environment.clone(), key, token));
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;
    use crate::caller::Caller;
    use crate::state::{EnvironmentKey, Key, MemoryStore};

    const CAPACITY: usize = 64;

    async fn open(context: &ContextLink) -> Tokens {
        Tokens::new(
            context.clone(),
            &context.load().await.unwrap(),
            &Arc::default(),
            Arc::new(KnownSecrets::new(true, &Default::default())),
        )
    }

    #[tokio::test]
    async fn the_newest_tokens_are_kept_until_they_are_reset() {
        let environment = EnvironmentKey { collection_path: "shop".into(), environment: None };
        let key = Key { owner: Caller::default().owner, name: "a".into() };
        let context = ContextLink::new(Arc::new(MemoryStore::default()), Some(key), environment);
        let tokens = open(&context).await;
        for id in 0..=CAPACITY {
            let key = TokenKey::of(&from_value(json!({"credentialsId": id.to_string()})).unwrap());
            tokens.keep(key, Token::new(from_value(json!({"access_token": "t"})).unwrap()).unwrap()).await.unwrap();
        }
        tokens.reset("2");
        tokens.commit().await.unwrap();
        let variables = open(&context).await.variables();
        let kept = [0, 1, 2, CAPACITY].map(|id| variables.contains_key(&format!("$oauth2.{id}.access_token")));
        assert_eq!(kept, [false, true, false, true]);
    }
}
