//! Turns an access token into a caller, and decides when the issuer's keys are fetched.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::RwLock;
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::claims::Claims;
use super::discovery::{PublishedKeys, fetch_keys};
use super::jwt::Jwt;
use super::rejection::Rejection;
use crate::caller::Caller;
use crate::config::{Config, OidcSettings};

const REFRESH_INTERVAL: Duration = Duration::from_hours(1);
const RETRY_INTERVAL: Duration = Duration::from_secs(60);
/// Anyone can send a token with an unknown key id, so such tokens cause at most one fetch in this time.
const UNKNOWN_KEY_INTERVAL: Duration = Duration::from_secs(10);

pub struct Issuer {
    settings: OidcSettings,
    config: Arc<Config>,
    /// The last keys that arrived. They stay in use while the issuer is unreachable.
    published: RwLock<Option<Arc<PublishedKeys>>>,
    /// This is held during a fetch. A token with a known key never waits for it.
    fetches: Mutex<Fetches>,
}

#[derive(Default)]
struct Fetches {
    last_ended: Option<Instant>,
    last_for_unknown_key: Option<Instant>,
    has_last_failed: bool,
}

impl Issuer {
    /// The keys are fetched in the background, so an unreachable issuer does not stop the start.
    pub fn start(settings: OidcSettings, config: Arc<Config>) -> Arc<Self> {
        let issuer = Arc::new(Self { settings, config, published: RwLock::default(), fetches: Mutex::default() });
        tokio::spawn(issuer.clone().keep_refreshing());
        issuer
    }

    pub async fn identify(self: &Arc<Self>, token: &[u8]) -> Result<Caller, Rejection> {
        let jwt = Jwt::parse(token)?;
        let published = match self.find_signer(&jwt)? {
            Some(published) => published,
            None => {
                // The fetch has a task of its own, so that it ends even if this client hangs up.
                let is_current = tokio::spawn(self.clone().fetch_for_unknown_key()).await.unwrap_or(false);
                match self.find_signer(&jwt)? {
                    Some(published) => published,
                    None if is_current => return Err(Rejection::InvalidJwt("no key of the issuer has signed it")),
                    None => return Err(Rejection::IssuerUnavailable),
                }
            }
        };
        let claims = Claims::checked(&jwt.payload, &published.issuer, &self.settings.audience)?;
        let role = claims.role().ok_or(Rejection::NoRole)?;
        Ok(Caller::subject(&published.issuer, &claims.sub, role))
    }

    /// Returns the published keys if one of them has signed the token, and `None` if a newer key may have.
    fn find_signer(&self, jwt: &Jwt) -> Result<Option<Arc<PublishedKeys>>, Rejection> {
        let Some(published) = self.published.read().clone() else { return Ok(None) };
        if published.keys.iter().any(|key| key.has_signed(jwt)) {
            return Ok(Some(published));
        }
        match &jwt.key_id {
            Some(id) if published.keys.iter().any(|key| key.has_id(id)) => {
                Err(Rejection::InvalidJwt("its signature does not match the key that it names"))
            }
            _ => Ok(None),
        }
    }

    /// Returns whether the last fetch succeeded. Tokens that wait for the same fetch share its outcome.
    async fn fetch_for_unknown_key(self: Arc<Self>) -> bool {
        let asked_at = Instant::now();
        let mut fetches = self.fetches.lock().await;
        let has_waited_for_one = fetches.last_ended.is_some_and(|ended| ended >= asked_at);
        let is_too_soon = fetches.last_for_unknown_key.is_some_and(|last| last.elapsed() < UNKNOWN_KEY_INTERVAL);
        if !has_waited_for_one && !is_too_soon {
            fetches.last_for_unknown_key = Some(Instant::now());
            self.fetch(&mut fetches).await;
        }
        !fetches.has_last_failed
    }

    async fn keep_refreshing(self: Arc<Self>) {
        loop {
            let mut fetches = self.fetches.lock().await;
            self.fetch(&mut fetches).await;
            let pause = if fetches.has_last_failed { RETRY_INTERVAL } else { REFRESH_INTERVAL };
            drop(fetches);
            tokio::time::sleep(pause).await;
        }
    }

    async fn fetch(&self, fetches: &mut Fetches) {
        let fetched = fetch_keys(&self.settings.issuer, self.config.clone()).await;
        fetches.last_ended = Some(Instant::now());
        fetches.has_last_failed = fetched.is_err();
        match fetched {
            Ok(published) => {
                tracing::info!(usable_keys = published.keys.len(), "fetched the keys of BRUNO_OIDC_ISSUER");
                *self.published.write() = Some(Arc::new(published));
            }
            Err(cause) => tracing::error!(%cause, "cannot fetch the keys of BRUNO_OIDC_ISSUER"),
        }
    }
}
