//! Choosing rows, columns and values by their contents: sorting, compacting and searching.

use super::{chunks, reorganize};
use crate::data::{Dense, Matrix, Result, Sparse};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// An integer that sorts as the double does, with every NaN last and both zeros alike.
pub fn sort_key(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    match value {
        _ if value.is_nan() => u64::MAX,
        _ if value < 0.0 => !bits,
        _ => bits | 1 << 63,
    }
}

/// The double that has this key.
pub fn keyed_value(key: u64) -> f64 {
    f64::from_bits(if key >> 63 == 1 { key ^ 1 << 63 } else { !key })
}

/// The rows in the order of their values in the columns `by`. Ties keep their order either way.
pub fn sorted_rows(matrix: &Matrix, by: &[usize], decreasing: bool) -> Vec<u32> {
    let mut order: Vec<u32> = (0..matrix.rows() as u32).collect();
    let flip = if decreasing { u64::MAX } else { 0 };
    for &col in by.iter().rev() {
        let keys = order.iter().map(|&row| sort_key(matrix.get(row as usize, col)) ^ flip);
        let mut keyed: Vec<(u64, u32)> = keys.zip(0..).collect();
        keyed.par_sort_unstable();
        order = keyed.into_iter().map(|(_, position)| order[position as usize]).collect();
    }
    order
}

/// The positions of a vector's non-zero cells.
pub fn marked(vector: &Matrix) -> Vec<usize> {
    let Matrix::Dense(dense) = vector else { return vector.nonzeros().map(|(row, col, _)| row + col).collect() };
    // Each position is written, and only kept if it counts, which leaves no branch to mispredict.
    let (mut positions, mut count) = (vec![0; vector.count_nonzeros() as usize + 1], 0);
    for (position, &value) in dense.cells().iter().enumerate() {
        positions[count] = position;
        count += usize::from(value != 0.0);
    }
    positions.truncate(count);
    positions
}

pub fn nonempty_rows(matrix: &Matrix) -> Vec<usize> {
    (0..matrix.rows()).filter(|&row| matrix.stored_in_row(row).iter().any(|&value| value != 0.0)).collect()
}

pub fn nonempty_columns(matrix: &Matrix) -> Result<Vec<usize>> {
    let mut used = crate::data::zeroed::<bool>(matrix.cols() as u64)?;
    matrix.nonzeros().for_each(|(_, col, _)| used[col] = true);
    Ok((0..matrix.cols()).filter(|&col| used[col]).collect())
}

pub fn keep_rows(matrix: &Matrix, rows: &[usize]) -> Result<Matrix> {
    reorganize::gather_rows(matrix, rows.len(), &|row| rows[row])
}

/// `columns` ascend.
pub fn keep_columns(matrix: &Matrix, columns: &[usize]) -> Result<Matrix> {
    match matrix {
        Matrix::Dense(dense) => {
            Ok(Dense::from_fn(dense.rows(), columns.len(), |row, at| dense.get(row, columns[at]))?.into())
        }
        Matrix::Sparse(sparse) => {
            // Counted from 1, where 0 drops the column.
            let mut new_places = crate::data::zeroed::<u32>(sparse.cols() as u64)?;
            columns.iter().zip(1..).for_each(|(&col, place)| new_places[col] = place);
            let result =
                Sparse::from_costly_rows(sparse.rows(), columns.len(), sparse.entries_per_row(), &|row, out| {
                    let kept = sparse.entries(row).filter(|entry| new_places[entry.0] > 0);
                    kept.for_each(|(col, value)| out.push(new_places[col] as usize - 1, value));
                });
            result?.settle()
        }
    }
}

/// Equality under which NaN matches NaN.
#[inline]
pub fn same(a: f64, b: f64) -> bool {
    (a == b) | (a.is_nan() & b.is_nan())
}

pub fn contains(matrix: &Matrix, pattern: f64) -> bool {
    pattern == 0.0 && matrix.implicit_zeros() > 0 || matrix.stored().iter().any(|&value| same(value, pattern))
}

pub fn contains_row(matrix: &Matrix, pattern: &Matrix) -> bool {
    let keyed = |matrix, row| Matrix::nonzeros_in_row(matrix, row).map(|(col, value)| (col, sort_key(value)));
    (0..matrix.rows()).any(|row| keyed(matrix, row).eq(keyed(pattern, 0)))
}

/// The distinct ones among `values` and `zeros` further zeros, as their sort keys.
pub fn distinct(values: &[f64], zeros: u64) -> Vec<u64> {
    let mut seen = FxHashSet::with_capacity_and_hasher(values.len().min(1024), Default::default());
    let keys = values.iter().copied().chain((zeros > 0).then_some(0.0)).map(sort_key);
    // Doubles differ in their high bits, and this hash looks mostly at the low ones.
    keys.filter(|key| seen.insert(key.swap_bytes())).collect()
}

pub fn distinct_in_rows(matrix: &Matrix) -> Vec<Vec<u64>> {
    let of_row = |values: &[f64]| distinct(values, (matrix.cols() - values.len()) as u64);
    let mut rows = vec![Vec::new(); matrix.rows()];
    chunks::for_row_blocks(&mut rows, 1, 8 + 4 * (matrix.stored().len() / matrix.rows().max(1)), &|first, block| {
        block.iter_mut().zip(first..).for_each(|(keys, row)| *keys = of_row(matrix.stored_in_row(row)))
    });
    rows
}
