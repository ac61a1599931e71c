//! Reads the OpenAPI description that a run is held to, before the run sends anything else.

use std::sync::Arc;

use super::scope::RunScope;
use crate::blocking::in_background;
use crate::error::{Code, Error, NextStep, Result};
use crate::model::Settings;
use crate::openapi::Contract;
use crate::protocol::{as_url, download};
use crate::variables::Scope;
use crate::workspace::Item;

pub enum DescriptionSource {
    /// This is a URL, or a path from the collection. It may hold placeholders.
    Location(String),
    /// The caller has read the description itself.
    Read(Arc<Contract>),
}

/// A location may use the variables of `item`, the only request of the run, beside those of the collection.
pub async fn load(scope: &RunScope, source: DescriptionSource, item: Option<&Item>) -> Result<Arc<Contract>> {
    let location = match source {
        DescriptionSource::Location(location) => location,
        DescriptionSource::Read(contract) => return Ok(contract),
    };
    let variables = match item {
        Some(item) => scope.variables_for(scope.lineage(item)),
        None => scope.shared_variables(),
    };
    scope.collect_secrets(&variables);
    read(scope, location, &variables).await.map_err(|error| {
        let message = format!("the OpenAPI description cannot be read: {}", error.message);
        scope.secrets.masker().error(&error.with_message(message))
    })
}

async fn read(scope: &RunScope, location: String, variables: &Scope) -> Result<Arc<Contract>> {
    let location = filled(location, variables)?;
    let services = scope.services.clone();
    if let Some(url) = as_url(&location) {
        let (route, memory) = (scope.route(&Settings::default(), variables)?, scope.own_memory());
        let download = download(&url, scope.session(&route, &memory, scope.deadline())).await?;
        return in_background(move || services.contracts.of_download(&download.url, &download.text)).await;
    }
    let path = if location.starts_with('/') { location } else { scope.collection.path_from_workspace(&location) };
    let contract = in_background(move || services.contracts.of_file(&services.workspace, &path)).await;
    contract.map_err(|error| match error.code {
        Code::NotFound => error.hint("give a path from the collection's folder, or a URL"),
        _ => error,
    })
}

fn filled(mut location: String, variables: &Scope) -> Result<String> {
    let mut filler = variables.filler();
    filler.fill(&mut location)?;
    if let Some(name) = filler.trace.unresolved.iter().next() {
        let error = Error::new(Code::InvalidArgument, format!("the variable {{{{{name:.100}}}}} has no value"));
        return Err(error.next_step(NextStep::ProvideVariable));
    }
    match location.trim() {
        "" => Err(Error::new(Code::InvalidArgument, "its path or URL is empty")),
        trimmed => Ok(trimmed.to_owned()),
    }
}
