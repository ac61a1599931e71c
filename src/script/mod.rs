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
use protocol::{Frame, Notice};
use record::Record;
use session::Session;
pub use worker::worker_main;

use crate::config::{Config, Sandbox};
use crate::error::{Code, Error, Result};
use crate::model::limits;

/// The pools of workers. None is started before a script needs it.
pub struct Engine {
    safe: Pool,
    developer: Option<Pool>,
    compute_limit: Duration,
}

impl Engine {
    pub fn new(config: &Config) -> Result<Self> {
        let node = (config.sandbox == Sandbox::Developer).then(|| Program::node(config)).transpose()?;
        Ok(Self {
            safe: Pool::new(Program::safe(config)),
            developer: node.map(Pool::new),
            compute_limit: config.script_timeout,
        })
    }

    /// Dropping the future kills the worker that is at the job.
    pub async fn run(&self, job: Job<'_>, host: &dyn Host) -> Outcome {
        let mut record = Record::new(&job);
        let ending = tokio::time::timeout_at(job.deadline, self.attend(&job, host, &mut record)).await;
        record.finish(ending.unwrap_or_else(|_| {
            Err(Error::new(Code::Timeout, "the request ran out of time while a script was running or waiting")
                .hint("shorten the script's waits, or raise BRUNO_REQUEST_TIMEOUT_MS"))
        }))
    }

    async fn attend(&self, job: &Job<'_>, host: &dyn Host, record: &mut Record<'_>) -> Result<()> {
        if let Work::Scripts { sources, .. } = job.work {
            for source in sources {
                check_size(source.code).map_err(|error| error.in_file(source.file).at_line(source.line))?;
            }
        }
        let pool = self.developer.as_ref().unwrap_or(&self.safe);
        let (mut worker, mut turn) = pool.take().await?;
        Session::new(job, host, record, self.compute_limit).run(&mut worker, &mut turn).await?;
        pool.put_back(worker);
        Ok(())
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

fn check_size(code: &str) -> Result<()> {
    if code.len() <= limits::SCRIPT_BYTES {
        return Ok(());
    }
    Err(Error::new(Code::TooLarge, format!("the script is larger than {} MiB", limits::SCRIPT_BYTES >> 20))
        .hint("move code or data into files of the collection, and require them"))
}
