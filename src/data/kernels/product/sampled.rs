//! Values at just the non-zero cells of a pattern. They travel as a column, row by row of the pattern.

use crate::data::kernels::chunks;
use crate::data::kernels::summation::dot;
use crate::data::{Dense, Matrix, Result, Sparse, reserved};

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
        _ => gather(pattern, 4, |row, col| source.get(row, col)),
    }
}

/// Of `left %*% t(right)`.
pub fn product_at(pattern: &Matrix, left: &Dense, right: &Dense) -> Result<Dense> {
    gather(pattern, 4 + left.cols(), |row, col| dot(left.row(row), right.row(col)))
}

/// `values` has one for each non-zero cell.
pub fn scatter(pattern: &Matrix, values: &[f64]) -> Result<Matrix> {
    let mut values = values.iter();
    let scattered = Sparse::from_rows(pattern.rows(), pattern.cols(), |row, out| {
        pattern.nonzeros_in_row(row).zip(values.by_ref()).for_each(|((col, _), &value)| out.push(col, value));
    });
    scattered?.settle()
}
