//! Makes one connection along a path: TCP, then the proxy's tunnel, then TLS.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{FuturesUnordered, StreamExt};
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

use super::endpoint::Endpoint;
use super::fault::unreached;
use super::path::Path;
use super::{Alpn, Network, tunnel};
use crate::error::Result;

pub trait Connection: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Connection for T {}

/// How long one address may stay silent before the next is tried beside it (RFC 8305).
const HEAD_START: Duration = Duration::from_millis(250);

impl Network {
    pub(super) async fn dial(&self, target: &Endpoint, path: &Path, alpn: Alpn) -> Result<Box<dyn Connection>> {
        let dialled = async {
            let Some(proxy) = &path.proxy else { return self.reach(target, path, alpn).await };
            let to_proxy = self.reach(&proxy.endpoint, path, Alpn::Http1).await?;
            let tunnel = tunnel::open(to_proxy, proxy, target, &self.guard).await?;
            self.secure(tunnel, target, path, alpn).await
        };
        dialled.await.map_err(|cause| unreached(target, path.proxy.as_ref(), &cause))
    }

    /// A direct connection, in TLS if the endpoint speaks it.
    pub(super) async fn reach(&self, endpoint: &Endpoint, path: &Path, alpn: Alpn) -> io::Result<Box<dyn Connection>> {
        let addresses = self.guard.resolve(&endpoint.host, endpoint.port).await.map_err(io::Error::other)?;
        let socket = first_to_answer(&addresses).await?;
        socket.set_nodelay(true)?;
        self.secure(Box::new(socket), endpoint, path, alpn).await
    }

    async fn secure(
        &self,
        connection: Box<dyn Connection>,
        endpoint: &Endpoint,
        path: &Path,
        alpn: Alpn,
    ) -> io::Result<Box<dyn Connection>> {
        if !endpoint.secure {
            return Ok(connection);
        }
        let config = self.trust.config(path.tls.as_ref(), alpn).await.map_err(io::Error::other)?;
        let name = ServerName::try_from(endpoint.bare_host()).map_err(io::Error::other)?;
        Ok(Box::new(TlsConnector::from(Arc::new(config)).connect(name, connection).await?))
    }
}

async fn first_to_answer(addresses: &[SocketAddr]) -> io::Result<TcpStream> {
    let mut waiting = addresses.iter();
    let mut attempts = FuturesUnordered::new();
    let mut failure = io::ErrorKind::AddrNotAvailable.into();
    loop {
        attempts.extend(waiting.next().map(TcpStream::connect));
        match tokio::time::timeout(HEAD_START, attempts.next()).await {
            Ok(Some(Ok(socket))) => return Ok(socket),
            Ok(Some(Err(cause))) => failure = cause,
            Ok(None) => return Err(failure),
            Err(_still_silent) => {}
        }
    }
}
