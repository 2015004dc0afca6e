//! The limit on the memory of the whole process, and allocations whose size a script chooses. Those
//! fail with a message, where `Vec` would abort.

use super::text::bytes;
use super::{Fault, Result, fault};
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed};

/// A browser has 4 GiB. The rest is for gaps, and for reporting the error.
static LIMIT: AtomicU64 = AtomicU64::new(if cfg!(target_arch = "wasm32") { 15 << 28 } else { 16 << 30 });
static HELD: AtomicI64 = AtomicI64::new(0);
static RELEASE: OnceLock<fn()> = OnceLock::new();

/// `release` gives up what is only kept to save time. It is called before an allocation is refused.
pub fn on_shortage(release: fn()) {
    RELEASE.get_or_init(|| release);
}

#[cold]
fn after_release<T>(attempt: impl Fn() -> Option<T>) -> Option<T> {
    RELEASE.get()?();
    attempt()
}

/// An operating system promises memory that it cannot deliver, so a program should say how much there is.
pub fn set_limit(bytes: u64) {
    LIMIT.store(bytes, Relaxed);
}

pub fn limit() -> u64 {
    LIMIT.load(Relaxed)
}

/// Zero, unless the program's allocator is `Counted`.
pub fn held() -> u64 {
    HELD.load(Relaxed).max(0) as u64
}

/// Fails unless this much more is within the limit.
#[inline]
pub fn require(size: u64) -> Result<()> {
    let fits = || (held().saturating_add(size) <= limit()).then_some(());
    fits().or_else(|| after_release(fits)).ok_or_else(|| exhausted(size))
}

#[cold]
pub fn exhausted(size: u64) -> Fault {
    let in_use = if held() > 0 { format!("{} is in use, and ", bytes(held())) } else { String::new() };
    let state = format!("{in_use}the limit is {}", bytes(limit()));
    match size {
        0 => fault!("out of memory: {state}"),
        _ if cfg!(target_arch = "wasm32") && size >= 1 << 31 => {
            fault!("not enough memory for {}: a browser allows {} in one piece", bytes(size), bytes(1 << 31))
        }
        _ => fault!("not enough memory for {}: {state}", bytes(size)),
    }
}

/// What a failed allocation unwinds with, where the platform lets it.
pub struct Exhausted(pub u64);

/// Turns that into a fault.
pub fn guarded<T>(task: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(task)).unwrap_or_else(|panic| match panic.downcast_ref() {
        Some(&Exhausted(size)) => Err(exhausted(size)),
        None => std::panic::resume_unwind(panic),
    })
}

pub fn zeroed<T: bytemuck::Zeroable>(length: u64) -> Result<Vec<T>> {
    allocate::<T>(length, |length| bytemuck::try_zeroed_vec(length).ok())
}

/// An empty vector with room for `length` items.
pub fn reserved<T>(length: u64) -> Result<Vec<T>> {
    allocate::<T>(length, |length| {
        let mut items = Vec::new();
        items.try_reserve_exact(length).ok().map(|()| items)
    })
}

/// Makes room for more items. It grows by a quarter, which keeps appending linear and wastes little.
#[inline]
pub fn grow<T>(items: &mut Vec<T>, added: usize) -> Result<()> {
    if added > items.capacity() - items.len() {
        let added = growth(items.len(), added);
        let size = added as u64 * size_of::<T>() as u64;
        require(size)?;
        items.try_reserve_exact(added).map_err(|_| exhausted(size))?;
    }
    Ok(())
}

/// `grow`, for a string.
#[inline]
pub fn grow_text(text: &mut String, added: usize) -> Result<()> {
    if added > text.capacity() - text.len() {
        let added = growth(text.len(), added);
        require(added as u64)?;
        text.try_reserve_exact(added).map_err(|_| exhausted(added as u64))?;
    }
    Ok(())
}

fn growth(length: usize, needed: usize) -> usize {
    needed.max(length / 4).max(16)
}

/// `Vec::push`, within the limit.
#[inline]
pub fn push<T>(items: &mut Vec<T>, item: T) -> Result<()> {
    grow(items, 1)?;
    items.push(item);
    Ok(())
}

fn allocate<T>(length: u64, make: impl Fn(usize) -> Option<Vec<T>>) -> Result<Vec<T>> {
    let size = length.saturating_mul(size_of::<T>() as u64);
    require(size)?;
    let attempt = || make(usize::try_from(length).ok()?);
    attempt().or_else(|| after_release(attempt)).ok_or_else(|| exhausted(size))
}

/// The system's allocator, keeping count for the limit.
pub struct Counted;

#[inline]
fn count(change: i64) {
    // A browser's allocator has a cache in front of it. Elsewhere, each thread reports now and then.
    #[cfg(not(target_arch = "wasm32"))]
    let change = {
        thread_local!(static UNREPORTED: std::cell::Cell<i64> = const { std::cell::Cell::new(0) });
        let total = UNREPORTED.replace(0) + change;
        if total.abs() < 1 << 16 {
            return UNREPORTED.set(total);
        }
        total
    };
    HELD.fetch_add(change, Relaxed);
}

/// With what the system keeps beside a block.
fn footprint(layout: Layout) -> i64 {
    layout.size() as i64 + 16
}

fn counted(block: *mut u8, change: i64) -> *mut u8 {
    count(if block.is_null() { 0 } else { change });
    block
}

// SAFETY: each call goes to `System` unchanged, under the caller's own guarantees.
#[allow(unsafe_code, unsafe_op_in_unsafe_fn)]
unsafe impl GlobalAlloc for Counted {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        counted(System.alloc(layout), footprint(layout))
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        counted(System.alloc_zeroed(layout), footprint(layout))
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        counted(System.realloc(block, layout, size), size as i64 - layout.size() as i64)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-footprint(layout));
        System.dealloc(block, layout);
    }
}
