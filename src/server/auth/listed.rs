//! The tokens that the operator has listed: `BRUNO_MCP_TOKEN`, and those in the tokens file.

use std::sync::Arc;
use std::time::Duration;

use openssl::sha::sha256;
use subtle::ConstantTimeEq;

use crate::blocking::in_background;
use crate::caller::Caller;
use crate::config::{Config, TokensFile};
use crate::server::logging;

/// The file is read again this often. File events would miss a change on NFS, or behind a link that Kubernetes swaps.
const RELOAD_INTERVAL: Duration = Duration::from_secs(1);

/// Digests are compared, so that the time taken does not tell a token's length either.
pub struct ListedTokens {
    default_digest: Option<[u8; 32]>,
    file: Option<Arc<TokensFile>>,
}

impl ListedTokens {
    /// A token is generated only if the operator has set up no way in.
    pub fn start(config: &Config) -> Self {
        let default_digest = match &config.token {
            Some(token) => Some(sha256(token.reveal().as_bytes())),
            None if config.tokens_file.is_some() || config.oidc.is_some() => None,
            None => Some(sha256(generate_token().as_bytes())),
        };
        if let Some(file) = &config.tokens_file {
            tokio::spawn(keep_reloading(file.clone()));
        }
        Self { default_digest, file: config.tokens_file.clone() }
    }

    pub fn find(&self, token: &[u8]) -> Option<Caller> {
        let given = sha256(token);
        let is_given = |digest: &[u8; 32]| bool::from(digest.ct_eq(&given));
        if self.default_digest.as_ref().is_some_and(is_given) {
            return Some(Caller::default());
        }
        let callers = self.file.as_ref()?.callers();
        callers.iter().find(|listed| is_given(&listed.digest)).map(|listed| listed.caller.clone())
    }
}

/// A fault is logged once, however long the file keeps it.
async fn keep_reloading(file: Arc<TokensFile>) {
    let mut last_error = None;
    loop {
        tokio::time::sleep(RELOAD_INTERVAL).await;
        let (before, to_read) = (file.callers(), file.clone());
        let error = in_background(move || to_read.reload()).await.err();
        match &error {
            Some(new) if error != last_error => tracing::error!("{new}; the last good list stays in use"),
            None if last_error.is_some() || file.callers() != before => {
                tracing::info!(tokens = file.callers().len(), "read the changed BRUNO_MCP_TOKENS_FILE");
            }
            _ => {}
        }
        last_error = error;
    }
}

fn generate_token() -> String {
    let token = hex::encode(rand::random::<[u8; 32]>());
    tracing::warn!(target: logging::ALWAYS, token, "BRUNO_MCP_TOKEN is not set: use this bearer token until the daemon stops");
    token
}
