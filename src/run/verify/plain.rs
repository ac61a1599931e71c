//! Evaluates a plain path into `res`, as JavaScript would.

use std::borrow::Cow;
use std::sync::OnceLock;

use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use crate::model::{Response, json, json_text};
use crate::protocol::http::body_text;
use crate::run::off_the_runtime;
use crate::script::{ReplacedBody, ResponseView};
use crate::variables::{Step, steps};

/// What every object has without holding it.
const BUILT_IN: [&str; 7] =
    ["constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable", "toLocaleString", "toString", "valueOf"];

/// Larger lists and objects are left as text.
const MOST_PARSED: usize = 100_000;

/// What a path leads to.
pub enum Plain {
    /// `None` is `undefined`.
    Parsed(Option<Value>),
    LargeList {
        length: usize,
    },
    LargeObject,
}

/// A response, as assertions and scripts see it.
pub struct Received {
    pub response: Response,
    pub replaced_body: Option<ReplacedBody>,
    /// Where the bytes of the body are not its text as they stand.
    decoded: Option<String>,
    parses_json: bool,
    is_json: OnceLock<bool>,
}

impl Received {
    pub fn new(response: Response, parses_json: bool) -> Self {
        let decoded = match body_text(&response).0 {
            Cow::Borrowed(text) if text.len() == response.body.len() => None,
            text => Some(text.into_owned()),
        };
        Self { response, replaced_body: None, decoded, parses_json, is_json: OnceLock::new() }
    }

    pub fn text(&self) -> &str {
        self.decoded.as_deref().unwrap_or_else(|| str::from_utf8(&self.response.body).unwrap_or_default())
    }

    pub fn view(&self) -> ResponseView<'_> {
        ResponseView { response: &self.response, text: self.text(), replaced_body: self.replaced_body.as_ref() }
    }

    /// `None` where only JavaScript can tell.
    pub(super) fn evaluate(&self, expression: &str) -> Option<Plain> {
        let steps = steps(expression.trim()).filter(|steps| steps.iter().all(is_plain))?;
        let [Step::Word("res"), property, rest @ ..] = steps.as_slice() else { return None };
        let json: Cow<'_, str> = match property.key() {
            "status" => self.response.status.to_string().into(),
            "statusText" => Value::from(self.response.status_text.as_str()).to_string().into(),
            "responseTime" => self.response.duration_ms.round().to_string().into(),
            "headers" => Value::from(self.headers()).to_string().into(),
            "body" => off_the_runtime(self.response.body.len(), || self.body())?,
            _ => return None,
        };
        off_the_runtime(json.len(), || follow(&json, rest))
    }

    /// As JSON text. `None` where a script has put `undefined` into it.
    fn body(&self) -> Option<Cow<'_, str>> {
        if let Some(replaced) = &self.replaced_body {
            return replaced.undefined_at.is_empty().then(|| replaced.value.to_string().into());
        }
        let text = self.text();
        let is_json = self.is_json.get_or_init(|| self.parses_json && serde_json::from_str::<IgnoredAny>(text).is_ok());
        Some(if *is_json { text.trim().into() } else { Value::from(text).to_string().into() })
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

/// Narrows the text step by step and parses only where the path ends, so a large body takes no further memory.
fn follow(mut json: &str, steps: &[Step<'_>]) -> Option<Plain> {
    for (taken, step) in steps.iter().enumerate() {
        let (key, is_last) = (step.key(), taken + 1 == steps.len());
        let Some(members) = json_text::members(json, Some(key), step.index()) else {
            let text: String = serde_json::from_str(json).ok().filter(|_| is_last && key == "length")?;
            return Some(Plain::Parsed(Some(text.encode_utf16().count().into())));
        };
        let Some(member) = members.sought else {
            let value = match json.starts_with('[') {
                true if key == "length" => Some(members.count.into()),
                true if step.index().is_some() => None,
                false if !BUILT_IN.contains(&key) && !key.starts_with("__") => None,
                _ => return None,
            };
            // A step into `undefined` throws, which JavaScript puts into words.
            return is_last.then_some(Plain::Parsed(value));
        };
        json = member;
    }
    if json.len() > MOST_PARSED && json_text::count_values(json.as_bytes()) > MOST_PARSED {
        let length = json_text::members(json, None, None)?.count;
        return Some(if json.starts_with('[') { Plain::LargeList { length } } else { Plain::LargeObject });
    }
    let mut value = serde_json::from_str(json).ok()?;
    json::respell_numbers(&mut value);
    Some(Plain::Parsed(Some(value)))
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
