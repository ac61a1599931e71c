//! One cookie, as a jar stores it and as scripts see it.

use std::time::SystemTime;

use cookie_store::{CookieDomain, CookieExpiration, RawCookie};
use jiff::fmt::rfc2822::DateTimeParser;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use url::Url;

const MAX_COOKIE_BYTES: usize = 16 << 10;
/// Attributes have a limit of their own, because they are kept with the cookie but not counted in its size.
const MAX_ATTRIBUTE_BYTES: usize = 2 << 10;

/// A cookie that was accepted for a URL, with its domain, path and expiry resolved.
#[derive(Clone, Debug)]
pub struct StoredCookie(pub(super) cookie_store::Cookie<'static>);

/// A new cookie replaces an old one that has the same key.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CookieKey {
    name: String,
    domain: Option<String>,
    path: String,
}

/// A cookie as scripts see and give it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(default, rename_all = "camelCase")]
pub struct Cookie {
    pub key: String,
    pub value: String,
    pub domain: Option<String>,
    pub path: Option<String>,
    pub secure: bool,
    pub http_only: bool,
    /// The expiry is in ISO 8601. A session cookie has none.
    pub expires: Option<String>,
    pub max_age: Option<i64>,
    pub same_site: Option<String>,
}

impl StoredCookie {
    pub(super) fn from_header(url: &Url, header: &str) -> Option<Self> {
        let mut cookie = Self::accept(&parse_set_cookie(header)?, url).ok()?;
        if !cookie.0.is_persistent()
            && let Some(end) = unusual_expiry(header)
        {
            cookie.0.expires = expiration(end);
        }
        Some(cookie)
    }

    pub(super) fn is_expired(&self) -> bool {
        self.0.is_expired()
    }

    /// Returns the cookie as `name=value`.
    pub fn pair(&self) -> String {
        format!("{}={}", self.0.name(), self.0.value())
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.name().len() + self.0.value().len() + self.0.path.len()
    }

    pub(super) fn key(&self) -> CookieKey {
        let domain = self.0.domain.as_cow().map(String::from);
        CookieKey { name: self.name().to_owned(), domain, path: self.path().to_owned() }
    }

    pub(super) fn name(&self) -> &str {
        self.0.name()
    }

    pub(super) fn path(&self) -> &str {
        &self.0.path
    }

    pub(super) fn is_sent_to(&self, url: &Url) -> bool {
        self.0.matches(url) && !self.is_expired()
    }

    /// Checks that `url` may set the cookie. The error is the reason why it may not.
    fn accept(raw: &RawCookie, url: &Url) -> Result<Self, &'static str> {
        let cookie = cookie_store::Cookie::try_from_raw_cookie(raw, url);
        let mut cookie = Self(cookie.map_err(|_| "its domain does not cover the URL's host")?.into_owned());
        if let CookieDomain::Suffix(domain) = &cookie.0.domain
            && psl::suffix_str(domain) == Some(domain)
        {
            if url.host_str() != Some(domain) {
                return Err("its domain is a public suffix");
            }
            cookie.0.domain = CookieDomain::HostOnly(domain.clone());
        }
        if cookie.bytes() > MAX_COOKIE_BYTES {
            return Err("it is larger than 16 KiB");
        }
        Ok(cookie)
    }
}

fn parse_set_cookie(header: &str) -> Option<RawCookie<'static>> {
    let (pair, attributes) = header.split_once(';').unwrap_or((header, ""));
    if pair.len() > MAX_COOKIE_BYTES || attributes.len() > MAX_ATTRIBUTE_BYTES {
        return None;
    }
    // A cookie with no name is sent back as its value alone.
    let (name, value) = pair.split_once('=').unwrap_or(("", pair));
    let mut raw = RawCookie::parse(format!("_={value};{attributes}")).ok()?;
    raw.set_name(name.trim().to_owned());
    (!raw.name().is_empty() || !raw.value().is_empty()).then_some(raw)
}

/// The cookie crate reads only HTTP's own dates, but Rails, for one, deletes a cookie with `… -0000`.
fn unusual_expiry(header: &str) -> Option<Timestamp> {
    let mut attributes = header.split(';').skip(1).filter_map(|attribute| attribute.split_once('='));
    let (_, date) = attributes.find(|(name, _)| name.trim().eq_ignore_ascii_case("expires"))?;
    DateTimeParser::new().parse_timestamp(date.trim()).ok()
}

/// Parses one attribute of a cookie, because `cookie_store` does not export the types of their values.
pub(super) fn attribute(text: &str) -> Option<RawCookie<'static>> {
    RawCookie::parse(format!("_=;{text}")).ok()
}

pub(super) fn expiration(end: Timestamp) -> CookieExpiration {
    let since_epoch = end.max(Timestamp::UNIX_EPOCH).as_duration().unsigned_abs();
    CookieExpiration::AtUtc((SystemTime::UNIX_EPOCH + since_epoch).into())
}

impl Cookie {
    pub(super) fn to_stored(&self, url: &Url) -> Result<StoredCookie, &'static str> {
        let is_plain = |text: &str| !text.contains(|mark: char| mark == ';' || mark.is_control());
        if self.key.is_empty() || self.key.contains('=') || !is_plain(&self.key) || !is_plain(&self.value) {
            return Err("it needs a name without `=`, and neither name nor value may hold `;` or a line break");
        }
        let mut raw = self.to_raw();
        if let Some(domain) = &self.domain {
            raw.set_domain(domain.clone());
        }
        if let Some(path) = &self.path {
            raw.set_path(path.clone());
        }
        let mut stored = StoredCookie::accept(&raw, url)?;
        if let Some(end) = self.expiry()? {
            stored.0.expires = expiration(end);
        }
        Ok(stored)
    }

    /// Returns the cookie without its domain, path and expiry.
    pub(super) fn to_raw(&self) -> RawCookie<'static> {
        let mut raw = RawCookie::new(self.key.clone(), self.value.clone());
        raw.set_secure(self.secure);
        raw.set_http_only(self.http_only);
        raw.set_same_site(self.same_site.as_ref().and_then(|word| attribute(&format!("SameSite={word}"))?.same_site()));
        raw
    }

    fn expiry(&self) -> Result<Option<Timestamp>, &'static str> {
        if let Some(seconds) = self.max_age {
            return Ok(Timestamp::now().saturating_add(SignedDuration::from_secs(seconds)).ok());
        }
        self.expires.as_deref().map(str::parse).transpose().map_err(|_| "its `expires` is no ISO 8601 time")
    }
}

impl From<&StoredCookie> for Cookie {
    fn from(StoredCookie(stored): &StoredCookie) -> Self {
        let end = match stored.expires {
            CookieExpiration::AtUtc(end) => Some(Timestamp::try_from(SystemTime::from(end)).unwrap_or(Timestamp::MAX)),
            CookieExpiration::SessionEnd => None,
        };
        Self {
            key: stored.name().to_owned(),
            value: stored.value().to_owned(),
            domain: stored.domain.as_cow().map(Into::into),
            path: Some(String::from(&stored.path)),
            secure: stored.secure().unwrap_or(false),
            http_only: stored.http_only().unwrap_or(false),
            expires: end.map(|end| format!("{end:.3}")),
            max_age: stored.max_age().map(|age| age.whole_seconds()),
            same_site: stored.same_site().map(|rule| rule.to_string().to_lowercase()),
        }
    }
}
