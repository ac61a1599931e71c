//! What WebSocket and gRPC do alike before their first message: auth, and a limit on connecting.

use tokio::time::{Instant, timeout};
use url::Url;

use super::Session;
pub use super::auth::apply_to_stream as authorize;
use super::http::host_of;
use crate::error::{Code, Error, Result};
use crate::model::Prepared;

/// Awaits `opening` for the request's own timeout, else for as long as the stream would be listened to.
pub async fn in_time<T>(
    request: &Prepared,
    session: Session<'_>,
    opening: impl Future<Output = Result<T>>,
) -> Result<T> {
    let listening = session.stop_rule.duration.max(session.stop_rule.idle_timeout);
    let time_left = session.deadline.saturating_duration_since(Instant::now());
    let (allowed, setting) = match request.timeout {
        Some(own) if own < time_left => (own, "the request's `settings.timeout`"),
        None if listening < time_left => (listening, "`duration_ms`"),
        _ => (time_left, "BRUNO_REQUEST_TIMEOUT_MS"),
    };
    timeout(allowed, opening).await.unwrap_or_else(|_| {
        let message = format!("{} did not answer within {} ms", peer(&request.url), allowed.as_millis());
        Err(Error::new(Code::Timeout, message).hint(format!("check the URL, or raise {setting}")))
    })
}

/// The other end as an error names it: its host, or the path of a Unix socket.
pub fn peer(url: &Url) -> &str {
    if url.has_host() { host_of(url) } else { url.path() }
}
