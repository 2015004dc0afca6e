//! A per-thread cache of small blocks in front of the default allocator, whose one lock would make
//! a parallel loop slower than a sequential one.

#![allow(unsafe_code)]

use crate::data::memory::Counted;
use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::ptr::null_mut;

const STEP: usize = 16;
/// Sizes go up in steps until here, and then by eighths of a power of two.
const SMALL: usize = 512;
const LARGEST: usize = 32 << 10;
const BIN_COUNT: usize = SMALL / STEP + 8 * (LARGEST / SMALL).ilog2() as usize;
const MAX_BIN_BYTES: usize = 64 << 10;

/// A linked list through the first word of each free block, and its bytes.
type Bin = Cell<(*mut u8, usize)>;

thread_local! {
    // wasm-bindgen allocates a new thread's local storage before that storage exists. The spare
    // bins make the block larger than `LARGEST`, so that this allocation does not look in here.
    static BINS: [Bin; BIN_COUNT + LARGEST / size_of::<Bin>()] = const { [const { Cell::new((null_mut(), 0)) }; _] };
}

struct Cached;

#[global_allocator]
static ALLOCATOR: Cached = Cached;

/// The bin for a layout, and the layout of every block in that bin.
fn bin_of(layout: Layout) -> Option<(usize, Layout)> {
    let last = (layout.size() <= LARGEST && layout.align() <= 8).then(|| layout.size() - 1)?;
    let (first_bin, step) = match last {
        ..SMALL => (0, STEP.ilog2()),
        _ => (SMALL / STEP + 8 * (last / SMALL).ilog2() as usize - 8, last.ilog2() - 3),
    };
    Some((first_bin + (last >> step), Layout::from_size_align(((last >> step) + 1) << step, 8).ok()?))
}

// SAFETY: a block in a bin came from `Counted` with that bin's layout, which is at least as large and
// as aligned as any layout that maps to the bin. It is in one thread's bin or with one owner, never both.
unsafe impl GlobalAlloc for Cached {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let bin = bin_of(layout);
        let cached = bin.and_then(|(bin, rounded)| {
            BINS.with(|bins| {
                let (head, bytes) = Some(bins[bin].get()).filter(|(head, _)| !head.is_null())?;
                // SAFETY: `dealloc` stored the next block in the first word of this one.
                bins[bin].set((unsafe { head.cast::<*mut u8>().read() }, bytes - rounded.size()));
                Some(head)
            })
        });
        // SAFETY: the size is not zero, by the caller's contract.
        cached.unwrap_or_else(|| unsafe { Counted.alloc(bin.map_or(layout, |(_, rounded)| rounded)) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let bin = bin_of(layout);
        let kept = bin.and_then(|(bin, rounded)| {
            BINS.with(|bins| {
                let (head, bytes) = Some(bins[bin].get()).filter(|(_, bytes)| *bytes < MAX_BIN_BYTES)?;
                // SAFETY: the block is ours again, and has room and alignment for a pointer.
                unsafe { block.cast::<*mut u8>().write(head) };
                bins[bin].set((block, bytes + rounded.size()));
                Some(())
            })
        });
        if kept.is_none() {
            // SAFETY: this is the layout with which `alloc` got the block.
            unsafe { Counted.dealloc(block, bin.map_or(layout, |(_, rounded)| rounded)) }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller guarantees that the new layout is valid and that the block has the old
        // one. A large block belongs to `Counted`; any other is copied to a new one that holds as much.
        unsafe {
            if layout.size().min(size) > LARGEST {
                return Counted.realloc(block, layout, size);
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(size));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
