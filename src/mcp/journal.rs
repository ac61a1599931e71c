//! What is kept of each call: one log line, and the metrics. No argument's content gets into either.

use std::time::Instant;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use serde_json::{Map, Value};

use crate::error::Result;
use crate::model::millis;

/// Arguments that only name a thing in the workspace, and so may be logged.
const HARMLESS: [&str; 8] =
    ["collection_path", "item_pathname", "folder_path", "request_uid", "environment_name", "run_id", "context", "tab"];
const LONGEST_LOGGED: usize = 200;

type ByTool = [(&'static str, &'static str); 1];

pub struct Journal {
    registry: Registry,
    calls: Family<ByTool, Counter>,
    errors: Family<[(&'static str, String); 2], Counter>,
    seconds: Family<ByTool, Histogram, fn() -> Histogram>,
    runs_in_flight: Gauge,
}

/// A call that has begun.
pub struct Entry {
    tool: &'static str,
    began: Instant,
    correlation_id: Option<String>,
    arguments: Option<String>,
}

impl Entry {
    pub fn begin(tool: &'static str, arguments: &Map<String, Value>) -> Self {
        let correlation_id = arguments.get("correlation_id").and_then(Value::as_str);
        Self {
            tool,
            began: Instant::now(),
            correlation_id: correlation_id.map(|id| format!("{id:.LONGEST_LOGGED$}")),
            arguments: tracing::enabled!(tracing::Level::DEBUG).then(|| outline(arguments)),
        }
    }
}

impl Journal {
    pub fn new() -> Self {
        let mut journal = Self {
            registry: Registry::with_prefix("bruno"),
            calls: Family::default(),
            errors: Family::default(),
            seconds: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 9))),
            runs_in_flight: Gauge::default(),
        };
        let Self { registry, calls, errors, seconds, runs_in_flight } = &mut journal;
        registry.register("tool_calls", "Tool calls answered", calls.clone());
        registry.register("tool_errors", "Tool calls answered with an error", errors.clone());
        registry.register("tool_duration_seconds", "Time to answer a tool call", seconds.clone());
        registry.register("runs_in_flight", "Runs that have begun and not ended", runs_in_flight.clone());
        journal
    }

    pub fn record(&self, entry: Entry, outcome: &Result<Value>) {
        let Entry { tool, began, correlation_id, arguments } = entry;
        let elapsed = began.elapsed();
        let code = outcome.as_ref().err().and_then(|error| serde_json::to_value(error.code).ok());
        let code = code.as_ref().and_then(Value::as_str);
        self.calls.get_or_create(&[("tool", tool)]).inc();
        self.seconds.get_or_create(&[("tool", tool)]).observe(elapsed.as_secs_f64());
        if let Some(code) = code {
            self.errors.get_or_create(&[("tool", tool.to_owned()), ("code", code.to_owned())]).inc();
        }
        let duration_ms = millis(elapsed);
        tracing::info!(tool, outcome = code.unwrap_or("ok"), duration_ms, correlation_id, arguments, "tool call");
    }

    /// In Prometheus's text format.
    pub fn metrics(&self, runs_in_flight: usize) -> String {
        self.runs_in_flight.set(runs_in_flight as i64);
        let mut text = String::new();
        prometheus_client::encoding::prometheus_text::encode(&mut text, &self.registry).ok();
        text
    }
}

/// The arguments' names, with the values of the harmless ones.
fn outline(arguments: &Map<String, Value>) -> String {
    let shown = arguments.iter().take(32).map(|(name, value)| match value {
        Value::String(text) if HARMLESS.contains(&name.as_str()) => format!("{name}={text:.LONGEST_LOGGED$}"),
        Value::Bool(flag) if name != "value" => format!("{name}={flag}"),
        _ => format!("{name:.LONGEST_LOGGED$}"),
    });
    shown.collect::<Vec<_>>().join(" ")
}
