//! Auth schemes, one to a file.

use indexmap::IndexMap;
use serde_json::Value;

use super::Session;
use crate::error::Result;
use crate::model::{Headers, Scheme};

/// Kept OAuth2 tokens and pending authorizations. Bounded, and shared through `&self`.
#[derive(Default)]
pub struct Tokens;

impl Tokens {
    /// Every field of every kept token, under `$oauth2.ID.FIELD`.
    pub fn variables(&self) -> IndexMap<String, Value> {
        IndexMap::new()
    }

    pub fn forget(&self, credentials_id: &str) {}
}

/// Applies a scheme that needs no challenge and no body to a WebSocket handshake or a gRPC call.
/// Returns the credentials that it added, or `None` for a scheme that streams cannot use.
pub async fn apply_to_stream(
    scheme: &Scheme,
    url: &mut url::Url,
    headers: &mut Headers,
    session: Session<'_>,
) -> Result<Option<Vec<String>>> {
    unimplemented!()
}
