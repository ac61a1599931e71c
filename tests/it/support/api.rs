//! An HTTP server on loopback that records what arrives, and echoes it where it has no route.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
use axum::{Extension, Json, Router};
use bytes::Bytes;
use http::HeaderMap;
use parking_lot::Mutex;
use serde_json::{Map, Value, json};
use tokio::net::TcpListener;

type Hits = Arc<Mutex<Vec<Hit>>>;

/// Serves until the test's runtime ends.
pub struct Api {
    pub address: SocketAddr,
    hits: Hits,
}

/// A request as it arrived. A route's handler can take it as `Extension<Hit>`.
#[derive(Clone, Debug)]
pub struct Hit {
    pub method: String,
    /// The path and the query.
    pub target: String,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Api {
    /// Answers everything with `{method, target, headers, body}`.
    pub async fn start() -> Self {
        Self::with(Router::new()).await
    }

    /// Answers by `routes`, and echoes the rest.
    pub async fn with(routes: Router) -> Self {
        let hits = Hits::default();
        let routes = routes.fallback(echo).layer(from_fn_with_state(hits.clone(), record));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        tokio::spawn(axum::serve(listener, routes).into_future());
        Self { address, hits }
    }

    pub fn url(&self, target: &str) -> String {
        format!("http://{}{target}", self.address)
    }

    /// Takes the requests that arrived since this was last asked.
    pub fn hits(&self) -> Vec<Hit> {
        std::mem::take(&mut self.hits.lock())
    }

    /// Takes the one request that arrived since; fails on none or several.
    #[track_caller]
    pub fn only_hit(&self) -> Hit {
        let mut hits = self.hits();
        assert_eq!(hits.len(), 1, "expected one request, got {hits:#?}");
        hits.remove(0)
    }
}

impl Hit {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }
}

async fn record(State(hits): State<Hits>, request: Request, next: Next) -> Response {
    let (mut head, body) = request.into_parts();
    let body = to_bytes(body, usize::MAX).await.unwrap();
    let hit = Hit {
        method: head.method.to_string(),
        target: head.uri.to_string(),
        headers: head.headers.clone(),
        body: body.clone(),
    };
    hits.lock().push(hit.clone());
    head.extensions.insert(hit);
    next.run(Request::from_parts(head, Body::from(body))).await
}

async fn echo(Extension(hit): Extension<Hit>) -> Json<Value> {
    let headers: Map<_, _> = (hit.headers.iter())
        .map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into()))
        .collect();
    Json(json!({"method": hit.method, "target": hit.target, "headers": headers, "body": hit.text()}))
}
