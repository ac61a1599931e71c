//! Finds the call that a `notifications/cancelled` over HTTP is meant for.
//!
//! Every client counts its request ids from the start, so a call is known by its session id and its request id. A call
//! without a session id is cancelled only by closing its connection.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use http::{HeaderMap, HeaderName};
use parking_lot::Mutex;
use rmcp::model::RequestId;
use serde_json::json;
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;
use tokio_util::sync::CancellationToken;

use crate::caller::Caller;
use crate::state::CallKey;

pub const SESSION_HEADER: HeaderName = HeaderName::from_static("mcp-session-id");

const MAX_SESSION_ID_BYTES: usize = 128;
/// A notification travels on a connection of its own and may overtake its call, so it is remembered for this long.
const EARLY_LIFETIME: Duration = Duration::from_secs(2);
const MAX_EARLY: usize = 256;

/// Returns the key of a call, or `None` if its request has no session id.
pub fn call_key(caller: &Caller, headers: &HeaderMap, request: &RequestId) -> Option<CallKey> {
    let session = headers.get(SESSION_HEADER)?.to_str().ok()?;
    if session.is_empty() || session.len() > MAX_SESSION_ID_BYTES {
        return None;
    }
    Some(CallKey { owner: caller.owner.clone(), session: session.to_owned(), request: json!(request).to_string() })
}

#[derive(Default)]
pub struct Cancellations(Mutex<State>);

#[derive(Default)]
struct State {
    in_flight: HashMap<CallKey, CancellationToken>,
    /// The notifications that matched no call when they arrived, oldest first.
    early: VecDeque<(CallKey, Instant)>,
}

/// Keeps a call cancellable until this is dropped.
pub struct Registration<'a> {
    cancellations: &'a Cancellations,
    id: CallKey,
}

impl Cancellations {
    pub fn register(&self, id: CallKey, token: CancellationToken) -> Registration<'_> {
        let mut state = self.0.lock();
        state.early.retain(|(_, arrived)| arrived.elapsed() < EARLY_LIFETIME);
        if let Some(index) = state.early.iter().position(|(early, _)| *early == id) {
            state.early.remove(index);
            token.cancel();
        }
        state.in_flight.insert(id.clone(), token);
        Registration { cancellations: self, id }
    }

    /// Returns whether the call is in flight in this process.
    pub fn cancel(&self, id: CallKey) -> bool {
        let mut state = self.0.lock();
        if let Some(token) = state.in_flight.get(&id) {
            token.cancel();
            return true;
        }
        // A replica also hears its own announcements.
        state.early.retain(|(early, _)| *early != id);
        if state.early.len() == MAX_EARLY {
            state.early.pop_front();
        }
        state.early.push_back((id, Instant::now()));
        false
    }

    /// Cancels the calls whose notifications reached other replicas, for as long as the store is open.
    pub async fn follow(self: Arc<Self>, mut announced: Receiver<CallKey>) {
        loop {
            match announced.recv().await {
                Ok(id) => {
                    self.cancel(id);
                }
                Err(RecvError::Lagged(_)) => {}
                Err(RecvError::Closed) => return,
            }
        }
    }
}

impl Drop for Registration<'_> {
    fn drop(&mut self) {
        self.cancellations.0.lock().in_flight.remove(&self.id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(session: &str, request: i64) -> CallKey {
        let headers = HeaderMap::from_iter([(SESSION_HEADER, session.parse().unwrap())]);
        call_key(&Caller::default(), &headers, &RequestId::Number(request)).unwrap()
    }

    #[test]
    fn a_notification_that_overtakes_its_call_cancels_that_call_alone() {
        let cancellations = Cancellations::default();
        cancellations.cancel(id("a", 1));
        for (call, is_cancelled) in [(id("b", 1), false), (id("a", 2), false), (id("a", 1), true), (id("a", 1), false)]
        {
            let token = CancellationToken::new();
            let _registration = cancellations.register(call, token.clone());
            assert_eq!(token.is_cancelled(), is_cancelled);
        }
        assert!(cancellations.0.lock().in_flight.is_empty());
    }
}
