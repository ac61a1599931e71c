//! What a worker says to the daemon. `js/src/protocol.ts` is the other side.
//!
//! A frame is its length in four bytes, then its content. A worker's frame begins with its [`Kind`].
//! The daemon speaks only when the worker is listening: it sends a job, and answers questions.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::ReplacedBody;
use crate::error::{Code, Error, Result};
use crate::model::limits::JSON_VALUES;
use crate::model::{Draft, Headers, LogLine, json_text};
use crate::net::Cookie;
use crate::variables::Layer;

/// Set by the worker's own code, where no script can forge it.
#[derive(Clone, Copy)]
pub enum Kind {
    Notice = 0,
    Question = 1,
    Ready = 2,
    OutOfMemory = 3,
}

pub enum Frame {
    Notice(Notice),
    Question(Question),
    /// The job has ended, and the worker will take another.
    Ready,
    OutOfMemory,
}

impl Frame {
    pub fn parse(frame: &[u8]) -> Result<Self> {
        if frame.len() > JSON_VALUES && json_text::count_values(frame) > JSON_VALUES {
            return Err(Error::new(
                Code::TooLarge,
                format!("more than {JSON_VALUES} values cannot leave a script at once"),
            ));
        }
        let parsed = match frame.split_first() {
            Some((&kind, json)) if kind == Kind::Notice as u8 => serde_json::from_slice(json).map(Self::Notice),
            Some((&kind, json)) if kind == Kind::Question as u8 => serde_json::from_slice(json).map(Self::Question),
            Some((&kind, _)) if kind == Kind::Ready as u8 => Ok(Self::Ready),
            Some((&kind, _)) if kind == Kind::OutOfMemory as u8 => Ok(Self::OutOfMemory),
            _ => Err(serde::de::Error::custom("unknown kind of message")),
        };
        parsed.map_err(|error| Error::new(Code::Script, format!("a value cannot leave the script: {error}")))
    }
}

/// A message that gets no answer.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Notice {
    Set {
        layer: Layer,
        name: String,
        value: Value,
    },
    Delete {
        layer: Layer,
        name: String,
    },
    Clear(Layer),
    ResetCredential(String),
    ClearCookies,
    Start {
        id: u64,
        task: Task,
    },
    Skip,
    Stop,
    Next(Option<String>),
    /// The job's script of this index begins.
    Enter(usize),
    Test {
        description: String,
        failure: Option<Failure>,
    },
    Log(LogLine),
    Warn(String),
    ParsedBody,
    ParsedRequestBody,
    Evaluated(Evaluated),
    Request(Box<Draft>),
    Body(ReplacedBody),
    Fail(Failure),
    /// Milliseconds that a Node worker spent waiting by itself.
    Idled(u32),
}

/// A message on which the worker blocks.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Question {
    /// Until a task settles, or for so many milliseconds.
    Wait(Option<u32>),
    /// The phase is over, but for a function given to `req.onFail`. Answered only if no response comes.
    Failure,
    Get {
        layer: Layer,
        name: String,
    },
    Has {
        layer: Layer,
        name: String,
    },
    All(Layer),
    Visible(String),
    ProcessEnv(String),
    Interpolate(Value),
    Cookies(String),
    SetCookie {
        url: String,
        cookie: Cookie,
    },
    RemoveCookies {
        url: String,
        name: Option<String>,
    },
    Module(String),
    Request,
    BodyBytes,
    Assertions,
    Transcript,
    // These two are answered with bare text.
    BodyText,
    Library(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Task {
    Fetch(FetchTask),
    RunRequest(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FetchTask {
    pub method: String,
    pub url: String,
    pub headers: Headers,
    pub body: Option<Payload>,
    pub timeout_ms: Option<u64>,
    pub max_redirects: Option<u64>,
    /// Whether the script wants the response's bytes, not its text.
    pub binary: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Payload {
    Text(String),
    Base64(String),
}

impl Payload {
    pub fn into_bytes(self) -> Result<Bytes> {
        match self {
            Self::Text(text) => Ok(text.into()),
            Self::Base64(text) => from_base64(&text).map(Bytes::from),
        }
    }
}

#[derive(Deserialize)]
pub struct Failure {
    pub message: String,
    pub at: Option<Location>,
    /// Like `actual`, JSON inside text, so that one nested too deep loses only itself.
    pub expected: Option<String>,
    pub actual: Option<String>,
}

impl Failure {
    pub fn size(&self) -> usize {
        [&self.expected, &self.actual].into_iter().flatten().chain([&self.message]).map(String::len).sum()
    }
}

/// A line of the job's script of that index.
#[derive(Clone, Copy, Deserialize)]
pub struct Location {
    pub source: usize,
    line: u32,
}

impl Location {
    /// A bracket left open is found only after the last line.
    pub fn line_in(self, code: &str) -> u32 {
        let last = u32::try_from(code.trim_end().lines().count()).unwrap_or(u32::MAX);
        self.line.min(last).max(1)
    }
}

#[derive(Deserialize)]
pub struct Evaluated {
    #[serde(default, with = "serde_with::rust::double_option")]
    pub ok: Option<Option<Value>>,
    pub error: Option<Failure>,
}

/// What a question or a task gives. An `Ok` with nothing in it is `undefined`.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer<T> {
    Ok {
        #[serde(skip_serializing_if = "Option::is_none")]
        ok: Option<T>,
    },
    Err {
        error: Error,
    },
}

impl<T> From<Result<Option<T>>> for Answer<T> {
    fn from(result: Result<Option<T>>) -> Self {
        result.map_or_else(|error| Self::Err { error }, |ok| Self::Ok { ok })
    }
}

pub fn to_json(value: &impl Serialize) -> Vec<u8> {
    // Only a map whose keys are not text can fail, and no message holds one.
    serde_json::to_vec(value).unwrap_or_default()
}

/// Bytes cross the boundary in base64.
pub fn from_base64(text: &str) -> Result<Vec<u8>> {
    BASE64_STANDARD.decode(text).map_err(|error| Error::new(Code::Script, error.to_string()))
}
