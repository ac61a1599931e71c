//! Hands a prepared request to its protocol.

use std::time::Duration;

use super::grpc_hooks::MessageHooks;
use super::scripts::Scripts;
use super::state::AttemptState;
use crate::error::Result;
use crate::model::{Exchange, Prepared, RequestKind};
use crate::protocol::grpc::{self, Protos};
use crate::protocol::{http, websocket};
use crate::run::inherit::Lineage;
use crate::run::scope::with_token;
use crate::script::Outcome;

/// Returns the exchange, and the outcomes of the gRPC hooks that ran for its messages.
pub async fn send(prepared: Prepared, scripts: &Scripts<'_>, state: &AttemptState) -> Result<(Exchange, Vec<Outcome>)> {
    let (scope, saved) = (scripts.host.scope, &scripts.lineage.item.request.value);
    let route = scope.route(&saved.settings, &scripts.host.variables)?;
    let session = scope.session(&route, &scripts.host.bodies, scripts.host.deadline);
    let mut hook_outcomes = Vec::new();
    // The streams' futures are boxed so that an HTTP request does not carry their size.
    let exchange = with_token(scope, prepared, session, |prepared| async {
        let prepared = prepared;
        match saved.kind {
            RequestKind::Http | RequestKind::Graphql => http::send(&prepared, session).await,
            RequestKind::WebSocket => {
                let keep_alive = saved.settings.keep_alive_interval.filter(|millis| *millis > 0);
                Box::pin(websocket::converse(&prepared, keep_alive.map(Duration::from_millis), session)).await
            }
            RequestKind::Grpc => {
                let hooks = MessageHooks::new(scripts, state);
                let exchange = Box::pin(grpc::call(&prepared, &proto_sources(scripts.lineage), &hooks, session)).await;
                hook_outcomes = hooks.into_outcomes();
                exchange
            }
        }
    })
    .await;
    Ok((exchange, hook_outcomes))
}

pub fn proto_sources(lineage: Lineage<'_>) -> Protos {
    Protos {
        file: lineage.spec().proto_path.clone().filter(|path| !path.trim().is_empty()),
        import_paths: lineage.collection.config.value.protobuf().import_paths,
    }
}
