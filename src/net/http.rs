//! Carries one HTTP/1.1 request and its reply, on a pooled connection or on a line of its own.

use std::sync::Arc;
use std::time::Duration;

use http::header::{ACCEPT, PROXY_AUTHORIZATION};
use hyper::client::conn::http1::{self, SendRequest};
use hyper_util::rt::TokioIo;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Body, Client, Request};
use tower::util::MapFutureLayer;
use url::{Host, Position, Url};

use super::dial::Connection;
use super::endpoint::Endpoint;
use super::fault::{lost, unreached};
use super::guard::Guard;
use super::path::Path;
use super::proxy::Proxy;
use super::{Alpn, Network, Route, stopwatch};
use crate::error::{Code, Error, Result};

/// A response whose body is still to be read.
pub type Reply = http::Response<Body>;

const IDLE_CONNECTION_LIFE: Duration = Duration::from_secs(30);
const IDLE_CONNECTIONS_PER_HOST: usize = 64;
const MAX_RESPONSE_HEADERS: usize = 2000;

impl Network {
    /// Sends exactly this request: no header is added, and no redirect followed.
    pub async fn send(&self, request: Request, route: &Route, warnings: &mut Vec<String>) -> Result<Reply> {
        // reqwest adds an `Accept` to a request that has none, and cannot be told not to.
        if !request.headers().contains_key(ACCEPT) {
            return Box::pin(async { self.open_line(request.url(), route, warnings).await?.send(request).await }).await;
        }
        let (target, path) = self.admit(request.url(), route, warnings).await?;
        let client = self.clients.get_or_build(&path, || self.build_client(&path)).await?;
        client.execute(request).await.map(Reply::from).map_err(|cause| match cause.without_url() {
            cause if cause.is_builder() => unsendable(&cause),
            cause if cause.is_connect() => unreached(&target, path.proxy.as_ref(), &cause),
            cause => lost(&target, &cause),
        })
    }

    /// A connection to `url`'s origin that nothing else uses, and that closes when it is dropped.
    pub async fn open_line(&self, url: &Url, route: &Route, warnings: &mut Vec<String>) -> Result<Line> {
        let (target, path) = self.admit(url, route, warnings).await?;
        let forwarder = path.proxy.clone().filter(|proxy| proxy.forwards_http() && !target.secure);
        let connection = stopwatch::connecting(async {
            let Some(proxy) = &forwarder else { return self.dial(&target, &path, Alpn::Http1).await };
            let reached = self.reach(&proxy.endpoint, &path, Alpn::Http1).await;
            reached.map_err(|cause| unreached(&target, Some(proxy), &cause))
        });
        let sender = handshake(connection.await?).await.map_err(|cause| lost(&target, &cause))?;
        Ok(Line { sender, target, forwarder })
    }

    async fn build_client(&self, path: &Path) -> Result<Client> {
        let unusable = |cause| Error::new(Code::Internal, format!("cannot set up an HTTP client: {cause}"));
        let mut builder = Client::builder()
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .dns_resolver(GuardedResolver(self.guard.clone()))
            .connector_layer(MapFutureLayer::new(stopwatch::connecting))
            .tls_backend_preconfigured(self.trust.config(path.tls.as_ref(), Alpn::Http1).await?)
            .http1_only()
            .http1_title_case_headers()
            .http1_max_headers(MAX_RESPONSE_HEADERS)
            .pool_idle_timeout(IDLE_CONNECTION_LIFE)
            .pool_max_idle_per_host(IDLE_CONNECTIONS_PER_HOST);
        if let Some(proxy) = &path.proxy {
            builder = builder.proxy(reqwest::Proxy::all(proxy.to_url()).map_err(unusable)?);
        }
        builder.build().map_err(unusable)
    }
}

pub struct Line {
    sender: SendRequest<Body>,
    target: Endpoint,
    /// The proxy at the other end, where it takes the request itself and there is no tunnel.
    forwarder: Option<Proxy>,
}

impl Line {
    /// The previous reply must have been read to its end.
    pub async fn send(&mut self, request: Request) -> Result<Reply> {
        let start = if self.forwarder.is_some() { Position::BeforeScheme } else { Position::BeforePath };
        let uri = request.url()[start..Position::AfterQuery].parse().map_err(|cause| unsendable(&cause))?;
        let mut request = http::Request::<Body>::try_from(request).map_err(|cause| unsendable(&cause.without_url()))?;
        *request.uri_mut() = uri;
        if let Some(login) = self.forwarder.as_ref().and_then(Proxy::authorization) {
            request.headers_mut().entry(PROXY_AUTHORIZATION).or_insert(login);
        }
        let reply = async {
            self.sender.ready().await?;
            self.sender.send_request(request).await
        };
        reply.await.map(|reply| reply.map(Body::wrap)).map_err(|cause| lost(&self.target, &cause))
    }
}

pub(super) async fn handshake(connection: Box<dyn Connection>) -> hyper::Result<SendRequest<Body>> {
    let mut builder = http1::Builder::new();
    builder.title_case_headers(true).max_headers(MAX_RESPONSE_HEADERS);
    let (sender, driver) = builder.handshake(TokioIo::new(connection)).await?;
    // It ends once the sender and the last reply are dropped, and its faults reach both.
    tokio::spawn(driver.with_upgrades());
    Ok(sender)
}

fn unsendable(cause: &dyn std::error::Error) -> Error {
    Error::new(Code::InvalidRequest, format!("the URL cannot be sent ({cause})"))
        .hint("a URL holds at most 65,534 bytes, and its host only letters, digits, `-`, `_` and `.`")
}

/// Gives the pool only addresses that the guard has checked.
struct GuardedResolver(Arc<Guard>);

impl Resolve for GuardedResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = self.0.clone();
        Box::pin(async move {
            let addresses = guard.resolve(&Host::parse(name.as_str())?, 0).await?;
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}
