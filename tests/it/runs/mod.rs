//! Reading runs: brief replies, statistics and warnings; comparing them; examples; requests that are not saved.

mod comparing;
mod examples;
mod reading;
mod unsaved;
mod warnings;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::routing::{MethodRouter, any};
use http::StatusCode;

use crate::support::*;

/// Calls `bruno_TOOL` on the collection `c`.
async fn call(daemon: &Daemon, tool: &str, mut arguments: Value) -> Value {
    arguments["collection_path"] = "c".into();
    daemon.call(&format!("bruno_{tool}"), arguments).await
}

async fn report(daemon: &Daemon, run: &Value, kind: &str) -> String {
    let reply = daemon.call("bruno_get_request_run", json!({"run_id": run["run_id"], "report": kind})).await;
    reply["report"].as_str().unwrap().to_owned()
}

fn expecting_200(url: &str) -> Bru {
    bru("GET", url).block("assert", "res.status: eq 200")
}

/// Answers with each of the statuses in turn, and then starts again.
pub fn in_turn(statuses: &'static [u16]) -> MethodRouter {
    let hits = Arc::new(AtomicUsize::new(0));
    any(async move || StatusCode::from_u16(statuses[hits.fetch_add(1, Ordering::SeqCst) % statuses.len()]).unwrap())
}

fn json_route(body: &str) -> MethodRouter {
    let body = body.to_owned();
    any(async move || ([("content-type", "application/json")], body))
}

/// Returns one field of each entry of a list.
fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|entry| entry[field].clone()).collect()
}
