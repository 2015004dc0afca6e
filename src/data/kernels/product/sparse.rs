//! Products with a sparse operand, which skip its zeros.

use crate::data::kernels::chunks;
use crate::data::kernels::summation::add_scaled;
use crate::data::{Dense, Matrix, ROOMY_CELLS, Result, Sparse, zeroed};

pub fn sparse_by_dense(left: &Sparse, right: &Dense) -> Result<Matrix> {
    let (rows, cols) = (left.rows(), right.cols());
    let add_row =
        |row: usize, out: &mut [f64]| left.entries(row).for_each(|(at, value)| add_scaled(out, value, right.row(at)));
    let most_nonzeros = left.values().len() as u64 * cols as u64;
    if rows as u64 * cols as u64 > ROOMY_CELLS && Matrix::suits_sparse(rows, cols, most_nonzeros) {
        return sparse_by_sparse(left, &*Matrix::from(right.try_clone()?).sparse()?);
    }
    if cols == 1 {
        return Ok(sparse_by_vector(left, right.cells())?.into());
    }
    Ok(Dense::from_costly_rows(rows, cols, left.entries_per_row().saturating_mul(cols), add_row)?.into())
}

fn sparse_by_vector(matrix: &Sparse, vector: &[f64]) -> Result<Dense> {
    Dense::from_blocks((matrix.rows(), 1), matrix.entries_per_row(), None, &|first, cells| {
        for (out, row) in cells.iter_mut().zip(first..) {
            *out = matrix.entries(row).fold(0.0, |sum, (at, value)| sum + value * vector[at]);
        }
    })
}

pub fn dense_by_sparse(left: &Dense, right: &Sparse) -> Result<Dense> {
    Dense::from_costly_rows(left.rows(), right.cols(), right.values().len() + right.rows(), |row, out| {
        for (at, &factor) in left.row(row).iter().enumerate() {
            right.entries(at).for_each(|(col, value)| out[col] += factor * value);
        }
    })
}

pub fn sparse_by_sparse(left: &Sparse, right: &Sparse) -> Result<Matrix> {
    let (rows, cols) = (left.rows(), right.cols());
    let work = left.entries_per_row().saturating_mul(right.entries_per_row());
    if work < cols || rows as u64 * cols as u64 > ROOMY_CELLS {
        return by_scratch_rows(left, right, work)?.settle();
    }
    // With a term for each cell, it is not worth noting which ones get any.
    let result = Matrix::from(Dense::from_costly_rows(rows, cols, work, |row, out| {
        for (at, factor) in left.entries(row) {
            right.entries(at).for_each(|(col, value)| out[col] += factor * value);
        }
    })?);
    let is_sparse = Matrix::suits_sparse(rows, cols, result.count_nonzeros());
    Ok(if is_sparse { Matrix::Sparse(result.sparse()?.into_owned()) } else { result })
}

/// Gustavson's method: each result row is gathered in a dense scratch row.
fn by_scratch_rows(left: &Sparse, right: &Sparse, work: usize) -> Result<Sparse> {
    let cols = right.cols();
    let parts = chunks::map_ranges(left.rows(), work, &|rows| {
        let (mut sums, mut touched) = (zeroed::<f64>(cols as u64)?, Vec::new());
        Sparse::from_rows(rows.len(), cols, |row, out| {
            for (at, factor) in left.entries(rows.start + row) {
                for (col, value) in right.entries(at) {
                    // A sum that cancelled to zero is listed twice; its second visit finds nothing.
                    if sums[col] == 0.0 {
                        touched.push(col);
                    }
                    sums[col] += factor * value;
                }
            }
            touched.sort_unstable();
            touched.drain(..).for_each(|col| out.push(col, std::mem::take(&mut sums[col])));
        })
    });
    let parts = parts.into_iter().collect::<Result<Vec<_>>>()?;
    Sparse::stack(cols, &parts.iter().collect::<Vec<_>>())
}
