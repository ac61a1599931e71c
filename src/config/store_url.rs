//! The address and the login of the shared store, from `BRUNO_STATE_URL`.

use percent_encoding::percent_decode_str;
use url::{Host, Url};

use super::secret::Secret;
use super::sources::invalid;
use crate::error::Result;

const DEFAULT_PORT: u16 = 6379;

#[derive(Clone)]
pub struct StoreUrl {
    pub text: Secret,
    pub host: Host,
    pub port: u16,
    pub uses_tls: bool,
    pub username: Option<String>,
    pub password: Option<Secret>,
    pub database: u32,
}

impl StoreUrl {
    /// An error never quotes the URL, which may hold a password.
    pub(super) fn parse(text: Secret) -> Result<Self> {
        let refusal = |cause: &str| {
            invalid(format!("BRUNO_STATE_URL {cause}"))
                .hint("write it as redis://USER:PASSWORD@HOST:PORT/DATABASE, with the password percent-encoded")
        };
        let url = Url::parse(text.reveal()).map_err(|cause| refusal(&format!("is not a URL: {cause}")))?;
        let uses_tls = match url.scheme() {
            "redis" | "valkey" => false,
            "rediss" | "valkeys" => true,
            _ => return Err(refusal("must start with redis://, rediss://, valkey:// or valkeys://")),
        };
        let host = url.host_str().and_then(|host| Host::parse(host).ok()).ok_or_else(|| refusal("names no host"))?;
        if url.query().is_some() || url.fragment().is_some() {
            return Err(refusal("takes nothing after a `?` or a `#`"));
        }
        let database = match url.path().trim_matches('/') {
            "" => 0,
            number => number.parse().map_err(|_| refusal("must have a database's number as its path"))?,
        };
        let decoded = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let username = (!url.username().is_empty()).then(|| decoded(url.username()));
        let password = url.password().map(|password| Secret::new(decoded(password)));
        Ok(Self { text, host, port: url.port().unwrap_or(DEFAULT_PORT), uses_tls, username, password, database })
    }
}

impl std::fmt::Debug for StoreUrl {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.text.fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_is_read() {
        for (text, expected) in [
            ("valkey://store", "store 6379 false None None 0"),
            ("REDISS://:p%40ss@[::1]:7000/3", r#"[::1] 7000 true None Some("p@ss") 3"#),
            ("valkeys://ann:pw@127.0.0.1/", r#"127.0.0.1 6379 true Some("ann") Some("pw") 0"#),
        ] {
            let StoreUrl { host, port, uses_tls, username, password, database, .. } =
                StoreUrl::parse(Secret::new(text)).unwrap();
            let password = password.as_ref().map(Secret::reveal);
            assert_eq!(format!("{host} {port} {uses_tls} {username:?} {password:?} {database}"), expected);
        }
    }

    #[test]
    fn a_bad_url_is_refused_and_never_quoted() {
        for text in ["hunter2", "http://:hunter2@a", "redis://:hunter2#@a", "redis://a/hunter2", "redis://a?hunter2"] {
            let error = StoreUrl::parse(Secret::new(text)).unwrap_err();
            assert!(error.message.starts_with("BRUNO_STATE_URL") && !error.message.contains("hunter2"), "{error}");
        }
    }
}
