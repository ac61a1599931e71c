//! A proxy's address and login, the environment's proxies, and bypass lists.

use std::collections::HashMap;

use base64::prelude::*;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use url::Url;

use super::endpoint::Endpoint;
use crate::error::{Code, Error, Result};

/// It has no `Debug`, as it holds a password.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Proxy {
    pub protocol: Protocol,
    pub endpoint: Endpoint,
    /// A user name and a password.
    pub login: Option<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Protocol {
    Http,
    Https,
    Socks4,
    Socks5,
    // With these two the proxy resolves the name.
    Socks4a,
    Socks5h,
}

const SCHEMES: [(Protocol, &str); 6] = [
    (Protocol::Http, "http"),
    (Protocol::Https, "https"),
    (Protocol::Socks4, "socks4"),
    (Protocol::Socks4a, "socks4a"),
    (Protocol::Socks5, "socks5"),
    (Protocol::Socks5h, "socks5h"),
];

impl Proxy {
    /// `source` names the setting, since an error must not show `text`.
    pub fn parse(text: &str, source: &str) -> Result<Self> {
        let unusable = || {
            Error::new(Code::Connection, format!("{source} does not name a proxy that can be used"))
                .hint("a proxy has a protocol (http, https, socks4 or socks5), a host and a port")
        };
        let text = text.trim();
        let url = if text.contains("://") { Url::parse(text) } else { Url::parse(&format!("http://{text}")) };
        // Braces pass as part of a host name, and are a variable that has no value.
        let url = url.ok().filter(|url| !url.host_str().unwrap_or_default().contains('{')).ok_or_else(unusable)?;
        let (protocol, _) = SCHEMES.into_iter().find(|(_, scheme)| *scheme == url.scheme()).ok_or_else(unusable)?;
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let login = login(decoded(url.username()), decoded(url.password().unwrap_or_default()));
        Ok(Self { protocol, endpoint: Endpoint::of(&url).map_err(|_| unusable())?, login })
    }

    pub fn from_parts(protocol: &str, host: &str, port: &str, username: String, password: String) -> Result<Self> {
        let protocol = if protocol.is_empty() { "http" } else { protocol };
        let host = host.trim();
        let host = host.parse::<std::net::Ipv6Addr>().map_or_else(|_| host.to_owned(), |bare| format!("[{bare}]"));
        let address =
            if port.is_empty() { format!("{protocol}://{host}") } else { format!("{protocol}://{host}:{port}") };
        Ok(Self { login: login(username, password), ..Self::parse(&address, "the collection's `proxy`")? })
    }

    /// Whether plain HTTP is handed to it as a request, not sent through a tunnel.
    pub fn forwards_http(&self) -> bool {
        matches!(self.protocol, Protocol::Http | Protocol::Https)
    }

    /// The value of `Proxy-Authorization`.
    pub fn authorization(&self) -> Option<http::HeaderValue> {
        let (username, password) = self.login.as_ref()?;
        format!("Basic {}", BASE64_STANDARD.encode(format!("{username}:{password}"))).try_into().ok()
    }

    /// As a URL with its login.
    pub fn to_url(&self) -> String {
        let scheme = SCHEMES.into_iter().find(|(protocol, _)| *protocol == self.protocol).map_or("", |(_, name)| name);
        let encoded = |text| utf8_percent_encode(text, NON_ALPHANUMERIC);
        let login = self.login.as_ref().map(|(name, password)| format!("{}:{}@", encoded(name), encoded(password)));
        format!("{scheme}://{}{}", login.unwrap_or_default(), self.endpoint)
    }
}

fn login(username: String, password: String) -> Option<(String, String)> {
    (!username.is_empty() || !password.is_empty()).then_some((username, password))
}

/// The proxies that the daemon's environment names.
pub struct EnvironmentProxies {
    plain: Option<Result<Proxy>>,
    secure: Option<Result<Proxy>>,
    bypass: Bypass,
}

impl EnvironmentProxies {
    pub fn new(environment: &HashMap<String, String>) -> Self {
        let variable = |name: &str| {
            let spellings = [name.to_owned(), name.to_uppercase()];
            spellings.iter().filter_map(|name| environment.get_key_value(name)).find(|(_, value)| !value.is_empty())
        };
        let proxy = |name| variable(name).or_else(|| variable("all_proxy")).map(|(name, url)| Proxy::parse(url, name));
        let bypass = Bypass::new(variable("no_proxy").map_or("", |(_, list)| list));
        Self { plain: proxy("http_proxy"), secure: proxy("https_proxy"), bypass }
    }

    pub fn for_target(&self, target: &Endpoint) -> Result<Option<Proxy>> {
        let proxy = if target.secure { &self.secure } else { &self.plain };
        proxy.as_ref().filter(|_| !self.bypass.covers(target)).cloned().transpose()
    }
}

/// The hosts that are reached without the proxy.
#[derive(Clone)]
pub struct Bypass(String);

impl Bypass {
    pub fn new(list: &str) -> Self {
        Self(list.to_lowercase())
    }

    pub fn covers(&self, target: &Endpoint) -> bool {
        let (host, bare_host, with_port) = (target.host.to_string(), target.bare_host(), target.to_string());
        let entries = self.0.split(|mark: char| mark == ',' || mark == ';' || mark.is_whitespace());
        entries.filter(|entry| !entry.is_empty()).any(|entry| {
            let suffix = entry.strip_prefix('*').or(entry.starts_with('.').then_some(entry));
            match suffix {
                Some(suffix) if suffix.contains(':') => with_port.ends_with(suffix),
                Some(suffix) => host.ends_with(suffix),
                None => [&host, &bare_host, &with_port].iter().any(|form| *form == entry),
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::net::endpoint::endpoint;

    #[test]
    fn a_bypass_entry_is_a_host_or_a_suffix_and_may_have_a_port() {
        for (list, covered) in [
            ("*", true),
            ("other.test; API.example.test", true),
            ("example.test", false),
            (".example.test", true),
            ("*ple.test", true),
            ("a,b api.example.test:8080", true),
            ("api.example.test:80", false),
            ("*.test:8080", true),
            ("*.test:80", false),
            ("", false),
        ] {
            assert_eq!(Bypass::new(list).covers(&endpoint("http://api.example.test:8080")), covered, "{list}");
        }
        assert!(Bypass::new("::1").covers(&endpoint("http://[::1]:9")));
    }

    #[test]
    fn the_environment_has_a_proxy_for_each_kind_of_target() {
        let variables = [
            ("http_proxy", "lower:1"),
            ("HTTP_PROXY", "upper:2"),
            ("ALL_PROXY", "socks5://a%40b:p%25@all"),
            ("NO_PROXY", "own"),
        ];
        let proxies = EnvironmentProxies::new(&variables.map(|(name, value)| (name.into(), value.into())).into());
        let chosen = |url| proxies.for_target(&endpoint(url)).unwrap().map(|proxy| proxy.to_url());
        assert_eq!(chosen("ws://api.test").unwrap(), "http://lower:1");
        assert_eq!(chosen("https://api.test").unwrap(), "socks5://a%40b:p%25@all:1080");
        assert_eq!(chosen("https://own"), None);
    }

    #[test]
    fn a_wrong_proxy_is_named_by_its_setting_alone() {
        for text in ["ftp://ann:hunter2@proxy.test", "{{proxyHost}}:8080", "socks5://:1080"] {
            let error = Proxy::parse(text, "HTTP_PROXY").err().unwrap();
            assert_eq!(error.message, "HTTP_PROXY does not name a proxy that can be used");
        }
    }
}
