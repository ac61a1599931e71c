//! The settings that make the daemon an OAuth resource server.

use url::{Host, Url};

#[derive(Clone, Debug)]
pub struct OidcSettings {
    pub issuer: OidcUrl,
    /// The daemon's MCP address as clients see it.
    pub public_url: OidcUrl,
    pub audience: String,
}

/// An HTTP URL with no login, query or fragment.
#[derive(Clone, Debug)]
pub struct OidcUrl {
    /// OAuth compares URLs as text, so the operator's spelling is kept.
    pub text: String,
    pub parsed: Url,
}

impl OidcUrl {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let url = Url::parse(text).ok()?;
        let has_login = !url.username().is_empty() || url.password().is_some();
        let is_plain = !has_login && url.query().is_none() && url.fragment().is_none();
        (is_plain && matches!(url.scheme(), "http" | "https")).then(|| Self { text: text.to_owned(), parsed: url })
    }
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
