//! What outlives a call: contexts and run records.
//!
//! Both are plain data, and each changes only by applying a typed change. A [`Store`] keeps them. Nothing here is
//! masked: a reader must show them through `run`'s views.

mod context;
mod memory;
mod retention;
mod run;
mod store;
mod valkey;

pub use self::context::{Change, ChangedName, Context, EnvironmentKey, Remembered, put_last};
pub use self::memory::MemoryStore;
pub use self::run::{
    Detail, RequestLine, RequestResult, RunEnd, RunInfo, RunRecord, RunUpdate, Status, StopCause, Subject, Summary,
    ViewOptions,
};
pub use self::store::{CallKey, Key, Store, StoreLock};
pub use self::valkey::ValkeyStore;
