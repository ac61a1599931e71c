//! A request's result as callers see it: masked, and with its bodies cut.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Map, Value};
use serde_with::skip_serializing_none;

use super::body::{BodyView, BodyWindow, StoredBody};
use crate::error::{Error, Wording};
use crate::model::{
    AssertionResult, ContractResult, Headers, LogLine, Message, Phase, Redirect, RequestKind, Response, Sent,
    Termination, TestResult, Timings, Violation, json, shortened,
};
use crate::run::mask::Masker;
use crate::state::{RequestLine, RequestResult, Status, StopCause};
use crate::variables::Layer;

#[skip_serializing_none]
#[derive(Debug, Serialize)]
pub struct ResultView {
    pub status: Status,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: RequestKind,
    pub collection_path: String,
    pub item_pathname: String,
    pub iteration: Option<usize>,
    pub attempts: Option<u32>,
    /// The request passed only on a retry, and `earlier_failure` says why the attempt before did not.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub flaky: bool,
    pub earlier_failure: Option<String>,
    pub duration_ms: f64,
    pub error: Option<Error>,
    #[serde(rename = "terminationReason")]
    pub termination: Option<Termination>,
    pub tests: Vec<TestResult>,
    pub assertions: Vec<AssertionResult>,
    pub contract: Option<ContractResult>,
    pub warnings: Vec<String>,
    pub unresolved_variables: Vec<String>,
    pub request: Option<SentView>,
    pub response: Option<ResponseView>,
    pub logs: Vec<LogLine>,
    /// The variables that the request set, by layer.
    pub variables: IndexMap<Layer, Value>,
    #[serde(skip)]
    pub unsent: Option<RequestLine>,
    #[serde(skip)]
    pub stop_cause: Option<StopCause>,
    #[serde(skip)]
    pub script_errors: Vec<(Phase, String)>,
}

#[derive(Debug, Serialize)]
pub struct SentView {
    pub method: String,
    pub url: String,
    pub headers: Map<String, Value>,
    #[serde(flatten)]
    pub body: BodyView,
}

#[skip_serializing_none]
#[derive(Debug, Serialize)]
pub struct ResponseView {
    pub status: u16,
    pub status_text: String,
    pub status_message: Option<String>,
    pub headers: Map<String, Value>,
    #[serde(flatten)]
    pub body: BodyView,
    /// This is the size of the whole body after decompression.
    pub size: usize,
    pub duration_ms: f64,
    pub timings: Option<Timings>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub redirects: Vec<Redirect>,
    pub messages: Option<Vec<MessageView>>,
    pub trailers: Option<Map<String, Value>>,
    pub close_code: Option<u16>,
    pub close_reason: Option<String>,
    /// This is the URL that answered, after any redirects.
    #[serde(skip)]
    pub url: String,
}

#[derive(Debug, Serialize)]
pub struct MessageView {
    #[serde(flatten)]
    pub message: Message,
    /// If this is set, `data` is the beginning of the message's text. The response's body has the whole.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
}

impl ResultView {
    pub(super) fn of(result: &RequestResult, window: BodyWindow, masker: &Masker, wording: &dyn Wording) -> Self {
        let text = |text: &Option<String>| text.as_deref().map(|text| masker.text(text));
        let value = |value: &Option<Value>| value.clone().map(|value| masker.value(value));
        let tests = result.tests.iter().map(|test| TestResult {
            description: masker.text(&test.description),
            error: text(&test.error),
            expected: value(&test.expected),
            actual: value(&test.actual),
            file: test.file.clone(),
            ..*test
        });
        let assertions = result.assertions.iter().map(|assertion| AssertionResult {
            value: masker.text(&assertion.value),
            error: text(&assertion.error),
            ..assertion.clone()
        });
        let logs =
            result.logs.iter().map(|line| LogLine { level: line.level.clone(), message: masker.text(&line.message) });
        let always = [Layer::Runtime, Layer::Environment].map(|layer| (layer, Map::new().into()));
        let set = result.variables.iter().map(|(layer, set)| (*layer, masker.value(set.clone().into_iter().collect())));
        let sizes = result.original_sizes.unwrap_or(result.body_sizes());
        let is_request_cut = sizes.request > result.body_sizes().request;
        Self {
            status: result.status,
            name: result.name.clone(),
            kind: result.kind,
            collection_path: result.collection_path.clone(),
            item_pathname: result.item_pathname.clone(),
            iteration: result.iteration,
            attempts: result.attempts,
            flaky: result.is_flaky(),
            earlier_failure: text(&result.earlier_failure),
            duration_ms: result.duration_ms,
            error: result.error.as_ref().map(|error| masker.error(&error.clone().worded(wording))),
            termination: termination(result),
            tests: tests.collect(),
            assertions: assertions.collect(),
            contract: result.contract.as_ref().map(|contract| contract_view(contract, masker)),
            warnings: masker.texts(result.warnings.iter().map(|warning| warning.worded(wording))),
            unresolved_variables: masker.texts(&result.unresolved_variables),
            request: result.request.as_ref().map(|sent| SentView::of(sent, is_request_cut, window.length, masker)),
            response: result
                .response
                .as_ref()
                .map(|response| ResponseView::of(response, sizes.response, window, masker)),
            logs: logs.collect(),
            variables: always.into_iter().chain(set).collect(),
            unsent: result
                .unsent
                .as_ref()
                .map(|line| RequestLine { method: line.method.clone(), url: masker.text(&line.url) }),
            stop_cause: result.stop_cause,
            script_errors: result.script_errors.iter().map(|(phase, message)| (*phase, masker.text(message))).collect(),
        }
    }
}

fn contract_view(contract: &ContractResult, masker: &Masker) -> ContractResult {
    /// The keys in a pointer are the server's, and can have any length.
    const MAX_POINTER_BYTES: usize = 1000;
    let violations = contract.violations.iter().map(|violation| Violation {
        rule: violation.rule,
        pointer: violation.pointer.as_deref().map(|pointer| shortened(masker.text(pointer), MAX_POINTER_BYTES)),
        message: masker.text(&violation.message),
    });
    ContractResult {
        operation: contract.operation.clone(),
        listed_status: None,
        violations: violations.collect(),
        ..*contract
    }
}

/// A stream that never opened has ended in an error too.
fn termination(result: &RequestResult) -> Option<Termination> {
    if let Some(stream) = result.response.as_ref().and_then(|response| response.stream.as_ref()) {
        return Some(stream.termination);
    }
    let is_stream = matches!(result.kind, RequestKind::WebSocket | RequestKind::Grpc);
    (is_stream && result.error.is_some()).then_some(Termination::Error)
}

impl SentView {
    pub(in crate::run) fn of(sent: &Sent, is_cut: bool, max_body_bytes: usize, masker: &Masker) -> Self {
        let body = StoredBody { bytes: sent.body.as_deref().unwrap_or_default(), is_cut: is_cut || sent.is_body_cut };
        Self {
            method: sent.method.clone(),
            url: masker.text(&sent.url),
            headers: header_map(&sent.headers, masker),
            body: BodyView::of_request(body, max_body_bytes, masker),
        }
    }
}

impl ResponseView {
    fn of(response: &Response, size: usize, window: BodyWindow, masker: &Masker) -> Self {
        let stream = response.stream.as_ref();
        let text = |text: &Option<String>| text.as_deref().map(|text| masker.text(text));
        let hops = response.redirects.iter();
        let message = |message| MessageView::of(message, window.length, masker);
        Self {
            status: response.status,
            status_text: masker.text(&response.status_text),
            status_message: stream.and_then(|stream| text(&stream.status_message)),
            headers: header_map(&response.headers, masker),
            body: BodyView::of_response(response, size > response.body.len(), window, masker),
            size,
            duration_ms: response.duration_ms,
            timings: response.timings,
            redirects: hops
                .map(|hop| Redirect { url: masker.text(&hop.url), location: masker.text(&hop.location), ..*hop })
                .collect(),
            messages: stream.map(|stream| stream.messages.iter().map(message).collect()),
            trailers: stream.and_then(|stream| stream.trailers.as_ref()).map(|trailers| header_map(trailers, masker)),
            close_code: stream.and_then(|stream| stream.close_code),
            close_reason: stream.and_then(|stream| text(&stream.close_reason)),
            url: masker.text(&response.url),
        }
    }
}

impl MessageView {
    fn of(message: &Message, max_body_bytes: usize, masker: &Masker) -> Self {
        /// A message of this size is shown whole, however little of the body is asked for.
        const ALWAYS_SHOWN: usize = 16 << 10;
        let (limit, text) = (max_body_bytes.max(ALWAYS_SHOWN), json::to_text(&message.data));
        let truncated = text.len() > limit;
        let data = if truncated {
            BodyView::of_request(StoredBody { bytes: text.as_bytes(), is_cut: false }, limit, masker).body
        } else {
            masker.value(message.data.clone())
        };
        let [event, id] = [&message.event, &message.id].map(|text| text.as_deref().map(|text| masker.text(text)));
        Self { message: Message { data, event, id, ..*message }, truncated }
    }
}

/// The map has names in lower case, and a list for a repeated header.
fn header_map(headers: &Headers, masker: &Masker) -> Map<String, Value> {
    let mut map = Map::new();
    for (name, value) in headers {
        let value = Value::from(masker.text(value));
        match map.entry(masker.text(name).to_ascii_lowercase()).or_insert(Value::Null) {
            vacant @ Value::Null => *vacant = value,
            Value::Array(values) => values.push(value),
            first => *first = vec![first.take(), value].into(),
        }
    }
    map
}
