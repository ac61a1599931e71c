//! Keeps workers for the next job, and keeps their number near that of the cores.

use std::sync::{Arc, Once, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::Instant;

use super::process::{Program, Worker};
use crate::error::Result;

const IDLE_LIFE: Duration = Duration::from_secs(30);
const MOST_TURNS: usize = 16;

type Idle = Mutex<Vec<(Worker, Instant)>>;

/// The right to start a job. A job gives it up when it waits or is slow, and goes on without:
/// so quick jobs share a few workers, and no job can starve the others.
pub type Turn<'a> = Option<SemaphorePermit<'a>>;

pub struct Pool {
    program: Program,
    turns: Semaphore,
    idle: Arc<Idle>,
    sweeper: Once,
}

impl Pool {
    pub fn new(program: Program) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self { program, turns: Semaphore::new((cores * 2).min(MOST_TURNS)), idle: Arc::default(), sweeper: Once::new() }
    }

    pub async fn take(&self) -> Result<(Worker, Turn<'_>)> {
        let turn = self.turns.acquire().await.ok();
        let kept = std::iter::from_fn(|| self.idle.lock().pop())
            .find_map(|(mut worker, _)| worker.is_reusable().then_some(worker));
        match kept {
            Some(worker) => Ok((worker, turn)),
            None => Ok((self.program.start().await?, turn)),
        }
    }

    pub fn put_back(&self, worker: Worker) {
        self.sweeper.call_once(|| drop(tokio::spawn(sweep(Arc::downgrade(&self.idle)))));
        let mut idle = self.idle.lock();
        if idle.len() < MOST_TURNS {
            idle.push((worker, Instant::now()));
        }
    }
}

async fn sweep(idle: Weak<Idle>) {
    loop {
        tokio::time::sleep(IDLE_LIFE / 2).await;
        let Some(idle) = idle.upgrade() else { return };
        idle.lock().retain(|(_, since)| since.elapsed() < IDLE_LIFE);
    }
}
