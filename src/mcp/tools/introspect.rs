//! What a gRPC or GraphQL server offers, narrowed to a symbol and cut to a reply's size.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::address::RequestAddress;
use super::runs::ScopeArguments;
use crate::config::Toolset::Assist;
use crate::error::{Code, Error, Result};
use crate::mcp::Effect::Ask;
use crate::mcp::reply::size_of;
use crate::mcp::{Call, Tool};
use crate::protocol::graphql::Definition;
use crate::protocol::grpc::{Method, Service};
use crate::run::{Api, Target};

/// Kept free for the reply's other fields.
const FRAME_BYTES: usize = 256;

pub fn tools() -> Vec<Tool> {
    vec![Tool::asynchronous(
        Assist,
        Ask,
        "bruno_introspect",
        "Learn what a saved gRPC or GraphQL request's server offers: gRPC methods, each with an example message to \
         send, from its proto file or by reflection; or the GraphQL schema as SDL. Runs no script.",
        introspect,
    )]
}

#[derive(Deserialize, JsonSchema)]
struct Focus {
    /// Only this gRPC service or method, or this GraphQL type
    symbol: Option<String>,
}

async fn introspect(call: Call, address: RequestAddress, scope: ScopeArguments, focus: Focus) -> Result<Value> {
    let target = Target { request: address.choice()?, changes: None };
    let (api, warnings) = call.runner.introspect(target, scope.for_request()?).await?;
    let symbol = focus.symbol.as_deref().map(str::trim).filter(|symbol| !symbol.is_empty());
    let warnings = json!(warnings);
    let room = call.config.max_reply_bytes.saturating_sub(FRAME_BYTES + size_of(&warnings));
    let (mut reply, is_cut) = match api {
        Api::Grpc(services) => fit_services(&services_named(services, symbol)?, room),
        Api::Graphql(definitions) => fit_schema(&definitions_named(definitions, symbol)?, room),
    };
    if is_cut {
        reply["truncated"] = true.into();
        reply["hint"] = "name a service, a method or a type in `symbol` to get what was left out".into();
    }
    reply["warnings"] = warnings;
    Ok(reply)
}

/// A symbol is the end of a service's or a method's full name, with dots or slashes.
fn services_named(mut services: Vec<Service>, symbol: Option<&str>) -> Result<Vec<Service>> {
    let Some(symbol) = symbol else { return Ok(services) };
    let dotted = |name: &str| format!(".{}", name.trim_start_matches(['/', '.']).replace('/', "."));
    let ending = dotted(symbol);
    let is_named =
        |service: &str, method: &Method| [service, &method.path].iter().any(|name| dotted(name).ends_with(&ending));

    if !services.iter().any(|service| service.methods.iter().any(|method| is_named(&service.name, method))) {
        let methods =
            services.iter().flat_map(|service| &service.methods).filter_map(|method| method.path.rsplit('/').next());
        let known = services.iter().map(|service| service.name.as_str()).chain(methods);
        return Err(
            Error::new(Code::NotFound, format!("there is no service or method `{symbol:.200}`")).suggest(symbol, known)
        );
    }
    services.retain_mut(|Service { name, methods }| {
        methods.retain(|method| is_named(name, method));
        !methods.is_empty()
    });
    Ok(services)
}

fn definitions_named(mut definitions: Vec<Definition>, symbol: Option<&str>) -> Result<Vec<Definition>> {
    let Some(symbol) = symbol else { return Ok(definitions) };
    match definitions.iter().position(|definition| definition.name == symbol) {
        Some(index) => Ok(vec![definitions.swap_remove(index)]),
        None => Err(Error::new(Code::NotFound, format!("the schema has no type `{symbol:.200}`"))
            .suggest(symbol, definitions.iter().map(|definition| &definition.name))),
    }
}

/// Every method is listed. Examples past the room are left out, but never the first.
fn fit_services(services: &[Service], room: usize) -> (Value, bool) {
    let methods = services.iter().flat_map(|service| &service.methods);
    let room = room.saturating_sub(size_of(&listing(services, [])));
    let examples = as_many_as_fit(methods.clone().map(Method::example), room);
    let is_cut = examples.len() < methods.count();
    (listing(services, examples), is_cut)
}

fn listing(services: &[Service], examples: impl IntoIterator<Item = Value>) -> Value {
    let mut examples = examples.into_iter();
    let mut method = |method: &Method| json!({"path": method.path, "type": method.kind, "example": examples.next()});
    let service = |service: &Service| json!({"name": service.name, "methods": Value::from_iter(service.methods.iter().map(&mut method))});
    json!({"services": Value::from_iter(services.iter().map(service))})
}

fn fit_schema(definitions: &[Definition], room: usize) -> (Value, bool) {
    let shown = as_many_as_fit(definitions.iter().map(|definition| format!("{}\n", definition.text)), room);
    (json!({"schema": shown.join("\n")}), shown.len() < definitions.len())
}

/// The first always goes, or `symbol` could not get it either.
fn as_many_as_fit<T: Serialize>(items: impl Iterator<Item = T>, room: usize) -> Vec<T> {
    let mut size = 0;
    let fits = |item: &T| {
        let is_first = size == 0;
        size += size_of(&json!(item));
        is_first || size <= room
    };
    items.take_while(fits).collect()
}
