//! Runs users' JavaScript in worker processes, which can be killed.
//!
//! A safe worker is this same binary running QuickJS, and a developer worker is `node`. Both load the API in `js/`
//! and speak [`protocol`]. The daemon does not trust a worker's messages, and no job sees the JavaScript state that
//! another job left behind.

mod answers;
mod cpu_timer;
mod embedded;
mod engine;
mod host;
mod job;
mod messages;
mod outcome;
mod outcome_builder;
mod pool;
mod process;
mod program;
mod protocol;
mod session;
mod socket;
mod stderr;
mod tasks;
mod usage;
mod worker;

pub use embedded::{LICENSES, POSTMAN_CODE_VARIABLE, POSTMAN_MODULE};
pub use engine::{Engine, SyntaxError};
pub use host::*;
pub use job::*;
pub use outcome::*;
pub use protocol::{Assertion, ReplacedBody};
pub use worker::worker_main;
