//! A health probe for images that have no `curl`.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::time::Duration;

use http::StatusCode;

use super::errors::io_error;
use crate::config::Config;
use crate::error::Result;
use crate::net::{daemon_client, innermost_cause};

const TIMEOUT: Duration = Duration::from_secs(3);

/// Asks the daemon at the address in the environment for its `/healthz`.
pub fn healthcheck() -> Result<()> {
    let mut address = Config::address_from_env()?;
    match address.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
        _ => {}
    }
    let probe = format!("http://{address}/healthz");
    // The probe has a thread of its own, because a runtime cannot be started on a thread that is already in one.
    let status = std::thread::scope(|scope| scope.spawn(|| status_of(&probe)).join());
    match status {
        Ok(Ok(StatusCode::OK)) => Ok(()),
        Ok(Ok(status)) => Err(io_error(&probe, status)),
        Ok(Err(cause)) => Err(io_error(&probe, cause)),
        Err(panic) => std::panic::resume_unwind(panic),
    }
}

/// The error is the cause in words.
fn status_of(url: &str) -> Result<StatusCode, String> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let client = daemon_client(None).map_err(|error| error.message)?.no_proxy().timeout(TIMEOUT);
    let asking = async { client.build()?.get(url).send().await };
    let response = runtime.map_err(|cause| cause.to_string())?.block_on(asking);
    Ok(response.map_err(|error| innermost_cause(&error))?.status())
}
