//! Gets a context the OAuth2 token of a grant that needs a browser.

use std::time::Duration;

use super::unscripted::{Unscripted, conclude};
use crate::error::{Code, Error, Result};
use crate::model::{Exchange, Scheme, TokenKey};
use crate::protocol::oauth2::browser;
use crate::run::prepare;
use crate::run::scope::RunScope;
use crate::workspace::Item;

pub enum Authorization {
    /// A person must open this URL. It is not masked, because it has to work in a browser.
    Begun(String),
    /// The context holds the token now. A token that does not expire has no time left to report.
    Finished { credentials_id: String, time_left: Option<Duration> },
}

pub async fn authorize(
    scope: &RunScope,
    item: &Item,
    redirect_url: Option<&str>,
) -> Result<(Authorization, Vec<String>)> {
    let mut exchange = Exchange::default();
    let authorization = begin_or_finish(scope, item, redirect_url, &mut exchange).await;
    scope.commit().await?;
    conclude(scope, authorization, exchange).await
}

async fn begin_or_finish(
    scope: &RunScope,
    item: &Item,
    redirect_url: Option<&str>,
    exchange: &mut Exchange,
) -> Result<Authorization> {
    scope.require_external_secrets()?;
    let request = Unscripted::of(scope, item)?;
    let Scheme::OAuth2(settings) = &request.filled.auth else {
        return Err(Error::new(Code::InvalidArgument, format!("`{}` does not use OAuth2", item.pathname))
            .hint("name a request whose auth mode, its own or inherited, is `oauth2`"));
    };
    exchange.warnings.extend(scope.setters.warning(&request.trace.unresolved).await);
    prepare::explain(&request.trace, &mut exchange.warnings)?;
    exchange.warnings.extend(scope.environments.explain_unfetched(&request.trace));
    let route = scope.route(&item.request.value.settings, &request.variables)?;
    let key = TokenKey::of(settings);

    let Some(redirect_url) = redirect_url else {
        let (url, pending) = browser::begin(settings, exchange)?;
        scope.tokens.set_pending_authorization(key, Some(pending));
        return Ok(Authorization::Begun(url.into()));
    };
    // A provider accepts a code only once. A repeated call waits here, and then finds nothing pending.
    let guard = scope.tokens.lock_and_reload(&key, scope.deadline()).await?;
    guard.in_store.as_ref().map_err(Error::clone)?;
    let (pending, memory) = (scope.tokens.pending_authorization(&key), scope.own_memory());
    let session = scope.session(&route, &memory, scope.deadline());
    let token = browser::finish(settings, pending, redirect_url, session, exchange).await?;
    let finished = Authorization::Finished { credentials_id: key.credentials_id.clone(), time_left: token.time_left() };
    scope.tokens.set_pending_authorization(key.clone(), None);
    scope.tokens.keep(key, token).await?;
    Ok(finished)
}
