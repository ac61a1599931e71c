//! Evaluates a plain path into `res`, as JavaScript would.

use std::borrow::Cow;
use std::sync::OnceLock;

use serde_json::{Map, Value};

use crate::model::{Response, json};
use crate::protocol::http::body_text;
use crate::run::off_the_runtime;
use crate::script::{ReplacedBody, ResponseView};
use crate::variables::{Step, steps};

/// What every object has without holding it.
const BUILT_IN: [&str; 7] =
    ["constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable", "toLocaleString", "toString", "valueOf"];

/// A response, as assertions and scripts see it.
pub struct Received {
    pub response: Response,
    pub replaced_body: Option<ReplacedBody>,
    /// Where the bytes of the body are not its text as they stand.
    decoded: Option<String>,
    parses_json: bool,
    body: OnceLock<Option<Value>>,
}

impl Received {
    pub fn new(response: Response, parses_json: bool) -> Self {
        let decoded = match body_text(&response).0 {
            Cow::Borrowed(text) if text.len() == response.body.len() => None,
            text => Some(text.into_owned()),
        };
        Self { response, replaced_body: None, decoded, parses_json, body: OnceLock::new() }
    }

    pub fn text(&self) -> &str {
        self.decoded.as_deref().unwrap_or_else(|| str::from_utf8(&self.response.body).unwrap_or_default())
    }

    pub fn view(&self) -> ResponseView<'_> {
        ResponseView { response: &self.response, text: self.text(), replaced_body: self.replaced_body.as_ref() }
    }

    /// The value, or `Some(None)` for `undefined`. `None` where only JavaScript can tell.
    pub(super) fn evaluate(&self, expression: &str) -> Option<Option<Value>> {
        let steps = steps(expression.trim()).filter(|steps| steps.iter().all(is_plain))?;
        let [Step::Word("res"), property, rest @ ..] = steps.as_slice() else { return None };
        let mut value = match property.key() {
            "status" => Cow::Owned(self.response.status.into()),
            "statusText" => Cow::Owned(self.response.status_text.as_str().into()),
            "responseTime" => Cow::Owned((self.response.duration_ms.round() as u64).into()),
            "headers" => Cow::Owned(self.headers().into()),
            "body" => Cow::Borrowed(self.body()?),
            _ => return None,
        };
        for (taken, step) in rest.iter().enumerate() {
            let is_absent = match &*value {
                Value::Object(_) => !BUILT_IN.contains(&step.key()) && !step.key().starts_with("__"),
                Value::Array(_) => step.index().is_some(),
                _ => false,
            };
            let inner = match value {
                Cow::Borrowed(value) => step.take(value),
                Cow::Owned(value) => step.take(&value).map(|inner| Cow::Owned(inner.into_owned())),
            };
            // A step into `undefined` throws, which JavaScript puts into words.
            let Some(inner) = inner else { return (is_absent && taken + 1 == rest.len()).then_some(None) };
            value = inner;
        }
        let mut value = value.into_owned();
        json::respell_numbers(&mut value);
        Some(Some(value))
    }

    /// `None` for what looks like JSON and does not parse here, as JavaScript's parser takes a little more.
    fn body(&self) -> Option<&Value> {
        let parse = || {
            let text = self.text();
            match off_the_runtime(text.len(), || self.parses_json.then(|| serde_json::from_str(text))) {
                Some(Ok(value)) => Some(value),
                Some(Err(_)) if text.trim_start().starts_with(['{', '[', '"']) => None,
                _ => Some(text.into()),
            }
        };
        match &self.replaced_body {
            Some(replaced) => replaced.undefined_at.is_empty().then_some(&replaced.value),
            None => self.body.get_or_init(parse).as_ref(),
        }
    }

    fn headers(&self) -> Map<String, Value> {
        let mut headers = Map::new();
        for (name, value) in &self.response.headers {
            match headers.get_mut(name) {
                Some(Value::Array(cookies)) => cookies.push(value.as_str().into()),
                Some(Value::String(joined)) => *joined = format!("{joined}, {value}"),
                _ => {
                    let first = if name == "set-cookie" { vec![value.as_str()].into() } else { value.as_str().into() };
                    headers.insert(name.clone(), first);
                }
            }
        }
        headers
    }
}

/// Whether JavaScript reads the step as the same key.
fn is_plain(step: &Step<'_>) -> bool {
    match *step {
        Step::Word(word) => {
            word.starts_with(|first: char| !first.is_ascii_digit())
                && word.chars().all(|each| each.is_ascii_alphanumeric() || each == '_' || each == '$')
        }
        Step::Bracketed(_) => step.index().is_some(),
        Step::Quoted(key) => !key.contains(['\\', '\n', '\r']),
    }
}
