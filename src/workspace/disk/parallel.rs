//! Spreads blocking work over the cores.

use std::num::NonZero;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// A thread that gets fewer jobs than this costs more to start than it saves.
const JOBS_PER_THREAD: usize = 3;
const WAITING_JOBS_PER_THREAD: usize = 16;
const MAX_WAITING_THREADS: usize = 32;
/// The parsers recurse as deep as a file may nest, so their threads need a large stack.
const STACK_BYTES: usize = 8 << 20;

static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));

/// Runs `work` on each job, and returns the results in the order of the jobs.
pub fn map<J: Sync, R: Send>(jobs: &[J], work: impl Fn(&J) -> R + Sync) -> Vec<R> {
    map_on((jobs.len() / JOBS_PER_THREAD).min(*CORES), jobs, work)
}

/// Runs jobs that wait for the disk more than they compute, so that more threads than cores are of use.
pub fn for_each_waiting<J: Sync>(jobs: &[J], work: impl Fn(&J) + Sync) {
    map_on((jobs.len() / WAITING_JOBS_PER_THREAD).min(MAX_WAITING_THREADS), jobs, work);
}

fn map_on<J: Sync, R: Send>(threads: usize, jobs: &[J], work: impl Fn(&J) -> R + Sync) -> Vec<R> {
    if threads <= 1 {
        return jobs.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let take_jobs = || {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        numbers.map_while(|number| Some((number, work(jobs.get(number)?)))).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        // If no thread can be started, the calling thread does all the work.
        let spawn = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, take_jobs).ok();
        let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
        let mut results = take_jobs();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|(number, _)| *number);
    results.into_iter().map(|(_, result)| result).collect()
}
