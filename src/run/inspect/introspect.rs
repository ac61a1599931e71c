//! Asks what a saved gRPC or GraphQL request could call.

use super::unscripted::{Unscripted, conclude};
use crate::error::{Code, Error, NextStep, Result};
use crate::model::{DraftBody, Exchange, RequestKind};
use crate::protocol::graphql::{self, Definition};
use crate::protocol::grpc::{self, Service};
use crate::run::request::proto_sources;
use crate::run::scope::{RunScope, with_token};
use crate::workspace::Item;

pub enum Api {
    Grpc(Vec<Service>),
    Graphql(Vec<Definition>),
}

pub async fn introspect(scope: &RunScope, item: &Item) -> Result<(Api, Vec<String>)> {
    let mut exchange = Exchange::default();
    let api = ask(scope, item, &mut exchange).await;
    conclude(scope, api, exchange).await
}

async fn ask(scope: &RunScope, item: &Item, exchange: &mut Exchange) -> Result<Api> {
    let (kind, protos) = (item.request.value.kind, proto_sources(scope.lineage(item)));
    let is_graphql = scope.lineage(item).is_graphql();
    if kind != RequestKind::Grpc && !is_graphql {
        let message = format!("`{}` is neither a gRPC nor a GraphQL request", item.pathname);
        return Err(Error::new(Code::InvalidArgument, message).next_step(NextStep::CreateRequestToIntrospect));
    }
    // A proto file needs no server, so it needs no URL and no environment either.
    if kind == RequestKind::Grpc
        && let Some(file) = &protos.file
    {
        return grpc::services_in(file, &protos.import_paths, scope.collection.clone()).await.map(Api::Grpc);
    }
    let mut request = Unscripted::of(scope, item)?;
    request.filled.draft.body = DraftBody::None;
    exchange.warnings.extend(scope.setters.warning(&request.trace.unresolved).await);
    let (prepared, route) = request.finish(scope, item, &mut exchange.warnings)?;
    let memory = scope.own_memory();
    let session = scope.session(&route, &memory, scope.deadline());

    let mut answer = None;
    let mut asked = with_token(scope, prepared, session, |prepared| async {
        let (prepared, mut asked) = (prepared, Exchange::default());
        answer = Some(if is_graphql {
            graphql::introspect(&prepared, session, &mut asked).await.map(Api::Graphql)
        } else {
            grpc::services_at(&prepared, session, &mut asked).await.map(Api::Grpc)
        });
        asked
    })
    .await;
    let token_error = asked.error.take();
    exchange.include_earlier(asked);
    // There is no answer only if no token could be obtained, and then there is an error.
    answer.unwrap_or_else(|| Err(token_error.unwrap_or_else(|| Error::new(Code::Auth, "no OAuth2 token was obtained"))))
}
