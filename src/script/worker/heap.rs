//! QuickJS's memory as one mapped region, which can be copied and put back.
//!
//! The allocator's own bookkeeping lies at the start of the region, so putting a copy back undoes
//! all that a job did. The region's size is the memory limit. It is never unmapped.

use std::cell::Cell;
use std::ptr::{self, NonNull};
use std::{io, slice};

use dlmalloc::Dlmalloc;
use rustix::mm::{MapFlags, ProtFlags, mmap_anonymous};

/// A multiple of every page size.
const GRANULE: usize = 64 << 10;
/// Before each block, holding its size. As large as the alignment that QuickJS needs.
const HEADER: usize = 16;
/// What a job used beyond this goes back to the system.
const KEPT_BYTES: usize = 1 << 20;

type Books = Dlmalloc<Span>;

/// A handle on the region. Not `Send`, so the one thread that runs JavaScript is alone with it.
#[derive(Clone, Copy)]
pub struct Heap {
    books: NonNull<Books>,
    when_full: &'static dyn Fn(),
}

pub struct Snapshot(Box<[u8]>);

impl Heap {
    /// `when_full` ends the process, so that the engine never has to recover from a failed allocation.
    pub fn map(bytes: usize, when_full: &'static dyn Fn()) -> io::Result<Self> {
        let size = bytes.next_multiple_of(GRANULE) + GRANULE;
        // SAFETY: a new mapping, aligned to a page; its first granule is kept for the books.
        unsafe {
            let start = map(ptr::null_mut(), size, MapFlags::empty())?;
            let span = Span { start: start.expose_provenance(), size, used: GRANULE.into() };
            // The books end where the blocks begin, so that a snapshot holds no gap.
            let books = start.add(GRANULE).cast::<Books>().sub(1);
            books.write(Dlmalloc::new_with_allocator(span));
            Ok(Self { books: NonNull::new_unchecked(books), when_full })
        }
    }

    pub fn snapshot(self) -> Snapshot {
        // SAFETY: the bytes are mapped, and the engine is not running.
        Snapshot(unsafe { slice::from_raw_parts(self.books.as_ptr().cast(), self.used_bytes()) }.into())
    }

    /// # Safety
    /// `snapshot` is this heap's. The engine is not running, and all that points into the heap from
    /// outside did so when the snapshot was made.
    pub unsafe fn restore(self, Snapshot(copy): &Snapshot) {
        let start = self.books.as_ptr().cast::<u8>();
        let grown = self.used_bytes() - copy.len();
        let kept = grown.min(KEPT_BYTES);
        // SAFETY: all three spans lie in the region, and the last begins on a granule.
        unsafe {
            start.copy_from_nonoverlapping(copy.as_ptr(), copy.len());
            start.add(copy.len()).write_bytes(0, kept);
            if grown > kept && map(start.add(copy.len() + kept), grown - kept, MapFlags::FIXED).is_err() {
                std::process::abort();
            }
        }
    }

    /// From the books to the end of the last block.
    fn used_bytes(self) -> usize {
        // SAFETY: the books are borrowed mutably only inside a call of the allocator.
        unsafe { self.books.as_ref() }.allocator().end() - self.books.addr().get()
    }

    /// Gives `size` bytes after a header, in the block that `obtain` gets.
    fn block(&mut self, size: usize, obtain: impl FnOnce(&mut Books, usize) -> *mut u8) -> *mut u8 {
        // SAFETY: nothing else borrows the books, and a block is aligned and longer than its header.
        unsafe {
            let block = obtain(self.books.as_mut(), size.saturating_add(HEADER));
            if block.is_null() {
                (self.when_full)();
                return block;
            }
            block.cast::<usize>().write(size);
            block.add(HEADER)
        }
    }
}

// SAFETY: blocks are aligned to `HEADER` and as long as was asked; the engine gives back only those.
unsafe impl rquickjs::allocator::Allocator for Heap {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        self.block(size, |books, size| unsafe { books.malloc(size, HEADER) })
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        self.block(count.saturating_mul(size), |books, size| unsafe { books.calloc(size, HEADER) })
    }

    unsafe fn dealloc(&mut self, data: *mut u8) {
        unsafe { self.books.as_mut().free(data.sub(HEADER), Self::usable_size(data) + HEADER, HEADER) }
    }

    unsafe fn realloc(&mut self, data: *mut u8, size: usize) -> *mut u8 {
        if data.is_null() {
            return self.alloc(size);
        }
        self.block(size, |books, size| unsafe {
            books.realloc(data.sub(HEADER), Self::usable_size(data) + HEADER, HEADER, size)
        })
    }

    unsafe fn usable_size(data: *mut u8) -> usize {
        unsafe { data.sub(HEADER).cast::<usize>().read() }
    }
}

/// Hands the region to dlmalloc from its start on, and takes nothing back.
struct Span {
    start: usize,
    size: usize,
    used: Cell<usize>,
}

impl Span {
    fn end(&self) -> usize {
        self.start + self.used.get()
    }
}

// SAFETY: each part of the region is handed out once between two restores, and is zero then.
unsafe impl dlmalloc::Allocator for Span {
    fn alloc(&self, size: usize) -> (*mut u8, usize, u32) {
        let Some(size) = size.checked_next_multiple_of(GRANULE).filter(|size| *size <= self.size - self.used.get())
        else {
            return (ptr::null_mut(), 0, 0);
        };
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

/// # Safety
/// With `MapFlags::FIXED`, nothing at `address` is in use.
unsafe fn map(address: *mut u8, size: usize, flags: MapFlags) -> io::Result<*mut u8> {
    let flags = flags | MapFlags::PRIVATE | MapFlags::NORESERVE;
    Ok(unsafe { mmap_anonymous(address.cast(), size, ProtFlags::READ | ProtFlags::WRITE, flags) }?.cast())
}
