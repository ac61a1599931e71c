//! The only way to the network: the SSRF guard, TLS, proxies, HTTP/1.1 connections and cookies.
//!
//! A [`Route`] is what a request's files ask for. For each URL, the operator's settings turn it into a plan,
//! and a connection is made only from a plan. HTTP, WebSocket and gRPC all use the same dialer.

mod bypass;
mod cache;
mod connection;
mod cookies;
mod daemon_client;
mod dial;
mod endpoint;
mod fault;
mod guard;
mod http;
mod network;
mod plan;
mod proxy;
mod route;
mod service_dialer;
mod tls;
mod tunnel;
mod unix;

pub use self::connection::Connection;
pub use self::cookies::{Cookie, CookieJar, CookieKey, StoredCookie, evict_cookies};
pub use self::daemon_client::{daemon_client, innermost_cause};
pub use self::dial::SetupTimes;
pub use self::fault::broken;
pub use self::http::{HttpRequest, Reply, RequestBody, ResponseBody, upgraded};
pub use self::network::Network;
pub use self::route::Route;
pub use self::service_dialer::{DialError, ServiceDialer};
pub use self::tls::{Alpn, Identity, load_legacy_algorithms, pem};
