//! One attempt at one request: scripts, prepare, send, verify.

use std::path::PathBuf;

use futures_util::future::BoxFuture;
use serde_json::Value;
use tokio::time::Instant;

use super::host::ScriptHost;
use super::inert::inert_parts;
use super::inherit::Lineage;
use super::prepare::{self, Unsent};
use super::result::{RequestRun, Status};
use super::stage::Stage;
use super::verify::Received;
use super::{foreign, send};
use crate::error::{Error, Result};
use crate::model::{Draft, Phase, RequestKind, ScriptSlot, millis};
use crate::script::{Flow, GrpcView, Job, Outcome, Source, Work};
use crate::variables::Trace;
use crate::workspace::Item;

pub struct Attempt<'a> {
    pub(super) lineage: Lineage<'a>,
    pub(super) host: ScriptHost<'a>,
    pub(super) result: RequestRun,
    pub(super) flow: Flow,
    /// What scripts see as `req`.
    pub(super) draft: Draft,
    pub(super) received: Option<Received>,
}

/// Runs `item` to its end. `depth` counts the levels of `bru.runRequest`; boxed, since those recur.
pub fn attempt<'a>(
    stage: &'a Stage,
    item: &'a Item,
    depth: usize,
    deadline: Instant,
) -> BoxFuture<'a, (RequestRun, Flow)> {
    Box::pin(async move {
        let began = Instant::now();
        let lineage = stage.lineage(item);
        let mut attempt = Attempt {
            lineage,
            host: ScriptHost { stage, scope: stage.scope(lineage), depth, deadline },
            result: RequestRun::of(stage, item),
            flow: Flow::default(),
            draft: Draft::default(),
            received: None,
        };
        attempt.result.warnings.extend(inert_parts(&item.request).iter().map(|part| part.warning(&item.request.file)));
        stage.note_secrets(&attempt.host.scope);
        if let Err(error) = attempt.take_steps().await {
            attempt.fail(error);
        }
        stage.note_secrets(&attempt.host.scope);

        let Attempt { mut result, flow, received, .. } = attempt;
        result.response = received.map(|received| received.response);
        result.duration_ms = millis(began.elapsed());
        result.settle();
        (result, flow)
    })
}

impl Attempt<'_> {
    /// An error ends the request. A later script's throw does not, and is only recorded.
    async fn take_steps(&mut self) -> Result<()> {
        let mut unsent = prepare::draft(self.lineage)?;
        self.draft = unsent.draft.clone();
        self.run_scripts(ScriptSlot::PreRequest, Phase::PreRequest).await?;
        if self.flow.skip {
            self.result.status = Status::Skipped;
            return Ok(());
        }
        if self.lineage.item.request.value.kind == RequestKind::Grpc {
            self.before_call_start().await?;
        }
        self.fill(&mut unsent)?;
        self.exchange(unsent).await?;

        self.set_post_response_variables().await;
        if let Err(error) = self.run_scripts(ScriptSlot::PostResponse, Phase::PostResponse).await {
            self.fail(error);
        }
        self.check_assertions().await?;
        self.run_scripts(ScriptSlot::Tests, Phase::Tests).await
    }

    /// Takes over what scripts made of the draft, and fills its variables.
    fn fill(&mut self, unsent: &mut Unsent) -> Result<()> {
        let mut filler = self.host.scope.filler();
        if self.draft != unsent.draft {
            filler = filler.after_script(prepare::placeholder_names(unsent));
            unsent.draft = self.draft.clone();
        }
        prepare::fill(unsent, &mut filler)?;
        let trace = filler.trace;
        self.note_unfilled(trace)
    }

    async fn exchange(&mut self, filled: Unsent) -> Result<()> {
        let stage = self.host.stage;
        stage.secrets.add(filled.auth.secrets());
        let prepared = prepare::finish(&filled, self.lineage, &mut self.result.warnings)?;
        let exchange = send::send(self, &prepared).await?;
        stage.secrets.add(exchange.credentials);
        self.host.scope.set_oauth2(stage.tokens.variables());
        self.result.warnings.extend(exchange.warnings);
        self.received = exchange.response.map(|response| Received::new(response, filled.draft.parse_response_json));
        self.draft = match &exchange.sent {
            Some(sent) => prepare::draft_as_sent(filled.draft, sent),
            None => filled.draft,
        };
        if let Some(received) = &self.received {
            foreign::distrust(&stage.layers, &received.response, received.text(), exchange.sent.as_ref());
        }
        self.result.request = exchange.sent;
        if self.lineage.item.request.value.kind == RequestKind::Grpc && self.received.is_some() {
            self.after_call_end().await;
        }
        exchange.error.map_or(Ok(()), Err)
    }

    pub(super) fn note_unfilled(&mut self, trace: Trace) -> Result<()> {
        let explained = prepare::explain(&trace, &mut self.result.warnings);
        self.result.unresolved_variables.extend(trace.unresolved);
        explained
    }

    /// The first error is the request's; a later one would be lost, so it becomes a warning.
    pub(super) fn fail(&mut self, error: Error) {
        match (&self.result.error, &error.file) {
            (None, _) => self.result.error = Some(error),
            (Some(_), Some(file)) => self.result.warnings.push(super::inert::located(file, error.line, &error.message)),
            (Some(_), None) => self.result.warnings.push(error.message),
        }
    }

    async fn run_scripts(&mut self, slot: ScriptSlot, phase: Phase) -> Result<()> {
        let outcome = self.scripts(slot, phase, None).await;
        self.absorb(outcome).map_or(Ok(()), Err)
    }

    /// Runs the scripts that every level has in `slot`, in one fresh context.
    pub(super) async fn scripts(&self, slot: ScriptSlot, phase: Phase, grpc: Option<GrpcView<'_>>) -> Outcome {
        let scripts = self.lineage.scripts(slot);
        if scripts.is_empty() {
            return Outcome::default();
        }
        let paths: Vec<PathBuf> = scripts.iter().map(|script| self.absolute(script.file)).collect();
        let sources: Vec<_> = scripts
            .iter()
            .zip(&paths)
            .map(|(script, path)| Source {
                code: script.value,
                file: script.file,
                line: script.line.unwrap_or(1),
                path,
            })
            .collect();
        self.run_job(Work::Scripts { phase, sources: &sources }, grpc).await
    }

    /// Evaluates assertions or expressions in JavaScript.
    pub(super) async fn evaluate(&mut self, work: Work<'_>) -> (Vec<Result<Option<Value>, String>>, Option<Error>) {
        let mut outcome = self.run_job(work, None).await;
        (std::mem::take(&mut outcome.evaluated), self.absorb(outcome))
    }

    async fn run_job(&self, work: Work<'_>, grpc: Option<GrpcView<'_>>) -> Outcome {
        let stage = self.host.stage;
        let job = Job {
            work,
            place: stage.place(),
            request: grpc.is_none().then_some(&self.draft),
            response: self.received.as_ref().filter(|_| grpc.is_none()).map(Received::view),
            assertions: &self.result.assertions,
            grpc,
            deadline: self.host.deadline,
        };
        stage.machinery.engine.run(job, &self.host).await
    }

    /// Keeps all that a phase did, and gives back its error.
    pub(super) fn absorb(&mut self, outcome: Outcome) -> Option<Error> {
        self.result.tests.extend(outcome.tests);
        self.result.logs.extend(outcome.logs);
        self.result.warnings.extend(outcome.warnings);
        if let Some(draft) = outcome.request {
            self.draft = draft;
        }
        if let Some((received, body)) = self.received.as_mut().zip(outcome.replaced_body) {
            received.replaced_body = Some(body);
        }
        self.flow.skip |= outcome.flow.skip;
        self.flow.stop |= outcome.flow.stop;
        self.flow.next = outcome.flow.next.or(self.flow.next.take());
        outcome.error
    }

    /// Of a file of this collection, which is named from the workspace.
    fn absolute(&self, file: &str) -> PathBuf {
        let collection = self.lineage.collection;
        let inside = file.strip_prefix(&collection.path).and_then(|rest| rest.strip_prefix('/'));
        collection.directory().join(inside.unwrap_or(file))
    }
}
