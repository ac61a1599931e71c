//! Hands an attempt's JavaScript to the engine, and keeps what it did.

use std::path::PathBuf;

use serde_json::Value;

use super::pipeline::Attempt;
use super::verify::Received;
use crate::error::{Error, Result};
use crate::model::{Phase, ScriptSlot};
use crate::script::{FailHandler, GrpcView, Job, Outcome, Source, Work};

impl Attempt<'_> {
    pub(super) async fn run_scripts(&mut self, slot: ScriptSlot, phase: Phase) -> Result<()> {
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
    pub(super) async fn evaluate(&mut self, work: Work<'_>) -> Vec<Result<Option<Value>, String>> {
        let mut outcome = self.run_job(work, None).await;
        let evaluated = std::mem::take(&mut outcome.evaluated);
        // An error that ended the job is the failure of each that it had not reached.
        self.absorb(outcome);
        evaluated
    }

    /// The request fails with `error`, and a function given to `req.onFail` hears of it.
    pub(super) async fn handle_failure(&mut self, handler: FailHandler, error: Error) -> Result<()> {
        let job = self.job(Work::Scripts { phase: Phase::PreRequest, sources: &[] }, None);
        let outcome = Box::pin(self.host.stage.machinery.engine.handle_failure(handler, &error, job, &self.host)).await;
        self.fail(error);
        self.absorb(outcome).map_or(Ok(()), Err)
    }

    async fn run_job(&self, work: Work<'_>, grpc: Option<GrpcView<'_>>) -> Outcome {
        let stage = self.host.stage;
        // Boxed, so that a request without scripts does not carry its size.
        let outcome = Box::pin(stage.machinery.engine.run(self.job(work, grpc), &self.host)).await;
        // A later phase may overwrite what this one put into a secret variable.
        stage.note_secrets(&self.host.scope);
        outcome
    }

    fn job<'j>(&'j self, work: Work<'j>, grpc: Option<GrpcView<'j>>) -> Job<'j> {
        Job {
            work,
            place: self.host.stage.place(),
            request: grpc.is_none().then_some(&self.draft),
            response: self.received.as_ref().filter(|_| grpc.is_none()).map(Received::view),
            assertions: &self.result.assertions,
            grpc,
            deadline: self.host.deadline,
        }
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
        self.fail_handler = outcome.fail_handler.or(self.fail_handler.take());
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
