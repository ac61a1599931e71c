//! Chooses the libraries that a worker loads before its jobs, from those that its recent jobs have used.
//!
//! Only the names of libraries pass from one job to the next. The libraries themselves are loaded into a clean heap.

use std::collections::BTreeMap;

use parking_lot::Mutex;

/// A library is dropped after this many jobs without it, because a larger heap takes longer to reset.
const UNUSED_JOBS: u64 = 64;

#[derive(Default)]
pub struct LibraryUse(Mutex<History>);

#[derive(Default)]
struct History {
    finished_jobs: u64,
    libraries: BTreeMap<&'static str, Jobs>,
}

/// The first and the last job that used a library.
struct Jobs {
    first: u64,
    last: u64,
}

impl LibraryUse {
    pub fn record(&self, library: &'static str) {
        let mut history = self.0.lock();
        let job = history.finished_jobs;
        history.libraries.entry(library).or_insert(Jobs { first: job, last: job }).last = job;
    }

    /// Ends a job, and returns the libraries to preload for the next. A library that only one job used is left out.
    pub fn finish_job(&self) -> Vec<&'static str> {
        let History { finished_jobs, libraries } = &mut *self.0.lock();
        libraries.retain(|_, jobs| *finished_jobs - jobs.last < UNUSED_JOBS);
        *finished_jobs += 1;
        libraries.iter().filter(|(_, jobs)| jobs.last > jobs.first).map(|(name, _)| *name).collect()
    }

    /// Runs `load` without counting the libraries that it loads as used.
    pub fn ignoring<T>(&self, load: impl FnOnce() -> T) -> T {
        let history = std::mem::take(&mut *self.0.lock());
        let result = load();
        *self.0.lock() = history;
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_is_preloaded_from_its_second_job_until_it_is_long_unused() {
        let libraries = LibraryUse::default();
        libraries.record("moment");
        libraries.record("moment");
        assert!(libraries.finish_job().is_empty());

        libraries.record("moment");
        libraries.record("uuid");
        for _ in 0..UNUSED_JOBS {
            assert_eq!(libraries.finish_job(), ["moment"]);
            libraries.ignoring(|| libraries.record("moment"));
        }
        assert!(libraries.finish_job().is_empty());
    }
}
