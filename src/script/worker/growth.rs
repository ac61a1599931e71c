//! Asks the daemon before a job's heap grows, so that the heap counts against the memory budget.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::channel::Channel;
use super::heap::HeapObserver;
use crate::script::protocol::{FrameKind, INCLUDED_HEAP_BYTES};

/// The heap's growth is requested in multiples of this size, so that a large job asks only a few times.
const STEP_BYTES: usize = 4 << 20;

pub struct GrowthControl {
    channel: &'static Channel,
    /// The size of the heap when a job starts.
    base_bytes: AtomicUsize,
    /// The size up to which the heap may grow without asking.
    granted_bytes: AtomicUsize,
}

impl GrowthControl {
    /// The heap may grow freely until the first job, while the script API is loaded.
    pub fn new(channel: &'static Channel) -> Self {
        Self { channel, base_bytes: AtomicUsize::new(0), granted_bytes: AtomicUsize::new(usize::MAX) }
    }

    /// The daemon answers no question between two jobs, so the heap grows freely until the next one starts.
    pub fn finish_job(&self) {
        self.granted_bytes.store(usize::MAX, Relaxed);
    }

    pub fn start_job(&self, heap_bytes: usize) {
        self.base_bytes.store(heap_bytes, Relaxed);
        self.granted_bytes.store(heap_bytes + INCLUDED_HEAP_BYTES, Relaxed);
    }
}

impl HeapObserver for GrowthControl {
    fn before_growth(&self, heap_bytes: usize) {
        if heap_bytes <= self.granted_bytes.load(Relaxed) {
            return;
        }
        let included = self.base_bytes.load(Relaxed) + INCLUDED_HEAP_BYTES;
        let growth = (heap_bytes - included).next_multiple_of(STEP_BYTES);
        if self.channel.ask(FrameKind::NeedMemory, &growth.to_string()).is_err() {
            std::process::exit(0);
        }
        self.granted_bytes.store(included + growth, Relaxed);
    }

    /// Ends the process, so that QuickJS never has to recover from a failed allocation.
    fn on_full(&self) {
        self.channel.send(FrameKind::OutOfMemory, "").ok();
        std::process::exit(1)
    }
}
