//! Products with a transposed operand, which is read where it lies.

use super::{add_gram, along_depth, dense, multiply};
use crate::data::kernels::chunks;
use crate::data::kernels::summation::add_scaled;
use crate::data::kernels::transpose::{transpose_dense, transpose_sparse};
use crate::data::{Dense, Matrix, Result};

/// The largest result of which each part of a sum may have its own copy.
const MAX_PARTIAL_CELLS: u64 = 1 << 15;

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
    let total = parts.into_iter().reduce(|total: Result<Dense>, part| {
        let mut total = total?;
        add_scaled(total.cells_mut(), 1.0, part?.cells());
        Ok(total)
    });
    total.expect("there is always one part")
}

/// `t(left) %*% right`
pub fn left_transposed(left: &Matrix, right: &Matrix) -> Result<Matrix> {
    let dims = (left.cols(), right.cols());
    match (left, right) {
        _ if left.is_all_zero() || right.is_all_zero() => Matrix::zeros(dims.0, dims.1),
        (Matrix::Dense(left), Matrix::Dense(right)) => Ok(dense(left.view().transpose(), right.view())?.into()),
        (Matrix::Sparse(left), Matrix::Dense(right)) if dims.0 as u64 * dims.1 as u64 <= crate::data::ROOMY_CELLS => {
            let add = |row: usize, sum: &mut [f64]| {
                left.entries(row).for_each(|(col, value)| add_scaled(&mut sum[col * dims.1..], value, right.row(row)))
            };
            Ok(sum_over_rows(left.rows(), (1 + left.values().len() / left.rows()).saturating_mul(dims.1), dims, add)?
                .into())
        }
        (Matrix::Dense(_), Matrix::Sparse(_)) => transposed(&left_transposed(right, left)?),
        _ => multiply(&transposed(left)?, right),
    }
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
