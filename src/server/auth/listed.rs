//! The tokens that the operator has listed: `BRUNO_MCP_TOKEN`, and those in the tokens file.

use std::sync::Arc;
use std::time::Duration;

use openssl::sha::sha256;
use prometheus_client::metrics::gauge::Gauge;
use subtle::ConstantTimeEq;

use crate::blocking::in_background;
use crate::caller::Caller;
use crate::config::{Config, Secret, TokensFile};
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
    pub fn start(config: &Config, is_file_valid: Gauge) -> Self {
        let default_digest = match &config.token {
            Some(token) => Some(sha256(token.reveal().as_bytes())),
            None if config.tokens_file.is_some() || config.oidc.is_some() => None,
            None => Some(sha256(generate_token().as_bytes())),
        };
        if let Some(file) = &config.tokens_file {
            log_callers(file);
            is_file_valid.set(1);
            tokio::spawn(keep_reloading(file.clone(), is_file_valid));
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

/// A change counts once two reads in a row have seen it, because a file that is being rewritten is incomplete.
async fn keep_reloading(file: Arc<TokensFile>, is_valid: Gauge) {
    let (mut previous, mut handled) = (None, None);
    loop {
        tokio::time::sleep(RELOAD_INTERVAL).await;
        let to_read = file.clone();
        let content = in_background(move || to_read.read()).await;
        if previous.as_ref() == Some(&content) && handled != previous {
            let before = file.callers();
            let outcome = content.clone().and_then(|content| file.accept(&content));
            let was_valid = is_valid.set(outcome.is_ok().into()) == 1;
            match outcome {
                Ok(()) if was_valid && file.callers() == before => {}
                Ok(()) => log_callers(&file),
                Err(error) => tracing::error!("{error}; the last good list stays in use"),
            }
            handled = previous;
        }
        previous = Some(content);
    }
}

/// A line is named by its number, because its name is the token if the operator has swapped the two.
fn log_callers(file: &TokensFile) {
    let callers = file.callers();
    tracing::info!(count = callers.len(), "read BRUNO_MCP_TOKENS_FILE");
    if callers.is_empty() {
        tracing::warn!("BRUNO_MCP_TOKENS_FILE lists no caller");
    }
    for listed in callers.iter().filter(|listed| listed.token.is_short()) {
        let (line, least) = (listed.line, Secret::MIN_BYTES);
        tracing::warn!(
            "BRUNO_MCP_TOKENS_FILE: the token of line {line} has fewer than {least} characters, so it is easy to guess"
        );
    }
}

fn generate_token() -> String {
    let token = hex::encode(rand::random::<[u8; 32]>());
    tracing::warn!(target: logging::ALWAYS, token, "BRUNO_MCP_TOKEN is not set: use this bearer token until the daemon stops");
    token
}
