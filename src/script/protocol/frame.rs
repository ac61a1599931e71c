//! How messages are encoded on a worker's socket.
//!
//! A frame is a big-endian length of four bytes, followed by its content. The content of a worker's frame starts with
//! one byte, its [`FrameKind`].

use serde::Serialize;

use super::from_worker::{Notice, Question};
use crate::error::{Code, Error, Result};
use crate::model::json_text;
use crate::model::limits::JSON_VALUES;

/// A safe worker's heap may grow by this much during a job without asking. The worker is always charged for it.
pub const INCLUDED_HEAP_BYTES: usize = 2 << 20;

/// No heap is this large. The limit keeps a worker's wrong number from overflowing the budget's sums.
const MAX_HEAP_BYTES: usize = usize::MAX >> 16;

/// The first byte of a worker's frame. The worker's own code sets it, so a safe script cannot forge it.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(test, derive(ts_rs::TS), ts(repr(enum)))]
pub enum FrameKind {
    Notice = 0,
    Question = 1,
    Ready = 2,
    OutOfMemory = 3,
    NeedMemory = 4,
    Unconfined = 5,
    Preloaded = 6,
}

/// A frame that the daemon has received.
pub enum Frame {
    Notice(Notice),
    Question(Question),
    /// The worker has started or has finished a job, and waits for the next job.
    Ready,
    /// A safe worker's heap is to grow by this many bytes in all during this job, beyond [`INCLUDED_HEAP_BYTES`].
    /// The worker blocks until it gets an empty frame.
    NeedMemory(usize),
    /// A safe worker that is starting could not apply these restrictions to itself.
    Unconfined(String),
    /// A safe worker has loaded libraries or compiled scripts since its last job, and holds this many bytes more than
    /// when it started.
    Preloaded(usize),
}

impl Frame {
    /// Decodes a frame's content. A worker's report that it ran out of memory becomes an error.
    pub fn parse(frame: &[u8]) -> Result<Self> {
        if frame.len() > JSON_VALUES && json_text::count_values(frame) > JSON_VALUES {
            let message = format!("more than {JSON_VALUES} values cannot leave a script at once");
            return Err(Error::new(Code::TooLarge, message));
        }
        let parsed = match frame.split_first() {
            Some((&kind, json)) if kind == FrameKind::Notice as u8 => serde_json::from_slice(json).map(Self::Notice),
            Some((&kind, json)) if kind == FrameKind::Question as u8 => {
                serde_json::from_slice(json).map(Self::Question)
            }
            Some((&kind, _)) if kind == FrameKind::Ready as u8 => Ok(Self::Ready),
            Some((&kind, _)) if kind == FrameKind::OutOfMemory as u8 => return Err(out_of_memory()),
            Some((&kind, digits)) if kind == FrameKind::NeedMemory as u8 => {
                serde_json::from_slice(digits).map(|bytes: usize| Self::NeedMemory(bytes.min(MAX_HEAP_BYTES)))
            }
            Some((&kind, digits)) if kind == FrameKind::Preloaded as u8 => {
                serde_json::from_slice(digits).map(|bytes: usize| Self::Preloaded(bytes.min(MAX_HEAP_BYTES)))
            }
            Some((&kind, text)) if kind == FrameKind::Unconfined as u8 => {
                Ok(Self::Unconfined(String::from_utf8_lossy(text).into_owned()))
            }
            _ => Err(serde::de::Error::custom("unknown kind of message")),
        };
        parsed.map_err(|error| Error::new(Code::Script, format!("a value cannot leave the script: {error}")))
    }
}

fn out_of_memory() -> Error {
    Error::new(Code::TooLarge, "the script ran out of memory")
        .hint("hold less at once, or raise BRUNO_SCRIPT_MEMORY_MB; a parsed JSON body takes about nine times its size")
}

pub fn to_json(message: &impl Serialize) -> Vec<u8> {
    // Serialising fails only for a map whose keys are not strings, and no message holds one.
    serde_json::to_vec(message).unwrap_or_default()
}
