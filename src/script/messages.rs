//! Converts the daemon's data into the messages of the worker protocol.

use super::job::{GrpcView, Job, JobKind, ScriptSource};
use super::protocol::{
    AssertionFields, GrpcCall, GrpcEnd, GrpcMessage, JobCode, JobMessage, ResponseFields, RunFields, RunJob, Script,
    to_json,
};
use crate::model::{AssertionResult, Direction, DraftBody, Message, Operator, Response};

/// A longer body stays in the daemon until a script asks for it, because most scripts never do.
const MAX_INLINE_BYTES: usize = 16 << 10;

pub fn job(job: &Job) -> Vec<u8> {
    let code = match job.kind {
        JobKind::Scripts { sources, .. } => JobCode::Scripts(sources.iter().map(script).collect()),
        JobKind::Assertions(assertions) => JobCode::Assertions(assertions),
        JobKind::Expressions(expressions) => JobCode::Expressions(expressions),
    };
    let run = RunFields {
        collection_name: job.run.collection_name,
        collection_directory: job.run.collection_directory.to_string_lossy(),
        context_roots: job.run.context_roots,
        environment_name: job.run.environment_name,
        iteration_index: job.run.iteration_index,
        total_iterations: job.run.total_iterations,
    };
    let request = job.draft().filter(|draft| !is_large(&draft.body) && is_likely_to_read_request(job));
    let parse_response_json = job.draft().is_none_or(|draft| draft.parse_response_json);
    let response = job.response.map(|view| {
        let text = (view.text.len() <= MAX_INLINE_BYTES).then_some(view.text);
        ResponseFields { replaced: view.replaced_body, ..response(view.response, text) }
    });
    let grpc = job.grpc.as_ref().map(grpc_call);
    to_json(&JobMessage::Run(Box::new(RunJob { code, run, request, parse_response_json, response, grpc })))
}

pub fn syntax_check(code: &str) -> Vec<u8> {
    to_json(&JobMessage::CheckSyntax(code))
}

fn script<'a>(source: &ScriptSource<'a>) -> Script<'a> {
    Script { code: source.code, path: source.path.to_string_lossy() }
}

/// A wrong guess costs only time. The word `require` matches too, which is right, because a module may use `req`.
fn is_likely_to_read_request(job: &Job) -> bool {
    match job.kind {
        JobKind::Scripts { sources, .. } => sources.iter().any(|source| source.code.contains("req")),
        JobKind::Assertions(_) | JobKind::Expressions(_) => false,
    }
}

fn is_large(body: &DraftBody) -> bool {
    match body {
        DraftBody::Text(text) => text.len() > MAX_INLINE_BYTES,
        DraftBody::Bytes(bytes) => bytes.len() > MAX_INLINE_BYTES,
        _ => false,
    }
}

pub fn response<'a>(response: &'a Response, text: Option<&'a str>) -> ResponseFields<'a> {
    ResponseFields {
        status: response.status,
        status_text: &response.status_text,
        headers: &response.headers,
        url: &response.url,
        // Bruno gives scripts a whole number of milliseconds.
        response_time: response.duration_ms.round(),
        size: response.body.len(),
        text,
        replaced: None,
    }
}

pub fn assertion(result: &AssertionResult) -> AssertionFields<'_> {
    let (operator, operand) = Operator::split(&result.value);
    AssertionFields {
        status: result.status,
        lhs_expr: &result.name,
        rhs_expr: &result.value,
        operator,
        rhs_operand: operand,
        error: result.error.as_deref(),
    }
}

pub fn grpc_message<'a>(call: &GrpcView, message: &'a Message) -> GrpcMessage<'a> {
    GrpcMessage {
        sent: message.direction == Direction::Sent,
        data: &message.data,
        timestamp: call.started.as_millisecond() + message.at_ms as i64,
    }
}

fn grpc_call<'a>(call: &GrpcView<'a>) -> GrpcCall<'a> {
    let end = call.response.map(|response| GrpcEnd {
        status_code: response.status,
        status_text: &response.status_text,
        duration: response.duration_ms.round(),
        trailers: response.stream.as_ref().and_then(|stream| stream.trailers.as_deref()).unwrap_or_default(),
    });
    let metadata = call.response_metadata.or(call.response.map(|response| &response.headers));
    GrpcCall {
        hook: call.hook,
        method_type: call.method_type,
        proto_path: call.proto_path,
        message: call.message.map(|message| grpc_message(call, message)),
        metadata: metadata.map(Vec::as_slice).unwrap_or_default(),
        end,
    }
}
