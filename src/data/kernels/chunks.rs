//! Cuts work into chunks for the thread pool. Chunk boundaries depend on sizes alone, and partial
//! results come back in order, so rounding is the same on any number of threads.
//!
//! Tasks are `dyn`, which keeps one copy of rayon's machinery in the download.

use crate::data::{Result, reserved};
use rayon::prelude::*;
use std::mem::MaybeUninit;
use std::ops::Range;

/// Roughly the steps that repay handing a chunk to another thread.
pub const CHUNK_WORK: usize = 1 << 15;
/// Bounds the memory that partial results take. Fewer would leave threads idle at the end, where one is slowed.
const MAX_PARTS: usize = 64;

fn items_per_chunk(work_per_item: usize) -> usize {
    CHUNK_WORK.div_ceil(work_per_item.max(1))
}

/// Calls `task(first_row, cells)` on blocks of whole rows.
pub fn for_row_blocks<T: Send>(
    cells: &mut [T],
    cols: usize,
    work_per_row: usize,
    task: &(dyn Fn(usize, &mut [T]) + Sync),
) {
    let rows = items_per_chunk(work_per_row);
    if (cells.len() as u64) < 2 * rows as u64 * cols as u64 {
        task(0, cells);
    } else {
        for_blocks(cells, cols, rows, task);
    }
}

/// Calls `task(first_row, cells)` on blocks of `rows` rows.
pub fn for_blocks<T: Send>(cells: &mut [T], cols: usize, rows: usize, task: &(dyn Fn(usize, &mut [T]) + Sync)) {
    match cells.len() {
        0 => {}
        length if length / cols <= rows => task(0, cells),
        length => {
            let blocks =
                cells.par_chunks_mut(rows * cols).enumerate().with_max_len(length / cols / rows / MAX_PARTS + 1);
            blocks.for_each(|(index, block)| task(index * rows, block));
        }
    }
}

/// `for_row_blocks` on new cells, which start as those of `source` or else as zeros. Each block is
/// started by the thread that works on it, which saves a pass over memory and shares the page faults.
#[allow(unsafe_code)]
pub fn new_row_blocks(
    (rows, cols): (usize, usize),
    work_per_row: usize,
    source: Option<&[f64]>,
    task: &(dyn Fn(usize, &mut [f64]) + Sync),
) -> Result<Vec<f64>> {
    let mut cells = reserved(rows as u64 * cols as u64)?;
    for_row_blocks(&mut cells.spare_capacity_mut()[..rows * cols], cols, work_per_row, &|first, block| {
        match source {
            Some(source) => _ = block.write_copy_of_slice(&source[first * cols..][..block.len()]),
            None => block.fill(MaybeUninit::new(0.0)),
        }
        // SAFETY: both arms have written the whole block.
        task(first, unsafe { block.assume_init_mut() });
    });
    // SAFETY: the blocks cover these cells.
    unsafe { cells.set_len(rows * cols) };
    Ok(cells)
}

/// Calls `task` on consecutive ranges that cover `0..count`. There is always at least one.
pub fn map_ranges<T: Send>(count: usize, work_per_item: usize, task: &(dyn Fn(Range<usize>) -> T + Sync)) -> Vec<T> {
    let size = items_per_chunk(work_per_item).max(count.div_ceil(MAX_PARTS));
    if count < 2 * size {
        return vec![task(0..count)];
    }
    (0..count.div_ceil(size))
        .into_par_iter()
        .with_max_len(1)
        .map(|part| task(part * size..count.min((part + 1) * size)))
        .collect()
}

/// Merges what `map_ranges` gave into its first part, in order.
pub fn merged<T>(parts: Vec<Result<T>>, merge: impl Fn(&mut T, T)) -> Result<T> {
    let mut parts = parts.into_iter();
    let mut total = parts.next().expect("there is always one part")?;
    parts.try_for_each(|part| part.map(|part| merge(&mut total, part)))?;
    Ok(total)
}
