//! What goes into one phase, and what comes out of it.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::time::Instant;

use super::process::Worker;
use crate::error::{Error, Result};
use crate::model::{
    AssertionResult, Draft, Headers, LogLine, Message, Operator, Phase, Response, ScriptSlot, TestResult,
};

/// One phase: a fresh JavaScript context, and what is to be done in it.
pub struct Job<'a> {
    pub work: Work<'a>,
    pub place: Place<'a>,
    /// `None` in a gRPC hook.
    pub request: Option<&'a Draft>,
    pub response: Option<ResponseView<'a>>,
    /// For `bru.getAssertionResults`.
    pub assertions: &'a [AssertionResult],
    /// Only in a gRPC hook.
    pub grpc: Option<GrpcView<'a>>,
    /// When `BRUNO_REQUEST_TIMEOUT_MS` runs out, which bounds waiting too.
    pub deadline: Instant,
}

impl<'a> Job<'a> {
    pub(super) fn draft(&self) -> Option<&'a Draft> {
        self.request.or(self.grpc.map(|call| call.request))
    }
}

pub enum Work<'a> {
    /// Each level's script in turn.
    Scripts { phase: Phase, sources: &'a [Source<'a>] },
    /// Gives one of `Outcome::evaluated` for each: a failure is the assertion's message.
    Assertions(&'a [Assertion<'a>]),
    /// Post-response variables. Gives one of `Outcome::evaluated` for each, and sets nothing.
    Expressions(&'a [&'a str]),
}

pub struct Source<'a> {
    pub code: &'a str,
    /// Relative to the workspace, for errors and failed tests.
    pub file: &'a str,
    /// The line of `file` on which `code` begins.
    pub line: u32,
    /// Absolute, for `__filename` and `__dirname`.
    pub path: &'a Path,
}

#[derive(Serialize)]
pub struct Assertion<'a> {
    pub expression: &'a str,
    pub operator: Operator,
    /// Already interpolated.
    pub operand: &'a str,
}

/// What scripts may ask about where they run.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub collection_name: &'a str,
    pub collection_directory: &'a Path,
    /// `scripts.additionalContextRoots`, for the developer sandbox.
    pub context_roots: &'a [String],
    pub environment_name: Option<&'a str>,
    pub iteration_index: usize,
    pub total_iterations: usize,
}

#[derive(Clone, Copy)]
pub struct ResponseView<'a> {
    pub response: &'a Response,
    /// The decoded body, which a script parses on first use.
    pub text: &'a str,
    /// What an earlier phase gave to `res.setBody`.
    pub replaced_body: Option<&'a ReplacedBody>,
}

/// `bru.grpc`. The call's metadata, which the first hook may change, is `request.headers`.
#[derive(Clone, Copy)]
pub struct GrpcView<'a> {
    pub hook: ScriptSlot,
    pub request: &'a Draft,
    pub method_type: Option<&'a str>,
    pub proto_path: Option<&'a str>,
    /// The one being sent, or just received.
    pub message: Option<&'a Message>,
    /// Those before it.
    pub transcript: &'a [Message],
    pub response_metadata: Option<&'a Headers>,
    /// In the last hook.
    pub response: Option<&'a Response>,
    /// When the call began, since a message's `at_ms` counts from there.
    pub started: jiff::Timestamp,
}

/// All that a phase did, up to its end or its error. Variables and cookies change through the host.
#[derive(Default)]
pub struct Outcome {
    pub tests: Vec<TestResult>,
    pub logs: Vec<LogLine>,
    pub warnings: Vec<String>,
    /// With the file and line of the user's code.
    pub error: Option<Error>,
    /// The request, if a script changed it.
    pub request: Option<Draft>,
    pub replaced_body: Option<ReplacedBody>,
    pub flow: Flow,
    /// `Ok(None)` is `undefined`.
    pub evaluated: Vec<Result<Option<Value>, String>>,
    pub fail_handler: Option<FailHandler>,
}

/// A function given to `req.onFail`, which lives in its worker. Dropping it kills that.
pub struct FailHandler(pub(super) Worker);

/// What a script gave to `res.setBody`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReplacedBody {
    pub value: Value,
    /// The paths at which the script's value was `undefined`, which JSON cannot say.
    pub undefined_at: Vec<Vec<String>>,
}

/// What scripts asked of the runner.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Flow {
    pub skip: bool,
    pub stop: bool,
    /// `Some(None)` is `setNextRequest(null)`.
    pub next: Option<Option<String>>,
}
