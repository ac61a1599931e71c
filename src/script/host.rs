//! What a script reaches outside its worker.

use futures_util::future::BoxFuture;

use crate::error::{Error, Result};
use crate::model::{Headers, Response};
use crate::net::CookieJar;
use crate::variables::Scope;

/// Several calls may be under way at once.
pub trait Host: Sync {
    fn variables(&self) -> &Scope;
    fn cookies(&self) -> &CookieJar;
    fn reset_oauth2_credential(&self, id: &str);
    /// `path` is relative to the collection. `Ok(None)` where there is no such file.
    fn read_module(&self, path: &str) -> Result<Option<String>>;
    fn fetch(&self, request: Fetch) -> BoxFuture<'_, Result<Fetched>>;
    /// An error, as for a wrong path, rejects the script's promise.
    fn run_request(&self, path: String) -> BoxFuture<'_, Result<Nested>>;
}

/// A request of a script's own: `bru.sendRequest` and `axios`. Params are in the URL already.
#[derive(Debug)]
pub struct Fetch {
    pub method: String,
    pub url: String,
    pub headers: Headers,
    pub body: Option<bytes::Bytes>,
    pub timeout_ms: Option<u64>,
    pub max_redirects: Option<u64>,
}

/// A response with its decoded body.
pub struct Fetched {
    pub response: Response,
    pub text: String,
}

/// How `bru.runRequest` ended.
pub enum Nested {
    Answered(Box<Fetched>),
    Skipped,
    Failed(Error),
}
