//! Why the store did not do what it was asked.

use redis::RedisError;

use crate::error::{Code, Error};

pub type StoreResult<T> = Result<T, Fault>;

/// A fault's text never holds any part of the store's URL.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("it cannot be reached: {0}")]
    Unreachable(String),
    #[error("it does not answer in time")]
    Slow,
    #[error("it is full")]
    Full,
    #[error("it does not take a value of this size")]
    TooLarge,
    #[error("it refuses the login")]
    LoginRefused,
    /// After a failover, the server at the other end of a connection may have become a replica.
    #[error("it is read-only")]
    ReadOnly,
    #[error("it refuses a command: {0}")]
    Refused(String),
    #[error("a value cannot be encrypted for it")]
    Encryption,
}

impl From<RedisError> for Fault {
    fn from(error: RedisError) -> Self {
        if error.kind() == redis::ErrorKind::AuthenticationFailed {
            return Self::LoginRefused;
        }
        let Some(code) = error.code() else { return Self::Unreachable(error.to_string()) };
        // Before version 7, Redis wraps the error of a command in a script, so the code may be anywhere in the text.
        let reply = format!("{code} {}", error.detail().unwrap_or_default());
        if reply.contains("OOM ") {
            Self::Full
        } else if reply.contains("READONLY ") {
            Self::ReadOnly
        } else if reply.contains("maximum allowed size") {
            Self::TooLarge
        } else if code == "NOAUTH" {
            Self::LoginRefused
        } else {
            Self::Refused(reply)
        }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        let hint = match fault {
            Fault::Full => "the operator can raise the store's `maxmemory`, or lower BRUNO_STATE_TTL_HOURS",
            Fault::LoginRefused => "the operator must correct the login in BRUNO_STATE_URL",
            _ => "try again shortly; reading and editing files still works",
        };
        Error::new(Code::Unavailable, format!("the shared store is unavailable: {fault}")).hint(hint)
    }
}
