//! Records each tool call as one log line and in the metrics. No variable, header or body gets into either.

use std::sync::Arc;
use std::time::Instant;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use serde_json::{Map, Value, json};

use crate::caller::Caller;
use crate::error::Error;
use crate::model::millis;

/// These arguments only name something in the workspace, so their values may be logged.
const LOGGED_ARGUMENTS: [&str; 8] =
    ["collection_path", "item_pathname", "folder_path", "request_uid", "environment_name", "run_id", "context", "tab"];
const MAX_LOGGED_CHARS: usize = 200;

type ByTool = [(&'static str, &'static str); 1];

pub struct CallLog {
    registry: Registry,
    calls: Family<ByTool, Counter>,
    errors: Family<[(&'static str, String); 2], Counter>,
    seconds: Family<ByTool, Histogram, fn() -> Histogram>,
    runs_in_flight: Gauge,
    store_available: Gauge,
}

/// What is noted about a call when it begins.
pub struct Entry {
    tool: &'static str,
    caller: Arc<str>,
    began: Instant,
    correlation_id: Option<String>,
    arguments: Option<String>,
}

impl Entry {
    pub fn begin(tool: &'static str, caller: &Caller, arguments: &Map<String, Value>) -> Self {
        let correlation_id = arguments.get("correlation_id").and_then(Value::as_str);
        Self {
            tool,
            caller: caller.name.clone(),
            began: Instant::now(),
            correlation_id: correlation_id.map(|id| format!("{id:.MAX_LOGGED_CHARS$}")),
            arguments: tracing::enabled!(tracing::Level::DEBUG).then(|| summarise(arguments)),
        }
    }
}

impl CallLog {
    /// Adds the metrics of calls to `registry`.
    pub fn new(registry: Registry) -> Self {
        let mut log = Self {
            registry,
            calls: Family::default(),
            errors: Family::default(),
            seconds: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 9))),
            runs_in_flight: Gauge::default(),
            store_available: Gauge::default(),
        };
        let Self { registry, calls, errors, seconds, runs_in_flight, store_available } = &mut log;
        registry.register("tool_calls", "Tool calls answered", calls.clone());
        registry.register("tool_errors", "Tool calls answered with an error", errors.clone());
        registry.register("tool_duration_seconds", "Time to answer a tool call", seconds.clone());
        registry.register("runs_in_flight", "Runs that have begun and not ended", runs_in_flight.clone());
        registry.register("store_available", "Whether the store takes new runs", store_available.clone());
        log
    }

    pub fn record(&self, entry: Entry, error: Option<&Error>) {
        let Some(error) = error else { return self.finish(entry, "ok") };
        let code = json!(error.code);
        let code = code.as_str().unwrap_or_default();
        self.errors.get_or_create(&[("tool", entry.tool.to_owned()), ("code", code.to_owned())]).inc();
        self.finish(entry, code);
    }

    /// Records a call that was dropped because it was cancelled.
    pub fn record_cancelled(&self, entry: Entry) {
        self.finish(entry, "cancelled");
    }

    fn finish(&self, entry: Entry, outcome: &str) {
        let Entry { tool, caller, began, correlation_id, arguments } = entry;
        let elapsed = began.elapsed();
        self.calls.get_or_create(&[("tool", tool)]).inc();
        self.seconds.get_or_create(&[("tool", tool)]).observe(elapsed.as_secs_f64());
        tracing::info!(
            tool,
            caller = &*caller,
            outcome,
            duration_ms = millis(elapsed),
            correlation_id,
            arguments,
            "tool call"
        );
    }

    /// Returns the metrics in Prometheus's text format.
    pub fn metrics(&self, runs_in_flight: usize, is_store_available: bool) -> String {
        self.store_available.set(is_store_available.into());
        self.runs_in_flight.set(runs_in_flight as i64);
        let mut text = String::new();
        prometheus_client::encoding::prometheus_text::encode(&mut text, &self.registry).ok();
        text
    }
}

/// Lists the arguments' names, with the values of those that may be logged.
fn summarise(arguments: &Map<String, Value>) -> String {
    let shown = arguments.iter().take(32).map(|(name, value)| match value {
        Value::String(text) if LOGGED_ARGUMENTS.contains(&name.as_str()) => format!("{name}={text:.MAX_LOGGED_CHARS$}"),
        Value::Bool(flag) if name != "value" => format!("{name}={flag}"),
        _ => format!("{name:.MAX_LOGGED_CHARS$}"),
    });
    shown.collect::<Vec<_>>().join(" ")
}
