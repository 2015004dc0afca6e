//! Allocations whose size a script chooses. They fail with a message, where `Vec` would abort.

use super::text::bytes;
use super::{Fault, Result, fault};

/// Above this, an operating system may promise memory that it cannot deliver.
const MAX_BYTES: u64 = 16 << 30;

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
pub(super) fn grow<T>(items: &mut Vec<T>, added: usize) -> Result<()> {
    if added > items.capacity() - items.len() {
        let mut taken = std::mem::take(items);
        let added = added.max(taken.len() / 4);
        *items = allocate(taken.len() as u64 + added as u64, |_| taken.try_reserve_exact(added).ok().map(|()| taken))?;
    }
    Ok(())
}

fn allocate<T>(length: u64, make: impl FnOnce(usize) -> Option<Vec<T>>) -> Result<Vec<T>> {
    let size = length.saturating_mul(size_of::<T>() as u64);
    usize::try_from(length).ok().filter(|_| size <= MAX_BYTES).and_then(make).ok_or_else(|| exhausted(size))
}

pub(super) fn exhausted(size: u64) -> Fault {
    fault!("not enough memory for {}", bytes(size))
}
