//! Times lookups and connects, which happen deep inside the HTTP client, for the task that waits on them.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// Both are zero on a connection that was kept alive.
#[derive(Clone, Copy, Debug, Default)]
pub struct SetupTimes {
    pub dns: Duration,
    /// The whole of connecting: the lookup, TCP, a proxy's tunnel and TLS.
    pub total: Duration,
}

tokio::task_local! {
    static TIMES: Cell<SetupTimes>;
}

/// Runs `work`, and tells how long it spent on making connections.
pub async fn with_setup_times<F: Future>(work: F) -> (F::Output, SetupTimes) {
    TIMES.scope(Cell::default(), async { (work.await, TIMES.with(Cell::get)) }).await
}

pub async fn resolving<F: Future>(work: F) -> F::Output {
    timed(work, |times, spent| times.dns += spent).await
}

pub async fn connecting<F: Future>(work: F) -> F::Output {
    timed(work, |times, spent| times.total += spent).await
}

async fn timed<F: Future>(work: F, add: fn(&mut SetupTimes, Duration)) -> F::Output {
    let began = Instant::now();
    let output = work.await;
    // Nobody listens to a stream's connection, or to one that the pool finishes in the background.
    let _ = TIMES.try_with(|cell| {
        let mut times = cell.get();
        add(&mut times, began.elapsed());
        cell.set(times);
    });
    output
}
