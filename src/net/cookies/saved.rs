//! The form in which a cookie is written to a store.
//!
//! `cookie_store` would write a `Set-Cookie` header, which cannot carry a cookie without a name back.

use cookie_store::{CookieDomain, CookieExpiration, CookiePath};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use url::Url;

use super::cookie::{Cookie, StoredCookie, attribute, expiration};

#[derive(Serialize, Deserialize)]
struct SavedCookie {
    cookie: Cookie,
    is_host_only: bool,
}

impl Serialize for StoredCookie {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let is_host_only = matches!(self.0.domain, CookieDomain::HostOnly(_));
        SavedCookie { cookie: self.into(), is_host_only }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for StoredCookie {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        SavedCookie::deserialize(deserializer)?.restore().ok_or_else(|| D::Error::custom("the cookie is not valid"))
    }
}

impl SavedCookie {
    /// The cookie was checked against its URL when it arrived, so its domain, path and expiry are put back as they were.
    fn restore(self) -> Option<StoredCookie> {
        let Self { cookie, is_host_only } = self;
        let mut raw = cookie.to_raw();
        raw.set_max_age(cookie.max_age.and_then(|seconds| attribute(&format!("Max-Age={seconds}"))?.max_age()));
        let any_url = Url::parse("https://host/").ok()?;
        let mut stored = cookie_store::Cookie::try_from_raw_cookie(&raw, &any_url).ok()?.into_owned();
        let domain = cookie.domain?;
        stored.domain = if is_host_only { CookieDomain::HostOnly(domain) } else { CookieDomain::Suffix(domain) };
        stored.path = CookiePath::parse(&cookie.path?)?;
        stored.expires = match cookie.expires {
            Some(end) => expiration(end.parse().ok()?),
            None => CookieExpiration::SessionEnd,
        };
        Some(StoredCookie(stored))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_cookie_reads_back_with_its_reach_and_its_expiry() {
        let url = Url::parse("https://api.shop.test/v1/login").unwrap();
        let others = [
            "https://api.shop.test/v1/me",
            "http://api.shop.test/v1/",
            "https://a.api.shop.test/v1/",
            "https://shop.test/",
        ];
        for header in [
            "sid=\"a b\"",
            "nameless",
            "sid=1; Domain=shop.test; Path=/; Secure; HttpOnly; SameSite=Strict; Max-Age=60",
            "sid=1; Expires=Fri, 31 Dec 9999 23:59:59 GMT",
            "sid=1; Max-Age=0",
        ] {
            let facts = |cookie: &StoredCookie| {
                let reach = others.map(|other| cookie.is_sent_to(&other.parse().unwrap()));
                (json!(Cookie::from(cookie)), cookie.key(), reach)
            };
            let written = StoredCookie::from_header(&url, header).unwrap();
            let read: StoredCookie = serde_json::from_value(json!(written)).unwrap();
            assert_eq!(facts(&read), facts(&written), "{header}");
        }
    }
}
