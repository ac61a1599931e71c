//! The daemon's data in the shapes that `js/src/protocol.ts` declares.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Value, json};
use serde_with::skip_serializing_none;

use super::protocol::to_json;
use super::{Assertion, GrpcView, Job, ReplacedBody, Work};
use crate::model::{AssertionResult, Direction, Draft, Headers, Message, Operator, Response};

/// A longer body stays with the daemon until a script asks for it.
const INLINE_BYTES: usize = 16 << 10;

#[skip_serializing_none]
#[derive(Serialize)]
struct JobView<'a> {
    work: WorkView<'a>,
    place: PlaceView<'a>,
    request: Option<RequestView<'a>>,
    response: Option<ResponseHead<'a>>,
    grpc: Option<Value>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum WorkView<'a> {
    Scripts(Vec<SourceView<'a>>),
    Assertions(&'a [Assertion<'a>]),
    Expressions(&'a [&'a str]),
}

#[derive(Serialize)]
struct SourceView<'a> {
    code: &'a str,
    path: Cow<'a, str>,
}

#[skip_serializing_none]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PlaceView<'a> {
    collection_name: &'a str,
    collection_directory: Cow<'a, str>,
    context_roots: &'a [String],
    environment_name: Option<&'a str>,
    iteration_index: usize,
    total_iterations: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum RequestView<'a> {
    Large,
    #[serde(untagged)]
    Whole(&'a Draft),
}

#[skip_serializing_none]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ResponseHead<'a> {
    status: u16,
    status_text: &'a str,
    headers: &'a Headers,
    url: &'a str,
    response_time: f64,
    size: usize,
    text: Option<&'a str>,
    replaced: Option<&'a ReplacedBody>,
}

pub fn job(job: &Job) -> Vec<u8> {
    let work = match job.work {
        Work::Scripts { sources, .. } => WorkView::Scripts(
            sources
                .iter()
                .map(|source| SourceView { code: source.code, path: source.path.to_string_lossy() })
                .collect(),
        ),
        Work::Assertions(assertions) => WorkView::Assertions(assertions),
        Work::Expressions(expressions) => WorkView::Expressions(expressions),
    };
    let place = PlaceView {
        collection_name: job.place.collection_name,
        collection_directory: job.place.collection_directory.to_string_lossy(),
        context_roots: job.place.context_roots,
        environment_name: job.place.environment_name,
        iteration_index: job.place.iteration_index,
        total_iterations: job.place.total_iterations,
    };
    let request = job.draft().map(|draft| match &draft.body {
        Value::String(text) if text.len() > INLINE_BYTES => RequestView::Large,
        _ => RequestView::Whole(draft),
    });
    let response = job.response.map(|view| ResponseHead {
        replaced: view.replaced_body,
        ..response(view.response, Some(view.text).filter(|text| text.len() <= INLINE_BYTES))
    });
    to_json(&JobView { work, place, request, response, grpc: job.grpc.as_ref().map(grpc) })
}

pub fn syntax_job(code: &str) -> Vec<u8> {
    to_json(&json!({"work": {"syntax": code}}))
}

pub fn response<'a>(response: &'a Response, text: Option<&'a str>) -> ResponseHead<'a> {
    ResponseHead {
        status: response.status,
        status_text: &response.status_text,
        headers: &response.headers,
        url: &response.url,
        // Bruno's is a whole number.
        response_time: response.duration_ms.round(),
        size: response.body.len(),
        text,
        replaced: None,
    }
}

pub fn assertion(result: &AssertionResult) -> Value {
    let (operator, operand) = Operator::split(&result.value);
    let mut view = json!({
        "status": result.status, "lhsExpr": result.name, "rhsExpr": result.value,
        "operator": operator, "rhsOperand": operand,
    });
    if let Some(error) = &result.error {
        view["error"] = error.as_str().into();
    }
    view
}

pub fn message(call: &GrpcView, message: &Message) -> Value {
    let timestamp = call.started.as_millisecond() + message.at_ms as i64;
    json!({"sent": message.direction == Direction::Sent, "data": message.data, "timestamp": timestamp})
}

fn grpc(call: &GrpcView) -> Value {
    let none = Headers::new();
    let end = call.response.map(|response| {
        let trailers = response.stream.as_ref().and_then(|stream| stream.trailers.as_ref());
        json!({
            "statusCode": response.status, "statusText": response.status_text,
            "duration": response.duration_ms.round(), "trailers": trailers.unwrap_or(&none),
        })
    });
    let metadata = call.response_metadata.or(call.response.map(|response| &response.headers));
    json!({
        "hook": call.hook, "methodType": call.method_type, "protoPath": call.proto_path,
        "message": call.message.map(|latest| message(call, latest)),
        "metadata": metadata.unwrap_or(&none), "end": end,
    })
}
