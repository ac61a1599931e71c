//! The conversation with a worker over one job, and the clock on its computing.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::pool::Turn;
use super::process::Worker;
use super::protocol::{Frame, Notice, Question};
use super::record::Record;
use super::tasks::Tasks;
use super::{Engine, Host, Job, answers};
use crate::error::{Code, Error, Result};

/// After this long, a job no longer makes others wait.
const QUICK: Duration = Duration::from_millis(100);

pub enum Ending {
    Done,
    /// The worker waits to hear that its request failed.
    AwaitsFailure,
}

pub struct Session<'a, 'r> {
    engine: &'a Engine,
    job: &'a Job<'a>,
    host: &'a dyn Host,
    record: &'a mut Record<'r>,
    tasks: Tasks<'a>,
    /// Moves on by the length of every wait.
    compute_deadline: Instant,
}

impl<'a, 'r> Session<'a, 'r> {
    pub fn new(engine: &'a Engine, job: &'a Job<'a>, host: &'a dyn Host, record: &'a mut Record<'r>) -> Self {
        let compute_deadline = Instant::now() + engine.compute_limit;
        Self { engine, job, host, record, tasks: Tasks::new(host), compute_deadline }
    }

    /// `opening` is what the worker waits for. After an error, the worker is fit only to be killed.
    pub async fn run(mut self, worker: &mut Worker, opening: Vec<u8>, mut turn: Turn<'_>) -> Result<Ending> {
        let turn_ends = Instant::now() + QUICK;
        worker.send(&opening).await?;
        drop(opening);
        loop {
            let alarm = if turn.is_some() { turn_ends.min(self.compute_deadline) } else { self.compute_deadline };
            tokio::select! {
                frame = worker.receive() => match frame? {
                    Frame::Ready => return Ok(Ending::Done),
                    Frame::Question(Question::Failure) => return Ok(Ending::AwaitsFailure),
                    Frame::OutOfMemory => return Err(out_of_memory()),
                    Frame::Notice(notice) => self.heed(notice)?,
                    Frame::Question(Question::Wait(ms)) => {
                        turn = None;
                        worker.send(&self.wait(ms).await).await?;
                    }
                    Frame::Question(question) => {
                        worker.send(&answers::answer(question, self.job, self.host, self.record)).await?;
                    }
                },
                () = self.tasks.settle_one() => {}
                () = sleep_until(alarm) => {}
            }
            let now = Instant::now();
            if now >= self.compute_deadline {
                return Err(self.out_of_time());
            }
            turn.take_if(|_| now >= turn_ends);
        }
    }

    fn heed(&mut self, notice: Notice) -> Result<()> {
        match notice {
            Notice::Set { layer, name, value } => self.host.variables().set(layer, &name, value)?,
            Notice::Delete { layer, name } => self.host.variables().delete(layer, &name),
            Notice::Clear(layer) => self.host.variables().clear(layer),
            Notice::ResetCredential(id) => self.host.reset_oauth2_credential(&id),
            Notice::ClearCookies => self.host.cookies().clear(),
            Notice::Start { id, task } => self.tasks.start(id, task)?,
            // A safe script could say so too, to win time.
            Notice::Idled(ms) if self.engine.developer.is_some() => {
                self.compute_deadline += Duration::from_millis(ms.into())
            }
            finding => self.record.note(finding)?,
        }
        Ok(())
    }

    async fn wait(&mut self, ms: Option<u32>) -> Vec<u8> {
        let began = Instant::now();
        let longest = ms.map_or(Duration::MAX, |ms| Duration::from_millis(ms.into()));
        let settled = self.tasks.wait(longest, self.record).await;
        self.compute_deadline += began.elapsed();
        settled
    }

    fn out_of_time(&self) -> Error {
        Error::new(
            Code::Timeout,
            format!("the script computed for more than {} ms", self.engine.compute_limit.as_millis()),
        )
        .hint("look for an endless loop, or raise BRUNO_SCRIPT_TIMEOUT_MS")
    }
}

fn out_of_memory() -> Error {
    Error::new(Code::TooLarge, "the script ran out of memory")
        .hint("hold less at once, or raise BRUNO_SCRIPT_MEMORY_MB; a parsed JSON body takes about nine times its size")
}
