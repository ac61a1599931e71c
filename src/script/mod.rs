//! Runs users' JavaScript in worker processes, which can be killed.
//!
//! A safe worker is this same binary around QuickJS; a developer worker is `node`. Both load the API
//! in `js/` and speak [`protocol`]. The daemon trusts nothing that a worker says, and nothing that
//! one job leaves in JavaScript is seen by another.

mod answers;
mod embedded;
mod host;
mod job;
mod pool;
mod process;
mod protocol;
mod record;
mod session;
mod tasks;
mod views;
mod worker;

use std::time::Duration;

pub use embedded::LICENSES;
pub use host::*;
pub use job::*;
use pool::Pool;
use process::Program;
use protocol::{Answer, Frame, Notice, to_json};
use record::Record;
use session::{Ending, Session};
use tokio::sync::Semaphore;
pub use worker::worker_main;

use crate::config::{Config, Sandbox};
use crate::error::{Code, Error, Result};
use crate::model::limits;

/// A job that waits keeps its worker, so the pools alone do not bound the number of processes.
const JOBS_PER_RUN: usize = 2;
const FEWEST_JOBS: usize = 256;

/// The pools of workers. None is started before a script needs it.
pub struct Engine {
    safe: Pool,
    developer: Option<Pool>,
    jobs: Semaphore,
    compute_limit: Duration,
}

impl Engine {
    pub fn new(config: &Config) -> Result<Self> {
        let node = (config.sandbox == Sandbox::Developer).then(|| Program::node(config)).transpose()?;
        let most_jobs =
            config.max_concurrent_runs.saturating_mul(JOBS_PER_RUN).clamp(FEWEST_JOBS, Semaphore::MAX_PERMITS);
        Ok(Self {
            safe: Pool::new(Program::safe(config)),
            developer: node.map(Pool::new),
            jobs: Semaphore::new(most_jobs),
            compute_limit: config.script_timeout,
        })
    }

    /// Dropping the future kills the worker that is at the job.
    pub async fn run(&self, job: Job<'_>, host: &dyn Host) -> Outcome {
        let mut record = Record::new(&job);
        let ending = tokio::time::timeout_at(job.deadline, self.attend(&job, host, &mut record)).await;
        record.finish(ending.unwrap_or_else(|_| Err(out_of_time())))
    }

    /// Calls a function given to `req.onFail`, in the context that its script left.
    pub async fn handle_failure(&self, handler: FailHandler, error: &Error, job: Job<'_>, host: &dyn Host) -> Outcome {
        let (FailHandler(mut worker), mut record) = (handler, Record::new(&job));
        let opening = to_json(&Answer::Ok { ok: Some(error) });
        let session = Session::new(self, &job, host, &mut record).run(&mut worker, opening, None);
        let ending = tokio::time::timeout_at(job.deadline, session).await.unwrap_or_else(|_| Err(out_of_time()));
        record.finish(ending.map(|_| None))
    }

    async fn attend(&self, job: &Job<'_>, host: &dyn Host, record: &mut Record<'_>) -> Result<Option<FailHandler>> {
        if let Work::Scripts { sources, .. } = job.work {
            for source in sources {
                check_size(source.code).map_err(|error| error.in_file(source.file).at_line(source.line))?;
            }
        }
        let pool = self.developer.as_ref().unwrap_or(&self.safe);
        let (mut worker, turn) = pool.take().await?;
        // Waiting for a place could last for ever, where those who hold them wait for this job.
        let Ok(_place) = self.jobs.try_acquire() else {
            pool.put_back(worker);
            let error = Error::new(Code::Busy, "too many scripts are running or waiting at once");
            return Err(error.hint("try again shortly, or raise BRUNO_MAX_CONCURRENT_RUNS"));
        };
        match Session::new(self, job, host, record).run(&mut worker, views::job(job), turn).await? {
            Ending::Done => pool.put_back(worker),
            Ending::AwaitsFailure => return Ok(Some(FailHandler(worker))),
        }
        Ok(None)
    }

    /// The first syntax error in `code`, with its line counted from 1. Nothing is run.
    pub async fn syntax_error(&self, code: &str) -> Option<(u32, String)> {
        if let Err(error) = check_size(code) {
            return Some((1, error.message));
        }
        let (mut worker, _turn) = self.safe.take().await.ok()?;
        let mut found = None;
        let check = async {
            worker.send(&views::syntax_job(code)).await?;
            while let Frame::Notice(Notice::Fail(failure)) = worker.receive().await? {
                found = Some((failure.at.map_or(1, |at| at.line_in(code)), failure.message));
            }
            Ok::<_, Error>(())
        };
        if let Ok(Ok(())) = tokio::time::timeout(self.compute_limit, check).await {
            self.safe.put_back(worker);
        }
        found
    }
}

fn out_of_time() -> Error {
    Error::new(Code::Timeout, "the request ran out of time while a script was running or waiting")
        .hint("shorten the script's waits, or raise BRUNO_REQUEST_TIMEOUT_MS")
}

fn check_size(code: &str) -> Result<()> {
    if code.len() <= limits::SCRIPT_BYTES {
        return Ok(());
    }
    Err(Error::new(Code::TooLarge, format!("the script is larger than {} MiB", limits::SCRIPT_BYTES >> 20))
        .hint("move code or data into files of the collection, and require them"))
}
