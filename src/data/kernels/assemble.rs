//! Builds a large sparse matrix from entries in any order. They are first dealt into bands of rows, which
//! are small enough to sort in the cache, each on any thread.

use super::chunks;
use crate::data::{Result, Sparse, zeroed};
use std::ops::Range;

const BANDS: usize = 128;

/// Entries by band, and where each band starts.
struct Dealt {
    entries: Vec<([u32; 2], f64)>,
    starts: [usize; BANDS + 1],
}

/// `entries` gives those of a range of `count` sources, which have about `each` apiece. `merge` settles a
/// repeated cell, oldest first.
pub fn sparse<I: Iterator<Item = (usize, usize, f64)> + Clone>(
    (rows, cols): (usize, usize),
    (count, each): (usize, usize),
    entries: impl Fn(Range<usize>) -> I + Sync,
    merge: fn(f64, f64) -> f64,
) -> Result<Sparse> {
    if count.saturating_mul(each) < 2 * chunks::CHUNK_WORK {
        return Sparse::from_entries(rows, cols, entries(0..count), merge);
    }
    let height = rows.div_ceil(BANDS).next_power_of_two();
    let band_of = |row: usize| row >> height.ilog2();
    let parts = chunks::map_ranges(count, each, &|range| {
        let mut starts = [0; BANDS + 1];
        entries(range.clone()).for_each(|(row, ..)| starts[band_of(row) + 1] += 1);
        (0..BANDS).for_each(|band| starts[band + 1] += starts[band]);
        let (mut dealt, mut next) = (zeroed(starts[BANDS] as u64)?, starts);
        entries(range).for_each(|(row, col, value)| {
            dealt[next[band_of(row)]] = ([row as u32, col as u32], value);
            next[band_of(row)] += 1;
        });
        Ok(Dealt { entries: dealt, starts })
    });
    let parts = parts.into_iter().collect::<Result<Vec<_>>>()?;
    let band = |band: usize| {
        let own = parts.iter().flat_map(|part| &part.entries[part.starts[band]..part.starts[band + 1]]);
        let own = own.map(|&([row, col], value)| (row as usize - band * height, col as usize, value));
        Sparse::from_entries(height.min(rows - band * height), cols, own, merge)
    };
    let bands =
        chunks::map_ranges(rows.div_ceil(height), chunks::CHUNK_WORK, &|bands| bands.map(band).collect::<Vec<_>>());
    drop(parts);
    let bands = bands.into_iter().flatten().collect::<Result<Vec<_>>>()?;
    Sparse::stack(cols, &bands.iter().collect::<Vec<_>>())
}
