//! Builds a large sparse matrix from entries in any order. They are first dealt into bands of rows, which
//! are small enough to sort in the cache, each on any thread.

use super::chunks;
use crate::data::{Result, Sparse, reserved, zeroed};
use std::ops::Range;

const BANDS: usize = 128;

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
        let mut counts = [0; BANDS];
        entries(range.clone()).for_each(|(row, ..)| counts[band_of(row)] += 1);
        (range, counts)
    });
    let sizes: [usize; BANDS] = std::array::from_fn(|band| parts.iter().map(|part| part.1[band]).sum());
    let total = sizes.iter().map(|&size| size as u64).sum();
    // The entries are dealt into the memory that the matrix is going to have.
    let (mut row_of, mut columns, mut values) = (zeroed(total)?, zeroed(total)?, zeroed(total)?);

    let (mut rest, mut hands) = (Entries(&mut row_of, &mut columns, &mut values), Vec::new());
    hands.resize_with(parts.len(), Vec::new);
    for band in 0..BANDS {
        hands.iter_mut().zip(&parts).for_each(|(hand, part)| hand.push(rest.take(part.1[band])));
    }
    chunks::for_blocks(&mut hands, 1, 1, &|part, hand| {
        let mut next = [0; BANDS];
        entries(parts[part].0.clone()).for_each(|(row, col, value)| {
            let (Entries(rows, columns, values), at) = (&mut hand[0][band_of(row)], &mut next[band_of(row)]);
            (rows[*at], columns[*at], values[*at]) = ((row & (height - 1)) as u32, col as u32, value);
            *at += 1;
        });
    });

    let mut rest = Entries(&mut row_of, &mut columns, &mut values);
    let mut bands: Vec<_> =
        sizes[..rows.div_ceil(height)].iter().map(|&size| (rest.take(size), Ok(Vec::new()))).collect();
    chunks::for_blocks(&mut bands, 1, 1, &|at, band| {
        band[0].1 = band[0].0.sort(height.min(rows - at * height), cols, merge)
    });
    let lengths = bands.into_iter().map(|band| band.1).collect::<Result<Vec<_>>>()?;
    drop(row_of);

    // Merged cells have left a gap at the end of their band.
    let (mut starts, mut from, mut to) = (reserved(rows as u64 + 1)?, 0, 0);
    starts.push(0);
    for (lengths, size) in lengths.iter().zip(sizes) {
        let kept = from..from + lengths.iter().sum::<usize>();
        columns.copy_within(kept.clone(), to);
        values.copy_within(kept, to);
        starts.extend(lengths.iter().map(|length| {
            to += length;
            to
        }));
        from += size;
    }
    Ok(Sparse::from_parts(cols, starts, columns, values))
}

/// Rows within a band, columns and values.
struct Entries<'a>(&'a mut [u32], &'a mut [u32], &'a mut [f64]);

impl<'a> Entries<'a> {
    fn take(&mut self, count: usize) -> Entries<'a> {
        let mut split = || {
            Some(Entries(
                self.0.split_off_mut(..count)?,
                self.1.split_off_mut(..count)?,
                self.2.split_off_mut(..count)?,
            ))
        };
        split().expect("they were counted")
    }

    /// Leaves the merged cells at the start, and gives how many each row has.
    fn sort(&mut self, rows: usize, cols: usize, merge: fn(f64, f64) -> f64) -> Result<Vec<usize>> {
        let entries = (0..self.0.len()).map(|at| (self.0[at] as usize, self.1[at] as usize, self.2[at]));
        let sorted = Sparse::from_entries(rows, cols, entries, merge)?;
        self.1[..sorted.values().len()].copy_from_slice(sorted.columns());
        self.2[..sorted.values().len()].copy_from_slice(sorted.values());
        Ok((0..rows).map(|row| sorted.row(row).0.len()).collect())
    }
}
