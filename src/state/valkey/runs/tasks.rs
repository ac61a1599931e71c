//! The work that goes on beside a run, so that the run seldom waits for the store between its start and its end.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::writer::{RunWriter, WriteStatus};

/// Updates are gathered for this long before they are written.
const BATCH_DELAY: Duration = Duration::from_millis(20);
const RENEWAL_INTERVAL: Duration = Duration::from_secs(1);
const RETRY_INTERVAL: Duration = Duration::from_millis(250);
/// A server that refuses a write has received it first, so trying again is expensive.
const RETRY_INTERVAL_IF_REFUSED: Duration = Duration::from_secs(10);
/// For this long after a run's end, its writer waits for a store that is unavailable.
const PATIENCE: Duration = Duration::from_mins(5);

/// Writes the run's updates and renews its lease, until its end is stored. `notice` says that some run was cancelled.
pub async fn follow(writer: &RunWriter, cancelled: &CancellationToken, notice: &Notify) {
    let giving_up = async {
        writer.ended.cancelled().await;
        sleep(PATIENCE).await;
    };
    tokio::select! {
        biased;
        () = writer.closed.cancelled() => {}
        () = giving_up => {}
        () = write_batches(writer) => {}
        () = keep_lease(writer, cancelled, notice) => {}
    }
}

/// Frees the id of a run whose start got no answer, so that its caller can try again with the same one.
pub fn withdraw(writer: Arc<RunWriter>) {
    tokio::spawn(timeout(PATIENCE, async move {
        while writer.withdraw().await.is_err() {
            sleep(RETRY_INTERVAL).await;
        }
    }));
}

async fn write_batches(writer: &RunWriter) {
    loop {
        writer.changed.notified().await;
        sleep(BATCH_DELAY).await;
        while let Err(fault) = writer.flush().await {
            sleep(if fault.is_outage() { RETRY_INTERVAL } else { RETRY_INTERVAL_IF_REFUSED }).await;
        }
    }
}

async fn keep_lease(writer: &RunWriter, cancelled: &CancellationToken, notice: &Notify) {
    loop {
        _ = timeout(RENEWAL_INTERVAL, notice.notified()).await;
        // A caller who has been told that a run was interrupted may start it again, so the first one must stop.
        if let Ok(WriteStatus::Cancelled | WriteStatus::OwnedByAnother) = writer.renew_lease().await {
            cancelled.cancel();
        }
    }
}
