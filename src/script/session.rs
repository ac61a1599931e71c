//! Exchanges messages with a worker during one job, and holds the job to its CPU time and the memory budget.

use std::pin::pin;
use std::time::Duration;

use rustix::process::Signal;
use tokio::time::{Instant, sleep_until};

use super::answers;
use super::cpu_timer::CpuTimer;
use super::host::Host;
use super::job::Job;
use super::outcome_builder::OutcomeBuilder;
use super::pool::StartPermit;
use super::process::Worker;
use super::protocol::{Frame, Notice, Question};
use super::tasks::Tasks;
use crate::blocking::offload_if_large;
use crate::config::Sandbox;
use crate::error::Result;

/// The interval at which a long job is looked at. At the first tick, the job gives up its start permit so that it does
/// not delay others. At every tick, the memory of a Node worker is measured.
const TICK: Duration = Duration::from_millis(100);

pub enum Ending {
    Done,
    /// The worker waits to hear that its request has failed.
    AwaitsFailure,
}

pub struct WorkerSession<'a, 'r> {
    job: &'a Job<'a>,
    host: &'a dyn Host,
    outcome: &'a mut OutcomeBuilder<'r>,
    worker: &'a mut Worker,
    permit: StartPermit<'a>,
    tasks: Tasks<'a>,
    timer: CpuTimer,
}

impl<'a, 'r> WorkerSession<'a, 'r> {
    pub fn new(
        job: &'a Job<'a>,
        host: &'a dyn Host,
        outcome: &'a mut OutcomeBuilder<'r>,
        worker: &'a mut Worker,
        permit: StartPermit<'a>,
        script_timeout: Duration,
    ) -> Self {
        let timer = CpuTimer::start(worker.pid(), script_timeout);
        Self { job, host, outcome, worker, permit, tasks: Tasks::new(host), timer }
    }

    /// Sends `message` and serves the worker until its job ends. After an error, the worker must not be reused.
    pub async fn run(mut self, message: Vec<u8>) -> Result<Ending> {
        self.worker.start_job(&message).await?;
        drop(message);
        let mut next_tick = Instant::now() + TICK;
        loop {
            tokio::select! {
                frame = self.worker.receive() => {
                    if let Some(ending) = self.handle_frame(frame?).await? {
                        return Ok(ending);
                    }
                }
                () = self.tasks.finish_one() => self.announce_finished_tasks(),
                () = sleep_until(next_tick.min(self.timer.next_check())) => {}
            }
            self.timer.check()?;
            if Instant::now() >= next_tick {
                self.permit = None;
                self.charge_node_memory().await;
                next_tick = Instant::now() + TICK;
            }
        }
    }

    async fn handle_frame(&mut self, frame: Frame) -> Result<Option<Ending>> {
        match frame {
            Frame::Ready => return Ok(Some(Ending::Done)),
            Frame::Question(Question::Failure) => return Ok(Some(Ending::AwaitsFailure)),
            Frame::Question(Question::Wait(ms)) => {
                self.permit = None;
                let timeout = ms.map_or(Duration::MAX, |ms| Duration::from_millis(ms.into()));
                let answer = self.tasks.wait(timeout, self.outcome).await;
                self.worker.send(&answer).await?;
            }
            Frame::Question(question) => {
                let bytes = match (&question, self.job.response) {
                    (Question::BodyBytes | Question::Transcript, Some(view)) => view.response.body.len(),
                    _ => 0,
                };
                let answer = || answers::answer(question, self.job, self.host, self.outcome);
                let answer = offload_if_large(bytes, || self.timer.charge(answer));
                self.worker.send(&answer).await?;
            }
            Frame::Notice(notice) => self.handle_notice(notice)?,
            Frame::NeedMemory(heap_growth) => {
                let bytes = self.worker.idle_bytes() + heap_growth;
                if !self.worker.memory.try_resize(bytes) {
                    self.wait_for_memory(bytes).await;
                }
                self.worker.send(b"").await?;
            }
            Frame::Preloaded(bytes) => {
                self.worker.charge_preloaded(bytes);
                self.timer.restart();
            }
            Frame::Unconfined(_) => {}
        }
        Ok(None)
    }

    fn handle_notice(&mut self, notice: Notice) -> Result<()> {
        match notice {
            Notice::Set { layer, name, value } => {
                self.timer.charge(|| self.host.variables().set(layer, &name, value))?
            }
            Notice::Delete { layer, name } => self.host.variables().delete(layer, &name),
            Notice::Clear(layer) => self.host.variables().clear(layer),
            Notice::ResetCredential(id) => self.host.reset_oauth2_credential(&id),
            Notice::ClearCookies => self.host.cookies().clear(),
            Notice::Start { id, task } => {
                self.permit = None;
                self.tasks.start(id, task)?;
            }
            other => self.outcome.record(other)?,
        }
        Ok(())
    }

    /// A Node worker waits in its own event loop and not on the socket, so a signal tells it to collect its tasks.
    fn announce_finished_tasks(&self) {
        if self.worker.sandbox() == Sandbox::Developer {
            self.worker.signal(Signal::URG);
        }
    }

    /// Node does not ask before it allocates. Its memory is measured instead, and it is stopped while that does not fit.
    async fn charge_node_memory(&mut self) {
        if self.worker.sandbox() != Sandbox::Developer {
            return;
        }
        let bytes = self.worker.measure_memory();
        if !self.worker.memory.try_resize(bytes) {
            self.worker.signal(Signal::STOP);
            self.wait_for_memory(bytes).await;
            self.worker.signal(Signal::CONT);
            self.announce_finished_tasks();
        }
    }

    async fn wait_for_memory(&mut self, bytes: usize) {
        // The job that is to free the memory may need a start permit first.
        self.permit = None;
        let mut granted = pin!(self.worker.memory.resize(bytes));
        loop {
            tokio::select! {
                () = &mut granted => return,
                () = self.tasks.finish_one() => {}
            }
        }
    }
}
