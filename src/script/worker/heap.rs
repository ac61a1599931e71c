//! Keeps all of QuickJS's memory in one mapped region, so that a job can be undone by restoring a copy of the region.
//!
//! The allocator's own state lies at the start of the region, and is restored together with the blocks. The region's
//! size is the memory limit of a script. The region is never unmapped.
//!
//! # Why restoring is sound
//!
//! A restore frees every block that is newer than the snapshot without running a destructor, and resets every older
//! block, including its reference count. That is sound if no state outside the region has changed in a way that depends
//! on the region's contents. These are the places outside the region:
//!
//! 1. **QuickJS** keeps its runtime, contexts, atoms and objects in memory from this allocator. Its static variables
//!    point into the region only while `Atomics.wait` blocks. No frame of it is on the stack during a restore.
//! 2. **The worker** holds only handles that are older than every snapshot, so a snapshot's reference counts include
//!    them. The handles of a job cannot outlive `Context::with`, and the functions in `natives.rs` keep none.
//! 3. **rquickjs** boxes each Rust function, and frees the box when the JavaScript function is collected. All such
//!    functions are older than the snapshot, and the API's `platform` object keeps them alive. Scripts cannot reach
//!    that object, so no job frees a box that a restored function points to.
//! 4. **rquickjs** caches a prototype for each Rust class on first use. The only class is that of Rust functions, which
//!    is first used before the snapshot. No user data, module loader, promise hook or async runtime is set.
//! 5. **rquickjs** keeps the values thrown by promise callbacks that it runs, so the worker runs them itself. See
//!    `run_microtasks`.
//!
//! Points 1 and 3 to 5 are not promised by rquickjs. `Cargo.toml` therefore pins its exact version. Before an upgrade,
//! check them again in its `runtime/opaque.rs` and `context/opaque.rs`, and in the static variables of `quickjs.c`.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};
use std::{io, slice};

use dlmalloc::Dlmalloc;
use rustix::mm::{MapFlags, ProtFlags, mmap_anonymous};

/// The region is handed out in multiples of this size, which is a multiple of every page size.
const GRANULE: usize = 64 << 10;
/// A header before each block holds the block's size. It is as large as the alignment that QuickJS needs.
const HEADER: usize = 16;
/// A restore zeroes this much of what a job added, and returns the rest to the system.
const ZEROED_BYTES: usize = 1 << 20;

type AllocatorState = Dlmalloc<Region>;

/// A handle on the region. It is not `Send`, so only the thread that runs JavaScript can use the region.
#[derive(Clone, Copy)]
pub struct Heap {
    state: NonNull<AllocatorState>,
    observer: &'static dyn HeapObserver,
}

/// Hears how the heap's size changes. Its methods are called during an allocation, so they must not use the heap.
pub trait HeapObserver: Sync {
    /// The used part of the region is about to grow to this size.
    fn before_growth(&self, heap_bytes: usize);
    /// An allocation does not fit in the region.
    fn on_full(&self);
}

/// A copy of the used part of the region. Its bytes may be uninitialised, because it includes the padding of structs.
pub struct Snapshot(Box<[MaybeUninit<u8>]>);

impl Heap {
    /// Maps a region with room for `bytes`.
    pub fn map(bytes: usize, observer: &'static dyn HeapObserver) -> io::Result<Self> {
        let size = bytes.next_multiple_of(GRANULE) + GRANULE;
        // SAFETY: the mapping is new and aligned to a page. Its first granule is reserved for the allocator's state,
        // whose size is a multiple of its alignment.
        unsafe {
            let start = map(ptr::null_mut(), size, MapFlags::empty())?;
            let region = Region { start: start.expose_provenance(), size, used: GRANULE.into(), observer };
            // The state ends where the blocks begin, so that a snapshot holds no gap.
            let state = start.add(GRANULE).cast::<AllocatorState>().sub(1);
            state.write(Dlmalloc::new_with_allocator(region));
            Ok(Self { state: NonNull::new_unchecked(state), observer })
        }
    }

    pub fn snapshot(self) -> Snapshot {
        // SAFETY: the bytes are mapped, any byte is a valid `MaybeUninit`, and no other thread can write to them.
        Snapshot(unsafe { slice::from_raw_parts(self.state.as_ptr().cast(), self.used_bytes()) }.into())
    }

    /// Undoes every allocation and every write since the snapshot.
    ///
    /// # Safety
    /// The snapshot must be this heap's, and no earlier snapshot may have been restored since it was taken. QuickJS must
    /// not be running. Every pointer into the heap that is used afterwards must have been valid at the snapshot.
    pub unsafe fn restore(self, Snapshot(copy): &Snapshot) {
        let start = self.state.as_ptr().cast::<MaybeUninit<u8>>();
        let grown = self.used_bytes() - copy.len();
        let zeroed = grown.min(ZEROED_BYTES);
        // SAFETY: the copied, zeroed and remapped ranges follow each other inside the used part of the region. The
        // remapped range starts and ends on a granule, and the caller uses no pointer into it again.
        unsafe {
            start.copy_from_nonoverlapping(copy.as_ptr(), copy.len());
            start.add(copy.len()).write_bytes(0, zeroed);
            if grown > zeroed && map(start.add(copy.len() + zeroed).cast(), grown - zeroed, MapFlags::FIXED).is_err() {
                std::process::abort();
            }
        }
    }

    /// Returns the size of the used part of the region.
    pub fn size(self) -> usize {
        // SAFETY: the state is borrowed mutably only inside a call of the allocator.
        unsafe { self.state.as_ref() }.allocator().used.get()
    }

    /// Returns the distance from the allocator's state to the end of the last block.
    fn used_bytes(self) -> usize {
        // SAFETY: the state is borrowed mutably only inside a call of the allocator.
        unsafe { self.state.as_ref() }.allocator().end() - self.state.addr().get()
    }

    /// Gets a block with room for a header and `size` bytes from `obtain`, and returns the address after the header.
    fn block(&mut self, size: usize, obtain: impl FnOnce(&mut AllocatorState, usize) -> *mut u8) -> *mut u8 {
        // SAFETY: nothing else borrows the state, and a block is aligned and longer than its header.
        unsafe {
            let block = obtain(self.state.as_mut(), size.saturating_add(HEADER));
            if block.is_null() {
                self.observer.on_full();
                return block;
            }
            block.cast::<usize>().write(size);
            block.add(HEADER)
        }
    }
}

// SAFETY: every block is aligned to `HEADER` and at least as long as requested. QuickJS passes back only pointers that
// it got from this allocator, so a header precedes each of them and holds the size that dlmalloc was asked for.
unsafe impl rquickjs::allocator::Allocator for Heap {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        self.block(size, |state, size| unsafe { state.malloc(size, HEADER) })
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        self.block(count.saturating_mul(size), |state, size| unsafe { state.calloc(size, HEADER) })
    }

    unsafe fn dealloc(&mut self, data: *mut u8) {
        unsafe { self.state.as_mut().free(data.sub(HEADER), Self::usable_size(data) + HEADER, HEADER) }
    }

    unsafe fn realloc(&mut self, data: *mut u8, size: usize) -> *mut u8 {
        if data.is_null() {
            return self.alloc(size);
        }
        self.block(size, |state, size| unsafe {
            state.realloc(data.sub(HEADER), Self::usable_size(data) + HEADER, HEADER, size)
        })
    }

    unsafe fn usable_size(data: *mut u8) -> usize {
        unsafe { data.sub(HEADER).cast::<usize>().read() }
    }
}

/// The source of dlmalloc's memory. It hands out the region in order, and never takes a part back.
struct Region {
    start: usize,
    size: usize,
    used: Cell<usize>,
    observer: &'static dyn HeapObserver,
}

impl Region {
    fn end(&self) -> usize {
        self.start + self.used.get()
    }
}

// SAFETY: each part of the region is handed out once between two restores. A part is all zeros when it is handed out,
// because it is either newly mapped or was cleared by `Heap::restore`.
unsafe impl dlmalloc::Allocator for Region {
    fn alloc(&self, size: usize) -> (*mut u8, usize, u32) {
        let Some(size) = size.checked_next_multiple_of(GRANULE).filter(|size| *size <= self.size - self.used.get())
        else {
            return (ptr::null_mut(), 0, 0);
        };
        self.observer.before_growth(self.used.get() + size);
        let part = ptr::with_exposed_provenance_mut(self.end());
        self.used.set(self.used.get() + size);
        (part, size, 0)
    }

    fn remap(&self, _: *mut u8, _: usize, _: usize, _: bool) -> *mut u8 {
        ptr::null_mut()
    }

    fn free_part(&self, _: *mut u8, _: usize, _: usize) -> bool {
        false
    }

    fn free(&self, _: *mut u8, _: usize) -> bool {
        false
    }

    fn can_release_part(&self, _: u32) -> bool {
        false
    }

    fn allocates_zeros(&self) -> bool {
        true
    }

    fn page_size(&self) -> usize {
        GRANULE
    }
}

/// Maps zeroed memory.
///
/// # Safety
/// With `MapFlags::FIXED`, nothing in the replaced range may be in use.
unsafe fn map(address: *mut u8, size: usize, flags: MapFlags) -> io::Result<*mut u8> {
    let flags = flags | MapFlags::PRIVATE | MapFlags::NORESERVE;
    Ok(unsafe { mmap_anonymous(address.cast(), size, ProtFlags::READ | ProtFlags::WRITE, flags) }?.cast())
}

#[cfg(test)]
mod tests {
    use parking_lot::Mutex;
    use rquickjs::allocator::Allocator;
    use rquickjs::{Context, Runtime};

    use super::*;

    #[derive(Default)]
    struct Reports {
        size: Mutex<usize>,
        failures: Mutex<u32>,
    }

    impl HeapObserver for Reports {
        fn before_growth(&self, heap_bytes: usize) {
            *self.size.lock() = heap_bytes;
        }

        fn on_full(&self) {
            *self.failures.lock() += 1;
        }
    }

    fn heap(bytes: usize) -> Heap {
        Heap::map(bytes, Box::leak(Box::<Reports>::default())).unwrap()
    }

    #[test]
    fn blocks_are_aligned_and_keep_their_contents_when_they_grow() {
        let mut heap = heap(4 << 20);
        for size in [1, 15, 16, 17, 1000, GRANULE] {
            let block = heap.alloc(size);
            assert_eq!(block.addr() % HEADER, 0);
            // SAFETY: each block comes from this heap, and is used within its size.
            unsafe {
                block.write_bytes(7, size);
                let grown = heap.realloc(block, size * 3);
                assert_eq!(Heap::usable_size(grown), size * 3);
                assert_eq!(slice::from_raw_parts(grown, size), vec![7; size]);
                heap.dealloc(grown);
            }
        }
    }

    #[test]
    fn growth_and_blocks_that_do_not_fit_are_reported() {
        let reports: &Reports = Box::leak(Box::default());
        let mut heap = Heap::map(1 << 20, reports).unwrap();
        assert!(heap.alloc(2 << 20).is_null());
        assert!(heap.alloc(usize::MAX).is_null());
        assert!(heap.calloc(usize::MAX, 2).is_null());
        assert!(!heap.alloc(512 << 10).is_null());
        assert_eq!((*reports.failures.lock(), *reports.size.lock()), (3, heap.size()));
        assert!(heap.size() > 512 << 10);
    }

    #[test]
    fn a_restore_undoes_writes_and_frees_and_clears_newer_blocks() {
        const SIZE: usize = 3 * ZEROED_BYTES;
        let mut heap = heap(4 * ZEROED_BYTES);
        let old = heap.calloc(1, 1);
        let snapshot = heap.snapshot();
        // The heap has room for only one block of this size, so each round depends on the restore before it.
        for _ in 0..3 {
            let new = heap.calloc(1, SIZE);
            assert!(!new.is_null());
            // SAFETY: `old` is older than the snapshot, and `new` is not used after the restore.
            unsafe {
                assert!(slice::from_raw_parts(new, SIZE).iter().all(|byte| *byte == 0));
                new.write_bytes(9, SIZE);
                old.write(9);
                heap.restore(&snapshot);
                assert_eq!(old.read(), 0);
            }
        }
    }

    #[test]
    fn a_restore_resets_a_javascript_context() {
        let heap = heap(16 << 20);
        let runtime = Runtime::new_with_alloc(heap).unwrap();
        let context = Context::full(&runtime).unwrap();
        let eval = |code: &str| context.with(|ctx| ctx.eval::<String, _>(code).unwrap());
        eval("globalThis.list = ['old']; ''");
        let snapshot = heap.snapshot();
        for _ in 0..3 {
            assert_eq!(eval("[list, typeof added, typeof JSON].join()"), "old,undefined,object");
            eval("list.push('x'.repeat(5e6)); globalThis.added = {}; delete globalThis.JSON; ''");
            // SAFETY: only `runtime` and `context` point into the heap, and both are older than the snapshot.
            unsafe { heap.restore(&snapshot) };
        }
    }
}
