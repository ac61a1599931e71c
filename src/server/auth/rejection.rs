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
        let invalid_token = || challenge(", error=\"invalid_token\"");
        let (status, header, message) = match self {
            Self::NoToken => {
                let message = "send the header `Authorization: Bearer TOKEN`, with the daemon's BRUNO_MCP_TOKEN or \
                               a token of your own";
                (StatusCode::UNAUTHORIZED, challenge(""), message.to_owned())
            }
            Self::UnknownToken => {
                let message = "the bearer token is not the daemon's BRUNO_MCP_TOKEN, nor the token of another caller";
                (StatusCode::UNAUTHORIZED, invalid_token(), message.to_owned())
            }
            Self::InvalidJwt(cause) => {
                (StatusCode::UNAUTHORIZED, invalid_token(), format!("the access token is refused: {cause}"))
            }
            Self::NoRole => {
                let scopes = scopes().join(" ");
                let header = challenge(&format!(", error=\"insufficient_scope\", scope=\"{scopes}\""));
                let message = format!("the access token needs one of these in `scope`, `scp` or `roles`: {scopes}");
                (StatusCode::FORBIDDEN, header, message)
            }
            Self::IssuerUnavailable => {
                let message = "the access token cannot be checked, because the keys of BRUNO_OIDC_ISSUER could not \
                               be fetched; the daemon's log has the cause";
                (StatusCode::SERVICE_UNAVAILABLE, (RETRY_AFTER, "10".to_owned()), message.to_owned())
            }
        };
        ([header], refusal(status, &message)).into_response()
    }
}
