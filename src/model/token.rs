//! OAuth2 tokens as a context keeps them.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::auth::{OAuth2, SendIn};
use super::json;
use crate::error::{Code, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grant {
    ClientCredentials,
    Password,
    AuthorizationCode,
    Implicit,
}

/// Everything that makes one token different from another, with variables filled in.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TokenKey {
    pub credentials_id: String,
    /// A request that only borrows another's token may name no valid grant.
    pub grant: Option<Grant>,
    /// The URL that issues the token. For the implicit grant, this is the authorization URL.
    pub issuer_url: String,
    client_id: String,
    username: String,
    scope: String,
    parameters: Vec<(SendIn, String, String)>,
}

/// A provider's reply to a token request, with every field that it had.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Token {
    fields: Arc<Map<String, Value>>,
    pub obtained_at: SystemTime,
    expires_at: Option<SystemTime>,
}

/// A browser authorization that has begun and is not finished.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PendingAuthorization {
    /// The browser must come back with this `state`.
    pub state: String,
    /// The PKCE verifier proves to the provider that the same client began the authorization.
    pub verifier: Option<String>,
}

impl Grant {
    const NAMES: [(&str, Self); 4] = [
        ("client_credentials", Self::ClientCredentials),
        ("password", Self::Password),
        ("authorization_code", Self::AuthorizationCode),
        ("implicit", Self::Implicit),
    ];

    pub fn of(settings: &OAuth2) -> Result<Self> {
        let name = settings.grant_type.as_deref().unwrap_or_default();
        match Self::NAMES.iter().find(|(known, _)| *known == name) {
            Some((_, grant)) => Ok(*grant),
            None => Err(Error::new(Code::Auth, format!("`{name:.32}` is no `auth.oauth2.grantType`"))
                .suggest(name, Self::NAMES.map(|(name, _)| name))),
        }
    }

    pub fn needs_browser(self) -> bool {
        matches!(self, Self::AuthorizationCode | Self::Implicit)
    }
}

impl TokenKey {
    pub fn of(settings: &OAuth2) -> Self {
        let text = |field: &Option<String>| field.clone().unwrap_or_default();
        let grant = Grant::of(settings).ok();
        let url = if grant == Some(Grant::Implicit) { &settings.authorization_url } else { &settings.access_token_url };
        let id = settings.credentials_id.as_deref().filter(|id| !id.trim().is_empty());
        let parameters = settings.additional_parameters.iter().flat_map(|lists| &lists.token);
        Self {
            credentials_id: id.unwrap_or("credentials").to_owned(),
            grant,
            issuer_url: text(url),
            client_id: text(&settings.client_id),
            // Other grants never send the username, though a file may still hold one.
            username: if grant == Some(Grant::Password) { text(&settings.username) } else { String::new() },
            scope: text(&settings.scope),
            parameters: parameters
                .filter(|parameter| parameter.enabled && !parameter.name.is_empty())
                .map(|parameter| (parameter.send_in, parameter.name.clone(), parameter.value.clone()))
                .collect(),
        }
    }
}

impl Token {
    /// Returns `None` if the reply holds no token.
    pub fn new(fields: Map<String, Value>) -> Option<Self> {
        let obtained_at = SystemTime::now();
        let expires_at = lifetime(&fields).and_then(|lifetime| obtained_at.checked_add(lifetime));
        Some(Self { fields: Arc::new(fields), obtained_at, expires_at }).filter(Self::can_be_sent)
    }

    pub fn fields(&self) -> &Map<String, Value> {
        &self.fields
    }

    /// Returns false once a server has refused the token.
    pub fn can_be_sent(&self) -> bool {
        self.text("access_token").is_some() || self.text("id_token").is_some()
    }

    pub fn is_valid(&self) -> bool {
        self.can_be_sent() && self.time_left().is_none_or(|left| !left.is_zero())
    }

    /// Returns `None` for a token that does not expire.
    pub fn time_left(&self) -> Option<Duration> {
        self.expires_at.map(|end| end.duration_since(SystemTime::now()).unwrap_or_default())
    }

    /// Returns the access token or the id token, as `tokenSource` chooses.
    pub fn credential(&self, settings: &OAuth2) -> Result<String> {
        let source = if settings.token_source.as_deref() == Some("id_token") { "id_token" } else { "access_token" };
        self.text(source).map(str::to_owned).ok_or_else(|| {
            Error::new(Code::Auth, format!("the OAuth2 provider gave no `{source}`"))
                .hint("check `auth.oauth2.tokenSource`; an id token takes `openid` in the `scope`")
        })
    }

    pub fn refresh_token(&self) -> Option<&str> {
        self.text("refresh_token")
    }

    /// Returns the values that results must mask.
    pub fn secrets(&self) -> impl Iterator<Item = String> {
        let tokens = self.fields.iter().filter(|(name, _)| name.ends_with("_token"));
        tokens.map(|(_, value)| json::to_text(value).into_owned())
    }

    /// A refresh that brings no new refresh token leaves the old one valid (RFC 6749, section 6).
    pub fn or_refresh_token(mut self, old: &str) -> Self {
        if self.refresh_token().is_none() {
            Arc::make_mut(&mut self.fields).insert("refresh_token".to_owned(), old.into());
        }
        self
    }

    /// Removes what a request would send, and keeps the refresh token.
    pub fn without_access_token(mut self) -> Self {
        Arc::make_mut(&mut self.fields).retain(|name, _| name != "access_token" && name != "id_token");
        self
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.fields.get(name)?.as_str().filter(|text| !text.is_empty())
    }
}

/// Some providers give the seconds as text, or give 0 for a token that does not expire.
fn lifetime(fields: &Map<String, Value>) -> Option<Duration> {
    let seconds: f64 = json::to_text(fields.get("expires_in")?).trim().parse().ok()?;
    if seconds == 0.0 {
        return None;
    }
    Duration::try_from_secs_f64(seconds.max(0.0)).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_lifetime_is_read_however_it_is_written() {
        for (expires_in, is_valid) in
            [(json!(60), true), (json!("-1"), false), (json!(0), true), (json!(1e300), true), (json!(null), true)]
        {
            let reply = serde_json::from_value(json!({"access_token": "t", "expires_in": expires_in})).unwrap();
            assert_eq!(Token::new(reply).unwrap().is_valid(), is_valid, "{expires_in}");
        }
    }

    #[test]
    fn a_key_holds_all_that_makes_tokens_different_and_nothing_else() {
        let key = |changes: Value| {
            let settings = json::joined(json!({"grantType": "password", "username": "ann"}), changes);
            TokenKey::of(&serde_json::from_value(settings).unwrap())
        };
        let audience = |enabled| json!({"token": [{"name": "audience", "sendIn": "body", "enabled": enabled}]});
        for field in ["credentialsId", "accessTokenUrl", "clientId", "username", "scope"] {
            assert_ne!(key(json!({field: "other"})), key(json!({})), "{field}");
        }
        assert_ne!(key(json!({"grantType": "client_credentials"})), key(json!({})));
        assert_ne!(key(json!({"additionalParameters": audience(true)})), key(json!({})));
        let same =
            json!({"tokenPlacement": "url", "credentialsId": "credentials", "additionalParameters": audience(false)});
        assert_eq!(key(same), key(json!({})));
    }
}
