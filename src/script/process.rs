//! One worker process, with which the daemon exchanges frames.

use std::io;
use std::os::fd::OwnedFd;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use tokio::process::{Child, Command};
use tokio_util::codec::LengthDelimitedCodecError;

use super::protocol::{Frame, INCLUDED_HEAP_BYTES};
use super::socket::WorkerSocket;
use super::stderr::StderrTail;
use super::usage;
use crate::blocking::offload_if_large;
use crate::budget::Reservation;
use crate::config::Sandbox;
use crate::error::{Code, Error, Result};
use crate::model::limits;

/// A frame has room for the largest value and the message around it.
const MAX_FRAME_BYTES: usize = limits::INTERPOLATED_BYTES + (1 << 20);
const MAX_REUSED_BUFFER_BYTES: usize = 1 << 20;

/// A worker process, which is killed when this is dropped.
pub struct Worker {
    child: Child,
    pid: Pid,
    sandbox: Sandbox,
    socket: WorkerSocket,
    stderr: StderrTail,
    /// A large frame leaves a large read buffer behind, which is freed by not reusing the worker.
    has_large_buffer: bool,
    idle_bytes: usize,
    preloaded_bytes: usize,
    /// The worker's share of the memory budget.
    pub memory: Reservation,
}

impl Worker {
    /// Runs `command` with the socket as its standard input. `expected_bytes` applies until its memory is measured.
    pub fn spawn(
        mut command: Command,
        sandbox: Sandbox,
        memory: Reservation,
        expected_bytes: usize,
    ) -> io::Result<Self> {
        let (socket, theirs) = WorkerSocket::pair(MAX_FRAME_BYTES)?;
        let mut child = command
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            // Ctrl-C in a terminal must reach only the daemon, which needs its workers to finish the calls in flight.
            .process_group(0)
            .kill_on_drop(true)
            .spawn()?;
        let pid = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)).ok_or(io::ErrorKind::NotFound)?;
        let stderr = StderrTail::follow(child.stderr.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self {
            child,
            pid,
            sandbox,
            socket,
            stderr,
            has_large_buffer: false,
            idle_bytes: expected_bytes,
            preloaded_bytes: 0,
            memory,
        })
    }

    pub fn pid(&self) -> Pid {
        self.pid
    }

    pub fn sandbox(&self) -> Sandbox {
        self.sandbox
    }

    pub fn is_reusable(&mut self) -> bool {
        !self.has_large_buffer && matches!(self.child.try_wait(), Ok(None))
    }

    pub fn signal(&self, signal: Signal) {
        // Once the process has been waited for, its id may belong to another process.
        if self.child.id().is_some() {
            kill_process(self.pid, signal).ok();
        }
    }

    /// Returns the memory that the worker is charged at the start of a job.
    pub fn idle_bytes(&self) -> usize {
        self.idle_bytes + self.preloaded_bytes
    }

    /// The bytes are already in use. If they do not fit the budget now, they are charged when the job ends.
    pub fn charge_preloaded(&mut self, bytes: usize) {
        self.preloaded_bytes = bytes;
        let idle_bytes = self.idle_bytes();
        self.memory.try_resize(idle_bytes);
    }

    pub fn measure_memory(&self) -> usize {
        usage::private_memory(self.pid.as_raw_pid()).unwrap_or(self.idle_bytes)
    }

    pub fn measure_idle_memory(&mut self) {
        if let Some(bytes) = usage::private_memory(self.pid.as_raw_pid()) {
            self.idle_bytes = match self.sandbox {
                Sandbox::Safe => bytes + INCLUDED_HEAP_BYTES,
                Sandbox::Developer => bytes,
            };
        }
    }

    /// Sends the first message of a job. The error output of earlier jobs is dropped, as it may be another caller's.
    pub async fn start_job(&mut self, message: &[u8]) -> Result<()> {
        self.stderr.clear();
        self.send(message).await
    }

    /// A safe worker returns to its first size after each job, but Node keeps memory and has to be measured again.
    pub fn finish_job(&mut self) {
        if self.sandbox == Sandbox::Developer {
            self.measure_idle_memory();
        }
    }

    pub async fn send(&mut self, content: &[u8]) -> Result<()> {
        let Err(error) = self.socket.send(content).await else { return Ok(()) };
        Err(match error.kind() {
            io::ErrorKind::FileTooLarge => too_large(),
            io::ErrorKind::BrokenPipe | io::ErrorKind::ConnectionReset => self.exit_error().await,
            _ => Error::new(Code::Internal, format!("cannot write to a script worker: {error}")),
        })
    }

    /// Waits for the next frame. It is safe to cancel.
    pub async fn receive(&mut self) -> Result<Frame> {
        match self.socket.receive().await {
            Some(Ok(frame)) => {
                self.has_large_buffer |= frame.len() > MAX_REUSED_BUFFER_BYTES;
                offload_if_large(frame.len(), || Frame::parse(&frame))
            }
            Some(Err(error)) if error.get_ref().is_some_and(|cause| cause.is::<LengthDelimitedCodecError>()) => {
                Err(too_large())
            }
            _ => Err(self.exit_error().await),
        }
    }

    /// Waits for a worker that has closed its socket to exit, and logs and reports what it printed.
    async fn exit_error(&mut self) -> Error {
        let status = self.child.wait().await.map_or_else(|error| error.to_string(), |status| status.to_string());
        let stderr = self.stderr.last_lines().await;
        tracing::warn!(status, stderr, "a script worker ended unexpectedly");
        let separator = if stderr.is_empty() { "" } else { ": " };
        Error::new(Code::Script, format!("the script's worker process ended ({status}){separator}{stderr}"))
    }
}

fn too_large() -> Error {
    let message = format!("a value of more than {} MiB cannot leave a script", limits::INTERPOLATED_BYTES >> 20);
    Error::new(Code::TooLarge, message)
}
