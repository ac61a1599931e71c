//! Keeps the daemon's own secrets from callers. An operator may have left their files inside the workspace.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;

use super::location::Location;
use crate::config::{Config, Secret, TokensFile};
use crate::error::{Code, Error, Result};

/// A secret shorter than this could occur in any text by chance, so only a file that holds nothing else is refused.
const SHORTEST_DISTINCT_SECRET: usize = 16;

pub struct DaemonSecrets {
    /// These secrets cannot change while the daemon runs.
    fixed: Vec<Secret>,
    tokens_file: Option<Arc<TokensFile>>,
}

impl DaemonSecrets {
    pub fn of(config: &Config) -> Self {
        let of_store = config.state_url.iter().flat_map(|url| url.password.iter().chain([&url.text]));
        let fixed = config.token.iter().chain(&config.secrets_key).chain(of_store).cloned().collect();
        Self { fixed, tokens_file: config.tokens_file.clone() }
    }

    pub fn refuse(&self, file: &Location, content: &[u8]) -> Result<()> {
        if self.fixed.iter().any(|secret| holds(content, secret)) {
            return Err(refusal(file));
        }
        self.refuse_caller_tokens(file, content)
    }

    /// Refuses only the tokens file, and `content` that holds one of its tokens.
    pub fn refuse_caller_tokens(&self, file: &Location, content: &[u8]) -> Result<()> {
        // The file itself is refused whatever it holds, because it may have changed since it was last read.
        let is_tokens_file =
            self.tokens_file.as_ref().is_some_and(|tokens| is_same_file(tokens.path(), &file.absolute()));
        if is_tokens_file || self.has_caller_token(content) {
            return Err(refusal(file));
        }
        Ok(())
    }

    pub fn has_caller_token(&self, content: &[u8]) -> bool {
        let Some(tokens) = &self.tokens_file else { return false };
        tokens.callers().iter().any(|listed| holds(content, &listed.token))
    }
}

fn refusal(file: &Location) -> Error {
    Error::new(Code::OutsideWorkspace, format!("`{file}` holds the daemon's own token or key"))
        .hint("keep that file outside the workspace")
}

fn holds(content: &[u8], secret: &Secret) -> bool {
    let secret = secret.reveal().as_bytes();
    if secret.len() < SHORTEST_DISTINCT_SECRET {
        content.trim_ascii() == secret
    } else {
        memchr::memmem::find(content, secret).is_some()
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|status| (status.dev(), status.ino()));
    identity(one).is_some_and(|one| Some(one) == identity(other))
}
