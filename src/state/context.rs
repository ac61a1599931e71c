//! A context: the cookies, OAuth2 tokens and script variables that carry over from one run to the next.

use indexmap::IndexMap;
use indexmap::map::serde_seq;
use serde::{Deserialize, Serialize};

use crate::model::{PendingAuthorization, Token, TokenKey};
use crate::net::{CookieKey, StoredCookie, evict_cookies};
use crate::variables::{Layer, ScriptValue, ScriptValues};

/// One environment keeps this many tokens, and as many pending authorizations.
const MAX_TOKENS: usize = 64;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Context {
    /// Clearing a context gives it a new generation, so that the commits of earlier runs can be ignored.
    #[serde(skip)]
    pub generation: u64,
    /// All collections and environments share the cookies, as they would in a browser.
    #[serde(with = "serde_seq")]
    cookies: IndexMap<CookieKey, Remembered<StoredCookie>>,
    #[serde(with = "serde_seq")]
    environments: IndexMap<EnvironmentKey, EnvironmentState>,
}

/// Variables and tokens are kept apart for each collection and environment.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct EnvironmentKey {
    pub collection_path: String,
    pub environment: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct EnvironmentState {
    pub variables: ScriptValues,
    /// The tokens are in the order in which they were last changed.
    #[serde(with = "serde_seq")]
    pub tokens: IndexMap<TokenKey, Token>,
    #[serde(with = "serde_seq")]
    pub authorizations: IndexMap<TokenKey, PendingAuthorization>,
    #[serde(with = "serde_seq")]
    variable_secrets: IndexMap<(Layer, String), Vec<String>>,
}

/// A value with the secrets that it holds. Later runs mask them, though their own files may not have those secrets.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Remembered<T> {
    pub value: T,
    pub secrets: Vec<String>,
}

/// A change to one name in a context. A value of `None` removes the name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Change {
    Cookie(CookieKey, Option<Box<Remembered<StoredCookie>>>),
    Variable(EnvironmentKey, Layer, String, Option<Remembered<ScriptValue>>),
    /// A run found this value outdated by a change to its file. A value that was set over another file's value stays.
    Outdated(EnvironmentKey, Layer, String, ScriptValue),
    /// A server has sent a placeholder with this name.
    Taint(EnvironmentKey, String),
    Token(EnvironmentKey, TokenKey, Option<Token>),
    Authorization(EnvironmentKey, TokenKey, Option<PendingAuthorization>),
}

/// Of several changes with the same name, only the last one matters.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum ChangedName {
    Cookie(CookieKey),
    Variable(EnvironmentKey, Layer, String),
    Outdated(EnvironmentKey, Layer, String),
    Taint(EnvironmentKey, String),
    Token(EnvironmentKey, TokenKey),
    Authorization(EnvironmentKey, TokenKey),
}

impl Change {
    pub fn name(&self) -> ChangedName {
        match self.clone() {
            Self::Cookie(key, _) => ChangedName::Cookie(key),
            Self::Variable(environment, layer, name, _) => ChangedName::Variable(environment, layer, name),
            Self::Outdated(environment, layer, name, _) => ChangedName::Outdated(environment, layer, name),
            Self::Taint(environment, name) => ChangedName::Taint(environment, name),
            Self::Token(environment, key, _) => ChangedName::Token(environment, key),
            Self::Authorization(environment, key, _) => ChangedName::Authorization(environment, key),
        }
    }

    /// Estimates the memory of the change's variable. Cookies and tokens have small limits of their own.
    pub fn variable_bytes(&self) -> usize {
        match self {
            Self::Variable(.., Some(Remembered { value, .. })) | Self::Outdated(.., value) => value.bytes(),
            _ => 0,
        }
    }
}

impl Context {
    pub fn empty(generation: u64) -> Self {
        Self { generation, ..Self::default() }
    }

    pub fn cookies(&self) -> impl Iterator<Item = StoredCookie> {
        self.cookies.values().map(|cookie| cookie.value.clone())
    }

    pub fn environment(&self, key: &EnvironmentKey) -> Option<&EnvironmentState> {
        self.environments.get(key)
    }

    /// Returns every secret that the context holds, under any environment.
    pub fn secrets(&self) -> Vec<String> {
        let mut secrets = Vec::from_iter(self.cookies.values().flat_map(|cookie| cookie.secrets.clone()));
        for environment in self.environments.values() {
            secrets.extend(environment.variable_secrets.values().flatten().cloned());
            secrets.extend(environment.tokens.values().flat_map(Token::secrets));
        }
        secrets
    }

    /// Estimates the memory that the variables take. Cookies and tokens have small limits of their own.
    pub fn variable_bytes(&self) -> usize {
        self.environments.values().map(|environment| environment.variables.bytes()).sum()
    }

    pub fn apply(&mut self, change: Change) {
        match change {
            Change::Cookie(key, Some(cookie)) => {
                self.cookies.insert(key, *cookie);
                evict_cookies(&mut self.cookies, |cookie| &cookie.value);
            }
            Change::Cookie(key, None) => {
                self.cookies.shift_remove(&key);
            }
            Change::Variable(environment, layer, name, value) => {
                self.environment_mut(environment).set_variable(layer, name, value);
            }
            Change::Outdated(environment, layer, name, outdated) => {
                let state = self.environment_mut(environment);
                if state.variables.get(layer, &name).is_some_and(|now| now.file_value == outdated.file_value) {
                    state.set_variable(layer, name, None);
                }
            }
            Change::Taint(environment, name) => {
                self.environment_mut(environment).variables.taint(&name);
            }
            Change::Token(environment, key, token) => {
                put_last(&mut self.environment_mut(environment).tokens, key, token);
            }
            Change::Authorization(environment, key, pending) => {
                put_last(&mut self.environment_mut(environment).authorizations, key, pending);
            }
        }
    }

    fn environment_mut(&mut self, key: EnvironmentKey) -> &mut EnvironmentState {
        self.environments.entry(key).or_default()
    }
}

impl EnvironmentState {
    fn set_variable(&mut self, layer: Layer, name: String, value: Option<Remembered<ScriptValue>>) {
        let Some(Remembered { value, secrets }) = value else {
            self.variables.remove(layer, &name);
            self.variable_secrets.swap_remove(&(layer, name));
            return;
        };
        self.variables.insert(layer, &name, value);
        if secrets.is_empty() {
            self.variable_secrets.swap_remove(&(layer, name));
        } else {
            self.variable_secrets.insert((layer, name), secrets);
        }
    }
}

/// Sets or removes an entry, and evicts the oldest ones past the limit. Returns all of these changes.
pub fn put_last<T: Clone>(
    entries: &mut IndexMap<TokenKey, T>,
    key: TokenKey,
    value: Option<T>,
) -> Vec<(TokenKey, Option<T>)> {
    entries.shift_remove(&key);
    if let Some(value) = &value {
        entries.insert(key.clone(), value.clone());
    }
    let evicted = entries.drain(..entries.len().saturating_sub(MAX_TOKENS));
    evicted.map(|(key, _)| (key, None)).chain([(key, value)]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::net::CookieJar;

    #[test]
    fn dropping_an_outdated_value_spares_one_that_another_run_has_set_since() {
        let environment = EnvironmentKey { collection_path: "shop".into(), environment: None };
        let over = |file_value: &str| -> ScriptValue {
            serde_json::from_value(serde_json::json!({"value": "set", "file_value": file_value, "bytes": 1})).unwrap()
        };
        for (stored_over, is_kept) in [("old", false), ("new", true)] {
            let mut context = Context::default();
            let value = Remembered { value: over(stored_over), secrets: vec![] };
            context.apply(Change::Variable(environment.clone(), Layer::Environment, "a".into(), Some(value)));
            context.apply(Change::Outdated(environment.clone(), Layer::Environment, "a".into(), over("old")));
            let variables = &context.environment(&environment).unwrap().variables;
            assert_eq!(variables.get(Layer::Environment, "a").is_some(), is_kept);
        }
    }

    #[test]
    fn runs_that_each_add_a_cookie_cannot_take_the_context_past_the_limit_of_a_jar() {
        let (mut context, url) = (Context::default(), "http://a.test/".parse().unwrap());
        for n in 0..1100 {
            let jar = CookieJar::default();
            jar.receive(&url, &format!("c{n}=1"));
            for (key, cookie) in jar.take_changes() {
                context.apply(Change::Cookie(key, cookie.map(|value| Box::new(Remembered { value, secrets: vec![] }))));
            }
        }
        assert_eq!((context.cookies().count(), context.cookies().next().unwrap().pair()), (1000, "c100=1".into()));
    }
}
