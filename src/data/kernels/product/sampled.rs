//! Values at just the non-zero cells of a pattern. They travel as a column, row by row of the pattern.

use crate::data::kernels::chunks;
use crate::data::kernels::summation::dot;
use crate::data::{Dense, Matrix, Result, Sparse, ensure, reserved};

fn gather(pattern: &Matrix, work_per_cell: usize, cell: impl Fn(usize, usize) -> f64 + Sync) -> Result<Dense> {
    let mut all = reserved(pattern.count_nonzeros())?;
    let work = (1 + pattern.stored().len() / pattern.rows().max(1)).saturating_mul(work_per_cell);
    let parts = chunks::map_ranges(pattern.rows(), work, &|rows| {
        let cell = &cell;
        rows.flat_map(|row| pattern.nonzeros_in_row(row).map(move |(col, _)| cell(row, col))).collect::<Vec<_>>()
    });
    parts.iter().for_each(|part| all.extend_from_slice(part));
    Ok(Dense::column(all))
}

pub fn cells_at(pattern: &Matrix, source: &Matrix) -> Result<Dense> {
    match pattern {
        Matrix::Sparse(sparse) if std::ptr::eq(pattern, source) => Ok(Dense::column(sparse.values().to_vec())),
        _ => gather(pattern, 4, |row, col| source.get(row.min(source.rows() - 1), col.min(source.cols() - 1))),
    }
}

/// Of `left %*% t(right)`.
pub fn product_at(pattern: &Matrix, left: &Dense, right: &Dense) -> Result<Dense> {
    gather(pattern, 4 + left.cols(), |row, col| dot(left.row(row), right.row(col)))
}

/// `dividend / (left %*% t(right) + offset)`. `None` unless every divisor is positive, for a zero may then not stay one.
pub fn quotient_at(dividend: &Matrix, left: &Dense, right: &Dense, offset: f64) -> Result<Option<Matrix>> {
    let are_not_negative = |factor: &Dense| factor.cells().iter().all(|cell| (0.0..f64::INFINITY).contains(cell));
    if !(offset >= 0.0 && are_not_negative(left) && are_not_negative(right)) {
        return Ok(None);
    }
    if offset == 0.0 && least_product(left, right) == 0.0 && least_product(right, left) == 0.0 {
        return Ok(None);
    }

    let mut quotients = cells_at(dividend, dividend)?;
    let products = product_at(dividend, left, right)?;
    for (cell, product) in quotients.cells_mut().iter_mut().zip(products.cells()) {
        *cell = *cell / (product + offset) + 0.0;
    }
    scatter(dividend, quotients.cells()).map(Some)
}

/// A lower bound on the cells of `one %*% t(other)`, where no cell of either is negative.
fn least_product(one: &Dense, other: &Dense) -> f64 {
    let mut least_in_columns = vec![f64::MAX; other.cols()];
    for row in 0..other.rows() {
        for (least, &cell) in least_in_columns.iter_mut().zip(other.row(row)) {
            *least = least.min(cell);
        }
    }
    (0..one.rows()).map(|row| dot(one.row(row), &least_in_columns)).fold(f64::INFINITY, f64::min)
}

/// `values` has one for each non-zero cell.
pub fn scatter(pattern: &Matrix, values: &[f64]) -> Result<Matrix> {
    let fill = |_: &Sparse, first: usize, cells: &mut [f64]| cells.copy_from_slice(&values[first..][..cells.len()]);
    let pattern = pattern.sparse()?;
    ensure!(values.len() == pattern.values().len(), "there must be a value for each non-zero cell");
    pattern.try_clone()?.with_changed_values(&fill)?.settle()
}
