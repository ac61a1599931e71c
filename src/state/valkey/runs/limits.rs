//! Keeps a caller's stored runs within their limit of bytes. The script that ends a run sees to their number.

use std::sync::Arc;

use super::logs::RunLogs;
use crate::model::limits::STORED_RUN_BYTES;
use crate::state::retention::{self, RunSize, Step};
use crate::state::run::RunRecord;
use crate::state::valkey::fault::StoreResult;
use crate::state::valkey::keys::RunKeys;
use crate::state::valkey::log::Position;
use crate::state::valkey::scripts::MEASURE_RUNS;

/// `newest` is the run that has just ended, and `listed_bytes` is what the caller's runs take with it.
pub async fn make_room(
    runs: &RunLogs,
    newest: &RunKeys,
    mut record: Arc<RunRecord>,
    log_length: usize,
    listed_bytes: usize,
) -> StoreResult<()> {
    if listed_bytes <= STORED_RUN_BYTES {
        return Ok(());
    }
    // The listed bytes still count the runs that have expired, until they are measured.
    let measured: Vec<(String, usize, usize)> =
        runs.client.connection.invoke(&runs.script(&MEASURE_RUNS, &newest.index)).await?;
    let total_bytes = measured.iter().map(|(_, bytes, _)| bytes).sum();
    let excess = retention::own_excess(RunSize::of(&record), record.info.subject.is_single_request(), total_bytes);
    if excess > 0 {
        Arc::make_mut(&mut record).cut_bodies(excess);
        runs.amend(newest, &Position { length: log_length, marker: Vec::new() }, record).await?;
    }

    let older = measured.into_iter().take_while(|(id, ..)| *id != newest.id);
    let (mut ids, mut sizes): (Vec<_>, Vec<_>) =
        older.map(|(id, bytes, trimmable_bytes)| (id, RunSize { bytes, trimmable_bytes })).unzip();
    while let Some(step) = retention::next_step(&sizes, retention::excess(&sizes)) {
        match step {
            Step::Evict { position } => {
                sizes.remove(position);
                runs.delete(&newest.index.run(ids.remove(position)), None).await?;
            }
            Step::Trim { position, bytes } => {
                let Some(size) = trim(runs, &newest.index.run(ids[position].clone()), bytes).await? else { break };
                sizes[position] = size;
            }
        }
    }
    Ok(())
}

/// Returns the run's new size, or `None` if another call has trimmed it meanwhile.
async fn trim(runs: &RunLogs, keys: &RunKeys, bytes: usize) -> StoreResult<Option<RunSize>> {
    let log = runs.read(keys).await?;
    let Some(mut record) = log.record() else {
        runs.delete(keys, None).await?;
        return Ok(Some(RunSize::default()));
    };
    Arc::make_mut(&mut record).cut_bodies(bytes);
    let size = RunSize::of(&record);
    let is_amended = runs.amend(keys, &log.end, record).await?;
    Ok(is_amended.then_some(size))
}
