//! Why the store did not do what it was asked.

use redis::RedisError;

use crate::error::{Code, Error};

pub type StoreResult<T> = Result<T, Fault>;

/// A fault's text never holds any part of the store's URL.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("it cannot be reached: {0}")]
    Unreachable(String),
    #[error("its TLS connection failed: {0}")]
    Tls(String),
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

impl Fault {
    /// Returns whether the server gave no answer, as opposed to refusing. It may have carried out the command.
    pub fn is_outage(&self) -> bool {
        matches!(self, Self::Unreachable(_) | Self::Tls(_) | Self::Slow)
    }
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
        } else if ["LOADING", "BUSY", "MASTERDOWN"].contains(&code) {
            Self::Unreachable(reply)
        } else if ["MOVED", "ASK", "CROSSSLOT", "CLUSTERDOWN"].contains(&code) {
            // These replies may have the address of a server.
            Self::Refused("cluster mode is not supported".into())
        } else if let Some((_user, rights)) = reply.split_once(" has no permissions") {
            Self::Refused(format!("the user has no permissions{rights}"))
        } else {
            Self::Refused(reply)
        }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        let hint = match fault {
            Fault::Full => "the operator must raise the store's `maxmemory`, or delete stored runs",
            Fault::LoginRefused => "the operator must correct the login in BRUNO_STATE_URL",
            Fault::Tls(_) => "the operator must check the store's certificate, BRUNO_CA_CERT and BRUNO_STATE_URL",
            Fault::ReadOnly => "unless a failover is under way, the operator must point BRUNO_STATE_URL at the primary",
            Fault::Refused(_) => "the operator must check BRUNO_STATE_URL, and the rights of its user in the store",
            Fault::TooLarge | Fault::Encryption => "reading and editing files still works",
            Fault::Unreachable(_) | Fault::Slow => {
                "try again shortly; reading and editing files still works; if it lasts, the operator must check the \
                 address in BRUNO_STATE_URL, and whether the store expects TLS"
            }
        };
        Error::new(Code::Unavailable, format!("the shared store is unavailable: {fault}")).hint(hint)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_passing_fault_says_to_try_again_and_none_names_a_user_or_an_address() {
        for (reply, is_passing) in [
            ("LOADING Valkey is loading the dataset in memory", true),
            ("NOPERM User private has no permissions to run the 'evalsha' command", false),
            ("MOVED 3999 private:6381", false),
            ("READONLY You can't write against a read only replica.", false),
            ("ERR DB index is out of range", false),
        ] {
            let refusal = redis::parse_redis_value(format!("-{reply}\r\n").as_bytes()).unwrap().extract_error();
            let error = Error::from(Fault::from(refusal.unwrap_err()));
            assert!(!error.message.contains("private"), "{error}");
            assert_eq!(error.hint.unwrap().contains("try again"), is_passing, "{reply}");
        }
    }
}
