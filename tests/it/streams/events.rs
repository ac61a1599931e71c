//! Server-sent events.

use axum::Router;
use axum::body::Body;
use axum::response::IntoResponse;
use axum::routing::get;
use futures_util::{Stream, StreamExt, stream};

use super::*;
use crate::support::{Api, bru};

const TWO: &str = "event: price\nid: 7\ndata: {\"eur\": 5}\n\n: a comment\ndata: one\ndata: two\n\n";

fn events(chunks: impl Stream<Item = &'static str> + Send + 'static) -> impl IntoResponse {
    ([("content-type", "text/event-stream")], Body::from_stream(chunks.map(std::io::Result::Ok)))
}

pub async fn server() -> Api {
    let routes = Router::new()
        .route("/two", get(async || events(stream::iter([TWO]))))
        .route("/quiet", get(async || events(stream::iter([TWO]).chain(stream::pending()))))
        .route("/endless", get(async || events(stream::repeat("data: again\n\n"))))
        .route("/chatter", get(async || events(stream::iter([TWO]).chain(stream::repeat(": still here\n")))));
    Api::with(routes).await
}

#[tokio::test]
async fn events_are_messages_and_scripts_see_the_raw_text() {
    let (bench, api) = (Bench::start().await, server().await);
    let test = format!("test('raw', () => expect(res.body).to.equal({TWO:?}));");
    let run = bench.run(bru("GET", &api.url("/two")).block("tests", &test)).await;
    assert_passed(&run, "closed");
    assert_eq!(run["tests"][0]["status"], "pass");
    assert_eq!(data(&run, "received"), [json!({"eur": 5}), json!("one\ntwo")]);
    let first = &run["response"]["messages"][0];
    assert_eq!((&first["event"], &first["id"]), (&json!("price"), &json!("7")));
}

#[tokio::test]
async fn each_limit_ends_a_stream_that_would_not_end() {
    let (bench, api) = (Bench::start().await, server().await);
    for (path, limits, reason) in [
        ("/endless", json!({"max_messages": 2}), "max_messages"),
        ("/quiet", json!({"idle_timeout_ms": 1000}), "idle_timeout"),
        ("/quiet", json!({"duration_ms": 1000}), "duration"),
    ] {
        let run = bench.run_with(bru("GET", &api.url(path)), limits).await;
        assert_passed(&run, reason);
        assert_eq!(data(&run, "received").len(), 2);
    }
}

#[tokio::test]
async fn the_operators_limits_are_errors_that_keep_the_events() {
    let api = server().await;
    for (path, setting, value, code) in [
        ("/chatter", "BRUNO_MAX_RESPONSE_BYTES", "2000", "too_large"),
        ("/quiet", "BRUNO_REQUEST_TIMEOUT_MS", "2000", "timeout"),
    ] {
        let run = Bench::with(&[(setting, value)]).await.run(bru("GET", &api.url(path))).await;
        assert_error(&run, code, setting);
        assert_eq!((data(&run, "received").len(), &run["terminationReason"]), (2, &json!("error")));
    }
}
