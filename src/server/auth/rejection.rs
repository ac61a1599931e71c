//! The answers to a request whose caller is not let in, in the form of RFC 6750.

use axum::response::{IntoResponse, Response};
use http::StatusCode;
use http::header::{RETRY_AFTER, WWW_AUTHENTICATE};

use super::metadata::{ResourceMetadata, scopes};
use crate::server::errors::refusal;

#[derive(Debug, PartialEq, Eq)]
pub enum Rejection {
    NoToken,
    /// The token is not listed, and is no JWT.
    UnknownToken,
    /// The text says what is wrong with the JWT. It quotes no part of the token.
    InvalidJwt(&'static str),
    /// The issuer has signed the JWT, so the text may quote its claim.
    WrongClaim(String),
    /// The JWT is valid, and names no role.
    NoRole,
    /// The token may be valid, so the client should keep it and try again.
    IssuerUnavailable,
}

impl Rejection {
    /// `metadata` is present if the daemon has an issuer.
    pub fn response(self, metadata: Option<&ResourceMetadata>) -> Response {
        let challenge = |parameters: &str| {
            let text = match metadata {
                Some(metadata) => format!("Bearer resource_metadata=\"{}\"{parameters}", metadata.url),
                None => "Bearer".to_owned(),
            };
            (WWW_AUTHENTICATE, text)
        };
        let (status, header) = match self {
            Self::NoToken => (StatusCode::UNAUTHORIZED, challenge("")),
            Self::UnknownToken | Self::InvalidJwt(_) | Self::WrongClaim(_) => {
                (StatusCode::UNAUTHORIZED, challenge(", error=\"invalid_token\""))
            }
            Self::NoRole => {
                let parameters = format!(", error=\"insufficient_scope\", scope=\"{}\"", scopes().join(" "));
                (StatusCode::FORBIDDEN, challenge(&parameters))
            }
            Self::IssuerUnavailable => (StatusCode::SERVICE_UNAVAILABLE, (RETRY_AFTER, "10".to_owned())),
        };
        ([header], refusal(status, &self.message(metadata.is_some()))).into_response()
    }

    pub fn message(&self, has_issuer: bool) -> String {
        match self {
            Self::NoToken => "send the header `Authorization: Bearer TOKEN`, with the daemon's BRUNO_MCP_TOKEN or a \
                              token of your own"
                .to_owned(),
            Self::UnknownToken if has_issuer => {
                "the bearer token is not a JWT, nor a token that the operator has listed".to_owned()
            }
            Self::UnknownToken => {
                "the bearer token is not the daemon's BRUNO_MCP_TOKEN, nor the token of another caller".to_owned()
            }
            Self::InvalidJwt(cause) => format!("the access token is refused: {cause}"),
            Self::WrongClaim(cause) => format!("the access token is refused: {cause}"),
            Self::NoRole => {
                format!("the access token needs one of these in `scope`, `scp` or `roles`: {}", scopes().join(" "))
            }
            Self::IssuerUnavailable => "the access token cannot be checked, because the keys of BRUNO_OIDC_ISSUER \
                                        could not be fetched; the daemon's log has the cause"
                .to_owned(),
        }
    }
}
