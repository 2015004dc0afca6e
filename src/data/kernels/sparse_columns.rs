//! Aggregates down the columns of a sparse matrix, which is read in the order of its rows.

use super::chunks;
use super::summation::Sum;
use crate::data::{Dense, Result, Sparse, entries_of, reserved};

/// Each part has sums of its own, so it gets several entries for each of them.
pub fn sums(matrix: &Sparse) -> Result<Vec<Sum>> {
    let (entries, cols) = (matrix.values().len(), matrix.cols());
    let count = (entries / cols.saturating_mul(4).max(chunks::CHUNK_WORK)).max(1);
    let end = |part: usize| (entries as u64 * part as u64 / count as u64) as usize;
    let parts = chunks::map_ranges(count, chunks::CHUNK_WORK, &|parts| {
        let (own, mut sums) = (end(parts.start)..end(parts.end), reserved(cols as u64)?);
        sums.resize(cols, Sum::default());
        let stretch = (&matrix.columns()[own.clone()], &matrix.values()[own]);
        entries_of(stretch).for_each(|(col, value)| sums[col].add(value));
        Ok(sums)
    });
    chunks::merged(parts, |total, part| total.iter_mut().zip(part).for_each(|(sum, part)| sum.merge(part)))
}

pub fn extremes(matrix: &Sparse, start: f64, combine: impl Fn(f64, f64) -> f64 + Sync) -> Result<Dense> {
    let mut columns = reserved(matrix.cols() as u64)?;
    columns.resize(matrix.cols(), (start, 0));
    for (col, value) in entries_of((matrix.columns(), matrix.values())) {
        let (best, stored) = &mut columns[col];
        (*best, *stored) = (combine(*best, value), *stored + 1);
    }
    let with_zeros = |(best, stored): (f64, usize)| if stored < matrix.rows() { combine(best, 0.0) } else { best };
    Dense::from_fn(1, matrix.cols(), |_, col| with_zeros(columns[col]))
}
