//! Makes one connection from a plan: TCP, then the proxy's tunnel, then TLS.

use std::io;
use std::net::SocketAddr;
use std::ops::AddAssign;
use std::time::{Duration, Instant};

use futures_util::stream::{FuturesUnordered, StreamExt};
use tokio::net::TcpStream;
use url::Host;

use super::connection::Connection;
use super::endpoint::Endpoint;
use super::fault::unreached;
use super::guard::SsrfGuard;
use super::plan::Plan;
use super::tls::{Alpn, TlsContext, TlsContexts};
use super::tunnel;
use crate::error::Result;

/// If an address has not answered after this long, the next one is tried beside it (RFC 8305).
const ATTEMPT_DELAY: Duration = Duration::from_millis(250);

/// The time that passed before a request could be written.
#[derive(Clone, Copy, Debug, Default)]
pub struct SetupTimes {
    /// Reading client certificates and trusted authorities. This is local work, and no part of the exchange.
    pub loading: Duration,
    pub dns: Duration,
    /// Connecting over TCP, opening a proxy's tunnel and the TLS handshake.
    pub connect: Duration,
}

impl AddAssign for SetupTimes {
    fn add_assign(&mut self, other: Self) {
        self.loading += other.loading;
        self.dns += other.dns;
        self.connect += other.connect;
    }
}

pub struct Dialer {
    pub guard: SsrfGuard,
    pub tls: TlsContexts,
}

impl Dialer {
    pub async fn connect(&self, plan: &Plan, alpn: Alpn, times: &mut SetupTimes) -> Result<Box<dyn Connection>> {
        let started = Instant::now();
        let tls = match &plan.tls {
            Some(setup) => Some(self.tls.get(setup).await?),
            None => None,
        };
        times.loading += started.elapsed();

        let first = plan.proxy.as_ref().map_or(&plan.target, |proxy| &proxy.endpoint);
        let started = Instant::now();
        let addresses = self.guard.resolve(&first.host, first.port).await?;
        if matches!(first.host, Host::Domain(_)) {
            times.dns += started.elapsed();
        }

        let started = Instant::now();
        let connection = self.connect_to(&addresses, plan, tls.as_ref(), alpn).await?;
        times.connect += started.elapsed();
        Ok(connection)
    }

    /// `addresses` are the proxy's if the plan has one, and otherwise the target's.
    async fn connect_to(
        &self,
        addresses: &[SocketAddr],
        plan: &Plan,
        tls: Option<&TlsContext>,
        alpn: Alpn,
    ) -> Result<Box<dyn Connection>> {
        let unreached = |cause: io::Error| unreached(&plan.target, plan.proxy.as_ref(), &cause);
        let mut connection: Box<dyn Connection> = Box::new(first_to_answer(addresses).await.map_err(unreached)?);
        if let Some(proxy) = &plan.proxy {
            connection = secure(connection, &proxy.endpoint, tls, Alpn::Http1).await.map_err(|error| {
                let message = format!("cannot reach {} through its proxy: {error}", plan.target);
                error.with_message(message)
            })?;
            if plan.is_forwarded {
                return Ok(connection);
            }
            connection = tunnel::open(connection, proxy, &plan.target, &self.guard).await.map_err(unreached)?;
        }
        secure(connection, &plan.target, tls, alpn).await
    }
}

/// Wraps the connection in TLS if `endpoint` speaks it.
async fn secure(
    connection: Box<dyn Connection>,
    endpoint: &Endpoint,
    tls: Option<&TlsContext>,
    alpn: Alpn,
) -> Result<Box<dyn Connection>> {
    if !endpoint.secure {
        return Ok(connection);
    }
    tls.expect("a plan has TLS settings if its target or its proxy speaks TLS")
        .connect(connection, endpoint, alpn)
        .await
}

pub async fn first_to_answer(addresses: &[SocketAddr]) -> io::Result<TcpStream> {
    let mut untried = addresses.iter();
    let mut attempts = FuturesUnordered::new();
    let mut failure = io::ErrorKind::AddrNotAvailable.into();
    loop {
        if let Some(address) = untried.next() {
            attempts.push(TcpStream::connect(address));
        }
        match tokio::time::timeout(ATTEMPT_DELAY, attempts.next()).await {
            Ok(Some(Ok(socket))) => {
                socket.set_nodelay(true)?;
                return Ok(socket);
            }
            Ok(Some(Err(cause))) => failure = cause,
            Ok(None) => return Err(failure),
            Err(_no_answer_yet) => {}
        }
    }
}
