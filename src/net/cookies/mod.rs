//! Cookies after RFC 6265. Servers and scripts both set them.

mod cookie;
mod jar;
mod saved;
#[cfg(test)]
mod tests;

pub use self::cookie::{Cookie, CookieKey, StoredCookie};
pub use self::jar::{CookieJar, evict_cookies};
