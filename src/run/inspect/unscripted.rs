//! The steps that a preview, an introspection and an authorization have in common.

use indexmap::IndexMap;

use crate::error::Result;
use crate::model::{Exchange, Prepared};
use crate::net::Route;
use crate::run::prepare::{self, FullDraft};
use crate::run::scope::RunScope;
use crate::variables::{Scope, Trace};
use crate::workspace::Item;

/// A request with its variables filled and no script run.
pub struct Unscripted {
    pub filled: FullDraft,
    pub variables: Scope,
    pub trace: Trace,
}

impl Unscripted {
    pub fn of(scope: &RunScope, item: &Item) -> Result<Self> {
        let variables = scope.variables_for(scope.lineage(item));
        scope.collect_secrets(&variables);
        let mut filled = prepare::draft(scope.lineage(item))?;
        let mut filler = variables.filler();
        filler.trace.used = Some(IndexMap::new());
        prepare::fill(&mut filled, &mut filler)?;
        let trace = filler.trace;
        scope.secrets.add(filled.auth.secrets());
        Ok(Self { filled, variables, trace })
    }

    pub fn finish(&self, scope: &RunScope, item: &Item, warnings: &mut Vec<String>) -> Result<(Prepared, Route)> {
        scope.require_external_secrets()?;
        prepare::explain(&self.trace, warnings)?;
        warnings.extend(scope.environments.explain_unfetched(&self.trace));
        let prepared = prepare::finish(&self.filled, scope.lineage(item), warnings)?;
        Ok((prepared, scope.route(&item.request.value.settings, &self.variables)?))
    }
}

/// Commits what an exchange outside a run has changed. Returns its outcome and warnings, masking all but a success.
pub async fn conclude<T>(scope: &RunScope, outcome: Result<T>, mut exchange: Exchange) -> Result<(T, Vec<String>)> {
    scope.secrets.add(exchange.credentials);
    exchange.warnings.extend(scope.commit_or_warn(scope.take_changes()).await.map(|warning| warning.message));
    let masker = scope.secrets.masker();
    Ok((outcome.map_err(|error| masker.error(&error))?, masker.texts(&exchange.warnings)))
}
