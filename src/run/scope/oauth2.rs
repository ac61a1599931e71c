//! Decides which OAuth2 token a request carries: a kept one, a refreshed one or a new one.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::renewal_locks::{Refusal, RenewalGuard};
use super::run_scope::RunScope;
use super::tokens::Tokens;
use crate::blocking::panicked;
use crate::error::{Code, Result};
use crate::model::{Exchange, Grant, OAuth2, Prepared, Scheme, Token, TokenKey};
use crate::protocol::Session;
use crate::protocol::oauth2::Provider;
use crate::state::StoreLock;

/// A refreshed token that the store did not take is offered to it again for this long.
const KEEP_PATIENCE: Duration = Duration::from_secs(60);
const KEEP_RETRY_INTERVAL: Duration = Duration::from_millis(250);

/// Calls `send` with the request, after giving it a token if its auth is OAuth2. A token that the server refuses is
/// dropped, but the request is not sent again, because it may not be safe to repeat.
pub async fn with_token<F: Future<Output = Exchange>>(
    scope: &RunScope,
    mut request: Prepared,
    session: Session<'_>,
    send: impl FnOnce(Prepared) -> F,
) -> Exchange {
    let Scheme::OAuth2(settings) = request.auth.clone() else { return send(request).await };
    let provider = Provider { fields: &settings, timeout: request.timeout, session };
    let tokens = &*scope.tokens;
    let key = choose_key(tokens, &settings);
    let mut token_exchange = Exchange::default();
    // The future is boxed so that requests without OAuth2 do not carry its size.
    let credential = match Box::pin(obtain(scope, &key, provider, &mut token_exchange)).await {
        Ok(credential) => credential,
        Err(error) => return Exchange { error: Some(error), ..token_exchange },
    };
    request.oauth2_token = credential.clone();

    let mut exchange = send(request).await;
    exchange.include_earlier(token_exchange);
    if let Some(credential) = credential
        && exchange.is_unauthorized
    {
        warn_of_missing_prefix(&settings, &mut exchange);
        let outcome = Box::pin(drop_refused(tokens, key, &credential, provider)).await;
        exchange.warn(outcome.unwrap_or_else(|error| format!("the refused OAuth2 token was not dropped: {error}")));
    }
    exchange
}

/// Gives the request the token that a run would use without calling the provider, if there is one.
pub fn attach_kept_token(tokens: &Tokens, request: &mut Prepared, warnings: &mut Vec<String>) {
    let Scheme::OAuth2(settings) = &request.auth else { return };
    let token = tokens.get(&choose_key(tokens, settings)).filter(Token::is_valid);
    request.oauth2_token = token.and_then(|token| token.credential(settings).ok());
    if request.oauth2_token.is_none() {
        warnings
            .push("no OAuth2 token is shown: this context holds none that is valid, and only a run fetches one".into());
    }
}

/// A request that may not fetch, and has no token of its own, borrows the current one under its credentials id.
fn choose_key(tokens: &Tokens, settings: &OAuth2) -> TokenKey {
    let own = TokenKey::of(settings);
    if may_fetch(settings) || tokens.get(&own).is_some() {
        return own;
    }
    tokens.current(&own.credentials_id).map_or(own, |(borrowed, _)| borrowed)
}

/// Returns what the request sends as its token, or `None` if it goes out without one.
async fn obtain(
    scope: &RunScope,
    key: &TokenKey,
    provider: Provider<'_>,
    exchange: &mut Exchange,
) -> Result<Option<String>> {
    let token = match scope.tokens.get(key).filter(Token::is_valid) {
        Some(valid) => Some(valid),
        None => renew(scope, key, provider, exchange).await?,
    };
    let Some(token) = token else { return Ok(None) };
    scope.tokens.mark_used(key);
    token.credential(provider.fields).map(Some)
}

async fn renew(
    scope: &RunScope,
    key: &TokenKey,
    provider: Provider<'_>,
    exchange: &mut Exchange,
) -> Result<Option<Token>> {
    let (tokens, asked_at) = (&scope.tokens, Instant::now());
    let mut guard = tokens.lock_and_reload(key, provider.session.deadline).await?;
    let kept = tokens.get(key);
    if kept.as_ref().is_some_and(Token::is_valid) {
        return Ok(kept);
    }
    if let Some(refresh_token) = kept.as_ref().and_then(|token| usable_refresh_token(key, token, provider.fields)) {
        // Without the store, another replica may have used this refresh token, and a second use could revoke the login.
        if let Err(error) = &guard.in_store {
            return Err(error.clone());
        }
        let refreshed;
        (guard, refreshed) = refresh_to_the_end(scope, guard, key, refresh_token, provider, exchange).await?;
        match refreshed {
            Ok(token) => return Ok(Some(token)),
            Err(refusal) if refusal.code == Code::Auth => {
                exchange.warn(format!("the OAuth2 token could not be refreshed: {refusal}"));
            }
            Err(error) => return Err(error),
        }
    }
    if !may_fetch(provider.fields) {
        let expired = kept.filter(Token::can_be_sent);
        let which = if expired.is_some() { "an expired" } else { "no" };
        exchange.warn(format!("{which} OAuth2 token was sent, as `auth.oauth2.autoFetchToken` is false"));
        return Ok(expired);
    }
    let token = fetch_once(&mut guard.last_refusal, asked_at, provider, exchange).await?;
    keep_or_warn(tokens, key.clone(), token.clone(), exchange).await;
    Ok(Some(token))
}

/// Returns whether the token was kept.
async fn keep_or_warn(tokens: &Tokens, key: TokenKey, token: Token, exchange: &mut Exchange) -> bool {
    let Err(error) = tokens.keep(key, token).await else { return true };
    exchange.warn(format!("the OAuth2 token was not kept in the context: {error}"));
    false
}

/// The store still has the refresh token that was spent, so `_lock` keeps other runs from it meanwhile.
async fn keep_when_store_returns(scope: RunScope, _lock: Result<StoreLock>) {
    let deadline = Instant::now() + KEEP_PATIENCE;
    while scope.retry_commits().await.is_err() && Instant::now() < deadline {
        sleep(KEEP_RETRY_INTERVAL).await;
    }
}

/// Runs that waited for a call share its refusal too. Each trying a wrong password again could lock the account.
async fn fetch_once(
    last_refusal: &mut Option<Refusal>,
    asked_at: Instant,
    provider: Provider<'_>,
    exchange: &mut Exchange,
) -> Result<Token> {
    if let Some(refusal) = last_refusal
        && refusal.at > asked_at
        && refusal.settings == *provider.fields
    {
        return Err(refusal.error.clone());
    }
    let fetched = provider.fetch(exchange).await;
    if let Err(error) = &fetched
        && error.code == Code::Auth
    {
        *last_refusal = Some(Refusal { at: Instant::now(), settings: provider.fields.clone(), error: error.clone() });
    }
    fetched
}

/// Refreshes and keeps the token in a task that outlives a cancelled run. Many providers accept a refresh token only
/// once, so dropping their answer would lose the login. The task holds the guard, and hands it back.
async fn refresh_to_the_end(
    scope: &RunScope,
    mut guard: RenewalGuard,
    key: &TokenKey,
    refresh_token: &str,
    provider: Provider<'_>,
    exchange: &mut Exchange,
) -> Result<(RenewalGuard, Result<Token>)> {
    let Provider { fields, timeout, session: Session { route, memory, deadline, .. } } = provider;
    let (own_scope, key, refresh_token) = (scope.clone(), key.clone(), refresh_token.to_owned());
    let (fields, route, memory) = (fields.clone(), route.clone(), memory.clone());
    let task = scope.services.refreshes.spawn(async move {
        let provider = Provider { fields: &fields, timeout, session: own_scope.session(&route, &memory, deadline) };
        let mut exchange = Exchange::default();
        let refreshed = provider.refresh(&refresh_token, &mut exchange).await;
        if let Ok(token) = &refreshed
            && !keep_or_warn(&own_scope.tokens, key, token.clone(), &mut exchange).await
        {
            let lock = std::mem::replace(&mut guard.in_store, Ok(Box::new(())));
            own_scope.services.refreshes.spawn(keep_when_store_returns(own_scope.clone(), lock));
        }
        (guard, refreshed, exchange)
    });
    let (guard, refreshed, refresh_exchange) = task.await.map_err(|_| panicked())?;
    exchange.include_earlier(refresh_exchange);
    Ok((guard, refreshed))
}

/// A borrowed token's refresh token is never sent to another provider than the one that issued it.
fn usable_refresh_token<'a>(key: &TokenKey, token: &'a Token, settings: &OAuth2) -> Option<&'a str> {
    let is_same_provider = key.issuer_url == TokenKey::of(settings).issuer_url;
    if settings.auto_refresh_token != Some(true) || key.grant == Some(Grant::Implicit) || !is_same_provider {
        return None;
    }
    token.refresh_token()
}

/// Returns the warning that says what became of the token.
async fn drop_refused(tokens: &Tokens, key: TokenKey, refused: &str, provider: Provider<'_>) -> Result<String> {
    const DROPPED: &str = "the server refused the OAuth2 token, so it was dropped; the request was not sent again";
    let _lock = tokens.lock_and_reload(&key, provider.session.deadline).await?;
    // Another run may have replaced the token since this one sent it.
    let is_refused = |token: &Token| token.credential(provider.fields).is_ok_and(|kept| kept == refused);
    let Some(token) = tokens.get(&key).filter(is_refused) else { return Ok(DROPPED.to_owned()) };

    if key.grant.is_some_and(Grant::needs_browser) && usable_refresh_token(&key, &token, provider.fields).is_none() {
        return Ok("the server refused the OAuth2 token; it is kept, since only a person can authorize again".into());
    }
    tokens.keep(key, token.without_access_token()).await?;
    Ok(DROPPED.to_owned())
}

/// Results mask the header, so a reader cannot see there that the prefix is missing.
fn warn_of_missing_prefix(settings: &OAuth2, exchange: &mut Exchange) {
    let has_prefix = settings.token_header_prefix.as_ref().is_some_and(|prefix| !prefix.trim().is_empty());
    if !has_prefix && settings.token_placement.as_deref() != Some("url") {
        let warning =
            "the token was sent with no prefix; most servers want `auth.oauth2.tokenHeaderPrefix: \"Bearer\"`";
        exchange.warn(warning.to_owned());
    }
}

fn may_fetch(settings: &OAuth2) -> bool {
    settings.auto_fetch_token != Some(false)
}
