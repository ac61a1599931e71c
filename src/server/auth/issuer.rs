//! Turns an access token into a caller, and decides when the issuer's keys are fetched.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::RwLock;
use prometheus_client::metrics::gauge::Gauge;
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
    pub settings: OidcSettings,
    config: Arc<Config>,
    /// The last keys that arrived. They stay in use while the issuer is unreachable.
    published: RwLock<Option<Arc<PublishedKeys>>>,
    /// This is held during a fetch. A token with a known key never waits for it.
    fetches: Mutex<Fetches>,
    is_available: Gauge,
}

#[derive(Default)]
struct Fetches {
    last_ended: Option<Instant>,
    last_for_unknown_key: Option<Instant>,
    has_last_failed: bool,
}

impl Issuer {
    /// The keys are fetched in the background, so an unreachable issuer does not stop the start.
    pub fn start(settings: OidcSettings, config: Arc<Config>, is_available: Gauge) -> Arc<Self> {
        let issuer =
            Arc::new(Self { settings, config, published: RwLock::default(), fetches: Mutex::default(), is_available });
        tokio::spawn(issuer.clone().keep_refreshing());
        issuer
    }

    /// Returns the issuer's name as it spells it, because a client refuses even a difference of a final `/`.
    pub fn name(&self) -> String {
        self.published.read().as_ref().map_or(&self.settings.issuer.text, |published| &published.issuer).clone()
    }

    pub async fn identify(self: &Arc<Self>, token: &[u8]) -> Result<Caller, Rejection> {
        let jwt = Jwt::parse(token)?;
        let published = match self.find_signer(&jwt) {
            Some(published) => published,
            // The issuer may have a new key, even under the id of an old one.
            None => {
                // The fetch has a task of its own, so that it ends even if this client hangs up.
                let is_current = tokio::spawn(self.clone().fetch_for_unknown_key()).await.unwrap_or(false);
                self.find_signer(&jwt).ok_or_else(|| self.explain_unsigned(&jwt, is_current))?
            }
        };
        // Only the issuer can make a token that gets this far, so a stranger cannot flood the log.
        self.caller_of(&jwt, &published.issuer)
            .inspect_err(|rejection| tracing::info!(cause = rejection.message(true), "refused a token of the issuer"))
    }

    fn caller_of(&self, jwt: &Jwt, issuer: &str) -> Result<Caller, Rejection> {
        let claims = Claims::checked(&jwt.payload, issuer, &self.settings.audience)?;
        Ok(Caller::subject(issuer, &claims.sub, claims.role().ok_or(Rejection::NoRole)?))
    }

    /// Returns the published keys if one of them has signed the token.
    fn find_signer(&self, jwt: &Jwt) -> Option<Arc<PublishedKeys>> {
        let published = self.published.read().clone()?;
        published.keys.iter().any(|key| key.has_signed(jwt)).then_some(published)
    }

    fn explain_unsigned(&self, jwt: &Jwt, are_keys_current: bool) -> Rejection {
        if let Some(id) = &jwt.key_id
            && let Some(published) = &*self.published.read()
            && published.keys.iter().any(|key| key.has_id(id))
        {
            Rejection::InvalidJwt("its signature does not match the key that it names")
        } else if are_keys_current {
            Rejection::InvalidJwt("no key of the issuer has signed it")
        } else {
            Rejection::IssuerUnavailable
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
        self.is_available.set(fetched.is_ok().into());
        match fetched {
            Ok(published) => {
                tracing::info!(usable_keys = published.keys.len(), "fetched the keys of BRUNO_OIDC_ISSUER");
                *self.published.write() = Some(Arc::new(published));
            }
            Err(cause) => tracing::error!(%cause, "cannot fetch the keys of BRUNO_OIDC_ISSUER"),
        }
    }
}
