//! Checks what a signed access token says, and finds its subject and role.

use std::time::{SystemTime, UNIX_EPOCH};

use serde::Deserialize;
use serde_json::Value;

use super::rejection::Rejection::{self, InvalidJwt, WrongClaim};
use crate::caller::Role;
use crate::model::json::one_or_many;

/// The issuer's clock and ours may differ by this much.
const LEEWAY_SECONDS: f64 = 60.0;

/// Each field of the type `Value` holds a text or a list of texts.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Claims {
    iss: String,
    aud: Value,
    exp: Option<f64>,
    nbf: Option<f64>,
    pub sub: String,
    scope: Value,
    scp: Value,
    roles: Value,
}

impl Claims {
    /// Returns the claims if the token is from `issuer`, is meant for `audience` and is valid now.
    pub fn checked(payload: &[u8], issuer: &str, audience: &str) -> Result<Self, Rejection> {
        let claims: Self = serde_json::from_slice(payload).map_err(|_| InvalidJwt("its claims are malformed"))?;
        if claims.iss != issuer {
            return Err(WrongClaim(format!("its `iss` is `{:.200}`, and BRUNO_OIDC_ISSUER is `{issuer}`", claims.iss)));
        }
        if !texts(&claims.aud).any(|named| named == audience) {
            return Err(WrongClaim(format!(
                "its `aud` is {:.200}, and must name `{audience}` (BRUNO_OIDC_AUDIENCE, or else BRUNO_PUBLIC_URL)",
                claims.aud.to_string()
            )));
        }
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64();
        if now >= claims.exp.ok_or(InvalidJwt("it has no `exp`"))? + LEEWAY_SECONDS {
            return Err(InvalidJwt("it has expired"));
        }
        if claims.nbf.is_some_and(|start| now < start - LEEWAY_SECONDS) {
            return Err(InvalidJwt("its `nbf` is in the future"));
        }
        if claims.sub.is_empty() {
            return Err(InvalidJwt("it has no `sub`"));
        }
        Ok(claims)
    }

    /// Returns the highest role that the token names.
    pub fn role(&self) -> Option<Role> {
        let claims = [&self.scope, &self.scp, &self.roles];
        let names = Vec::from_iter(claims.into_iter().flat_map(texts).flat_map(str::split_whitespace));
        Role::ALL.into_iter().rfind(|role| names.contains(&role.scope().as_str()))
    }
}

fn texts(claim: &Value) -> impl Iterator<Item = &str> {
    one_or_many(claim).iter().filter_map(Value::as_str)
}
