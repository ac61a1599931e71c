//! The size limit of a reply, and the trait through which a result is cut to it.

use serde::Serialize;
use serde_json::Value;

use crate::app::Status;
use crate::error::{Code, Error, Result};

/// How many bytes of compact JSON a reply should have at most.
#[derive(Clone, Copy)]
pub struct Limit {
    pub(super) bytes: usize,
}

/// With this limit nothing is cut, and a list is one page unless the caller asks for less. No setting reaches it.
pub const UNLIMITED_BYTES: usize = usize::MAX / 16;

/// This much of a reply is kept free for the counts and notes around what was cut.
pub const FRAME_BYTES: usize = 256;

/// A result that a tool's handler can return.
pub trait Reply: Send + 'static {
    /// Writes the result as JSON, leaving out what does not fit and saying so. This may take a while.
    fn into_json(self, limit: Limit) -> Result<Value>;

    /// Returns true if writing the result is quicker than handing it to another thread.
    fn is_small(&self) -> bool {
        false
    }
}

/// A result that is never cut, because a part of it would be of no use.
pub struct Whole<T>(pub T);

impl<T: Serialize + Send + 'static> Reply for Whole<T> {
    fn into_json(self, _: Limit) -> Result<Value> {
        to_value(self.0)
    }
}

impl Reply for Value {
    fn into_json(self, _: Limit) -> Result<Value> {
        Ok(self)
    }

    fn is_small(&self) -> bool {
        true
    }
}

/// The status names this limit beside those of the application.
impl Reply for Status {
    fn into_json(self, limit: Limit) -> Result<Value> {
        let mut status = to_value(self)?;
        status["limits"]["max_reply_bytes"] = limit.bytes.into();
        Ok(status)
    }

    fn is_small(&self) -> bool {
        true
    }
}

pub fn to_value(result: impl Serialize) -> Result<Value> {
    serde_json::to_value(result)
        .map_err(|cause| Error::new(Code::Internal, format!("the result cannot be written as JSON: {cause}")))
}

/// Returns the length of `value` as compact JSON.
pub fn size_of(value: &Value) -> usize {
    value.to_string().len()
}

/// Keeps the texts that fit in `room` bytes, and returns how many were left out.
pub fn cut_list(texts: &mut Vec<String>, room: usize) -> usize {
    let mut size = 0;
    let overflows = |text: &String| {
        size += size_of(&text.as_str().into()) + ",".len();
        size > room
    };
    let kept = texts.iter().position(overflows).unwrap_or(texts.len());
    texts.drain(kept..).count()
}

/// Returns the longest start of `text` that takes at most `room` bytes once it is escaped as JSON.
pub fn fitting_prefix(text: &str, room: usize) -> &str {
    let mut size = 0;
    let overflows = |letter: char| {
        size += match letter {
            '"' | '\\' | '\n' | '\r' | '\t' => 2,
            ..' ' => "\\u0000".len(),
            _ => letter.len_utf8(),
        };
        size > room
    };
    &text[..text.find(overflows).unwrap_or(text.len())]
}
