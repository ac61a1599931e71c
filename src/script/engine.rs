//! Gives each job a worker, and ends the job at its request's deadline.

use std::collections::HashMap;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};

use super::cpu_timer::CpuTimer;
use super::host::Host;
use super::job::{Job, JobKind};
use super::messages;
use super::outcome::{FailHandler, Outcome};
use super::outcome_builder::OutcomeBuilder;
use super::pool::Pool;
use super::process::Worker;
use super::program::Program;
use super::protocol::{Answer, Frame, Notice, to_json};
use super::session::{Ending, WorkerSession};
use crate::budget::{Account, Budget};
use crate::config::{Config, Sandbox};
use crate::error::{Code, Error, Result};
use crate::model::limits;

const JOBS_PER_RUN: usize = 2;
const MIN_JOB_LIMIT: usize = 256;

/// Runs scripts on pools of workers. No worker is started before a script needs it.
pub struct Engine {
    safe: Pool,
    developer: Option<Pool>,
    /// Limits the jobs that run or wait at once. The pools do not, because a job keeps its worker while it waits.
    job_slots: Semaphore,
    script_timeout: Duration,
    request_timeout: Duration,
    budget: Budget,
}

/// The first syntax error in a script.
pub struct SyntaxError {
    /// The line within the script, counted from 1.
    pub line: u32,
    pub message: String,
}

impl Engine {
    /// `process_variables` become the environment of the developer sandbox.
    pub fn new(config: &Config, process_variables: &HashMap<String, String>, budget: &Budget) -> Result<Self> {
        let developer = match config.sandbox {
            Sandbox::Developer => Some(Pool::new(Program::node(process_variables.clone())?, budget)),
            Sandbox::Safe => None,
        };
        let job_limit = config.max_concurrent_runs.saturating_mul(JOBS_PER_RUN);
        Ok(Self {
            safe: Pool::new(Program::safe(config), budget),
            developer,
            job_slots: Semaphore::new(job_limit.clamp(MIN_JOB_LIMIT, Semaphore::MAX_PERMITS)),
            script_timeout: config.script_timeout,
            request_timeout: config.request_timeout,
            budget: budget.clone(),
        })
    }

    /// Runs one job. Dropping the future kills the job's worker.
    pub async fn run(&self, job: Job<'_>, host: &dyn Host) -> Outcome {
        let mut outcome = OutcomeBuilder::new(&job);
        let ending = until(job.deadline, host.memory(), self.run_on_worker(&job, host, &mut outcome)).await;
        outcome.finish(ending)
    }

    /// Calls the function that a script gave to `req.onFail`, in the context that the script left.
    pub async fn handle_failure(&self, handler: FailHandler, error: &Error, job: Job<'_>, host: &dyn Host) -> Outcome {
        let FailHandler(mut worker) = handler;
        let mut outcome = OutcomeBuilder::new(&job);
        let message = to_json(&Answer::Failure(error.into()));
        let session = WorkerSession::new(&job, host, &mut outcome, &mut worker, None, self.script_timeout);
        let ending = until(job.deadline, host.memory(), session.run(message)).await;
        outcome.finish(ending.map(|_| None))
    }

    /// Compiles `code` without running it. An `Err` means that the check itself failed, so nothing is known.
    pub async fn syntax_error(&self, code: &str) -> Result<Option<SyntaxError>> {
        if let Err(error) = check_size(code) {
            return Ok(Some(SyntaxError { line: 1, message: error.message }));
        }
        let account = self.budget.open_account();
        until(Instant::now() + self.request_timeout, &account, async {
            // The start permit is dropped at once, because the worker may have to wait for memory.
            let (mut worker, _) = self.safe.take(&account).await?;
            let found = check_syntax(&mut worker, code, self.script_timeout).await?;
            self.safe.put_back(worker);
            Ok(found)
        })
        .await
    }

    async fn run_on_worker(
        &self,
        job: &Job<'_>,
        host: &dyn Host,
        outcome: &mut OutcomeBuilder<'_>,
    ) -> Result<Option<FailHandler>> {
        if let JobKind::Scripts { sources, .. } = job.kind {
            for source in sources {
                check_size(source.code).map_err(|error| error.in_file(source.file).at_line(source.line))?;
            }
        }
        let pool = self.developer.as_ref().unwrap_or(&self.safe);
        let (mut worker, permit) = pool.take(host.memory()).await?;
        // Waiting for a slot could deadlock, because the jobs that hold the slots may be waiting for this job.
        let Ok(_slot) = self.job_slots.try_acquire() else {
            pool.put_back(worker);
            let error = Error::new(Code::Busy, "too many scripts are running or waiting at once");
            return Err(error.hint("try again shortly, or raise BRUNO_MAX_CONCURRENT_RUNS"));
        };
        let session = WorkerSession::new(job, host, outcome, &mut worker, permit, self.script_timeout);
        match session.run(messages::job(job)).await? {
            Ending::Done => {
                pool.put_back(worker);
                Ok(None)
            }
            Ending::AwaitsFailure => Ok(Some(FailHandler(worker))),
        }
    }
}

async fn check_syntax(worker: &mut Worker, code: &str, script_timeout: Duration) -> Result<Option<SyntaxError>> {
    let mut timer = CpuTimer::start(worker.pid(), script_timeout);
    worker.start_job(&messages::syntax_check(code)).await?;
    let mut found = None;
    loop {
        timer.check()?;
        let Ok(frame) = timeout_at(timer.next_check(), worker.receive()).await else { continue };
        match frame? {
            Frame::Ready => return Ok(found),
            Frame::Notice(Notice::Fail(failure)) => {
                let line = failure.at.map_or(1, |at| at.line_in(code));
                found = Some(SyntaxError { line, message: failure.message });
            }
            Frame::NeedMemory(heap_growth) => {
                let bytes = worker.idle_bytes() + heap_growth;
                worker.memory.resize(bytes).await;
                worker.send(b"").await?;
            }
            Frame::Preloaded(bytes) => {
                worker.charge_preloaded(bytes);
                timer.restart();
            }
            _ => return Err(Error::new(Code::Internal, "the worker sent an unexpected message during a syntax check")),
        }
    }
}

/// Runs `work` until the request's deadline, and then says whether it was waiting for memory.
async fn until<T>(deadline: Instant, account: &Account, work: impl Future<Output = Result<T>>) -> Result<T> {
    // The work is pinned here so that it still holds its place in the budget's queue when the error is chosen.
    let mut work = std::pin::pin!(work);
    match timeout_at(deadline, &mut work).await {
        Ok(result) => result,
        Err(_) => Err(account.busy_error().unwrap_or_else(request_timed_out)),
    }
}

fn request_timed_out() -> Error {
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
