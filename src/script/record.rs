//! Gathers what a phase did into its [`Outcome`], within bounds.

use serde_json::Value;

use super::protocol::{Answer, Evaluated, Failure, Location, Notice};
use super::{FailHandler, Job, Outcome, Source, Work};
use crate::error::{Code, Error, Result};
use crate::model::json::holds_big_integer;
use crate::model::json_text;
use crate::model::{LogLine, Phase, TestResult, Verdict};

const MOST_TESTS: usize = 100_000;
const TEST_BYTES: usize = 32 << 20;
const MOST_LOG_LINES: usize = 1_000;
const LOG_BYTES: usize = 1 << 20;
const MOST_WARNINGS: usize = 20;
const LONGEST_WARNING: usize = 1_000;
const ROUNDED: &str = "a script was given an integer past 2^53, which JavaScript rounds; \
    to keep it exact, use a plain path such as res.body.id in an assertion or a post-response variable";

pub struct Record<'a> {
    job: &'a Job<'a>,
    outcome: Outcome,
    /// The index of the script that is running.
    running: usize,
    test_bytes: usize,
    log_bytes: usize,
    /// The last error that the script was given. If the script fails by it, its code and hint apply.
    refusal: Option<Error>,
}

impl<'a> Record<'a> {
    pub fn new(job: &'a Job<'a>) -> Self {
        Self { job, outcome: Outcome::default(), running: 0, test_bytes: 0, log_bytes: 0, refusal: None }
    }

    pub fn note(&mut self, notice: Notice) -> Result<()> {
        match notice {
            Notice::Skip => self.outcome.flow.skip = true,
            Notice::Stop => self.outcome.flow.stop = true,
            Notice::Next(name) => self.outcome.flow.next = Some(name),
            Notice::Enter(index) => self.running = index,
            Notice::Test { description, failure } => self.test(description, failure)?,
            Notice::Log(line) => self.log(line),
            Notice::Warn(warning) => self.warn(&warning),
            Notice::ParsedBody => self.check_json(self.job.response.map_or("", |view| view.text)),
            Notice::ParsedRequestBody => {
                self.check_json(self.job.request.and_then(|draft| draft.body.as_str()).unwrap_or_default());
            }
            Notice::Evaluated(Evaluated { ok, error }) if self.outcome.evaluated.len() < self.evaluations() => {
                let value = ok.map(Option::unwrap_or_default);
                self.outcome.evaluated.push(error.map_or(Ok(value), |failure| Err(failure.message)));
            }
            Notice::Request(draft) => self.outcome.request = Some(*draft),
            Notice::Body(body) => self.outcome.replaced_body = Some(body),
            Notice::Fail(failure) => self.outcome.error = Some(self.script_error(failure)),
            _ => {}
        }
        Ok(())
    }

    /// `ending` is an error where the worker was stopped.
    pub fn finish(mut self, ending: Result<Option<FailHandler>>) -> Outcome {
        match ending {
            Ok(handler) => self.outcome.fail_handler = handler,
            Err(error) if error.file.is_some() => self.outcome.error = Some(error),
            Err(error) => self.outcome.error = Some(self.placed(error, None)),
        }
        let cause = self.outcome.error.as_ref().map_or("it was not evaluated", |error| &error.message);
        let missing = Err(cause.to_owned());
        self.outcome.evaluated.resize(self.evaluations(), missing);
        self.outcome
    }

    pub fn answer<T>(&mut self, result: Result<Option<T>>) -> Answer<T> {
        if let Err(error) = &result {
            self.refusal = Some(error.clone());
        }
        result.into()
    }

    /// Warns if a script that is given `value` sees a rounded number.
    pub fn check_value(&mut self, value: &Value) {
        if holds_big_integer(value) {
            self.warn(ROUNDED);
        }
    }

    pub fn check_json(&mut self, text: &str) {
        if json_text::holds_big_integer(text) {
            self.warn(ROUNDED);
        }
    }

    fn test(&mut self, description: String, failure: Option<Failure>) -> Result<()> {
        let Work::Scripts { phase, .. } = self.job.work else { return Ok(()) };
        self.test_bytes += description.len() + failure.as_ref().map_or(0, Failure::size);
        if self.outcome.tests.len() >= MOST_TESTS || self.test_bytes > TEST_BYTES {
            let message = format!("the script recorded more than {MOST_TESTS} tests, or {} MiB", TEST_BYTES >> 20);
            return Err(Error::new(Code::TooLarge, message).hint("check many items in one test"));
        }
        let test = self.test_result(description, phase, failure);
        self.outcome.tests.push(test);
        Ok(())
    }

    fn test_result(&self, description: String, phase: Phase, failure: Option<Failure>) -> TestResult {
        let value = |json: &Option<String>| serde_json::from_str(json.as_ref()?).ok();
        let place = failure.as_ref().and_then(|failure| self.place(failure.at));
        TestResult {
            description,
            status: if failure.is_some() { Verdict::Fail } else { Verdict::Pass },
            phase,
            expected: failure.as_ref().and_then(|failure| value(&failure.expected)),
            actual: failure.as_ref().and_then(|failure| value(&failure.actual)),
            error: failure.map(|failure| failure.message),
            file: place.map(|(file, _)| file.to_owned()),
            line: place.map(|(_, line)| line),
        }
    }

    fn log(&mut self, line: LogLine) {
        self.log_bytes += line.level.len() + line.message.len();
        if self.outcome.logs.len() < MOST_LOG_LINES && self.log_bytes <= LOG_BYTES {
            self.outcome.logs.push(line);
        } else {
            self.warn(&format!("a script's log was cut at {MOST_LOG_LINES} lines or {} MiB", LOG_BYTES >> 20));
        }
    }

    fn warn(&mut self, warning: &str) {
        let warning = &warning[..warning.floor_char_boundary(LONGEST_WARNING)];
        let warnings = &mut self.outcome.warnings;
        if warnings.len() < MOST_WARNINGS && !warnings.iter().any(|known| known == warning) {
            warnings.push(warning.to_owned());
        }
    }

    fn script_error(&self, failure: Failure) -> Error {
        let mut error = Error::new(Code::Script, failure.message);
        if let Some(refusal) = self.refusal.as_ref().filter(|refusal| refusal.message == error.message) {
            error.hint.clone_from(&refusal.hint);
            if matches!(refusal.code, Code::Blocked | Code::TooLarge) {
                error.code = refusal.code;
            }
        }
        self.placed(error, failure.at)
    }

    fn placed(&self, error: Error, at: Option<Location>) -> Error {
        match self.place(at) {
            Some((file, line)) => error.in_file(file).at_line(line),
            None => error,
        }
    }

    /// The line in the user's file; failing that, where the running script begins.
    fn place(&self, at: Option<Location>) -> Option<(&'a str, u32)> {
        let Work::Scripts { sources, .. } = self.job.work else { return None };
        let Source { code, file, line, .. } = sources.get(at.map_or(self.running, |at| at.source))?;
        Some((file, line + at.map_or(0, |at| at.line_in(code) - 1)))
    }

    fn evaluations(&self) -> usize {
        match self.job.work {
            Work::Scripts { .. } => 0,
            Work::Assertions(assertions) => assertions.len(),
            Work::Expressions(expressions) => expressions.len(),
        }
    }
}
