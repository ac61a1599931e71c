//! Listens, and serves each connection until the signal to stop.

use std::net::SocketAddr;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use sd_notify::NotifyState;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;

use super::auth::{AuthMetrics, Authenticator};
use super::errors::io_error;
use super::{routes, systemd};
use crate::config::Config;
use crate::error::Result;
use crate::mcp::Handler;

/// How long a client may take over a request's headers, which is also how long it may sit idle.
const HEADER_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a client that connected just before the stop has to begin its request. A proxy can try
/// another replica when it cannot connect, but not once it has sent a call.
const FIRST_REQUEST_TIMEOUT: Duration = Duration::from_millis(200);

/// Returns once every request that had arrived is answered.
pub async fn serve(handler: &Handler, metrics: AuthMetrics, stop: &CancellationToken) -> Result<()> {
    let config = &handler.app.config;
    let listener = listen(config).await?;
    let routes = TowerToHyperService::new(routes::all(handler, Authenticator::start(config, metrics)));
    systemd::notify(NotifyState::Ready);

    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEADER_TIMEOUT);
    let connections = GracefulShutdown::new();
    let serve = |socket: TcpStream| {
        socket.set_nodelay(true).ok();
        tokio::spawn(connections.watch(http.serve_connection(TokioIo::new(socket), routes.clone())));
    };
    while let Some(socket) = stop.run_until_cancelled(accept(&listener)).await {
        serve(socket);
    }
    for socket in close(listener) {
        serve(socket);
    }
    if connections.count() > 0 {
        tokio::time::sleep(FIRST_REQUEST_TIMEOUT).await;
    }
    connections.shutdown().await;
    Ok(())
}

async fn listen(config: &Config) -> Result<TcpListener> {
    let wanted = SocketAddr::new(config.host, config.port);
    let refused =
        |cause| io_error(&format!("cannot listen on {wanted}"), cause).hint("change BRUNO_MCP_PORT or BRUNO_MCP_HOST");
    let listener = TcpListener::bind(wanted).await.map_err(refused)?;
    let address = listener.local_addr().map_err(refused)?;
    let (url, workspace) = (format!("http://{address}/mcp"), config.workspace.display());
    tracing::info!(url, %workspace, version = env!("CARGO_PKG_VERSION"), "listening");
    if !address.ip().is_loopback() {
        tracing::warn!("BRUNO_MCP_HOST is not a loopback address: put TLS in front, or the token travels in clear");
    }
    Ok(listener)
}

async fn accept(listener: &TcpListener) -> TcpStream {
    loop {
        match listener.accept().await {
            Ok((socket, _)) => return socket,
            // The usual cause is a lack of file descriptors, so trying again at once would only spin.
            Err(cause) => {
                tracing::warn!(%cause, "cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

/// Stops listening, and returns the connections in the backlog, which the kernel would otherwise reset.
fn close(listener: TcpListener) -> Vec<TcpStream> {
    let Ok(listener) = listener.into_std() else { return Vec::new() };
    let adopt = |socket: std::net::TcpStream| socket.set_nonblocking(true).and_then(|()| TcpStream::from_std(socket));
    listener.incoming().map_while(|socket| socket.and_then(adopt).ok()).collect()
}
