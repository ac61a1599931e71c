//! The messages that the daemon sends to a worker.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::Value;
use serde_with::skip_serializing_none;

use super::from_worker::ReplacedBody;
use crate::error::{Code, Error};
use crate::model::{Draft, Operator, ScriptSlot, Verdict};
use crate::net::Cookie;

type HeaderPairs<'a> = &'a [(String, String)];

/// The message that starts a job.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum JobMessage<'a> {
    Run(Box<RunJob<'a>>),
    /// The worker compiles this code without running it.
    CheckSyntax(&'a str),
}

#[skip_serializing_none]
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct RunJob<'a> {
    pub code: JobCode<'a>,
    pub run: RunFields<'a>,
    /// A request that is large or unlikely to be read is left out, and the worker asks for it on first use.
    pub request: Option<&'a Draft>,
    /// This repeats the request's setting, so that reading a response does not need the request.
    pub parse_response_json: bool,
    pub response: Option<ResponseFields<'a>>,
    pub grpc: Option<GrpcCall<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum JobCode<'a> {
    Scripts(Vec<Script<'a>>),
    Assertions(&'a [Assertion<'a>]),
    Expressions(&'a [&'a str]),
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Script<'a> {
    pub code: &'a str,
    pub path: Cow<'a, str>,
}

/// An assertion that JavaScript has to decide.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Assertion<'a> {
    pub expression: &'a str,
    pub operator: Operator,
    /// The operand's variables are already filled.
    pub operand: &'a str,
}

/// What a script can ask about the run that it is part of.
#[skip_serializing_none]
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct RunFields<'a> {
    pub collection_name: &'a str,
    pub collection_directory: Cow<'a, str>,
    pub context_roots: &'a [String],
    pub environment_name: Option<&'a str>,
    pub iteration_index: usize,
    pub total_iterations: usize,
}

#[skip_serializing_none]
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct ResponseFields<'a> {
    pub status: u16,
    pub status_text: &'a str,
    pub headers: HeaderPairs<'a>,
    pub url: &'a str,
    pub response_time: f64,
    pub size: usize,
    /// A job leaves out a large body, and the worker asks for it on first use. A task's response always has its body.
    pub text: Option<&'a str>,
    pub replaced: Option<&'a ReplacedBody>,
}

/// A gRPC call, as far as it has come when a hook runs.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct GrpcCall<'a> {
    pub hook: ScriptSlot,
    pub method_type: Option<&'a str>,
    pub proto_path: Option<&'a str>,
    pub message: Option<GrpcMessage<'a>>,
    pub metadata: HeaderPairs<'a>,
    pub end: Option<GrpcEnd<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct GrpcMessage<'a> {
    pub sent: bool,
    pub data: &'a Value,
    pub timestamp: i64,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct GrpcEnd<'a> {
    pub status_code: u16,
    pub status_text: &'a str,
    pub duration: f64,
    pub trailers: HeaderPairs<'a>,
}

/// The answer to the `Question` of the same name. `Error` and `Undefined` can answer any question.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", content = "value", rename_all = "camelCase")]
pub enum Answer<'a> {
    Error(ErrorFields),
    Undefined,
    /// The tasks that have finished, each with its id.
    Wait(Vec<(u64, TaskResult<'a>)>),
    Failure(ErrorFields),
    Get(Value),
    Has(bool),
    All(#[cfg_attr(test, ts(type = "Record<string, unknown>"))] Value),
    Visible(Value),
    ProcessEnv(Option<String>),
    Interpolate(Value),
    Cookies(Vec<Cookie>),
    Module(Option<String>),
    Request(&'a Draft),
    /// The response's body in base64.
    BodyBytes(String),
    Assertions(Vec<AssertionFields<'a>>),
    Transcript(Vec<GrpcMessage<'a>>),
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", content = "value", rename_all = "camelCase")]
pub enum TaskResult<'a> {
    Response(ResponseFields<'a>),
    /// A script of the request that `bru.runRequest` started has skipped it.
    Skipped,
    /// The request that `bru.runRequest` started has failed with this message.
    Failed(&'a str),
    /// The script's promise is rejected with this error.
    Error(ErrorFields),
}

/// An entry of `bru.getAssertionResults`, with the field names that Bruno uses.
#[skip_serializing_none]
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct AssertionFields<'a> {
    pub status: Verdict,
    pub lhs_expr: &'a str,
    pub rhs_expr: &'a str,
    pub operator: Operator,
    pub rhs_operand: &'a str,
    pub error: Option<&'a str>,
}

/// The properties that a script finds on an error from the daemon.
#[skip_serializing_none]
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct ErrorFields {
    #[cfg_attr(test, ts(type = "string"))]
    code: Code,
    message: String,
    hint: Option<String>,
    file: Option<String>,
    line: Option<u32>,
}

impl From<&Error> for ErrorFields {
    fn from(error: &Error) -> Self {
        let Error { code, message, hint, file, line, .. } = error.clone();
        Self { code, message, hint, file, line }
    }
}
