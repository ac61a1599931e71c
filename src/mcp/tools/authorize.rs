//! The tool that completes OAuth2's browser grants on a host that has no browser.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::address::RequestAddress;
use super::runs::ScopeArguments;
use crate::config::Toolset::Assist;
use crate::error::Result;
use crate::mcp::Effect::Send;
use crate::mcp::{Call, Tool};
use crate::run::{Authorization, RequestTarget};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            Assist,
            Send,
            "bruno_authorize",
            "Get the OAuth2 token for a request with the authorization_code or implicit grant. The first call returns \
         authorization_url for the user to open; a second, with redirect_url, keeps the token in the context.",
            authorize,
        )
        .dropped_when_cancelled(),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Redirect {
    /// The whole URL that the user's browser ended on
    redirect_url: Option<String>,
}

async fn authorize(call: Call, address: RequestAddress, scope: ScopeArguments, redirect: Redirect) -> Result<Value> {
    let target = RequestTarget::from(address.choice()?);
    let redirect_url = redirect.redirect_url.as_deref();
    let (authorization, warnings) = call.runs.authorize(target, scope.inputs()?, redirect_url).await?;
    Ok(match authorization {
        Authorization::Begun(url) => json!({
            "authorization_url": url,
            "hint": "have the user open it and sign in, then call again with the address they end on as `redirect_url`",
            "warnings": warnings,
        }),
        Authorization::Finished { credentials_id, time_left } => json!({
            "authorized": true,
            "credentials_id": credentials_id,
            "expires_in": time_left.map(|left| left.as_secs()),
            "warnings": warnings,
        }),
    })
}
