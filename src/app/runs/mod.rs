//! The operations on runs: start, wait, cancel and read them, and look at a request without running it.

mod execution;
mod handle;
mod launch;
mod recorder;
mod results_memory;
mod service;
mod symbols;

pub use self::handle::RunHandle;
pub use self::launch::{Launch, Listener, is_run_id};
pub use self::service::Runs;
