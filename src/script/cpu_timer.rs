//! Enforces `BRUNO_SCRIPT_TIMEOUT_MS`, which limits the CPU time of one job.

use std::time::Duration;

use rustix::process::Pid;
use tokio::time::Instant;

use super::usage;
use crate::error::{Code, Error, Result};

const MIN_CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// Counts the CPU time that a job uses, so waiting for a core, a timer, a response or memory is never charged.
pub struct CpuTimer {
    worker: Pid,
    limit: Duration,
    /// The CPU time that the worker had used before the job.
    worker_start: Duration,
    /// The CPU time that the daemon has spent on the job's messages.
    daemon_time: Duration,
    next_check: Instant,
}

impl CpuTimer {
    pub fn start(worker: Pid, limit: Duration) -> Self {
        let worker_start = usage::cpu_time(worker.as_raw_pid()).unwrap_or_default();
        Self { worker, limit, worker_start, daemon_time: Duration::ZERO, next_check: Instant::now() + limit }
    }

    /// Leaves out the time so far, which the worker spent before it began the job.
    pub fn restart(&mut self) {
        *self = Self::start(self.worker, self.limit);
    }

    /// Returns the earliest time at which a job that computes on one core can reach its limit.
    pub fn next_check(&self) -> Instant {
        self.next_check
    }

    /// Fails if the job has reached its limit. It does nothing before [`Self::next_check`].
    pub fn check(&mut self) -> Result<()> {
        let now = Instant::now();
        if now < self.next_check {
            return Ok(());
        }
        let worker_time = usage::cpu_time(self.worker.as_raw_pid()).unwrap_or_default();
        let used = worker_time.saturating_sub(self.worker_start) + self.daemon_time;
        if used >= self.limit {
            let message = format!("the script computed for more than {} ms", self.limit.as_millis());
            let hint = "look for an endless loop, or raise BRUNO_SCRIPT_TIMEOUT_MS";
            return Err(Error::new(Code::Timeout, message).hint(hint));
        }
        self.next_check = now + (self.limit - used).max(MIN_CHECK_INTERVAL);
        Ok(())
    }

    /// Charges the job for work that the daemon does on its behalf, such as filling a large template.
    pub fn charge<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = usage::thread_cpu_time().unwrap_or_default();
        let result = work();
        self.daemon_time += usage::thread_cpu_time().unwrap_or_default().saturating_sub(start);
        result
    }
}
