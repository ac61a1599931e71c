//! The one way to the network: the outbound guard, TLS, proxies and cookies.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncWrite};
use url::Url;

use crate::config::Config;
use crate::error::Result;
use crate::model::{BrunoConfig, CollectionFiles, Settings};

/// Built once; holds the guard, the trusted authorities and the cached HTTP clients.
pub struct Network;

/// The proxy and the certificates that apply to one request. Cheap to make and to clone.
#[derive(Clone)]
pub struct Route;

impl Route {
    /// `fill` interpolates the config's text fields. Certificate files are read only once a host matches.
    pub fn new(
        config: &BrunoConfig,
        settings: &Settings,
        files: Arc<dyn CollectionFiles>,
        fill: &dyn Fn(&str) -> Result<String>,
    ) -> Result<Self> {
        unimplemented!()
    }
}

pub trait Connection: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Connection for T {}

/// What is to be spoken inside TLS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alpn {
    Http1,
    Http2,
}

impl Network {
    pub fn new(config: &Config) -> Result<Self> {
        Ok(Self)
    }

    /// A guarded connection to `url`'s host and port, through the route's proxy, in TLS for `https`,
    /// `wss` and `grpcs`. A setting of the request that is ignored is named in `warnings`.
    pub async fn connect(
        &self,
        url: &Url,
        route: &Route,
        alpn: Alpn,
        warnings: &mut Vec<String>,
    ) -> Result<Box<dyn Connection>> {
        unimplemented!()
    }
}

/// Bounded, and shared through `&self`.
#[derive(Default)]
pub struct CookieJar;

/// A cookie as scripts see and give it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Cookie {
    pub key: String,
    pub value: String,
    pub domain: Option<String>,
    pub path: Option<String>,
    pub secure: bool,
    pub http_only: bool,
    /// ISO 8601; `None` for a session cookie.
    pub expires: Option<String>,
    pub max_age: Option<i64>,
    pub same_site: Option<String>,
}

impl CookieJar {
    /// The cookies that a request to `url` would carry.
    pub fn matching(&self, url: &Url) -> Vec<Cookie> {
        unimplemented!()
    }
    pub fn set(&self, url: &Url, cookie: &Cookie) -> Result<()> {
        unimplemented!()
    }
    /// Removes the cookie of that name, or all, from those that match `url`.
    pub fn remove(&self, url: &Url, name: Option<&str>) {
        unimplemented!()
    }
    pub fn clear(&self) {
        unimplemented!()
    }
}
