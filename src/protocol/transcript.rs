//! The one transcript and the one stopping rule of WebSocket, gRPC and server-sent events.

use bytes::Bytes;
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use super::Session;
use crate::error::{Code, Error};
use crate::model::{Direction, Message, StopRule, Stream, Termination, millis};

/// The least that a message counts for, so that a flood of empty ones meets the size limit too.
const LEAST_MESSAGE_BYTES: usize = 64;

/// The least that a value inside a message counts for, since in memory `0,` is far more than two bytes.
pub const LEAST_VALUE_BYTES: usize = 16;
/// Values that a stream may parse, however low its size limit.
const LEAST_VALUES: usize = 1 << 20;

/// Why listening ended.
#[derive(Debug)]
pub struct Stop {
    pub reason: Termination,
    pub error: Option<Error>,
}

impl From<Termination> for Stop {
    fn from(reason: Termination) -> Self {
        Self { reason, error: None }
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self { reason: Termination::Error, error: Some(error) }
    }
}

/// The messages of a stream that is connected, and the clocks that end it.
pub struct Transcript {
    messages: Vec<Message>,
    rule: StopRule,
    started: Instant,
    connected: Instant,
    last_heard: Instant,
    deadline: Instant,
    received: usize,
    received_bytes: usize,
    max_bytes: usize,
    values_left: usize,
}

impl Transcript {
    /// Starts the clocks of the session's stopping rule. Messages are timed from `started`.
    pub fn open(started: Instant, session: &Session<'_>) -> Self {
        Self::new(started, session.stop_rule, session.deadline, session.max_response_bytes)
    }

    pub(super) fn new(started: Instant, rule: StopRule, deadline: Instant, max_bytes: usize) -> Self {
        let now = Instant::now();
        Self {
            messages: Vec::new(),
            rule,
            started,
            connected: now,
            last_heard: now,
            deadline,
            received: 0,
            received_bytes: 0,
            max_bytes,
            values_left: LEAST_VALUES.max(max_bytes / LEAST_VALUE_BYTES),
        }
    }

    /// Awaits `next`, unless a limit comes first.
    pub async fn wait<T>(&self, next: impl Future<Output = T>) -> Result<T, Stop> {
        self.check_count()?;
        let (until, reason) = self.next_time_limit();
        // A timeout alone never fires against a peer that always has more to say.
        if Instant::now() < until
            && let Ok(value) = timeout_at(until, next).await
        {
            return Ok(value);
        }
        Err(reason.map_or_else(|| out_of_time().into(), Stop::from))
    }

    /// Stops once `max_messages` have come.
    pub fn check_count(&self) -> Result<(), Stop> {
        if self.received < self.rule.max_messages { Ok(()) } else { Err(Termination::MaxMessages.into()) }
    }

    /// The earliest limit on time. It has no reason where it is the request's deadline.
    fn next_time_limit(&self) -> (Instant, Option<Termination>) {
        let idle = self.last_heard.checked_add(self.rule.idle_timeout).map(|at| (at, Some(Termination::IdleTimeout)));
        let duration = self.connected.checked_add(self.rule.duration).map(|at| (at, Some(Termination::Duration)));
        [duration, idle]
            .into_iter()
            .flatten()
            .min_by_key(|(at, _)| *at)
            .filter(|(at, _)| *at <= self.deadline)
            .unwrap_or((self.deadline, None))
    }

    /// A message timed now, and not yet recorded.
    pub fn stamp(&self, direction: Direction, data: Value) -> Message {
        Message { direction, at_ms: millis(self.started.elapsed()), data, encoding: None, event: None, id: None }
    }

    /// The same of a text, which becomes a JSON value where it is JSON and memory allows.
    pub fn stamp_text(&mut self, direction: Direction, text: &str) -> Message {
        let values = crate::model::json_text::count_values(text.as_bytes());
        let parsed = (values <= self.values_left).then(|| serde_json::from_str(text).ok()).flatten();
        self.values_left -= parsed.as_ref().map_or(0, |_| values);
        self.stamp(direction, parsed.unwrap_or_else(|| text.into()))
    }

    pub fn record_sent(&mut self, message: Message) {
        self.messages.push(message);
        // The scripts that saw it took time in which the server could not have spoken.
        self.last_heard = Instant::now();
    }

    /// Keeps a message of `size` bytes and restarts the idle clock, unless it passes the size limit.
    pub fn record_received(&mut self, message: Message, size: usize) -> Result<(), Error> {
        self.received_bytes = self.received_bytes.saturating_add(size.max(LEAST_MESSAGE_BYTES));
        if self.received_bytes > self.max_bytes {
            return Err(too_large(self.max_bytes));
        }
        self.messages.push(message);
        self.received += 1;
        self.last_heard = Instant::now();
        Ok(())
    }

    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// The list of what was received, as a response's body.
    pub fn received_as_json(&self) -> Bytes {
        serde_json::to_vec(&self.received_data().collect::<Vec<_>>()).unwrap_or_default().into()
    }

    /// The first thing received, as a response's body; empty where nothing was.
    pub fn reply_as_json(&self) -> Bytes {
        self.received_data().next().map(Value::to_string).unwrap_or_default().into()
    }

    fn received_data(&self) -> impl Iterator<Item = &Value> {
        self.messages.iter().filter(|each| each.direction == Direction::Received).map(|each| &each.data)
    }

    pub fn max_bytes(&self) -> usize {
        self.max_bytes
    }

    pub fn close(self, termination: Termination) -> Stream {
        Stream {
            messages: self.messages,
            termination,
            close_code: None,
            close_reason: None,
            trailers: None,
            status_message: None,
        }
    }
}

pub fn too_large(max_bytes: usize) -> Error {
    Error::new(Code::TooLarge, format!("the stream is larger than {max_bytes} bytes"))
        .hint("stop it sooner with `max_messages` or `duration_ms`, or raise BRUNO_MAX_RESPONSE_BYTES")
}

fn out_of_time() -> Error {
    Error::new(Code::Timeout, "the request ran out of time before the stream ended").hint(
        "stop it sooner with `duration_ms`, or raise BRUNO_REQUEST_TIMEOUT_MS and any timeout of the request's own",
    )
}

#[cfg(test)]
mod tests {
    use std::future::{pending, ready};
    use std::time::Duration;

    use super::*;

    const NEVER: StopRule = StopRule { idle_timeout: Duration::MAX, max_messages: usize::MAX, duration: Duration::MAX };
    const SOON: Duration = Duration::from_millis(5);
    const LATE: Duration = Duration::from_secs(600);

    fn transcript(rule: StopRule, time_left: Duration) -> Transcript {
        Transcript::new(Instant::now(), rule, Instant::now() + time_left, 1000)
    }

    #[tokio::test]
    async fn the_earliest_limit_ends_a_silence() {
        for (rule, time_left, reason, code) in [
            (StopRule { idle_timeout: SOON, duration: LATE, ..NEVER }, LATE, Termination::IdleTimeout, None),
            (StopRule { idle_timeout: LATE, duration: SOON, ..NEVER }, LATE, Termination::Duration, None),
            (StopRule { max_messages: 0, ..NEVER }, LATE, Termination::MaxMessages, None),
            (NEVER, SOON, Termination::Error, Some(Code::Timeout)),
        ] {
            let stop = transcript(rule, time_left).wait(pending::<()>()).await.unwrap_err();
            assert_eq!((stop.reason, stop.error.map(|error| error.code)), (reason, code));
        }
    }

    #[tokio::test]
    async fn a_peer_that_is_always_ready_is_stopped_too() {
        let transcript = transcript(StopRule { duration: Duration::ZERO, ..NEVER }, LATE);
        assert_eq!(transcript.wait(ready(())).await.unwrap_err().reason, Termination::Duration);
    }

    #[test]
    fn json_with_too_many_values_stays_text() {
        let mut transcript = Transcript { values_left: 4, ..transcript(NEVER, LATE) };
        let data =
            ["[1,2,3]", "not, json", "[1,2]", "[1]"].map(|text| transcript.stamp_text(Direction::Received, text).data);
        assert_eq!(Value::from_iter(data), serde_json::json!([[1, 2, 3], "not, json", "[1,2]", [1]]));
    }

    #[test]
    fn empty_messages_count_towards_the_size_limit() {
        let mut transcript = transcript(NEVER, LATE);
        let refusal = (0..1000).find_map(|_| {
            let message = transcript.stamp(Direction::Received, "".into());
            transcript.record_received(message, 0).err()
        });
        assert_eq!(refusal.unwrap().code, Code::TooLarge);
        assert_eq!(transcript.messages().len(), 1000 / LEAST_MESSAGE_BYTES);
    }
}
