//! What the steps of one request have produced so far.

use crate::error::{Error, Result};
use crate::model::{ContractResult, Draft, Phase, Verdict};
use crate::run::unused::located;
use crate::run::verify::Received;
use crate::script::{FailHandler, Flow, Outcome};
use crate::state::{RequestResult, Status};

#[derive(Default)]
pub struct AttemptState {
    pub result: RequestResult,
    /// What scripts have asked of the run, such as skipping or jumping.
    pub flow: Flow,
    /// Scripts see this as `req`.
    pub draft: Draft,
    /// Scripts see this as `res`.
    pub received: Option<Received>,
    pub fail_handler: Option<FailHandler>,
}

impl AttemptState {
    /// Keeps everything that a script phase did, and then returns its error, if it had one.
    pub fn apply(&mut self, outcome: Outcome) -> Result<()> {
        self.result.tests.extend(outcome.tests);
        self.result.logs.extend(outcome.logs);
        self.result.warn_all(outcome.warnings);
        if let Some(draft) = outcome.request {
            self.draft = draft;
        }
        if let (Some(received), Some(body)) = (&mut self.received, outcome.replaced_body) {
            received.replaced_body = Some(body);
        }
        self.fail_handler = outcome.fail_handler.or(self.fail_handler.take());
        self.flow.skip |= outcome.flow.skip;
        self.flow.stop |= outcome.flow.stop;
        self.flow.next = outcome.flow.next.or(self.flow.next.take());
        match outcome.error {
            Some(error) => Err(error),
            None => Ok(()),
        }
    }

    /// Applies the outcome of a phase whose error fails the request but does not stop the steps after it.
    pub fn apply_and_continue(&mut self, outcome: Outcome) {
        if let Err(error) = self.apply(outcome) {
            self.fail(error);
        }
    }

    /// Applies the outcome of scripts that ran after the response came, and records the phase of their error.
    pub fn apply_late_script(&mut self, phase: Phase, outcome: Outcome) {
        if let Some(error) = &outcome.error {
            self.result.script_errors.push((phase, error.message.clone()));
        }
        self.apply_and_continue(outcome);
    }

    /// A result has room for one error, so any later one becomes a warning.
    pub fn fail(&mut self, error: Error) {
        match (&self.result.error, &error.file) {
            (None, _) => self.result.error = Some(error),
            (Some(_), Some(file)) => self.result.warn(located(file, error.line, &error.message)),
            (Some(_), None) => self.result.warn(error.message),
        }
    }

    pub fn finish(self) -> (RequestResult, Flow) {
        let mut result = self.result;
        if let Some(received) = self.received {
            result.response = Some(received.response);
        }
        let has_failed_check = result.tests.iter().any(|test| test.status == Verdict::Fail)
            || result.assertions.iter().any(|assertion| assertion.status == Verdict::Fail)
            || result.contract.as_ref().is_some_and(ContractResult::is_violated);
        if result.error.is_some() {
            result.status = Status::Error;
        } else if has_failed_check {
            result.status = Status::Failed;
        } else if result.status == Status::Running {
            result.status = Status::Passed;
        }
        (result, self.flow)
    }
}
