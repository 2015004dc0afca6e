//! Products with a transposed operand, which is read where it lies.

use super::{add_gram, along_depth, dense, multiply};
use crate::data::kernels::chunks;
use crate::data::kernels::summation::add_scaled;
use crate::data::kernels::transpose::{transpose_dense, transpose_sparse};
use crate::data::{Dense, Matrix, Result, Sparse, entries_of};

/// The largest result of which each part of a sum may have its own copy.
const MAX_PARTIAL_CELLS: u64 = 1 << 15;
/// The steps that repay searching a sparse row for a band's entries.
const BAND_WORK: usize = 64;

/// Only the sparse kernels need the copy.
fn transposed(matrix: &Matrix) -> Result<Matrix> {
    Ok(match matrix {
        Matrix::Dense(matrix) => transpose_dense(matrix)?.into(),
        Matrix::Sparse(matrix) => Matrix::Sparse(transpose_sparse(matrix)?),
    })
}

/// The sum over rows of what `add(row, sum)` adds.
pub(super) fn sum_over_rows(
    rows: usize,
    work: usize,
    dims: (usize, usize),
    add: impl Fn(usize, &mut [f64]) + Sync,
) -> Result<Dense> {
    let work = if dims.0 as u64 * dims.1 as u64 > MAX_PARTIAL_CELLS { None } else { Some(work.min(512)) };
    let part = |range: std::ops::Range<usize>| {
        let mut sum = Dense::zeros(dims.0, dims.1)?;
        range.for_each(|row| add(row, sum.cells_mut()));
        Ok(sum)
    };
    let parts = work.map_or_else(|| vec![part(0..rows)], |work| chunks::map_ranges(rows, work, &part));
    chunks::merged(parts, |total, part| add_scaled(total.cells_mut(), 1.0, part.cells()))
}

/// `t(left) %*% right`
pub fn left_transposed(left: &Matrix, right: &Matrix) -> Result<Matrix> {
    let dims = (left.cols(), right.cols());
    match (left, right) {
        _ if left.is_all_zero() || right.is_all_zero() => Matrix::zeros(dims.0, dims.1),
        (Matrix::Dense(left), Matrix::Dense(right)) => Ok(dense(left.view().transpose(), right.view())?.into()),
        (Matrix::Sparse(left), Matrix::Dense(right)) if dims.0 as u64 * dims.1 as u64 <= crate::data::ROOMY_CELLS => {
            Ok(sparse_transposed(left, right)?.into())
        }
        (Matrix::Dense(_), Matrix::Sparse(_)) => transposed(&left_transposed(right, left)?),
        _ => multiply(&transposed(left)?, right),
    }
}

fn sparse_transposed(left: &Sparse, right: &Dense) -> Result<Dense> {
    let (rows, cols, work) = (left.cols(), right.cols(), left.entries_per_row().saturating_mul(right.cols()));
    let add = |row: usize, first: usize, sums: &mut [f64]| {
        let entries = entries_of(left.row_within(row, first..first + sums.len() / cols));
        entries.for_each(|(col, value)| add_scaled(&mut sums[(col - first) * cols..], value, right.row(row)))
    };
    if rows as u64 * cols as u64 <= MAX_PARTIAL_CELLS {
        return sum_over_rows(left.rows(), work, (rows, cols), |row, sums| add(row, 0, sums));
    }
    // Each thread takes a band of the result. However many there are, a cell gets its terms in the same order.
    let (mut result, bands) = (Dense::zeros(rows, cols)?, rayon::current_num_threads().min(work.div_ceil(BAND_WORK)));
    chunks::for_blocks(result.cells_mut(), cols, rows.div_ceil(bands), &|first, sums| {
        (0..left.rows()).for_each(|row| add(row, first, sums))
    });
    Ok(result)
}

/// `left %*% t(right)`
pub fn right_transposed(left: &Matrix, right: &Matrix) -> Result<Matrix> {
    match (left, right) {
        _ if left.is_all_zero() || right.is_all_zero() => Matrix::zeros(left.rows(), right.rows()),
        (Matrix::Dense(left), Matrix::Dense(right)) => Ok(dense(left.view(), right.view().transpose())?.into()),
        _ => multiply(left, &transposed(right)?),
    }
}

/// `t(matrix) %*% matrix`
pub fn gram(matrix: &Matrix) -> Result<Matrix> {
    let (Matrix::Dense(cells), 1.., size @ 2..) = (matrix, matrix.rows(), matrix.cols()) else {
        return left_transposed(matrix, matrix);
    };
    let mut result = along_depth((size, size), cells.rows(), &|out, start, length| {
        add_gram(out, cells.view().subrows(start, length))
    })?;
    for row in 1..size {
        (0..row).for_each(|col| result.row_mut(row)[col] = result.get(col, row));
    }
    Ok(result.into())
}
