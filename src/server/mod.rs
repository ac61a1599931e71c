//! Starts the daemon, serves MCP over HTTP or stdio, and stops without losing a call. It knows no particular tool.

mod auth;
mod errors;
mod healthcheck;
mod http;
mod log_queue;
mod logging;
mod mcp_route;
mod origins;
mod routes;
mod stdio;
mod systemd;

use std::time::Duration;

use prometheus_client::registry::Registry;
use sd_notify::NotifyState;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

pub use healthcheck::healthcheck;

use self::auth::AuthMetrics;
use self::errors::io_error;
use crate::app::App;
use crate::config::{Config, Sandbox, Transport};
use crate::error::Result;
use crate::mcp::Handler;

/// How long calls and runs in flight may go on after the signal to stop, before they are cancelled.
const GRACE_PERIOD: Duration = Duration::from_secs(20);
/// How long cancelled runs have to save their reports and send their replies. With the grace period and the flush
/// of the log, this stays below the 30 seconds after which the supervisors in `deploy/` kill the daemon.
const DELIVERY_TIMEOUT: Duration = Duration::from_secs(4);

/// Serves until SIGTERM or SIGINT, or over stdio until the input ends. Takes over the process's logging.
///
/// Scripts run in copies of the current executable, which must answer the argument `script-worker`
/// by calling [`worker_main`](crate::worker_main).
pub fn serve(config: Config) -> Result<()> {
    let mut metrics = Registry::with_prefix("bruno");
    let _logs = logging::start(&config, &mut metrics).map_err(|cause| io_error("cannot start threads", cause))?;
    // The async threads mostly wait, and each further one is woken in vain for every request. The other cores are
    // left to the threads and processes that work on files, large bodies and scripts.
    let threads = std::thread::available_parallelism().map_or(1, usize::from).div_ceil(2);
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build();
    let runtime = runtime.map_err(|cause| io_error("cannot start threads", cause))?;
    let outcome = runtime.block_on(serve_until_stopped(config, metrics));
    // A thread that is reading stdin would hold an ordinary shutdown for ever.
    runtime.shutdown_background();
    outcome
}

async fn serve_until_stopped(config: Config, mut metrics: Registry) -> Result<()> {
    let stop = stop_on_signal().map_err(|cause| io_error("cannot listen for signals", cause))?;
    let auth_metrics = AuthMetrics::register(&config, &mut metrics);
    let handler = Handler::new(App::open(config)?, metrics)?;
    let config = &handler.app.config;
    if config.sandbox == Sandbox::Developer {
        tracing::warn!("BRUNO_SANDBOX is `developer`: scripts have full access to this host");
    }
    for warning in &config.warnings {
        tracing::warn!("{warning}");
    }
    let serving = async {
        match config.transport {
            Transport::Http => http::serve(&handler, auth_metrics, &stop).await?,
            Transport::Stdio => stdio::serve(&handler, &stop).await?,
        }
        stop.cancel();
        handler.drain().await;
        Ok(())
    };
    let deadline = async {
        stop.cancelled().await;
        tokio::time::sleep(GRACE_PERIOD).await;
        tracing::warn!("the grace period has ended, so the calls and runs in flight are cancelled");
        handler.cancel_all();
        tokio::time::sleep(DELIVERY_TIMEOUT).await;
        tracing::warn!("stopped with calls still in flight");
        Ok(())
    };
    tokio::select! {
        outcome = serving => outcome,
        outcome = deadline => outcome,
    }
}

/// This must be called early, because a process with PID 1 gets only the signals that it has asked for.
fn stop_on_signal() -> std::io::Result<CancellationToken> {
    let stop = CancellationToken::new();
    for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
        let (mut signals, stop) = (signal(kind)?, stop.clone());
        tokio::spawn(async move {
            signals.recv().await;
            tracing::info!("stopping");
            systemd::notify(NotifyState::Stopping);
            stop.cancel();
        });
    }
    Ok(stop)
}
