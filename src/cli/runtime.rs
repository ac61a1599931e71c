//! Starts the async runtime of a command, and turns Ctrl-C into a cancellation.

use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use super::exit::{Exit, Failure};

/// A second signal ends the process with this status, which is that of [`Exit::Interrupted`].
const INTERRUPTED_STATUS: i32 = 130;

/// The command's token fires at SIGINT or SIGTERM. A second signal ends the process at once.
pub fn block_on<T, F>(command: impl FnOnce(CancellationToken) -> F) -> Result<T, Failure>
where
    F: Future<Output = Result<T, Failure>>,
{
    let cannot_start = |cause| Failure::new(Exit::Failed, format!("cannot start: {cause}"));
    // The async threads mostly wait, so half of the cores are left to script workers and to the reading of files.
    let threads = std::thread::available_parallelism().map_or(1, usize::from).div_ceil(2);
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build();
    let runtime = runtime.map_err(cannot_start)?;
    let outcome = runtime.block_on(async { command(cancel_on_signal().map_err(cannot_start)?).await });
    runtime.shutdown_background();
    outcome
}

/// Runs a command that has nothing to finish when it is interrupted.
pub fn block_on_until_interrupted(command: impl Future<Output = Result<Exit, Failure>>) -> Result<Exit, Failure> {
    block_on(async |interrupted| {
        interrupted.run_until_cancelled(command).await.unwrap_or_else(|| Err(Failure::interrupted()))
    })
}

fn cancel_on_signal() -> std::io::Result<CancellationToken> {
    let token = CancellationToken::new();
    for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
        let (mut signals, token) = (signal(kind)?, token.clone());
        tokio::spawn(async move {
            signals.recv().await;
            token.cancel();
            if signals.recv().await.is_some() {
                std::process::exit(INTERRUPTED_STATUS);
            }
        });
    }
    Ok(token)
}
