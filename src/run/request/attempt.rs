//! The steps of one attempt at one request, in Bruno's order.

use std::collections::HashMap;

use futures_util::future::BoxFuture;
use serde_json::Value;
use tokio::time::Instant;

use super::host::{Nesting, ScriptHost};
use super::scripts::Scripts;
use super::state::AttemptState;
use super::{contract, grpc_hooks, send, taint};
use crate::budget::Account;
use crate::error::{NextStep, Result, Warning};
use crate::model::{Phase, RequestKind, ScriptSlot, millis};
use crate::run::prepare::{self, FullDraft};
use crate::run::scope::RunScope;
use crate::run::unused::{inherited_auth_warning, unused_parts};
use crate::run::verify::{Assertions, PostResponseVariables, Received, graphql_warning};
use crate::script::{Flow, JobKind};
use crate::state::{RequestResult, Status};
use crate::variables::{Layer, Scope, Trace};
use crate::workspace::Item;

/// Runs `item` to its end. Returns its result, and what its scripts asked of the run.
pub fn attempt<'a>(scope: &'a RunScope, item: &'a Item, memory: Account) -> BoxFuture<'a, (RequestResult, Flow)> {
    attempt_nested(scope, item, Nesting::top_level(memory), scope.deadline())
}

/// The future is boxed because `bru.runRequest` makes this function recursive.
fn attempt_nested<'a>(
    scope: &'a RunScope,
    item: &'a Item,
    nesting: Nesting,
    deadline: Instant,
) -> BoxFuture<'a, (RequestResult, Flow)> {
    Box::pin(async move {
        let began = Instant::now();
        let lineage = scope.lineage(item);
        let host = ScriptHost::new(scope, scope.variables_for(lineage), nesting, deadline, attempt_nested);
        let scripts = Scripts { lineage, host };
        let mut state = AttemptState { result: scope.blank_result(item), ..AttemptState::default() };
        state.result.warn_all(unused_parts(&item.request).iter().map(|part| part.warning(&item.request.file)));
        state.result.warn_all(inherited_auth_warning(lineage));

        scope.collect_secrets(&scripts.host.variables);
        if let Err(error) = take_steps(&scripts, &mut state).await {
            state.fail(error);
        }
        scope.collect_secrets(&scripts.host.variables);

        state.result.warn_all(scripts.host.into_warnings());
        state.result.duration_ms = millis(began.elapsed());
        if let Some(warning) = scope.setters.warning(&state.result.unresolved_variables).await {
            state.result.warnings.shift_insert(0, warning.into());
        }
        state.finish()
    })
}

async fn take_steps(scripts: &Scripts<'_>, state: &mut AttemptState) -> Result<()> {
    let mut full = prepare::draft(scripts.lineage)?;
    require_prompt_answers(&full, scripts, state)?;
    state.draft = full.draft.clone();
    state.apply(scripts.run(ScriptSlot::PreRequest, state).await)?;
    if state.flow.skip {
        state.result.status = Status::Skipped;
        return Ok(());
    }
    if is_grpc(scripts) {
        state.apply(grpc_hooks::before_call_start(scripts, state).await)?;
    }
    fill_variables(&mut full, scripts, state)?;

    let fail_handler = state.fail_handler.take();
    if let Err(error) = exchange(full, scripts, state).await {
        let (Some(handler), None) = (fail_handler, &state.received) else { return Err(error) };
        let outcome = scripts.handle_failure(handler, &error, state).await;
        state.fail(error);
        return state.apply(outcome);
    }
    // A handler holds a worker, which the remaining scripts may need.
    drop(fail_handler);

    set_post_response_variables(scripts, state).await;
    state.apply_late_script(Phase::PostResponse, scripts.run(ScriptSlot::PostResponse, state).await);
    check_assertions(scripts, state).await?;
    state.apply_late_script(Phase::Tests, scripts.run(ScriptSlot::Tests, state).await);
    Ok(())
}

/// A prompt with no answer must end the request before a script, or the request itself, sends anything.
fn require_prompt_answers(full: &FullDraft, scripts: &Scripts<'_>, state: &mut AttemptState) -> Result<()> {
    let mut filler = scripts.host.variables.filler();
    // Other errors are ignored here. Their own step reports them, unless a script mends the cause first.
    if !scripts.lineage.scripts(ScriptSlot::PreRequest).is_empty() {
        prepare::fill(&mut full.clone(), &mut filler).ok();
    }
    for assertion in scripts.lineage.spec().assertions.iter().filter(|assertion| assertion.enabled) {
        filler.fill(&mut assertion.value.clone()).ok();
    }
    let unresolved = filler.trace.unresolved.into_iter().filter(|name| prepare::is_prompt(name)).collect();
    report_unfilled(Trace { unresolved, ..Trace::default() }, scripts, state)
}

/// Takes over what scripts made of the draft, and fills its variables.
fn fill_variables(full: &mut FullDraft, scripts: &Scripts<'_>, state: &mut AttemptState) -> Result<()> {
    let mut filler = scripts.host.variables.filler();
    if state.draft != full.draft {
        filler = filler.after_script(prepare::placeholder_names(full));
        full.draft = state.draft.clone();
    }
    prepare::fill(full, &mut filler)?;
    report_unfilled(filler.trace, scripts, state)
}

/// Sends the request. A response is kept even if an error came with it, as when a stream broke.
async fn exchange(filled: FullDraft, scripts: &Scripts<'_>, state: &mut AttemptState) -> Result<()> {
    let scope = scripts.host.scope;
    scope.secrets.add(filled.auth.secrets());
    let mut warnings = Vec::new();
    let prepared = prepare::finish(&filled, scripts.lineage, &mut warnings);
    state.result.warn_all(warnings);

    let (exchange, hook_outcomes) = send::send(prepared?, scripts, state).await?;
    for outcome in hook_outcomes {
        state.apply_and_continue(outcome);
    }
    scope.secrets.add(exchange.credentials);
    scripts.host.variables.set_oauth2(scope.tokens.variables());
    state.result.warn_all(exchange.warnings);
    if let Some(response) = exchange.response {
        let reserved = scripts.host.bodies.grow(Received::text_bytes(&response)).await;
        if let Err(error) = reserved {
            // The caller still needs the response, to tell whether the request took effect.
            (state.result.request, state.result.response) = (exchange.sent, Some(response));
            return Err(error);
        }
        let received = Received::new(response, filled.draft.parse_response_json);
        taint::mark_response(scope, &received.response, received.text(), exchange.sent.as_ref());
        if scripts.lineage.is_graphql() {
            state.result.warn_all(graphql_warning(received.text(), &scope.secrets));
        }
        state.received = Some(received);
    }
    state.draft = match &exchange.sent {
        Some(sent) => prepare::draft_as_sent(filled.draft, sent),
        None => filled.draft,
    };
    state.result.request = exchange.sent;
    if let Err(error) = contract::check(&scripts.host, state, exchange.error.is_none()).await {
        state.fail(error);
    }
    if is_grpc(scripts) {
        state.apply_and_continue(grpc_hooks::after_call_end(scripts, state).await);
    }
    match exchange.error {
        Some(error) => Err(error),
        None => Ok(()),
    }
}

async fn set_post_response_variables(scripts: &Scripts<'_>, state: &mut AttemptState) {
    let variables = PostResponseVariables::evaluate(scripts.lineage, state.received.as_ref());
    let expressions = variables.left_for_javascript();
    let mut evaluated = Vec::new();
    if !expressions.is_empty() {
        evaluated = evaluate(JobKind::Expressions(&expressions), scripts, state).await;
    }
    state.result.warn_all(variables.set(evaluated, &scripts.host.variables));
}

async fn check_assertions(scripts: &Scripts<'_>, state: &mut AttemptState) -> Result<()> {
    let mut filler = scripts.host.variables.filler();
    let assertions = Assertions::evaluate(scripts.lineage, state.received.as_ref(), &mut filler)?;
    report_unfilled(filler.trace, scripts, state)?;
    let left_over = assertions.left_for_javascript();
    let mut evaluated = Vec::new();
    if !left_over.is_empty() {
        evaluated = evaluate(JobKind::Assertions(&left_over), scripts, state).await;
    }
    state.result.assertions = assertions.into_results(evaluated);
    Ok(())
}

async fn evaluate(
    kind: JobKind<'_>,
    scripts: &Scripts<'_>,
    state: &mut AttemptState,
) -> Vec<Result<Option<Value>, String>> {
    let mut outcome = scripts.evaluate(kind, state).await;
    let evaluated = std::mem::take(&mut outcome.evaluated);
    // An error that ended the job is already the failure of each item that the job had not reached.
    state.apply(outcome).ok();
    evaluated
}

/// Records the placeholders that stayed unfilled. A prompt with no answer is an error.
fn report_unfilled(trace: Trace, scripts: &Scripts<'_>, state: &mut AttemptState) -> Result<()> {
    let mut warnings = Vec::new();
    let outcome = prepare::explain(&trace, &mut warnings);
    warnings.extend(scripts.host.scope.environments.explain_unfetched(&trace));
    state.result.warn_all(warnings);
    for name in &trace.unresolved {
        if scripts.host.scope.environments.secret_names.contains(name) {
            let message = format!("the secret `{name}` has no value");
            state.result.warn(Warning { message, next_step: Some(NextStep::SetSecret) });
        }
    }
    state.result.warn_all(columns_in_another_case(&trace, &scripts.host.variables));
    state.result.unresolved_variables.extend(trace.unresolved);
    outcome
}

/// Returns a warning for each column of the data that would fill a placeholder but for its letter case.
fn columns_in_another_case(trace: &Trace, variables: &Scope) -> Vec<String> {
    if trace.unresolved.is_empty() {
        return Vec::new();
    }
    let unresolved: HashMap<_, _> = trace.unresolved.iter().map(|name| (name.to_lowercase(), name)).collect();
    let mut warnings = Vec::new();
    for column in variables.all(Layer::Iteration).keys() {
        if let Some(name) = unresolved.get(&column.to_lowercase()).filter(|name| **name != column) {
            warnings.push(format!(
                "the data has the column `{column}`, which does not fill {{{{{name}}}}}: letter case matters"
            ));
        }
    }
    warnings
}

fn is_grpc(scripts: &Scripts<'_>) -> bool {
    scripts.lineage.item.request.value.kind == RequestKind::Grpc
}
