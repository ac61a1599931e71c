//! The record of a run: plain, serialisable data that grows as the run's requests end.

mod record;
mod result;
mod summary;

pub use self::record::{Detail, RunEnd, RunInfo, RunRecord, RunUpdate, Subject, ViewOptions};
pub use self::result::{RequestLine, RequestResult, Status, StopCause};
pub use self::summary::Summary;
