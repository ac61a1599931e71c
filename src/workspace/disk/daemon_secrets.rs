//! Keeps the daemon's own secrets from callers. An operator may have left their files inside the workspace.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use super::location::Location;
use crate::config::{Config, ListedCaller, ProcessEnvironment, Secret, TokensFile};
use crate::error::{Code, Error, Result};

pub struct DaemonSecrets {
    /// These secrets cannot change while the daemon runs.
    fixed: Vec<Secret>,
    /// Any manual may mention an address such as `redis://localhost:6379`, so it too counts only where it stands alone.
    url_without_password: Option<Secret>,
    tokens_file: Option<Arc<TokensFile>>,
    process_env: ProcessEnvironment,
    filtered_env: Mutex<Option<FilteredEnvironment>>,
}

/// The process environment without the secrets, for as long as the tokens file lists the same `callers`.
struct FilteredEnvironment {
    callers: Option<Arc<[ListedCaller]>>,
    variables: Arc<HashMap<String, String>>,
}

impl DaemonSecrets {
    pub fn of(config: &Config) -> Self {
        let mut fixed = Vec::from_iter(config.token.iter().chain(&config.secrets_key).cloned());
        let mut url_without_password = None;
        if let Some(url) = &config.state_url {
            match &url.password {
                Some(password) => fixed.extend([password.clone(), url.text.clone()]),
                None => url_without_password = Some(url.text.clone()),
            }
        }
        let (tokens_file, process_env) = (config.tokens_file.clone(), config.process_env.clone());
        Self { fixed, url_without_password, tokens_file, process_env, filtered_env: Mutex::default() }
    }

    /// Returns whether a file's content or a variable's value holds any of the secrets.
    pub fn is_in(&self, content: &[u8]) -> bool {
        self.fixed.iter().any(|secret| holds(content, secret))
            || self.url_without_password.as_ref().is_some_and(|url| is_only(content, url))
            || self.has_caller_token(content)
    }

    /// Returns those of the daemon's token, key and login to the store that `text` holds.
    pub fn fixed_in(&self, text: &str) -> impl Iterator<Item = &str> {
        self.fixed.iter().filter(move |secret| holds(text.as_bytes(), secret)).map(Secret::reveal)
    }

    /// Returns the process environment without the variables that hold a secret, whatever their names.
    pub fn process_variables(&self) -> Arc<HashMap<String, String>> {
        let callers = self.tokens_file.as_ref().map(|file| file.callers());
        let mut filtered = self.filtered_env.lock();
        if let Some(filtered) = &*filtered
            && filtered.callers.as_ref().map(Arc::as_ptr) == callers.as_ref().map(Arc::as_ptr)
        {
            return filtered.variables.clone();
        }
        let mut variables = self.process_env.to_map();
        variables.retain(|_, value| !self.is_in(value.as_bytes()));
        filtered.insert(FilteredEnvironment { callers, variables: Arc::new(variables) }).variables.clone()
    }

    pub fn refuse(&self, file: &Location, content: &[u8]) -> Result<()> {
        if self.is_tokens_file(file) || self.is_in(content) { Err(refusal(file)) } else { Ok(()) }
    }

    /// Refuses only the tokens file, and `content` that holds one of its tokens.
    pub fn refuse_caller_tokens(&self, file: &Location, content: &[u8]) -> Result<()> {
        if self.is_tokens_file(file) || self.has_caller_token(content) { Err(refusal(file)) } else { Ok(()) }
    }

    /// The file itself is refused whatever it holds, because it may have changed since it was last read.
    fn is_tokens_file(&self, file: &Location) -> bool {
        self.tokens_file.as_ref().is_some_and(|tokens| is_same_file(tokens.path(), &file.absolute()))
    }

    fn has_caller_token(&self, content: &[u8]) -> bool {
        let Some(tokens) = &self.tokens_file else { return false };
        tokens.callers().iter().any(|listed| holds(content, &listed.token))
    }
}

fn refusal(file: &Location) -> Error {
    Error::new(Code::OutsideWorkspace, format!("`{file}` holds the daemon's own token or key"))
        .hint("keep that file outside the workspace")
}

/// A short secret could occur in any text by chance, so it is recognised only where it stands alone.
fn holds(content: &[u8], secret: &Secret) -> bool {
    if secret.is_short() {
        is_only(content, secret)
    } else {
        memchr::memmem::find(content, secret.reveal().as_bytes()).is_some()
    }
}

fn is_only(content: &[u8], secret: &Secret) -> bool {
    content.strip_prefix("\u{feff}".as_bytes()).unwrap_or(content).trim_ascii() == secret.reveal().as_bytes()
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|status| (status.dev(), status.ino()));
    identity(one).is_some_and(|one| Some(one) == identity(other))
}
