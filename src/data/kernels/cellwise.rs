//! Cell-by-cell operators on matrices. An operand that nobody else holds is overwritten in place.

use super::arithmetic::{BinaryOp, UnaryOp};
use super::chunks;
use super::runs::{Other, update, update_each};
use crate::data::{Dense, Matrix, ROOMY_CELLS, Result, Sparse, Stretch};
use std::sync::Arc;

/// A sparse operand of a dense one is made dense this much at a time.
const EXPANDED_CELLS: usize = 1024;

/// Changes a run of cells in place, the same way for each cell.
type Transform<'a> = &'a (dyn Fn(&mut [f64]) + Sync);

pub fn unary(op: UnaryOp, matrix: Arc<Matrix>) -> Result<Matrix> {
    map(matrix, &|cells| update_each(op, cells))
}

pub fn matrix_with_scalar(op: BinaryOp, matrix: Arc<Matrix>, scalar: f64) -> Result<Matrix> {
    match op {
        BinaryOp::Multiply if scalar == 0.0 => Matrix::zeros(matrix.rows(), matrix.cols()),
        _ => map(matrix, &|cells| update(op, cells, Other::Constant(scalar), false)),
    }
}

pub fn scalar_with_matrix(op: BinaryOp, scalar: f64, matrix: Arc<Matrix>) -> Result<Matrix> {
    if op == BinaryOp::Multiply {
        return matrix_with_scalar(op, matrix, scalar);
    }
    map(matrix, &|cells| update(op, cells, Other::Constant(scalar), true))
}

/// Stays sparse when `transform` keeps a zero.
pub fn map(matrix: Arc<Matrix>, transform: Transform<'_>) -> Result<Matrix> {
    if matrix.is_sparse() {
        let mut zero = [0.0];
        transform(&mut zero);
        if zero[0] == 0.0 {
            return matrix.into_sparse()?.with_changed_values(&|_, _, values| transform(values))?.settle();
        }
    }
    Ok(overwrite(matrix, &|_, cells| transform(cells))?.into())
}

/// Calls `update(first_row, cells)` on blocks of rows. A shared matrix is copied a block at a time,
/// so that the block is still in the cache when it is updated.
fn overwrite(matrix: Arc<Matrix>, update: &(dyn Fn(usize, &mut [f64]) + Sync)) -> Result<Dense> {
    let (rows, cols) = matrix.dims();
    if let (Matrix::Dense(source), false) = (&*matrix, matrix.is_spare()) {
        return Dense::from_blocks((rows, cols), cols, Some(source.cells()), update);
    }
    let mut result = matrix.into_dense()?;
    chunks::for_row_blocks(result.cells_mut(), cols, cols, update);
    Ok(result)
}

/// `right` has the shape of `left`, or is a row, column or cell that is repeated to fill it.
pub fn binary(op: BinaryOp, left: Arc<Matrix>, right: Arc<Matrix>) -> Result<Matrix> {
    let (rows, cols) = left.dims();
    if rows == 0 || cols == 0 || op == BinaryOp::Multiply && (left.is_all_zero() || right.is_all_zero()) {
        return Matrix::zeros(rows, cols);
    }
    let same_shape = right.dims() == (rows, cols);
    if let Some(pattern) = sparse_pattern(op, &left, &right) {
        return sparse_binary(op, pattern, left, right)?.settle();
    }
    let swapped = same_shape && !right.is_sparse() && (left.is_sparse() || right.is_spare() && !left.is_spare());
    let (target, other) = if swapped { (right, left) } else { (left, right) };
    let other = if same_shape { other } else { densified(other)? };
    let result = overwrite(target, &|first, cells| match &*other {
        Matrix::Dense(other) => {
            let other = match (same_shape, other.rows(), other.cols()) {
                (true, ..) => Other::Repeated(&other.cells()[first * cols..][..cells.len()]),
                (_, 1, 1) => Other::Constant(other.cells()[0]),
                (_, 1, _) => Other::Repeated(other.cells()),
                _ => Other::PerRow(&other.cells()[first..], cols),
            };
            update(op, cells, other, swapped);
        }
        Matrix::Sparse(other) => {
            let (step, mut expanded) = (EXPANDED_CELLS.div_ceil(cols), Vec::new());
            for (cells, top) in cells.chunks_mut(step * cols).zip((first..).step_by(step)) {
                expanded.clear();
                expanded.resize(cells.len(), 0.0);
                for (out, row) in expanded.chunks_exact_mut(cols).zip(top..) {
                    other.entries(row).for_each(|(col, value)| out[col] = value);
                }
                update(op, cells, Other::Repeated(&expanded), swapped);
            }
        }
    });
    Ok(result?.into())
}

fn densified(matrix: Arc<Matrix>) -> Result<Arc<Matrix>> {
    Ok(if matrix.is_sparse() { Arc::new(matrix.into_dense()?.into()) } else { matrix })
}

/// The operands outside whose non-zeros the result is zero.
enum Pattern {
    Left,
    Right,
    Either,
}

fn sparse_pattern(op: BinaryOp, left: &Matrix, right: &Matrix) -> Option<Pattern> {
    let (rows, cols) = left.dims();
    let same_shape = right.dims() == (rows, cols);
    let skips = |result: f64| result == 0.0 || op == BinaryOp::Multiply;
    let all = |matrix: &Matrix, test: &dyn Fn(f64) -> bool| {
        op == BinaryOp::Multiply
            || (matrix.implicit_zeros() == 0 || test(0.0)) && matrix.stored().iter().all(|&x| test(x))
    };
    let both_sparse = left.is_sparse() && right.is_sparse();
    match () {
        () if both_sparse && same_shape && skips(op.apply(0.0, 0.0)) => Some(Pattern::Either),
        () if left.is_sparse() && all(right, &|b| skips(op.apply(0.0, b))) => Some(Pattern::Left),
        () if right.is_sparse() && same_shape && all(left, &|a| skips(op.apply(a, 0.0))) => Some(Pattern::Right),
        () => None,
    }
}

fn sparse_binary(op: BinaryOp, pattern: Pattern, left: Arc<Matrix>, right: Arc<Matrix>) -> Result<Sparse> {
    let (driver, other, swapped) = match pattern {
        Pattern::Left => (left, right, false),
        Pattern::Right => (right, left, true),
        Pattern::Either => {
            let (left, right) = (left.sparse()?, right.sparse()?);
            let work = left.entries_per_row() + right.entries_per_row();
            // `dispatch` would put a copy of the merge for every operator in the download, so only `*` avoids the call.
            return Sparse::from_costly_rows(left.rows(), left.cols(), work, &|row, out| {
                merge(left.row(row), right.row(row), |col, a, b| {
                    out.push(col, if op == BinaryOp::Multiply { a * b } else { op.apply(a, b) })
                });
            });
        }
    };
    let (last_row, last_col) = (other.rows() - 1, other.cols() - 1);
    driver.into_sparse()?.with_changed_values(&|pattern, first, cells| {
        let places = pattern.places_from(first).take(cells.len());
        let met: Vec<f64> = places.map(|(row, col)| other.get(row.min(last_row), col.min(last_col))).collect();
        update(op, cells, Other::Repeated(&met), swapped);
    })
}

/// Calls `visit(column, a, b)` for each column that either sparse row has.
#[inline]
pub fn merge(left: Stretch<'_>, right: Stretch<'_>, mut visit: impl FnMut(usize, f64, f64)) {
    // Which row comes next is hard to predict, so that takes no branch.
    let value_if = |is_next: bool, value: f64| f64::from_bits(value.to_bits() & u64::from(is_next).wrapping_neg());
    let (mut in_left, mut in_right) = (0, 0);
    while let (Some(&a), Some(&b)) = (left.0.get(in_left), right.0.get(in_right)) {
        visit(a.min(b) as usize, value_if(a <= b, left.1[in_left]), value_if(b <= a, right.1[in_right]));
        (in_left, in_right) = (in_left + usize::from(a <= b), in_right + usize::from(b <= a));
    }
    (in_left..left.0.len()).for_each(|at| visit(left.0[at] as usize, left.1[at], 0.0));
    (in_right..right.0.len()).for_each(|at| visit(right.0[at] as usize, 0.0, right.1[at]));
}

/// Every pairing of a column's cells with a row's.
pub fn outer(op: BinaryOp, column: &Dense, row: &Dense) -> Result<Matrix> {
    let (rows, cols) = (column.rows(), row.cols());
    if op == BinaryOp::Equal && rows as u64 * cols as u64 > ROOMY_CELLS {
        return matches(column.cells(), row.cells())?.settle();
    }
    let result = Dense::from_rows(rows, cols, |at, cells| {
        cells.copy_from_slice(row.cells());
        update(op, cells, Other::Constant(column.cells()[at]), true);
    });
    Ok(result?.into())
}

/// `outer(column, row, "==")` by sorting: a large one-hot matrix has no room for its zeros.
fn matches(column: &[f64], row: &[f64]) -> Result<Sparse> {
    let mut sorted: Vec<_> = row.iter().copied().zip(0..).filter(|(value, _)| !value.is_nan()).collect();
    crate::sorting::sort_by(&mut sorted, |a, b| (a.0 + 0.0).total_cmp(&(b.0 + 0.0)));
    Sparse::from_rows(column.len(), row.len(), |at, out| {
        let rest = &sorted[sorted.partition_point(|entry| entry.0 < column[at])..];
        rest.iter().take_while(|entry| entry.0 == column[at]).for_each(|entry| out.push(entry.1, 1.0));
    })
}
