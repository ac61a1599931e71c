//! `bruno_introspect`.

use axum::routing::post;
use axum::{Json, Router};
use http::StatusCode;

use super::*;
use crate::support::{Api, Bru, GrpcServer, bru};

impl Bench {
    async fn introspect(&self, request: impl AsRef<[u8]>, arguments: Value) -> Result<Value, Value> {
        self.daemon.try_call("bruno_introspect", self.save(request, arguments)).await
    }
}

/// Its schema has the scalars `S0` to `S999`.
async fn graphql_server() -> Api {
    let types: Vec<_> = (0..1000).map(|index| json!({"kind": "SCALAR", "name": format!("S{index}")})).collect();
    let routes = Router::new()
        .route("/open", post(Json(json!({"data": {"__schema": {"types": types}}}))))
        .route("/shut", post(Json(json!({"errors": [{"message": "introspection is disabled"}]}))))
        .route("/locked", post(StatusCode::UNAUTHORIZED));
    Api::with(routes).await
}

fn graphql(url: &str) -> Bru {
    bru("POST", url).body("graphql", "{ users }")
}

#[tokio::test]
async fn services_are_listed_from_a_file_or_by_reflection() {
    let (bench, server) = (Bench::start().await, GrpcServer::start(Some("v1")).await);
    let method = |name, kind| json!({"path": format!("/notes.v1.Notes/{name}"), "type": kind, "example": {"text": "", "id": "0"}});
    let methods =
        [("Echo", "unary"), ("Watch", "server-streaming"), ("Join", "client-streaming"), ("Chat", "bidi-streaming")];
    let expected = json!([{"name": "notes.v1.Notes", "methods": methods.map(|(name, kind)| method(name, kind))}]);
    for request in [grpc("{{unset}}", "", &[]), by_reflection(grpc(&server.url(), "", &[]))] {
        assert_eq!(bench.introspect(request, json!({})).await.unwrap()["services"], expected);
    }

    let request = grpc(&server.url(), "", &[]);
    for symbol in ["Join", "notes.v1.Notes.Join", "/notes.v1.Notes/Join"] {
        let found = bench.introspect(&request, json!({"symbol": symbol})).await.unwrap();
        assert_eq!(found["services"][0]["methods"], json!([method("Join", "client-streaming")]));
    }
    let error = bench.introspect(&request, json!({"symbol": "Joim"})).await.unwrap_err();
    assert_eq!([&error["code"], &error["hint"]], ["not_found", "did you mean `Join`?"]);
}

#[tokio::test]
async fn a_schema_is_asked_for_with_auth_and_cut_to_fit() {
    let (bench, api) = (Bench::with(&[("BRUNO_MAX_REPLY_BYTES", "4096")]).await, graphql_server().await);
    let request = graphql(&api.url("/open")).auth("bearer", "token: t-1");
    let cut = bench.introspect(&request, json!({})).await.unwrap();
    assert_eq!(api.only_hit().header("authorization"), Some("Bearer t-1"));
    assert!(cut["schema"].as_str().unwrap().starts_with("scalar S0\n\nscalar S1\n"));
    assert!(cut["truncated"] == true && cut.to_string().len() <= 4096, "{cut}");
    assert_eq!(bench.introspect(&request, json!({"symbol": "S999"})).await.unwrap()["schema"], "scalar S999\n");
}

#[tokio::test]
async fn a_request_with_no_schema_says_why() {
    let (bench, api) = (Bench::start().await, graphql_server().await);
    for (request, code, named) in [
        (graphql(&api.url("/shut")), "invalid_request", "introspection is disabled"),
        (graphql(&api.url("/locked")), "auth", "401"),
        (bru("GET", &api.url("/plain")), "invalid_argument", "gRPC"),
    ] {
        let error = bench.introspect(request, json!({})).await.unwrap_err();
        assert!(error["code"] == code && error["message"].as_str().unwrap().contains(named), "{error}");
    }
    assert_eq!(api.hits().len(), 2);
}
