//! The tool that asks a gRPC or GraphQL server what it offers.

use schemars::JsonSchema;
use serde::Deserialize;

use super::address::RequestAddress;
use super::runs::{ScopeArguments, TargetArguments};
use crate::config::Toolset::Assist;
use crate::error::Result;
use crate::mcp::Effect::Ask;
use crate::mcp::reply::{Introspection, Reply};
use crate::mcp::{Call, Tool};

pub fn tools() -> Vec<Tool> {
    vec![Tool::new(
        Assist,
        Ask,
        "bruno_introspect",
        "Learn what a gRPC or GraphQL request's server offers: gRPC methods, each with an example message to \
         send, from its proto file or by reflection; or the GraphQL schema as SDL. Runs no script.",
        introspect,
    )]
}

#[derive(Deserialize, JsonSchema)]
struct SymbolFilter {
    /// Only this gRPC service or method, or this GraphQL type
    symbol: Option<String>,
}

async fn introspect(
    call: Call,
    address: RequestAddress,
    target: TargetArguments,
    scope: ScopeArguments,
    filter: SymbolFilter,
) -> Result<impl Reply> {
    let target = target.at(address)?;
    let (api, warnings) = call.runs.introspect(target, scope.inputs()?, filter.symbol.as_deref()).await?;
    Ok(Introspection { api, warnings })
}
