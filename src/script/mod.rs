//! Runs users' JavaScript in worker processes.

use std::path::Path;

use futures_util::future::BoxFuture;
use serde_json::Value;
use tokio::time::Instant;

use crate::config::Config;
use crate::error::{Error, Result};
use crate::model::{AssertionResult, Draft, Headers, LogLine, Operator, Phase, Response, TestResult};
use crate::net::CookieJar;
use crate::variables::Scope;

/// The pool of workers. None is started before a script needs it.
pub struct Engine;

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
    pub replaced_body: Option<&'a Value>,
}

/// `bru.grpc`. The call's metadata, which the first hook may change, is `request.headers`.
#[derive(Clone, Copy)]
pub struct GrpcView<'a> {
    pub hook: crate::model::ScriptSlot,
    pub request: &'a Draft,
    pub method_type: Option<&'a str>,
    pub proto_path: Option<&'a str>,
    /// The one being sent, or just received.
    pub message: Option<&'a crate::model::Message>,
    /// Those before it.
    pub transcript: &'a [crate::model::Message],
    pub response_metadata: Option<&'a Headers>,
    /// In the last hook.
    pub response: Option<&'a Response>,
    /// When the call began, since a message's `at_ms` counts from there.
    pub started: jiff::Timestamp,
}

/// All that a phase did, up to its end or its error. Variables and cookies change through the host.
#[derive(Debug, Default)]
pub struct Outcome {
    pub tests: Vec<TestResult>,
    pub logs: Vec<LogLine>,
    pub warnings: Vec<String>,
    /// With the file and line of the user's code.
    pub error: Option<Error>,
    /// The request, if a script changed it.
    pub request: Option<Draft>,
    pub replaced_body: Option<Value>,
    pub flow: Flow,
    /// `Ok(None)` is `undefined`.
    pub evaluated: Vec<Result<Option<Value>, String>>,
}

/// What scripts asked of the runner.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Flow {
    pub skip: bool,
    pub stop: bool,
    /// `Some(None)` is `setNextRequest(null)`.
    pub next: Option<Option<String>>,
}

/// A request of a script's own: `bru.sendRequest` and `axios`. Params are in the URL already.
#[derive(Debug)]
pub struct Fetch {
    pub method: String,
    pub url: String,
    pub headers: Headers,
    pub body: Option<bytes::Bytes>,
    pub timeout_ms: Option<u64>,
    pub max_redirects: Option<u64>,
}

/// A response with its decoded body.
pub struct Fetched {
    pub response: Response,
    pub text: String,
}

/// How `bru.runRequest` ended.
pub enum Nested {
    Answered(Box<Fetched>),
    Skipped,
    Failed(Error),
}

/// What a script reaches outside its worker. Several calls may be under way at once.
pub trait Host: Sync {
    fn variables(&self) -> &Scope;
    fn cookies(&self) -> &CookieJar;
    fn reset_oauth2_credential(&self, id: &str);
    /// `path` is relative to the collection. `Ok(None)` where there is no such file.
    fn read_module(&self, path: &str) -> Result<Option<String>>;
    fn fetch(&self, request: Fetch) -> BoxFuture<'_, Result<Fetched>>;
    /// An error, as for a wrong path, rejects the script's promise.
    fn run_request(&self, path: String) -> BoxFuture<'_, Result<Nested>>;
}

impl Engine {
    pub fn new(config: &Config) -> Result<Self> {
        Ok(Self)
    }

    /// Dropping the future kills the worker that is at the job.
    pub async fn run(&self, job: Job<'_>, host: &dyn Host) -> Outcome {
        unimplemented!()
    }
}

/// The main function of a worker process, which the binary calls when its argument is `script-worker`.
pub fn worker_main() -> std::process::ExitCode {
    unimplemented!()
}
