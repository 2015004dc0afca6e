//! Reading and overwriting a rectangle of a matrix.

use super::transpose::transpose;
use crate::data::{Dense, Matrix, Region, Result, Sparse};

/// The largest sparse matrix that frequent updates may turn dense.
const MAX_DENSIFIED_CELLS: u64 = 1 << 26;
/// About the steps of finding a cell in a sparse row.
const SEARCH_WORK: usize = 16;

pub fn slice(matrix: &Matrix, region: &Region) -> Result<Matrix> {
    let (rows, cols) = region.dims();
    let (top, left) = (region.rows.start, region.cols.start);
    match matrix {
        _ if let Some(transposed) = matrix.stored_transpose() => {
            transpose(slice(transposed, &Region { rows: region.cols.clone(), cols: region.rows.clone() })?.into())
        }
        Matrix::Dense(dense) if cols == 1 => {
            Ok(Dense::column(region.rows.clone().map(|row| dense.get(row, left)).collect()).into())
        }
        Matrix::Dense(dense) => {
            let copy = |row: usize, out: &mut [f64]| out.copy_from_slice(&dense.row(top + row)[region.cols.clone()]);
            Ok(Dense::from_rows(rows, cols, copy)?.into())
        }
        Matrix::Sparse(sparse) if cols == 1 => {
            Ok(Dense::from_costly_rows(rows, 1, SEARCH_WORK, |row, out| out[0] = sparse.get(top + row, left))?.into())
        }
        Matrix::Sparse(sparse) => {
            let stretch = |row| [(sparse.row_within(top + row, region.cols.clone()), -(left as i32))];
            Sparse::from_stretches(rows, cols, stretch)?.settle()
        }
    }
}

/// `patch` has the region's dimensions.
pub fn assign(target: &mut Matrix, region: &Region, patch: &Matrix) -> Result<()> {
    let (top, left) = (region.rows.start, region.cols.start);
    match target {
        Matrix::Dense(dense) => {
            for row in 0..patch.rows() {
                patch.copy_row(row, &mut dense.row_mut(top + row)[region.cols.clone()]);
            }
        }
        Matrix::Sparse(sparse) => {
            let (rows, cols) = (sparse.rows(), sparse.cols());
            let patch = patch.sparse()?;
            let replacement = Sparse::from_stretches(patch.rows(), cols, |row| {
                let [before, after] = [0..left, region.cols.end..cols].map(|cols| sparse.row_within(top + row, cols));
                [(before, 0), (patch.row(row), left as i32), (after, 0)]
            })?;
            sparse.replace_rows(top, replacement);
            // Once shifting entries has cost as much as a dense copy would, make that copy.
            let cells = rows as u64 * cols as u64;
            let churned = cells <= MAX_DENSIFIED_CELLS && sparse.shifted_entries() > cells;
            if churned || !Matrix::suits_sparse(rows, cols, sparse.values().len() as u64) {
                *target = sparse.to_dense()?.into();
            }
        }
    }
    Ok(())
}

#[inline]
pub fn assign_cell(target: &mut Matrix, row: usize, col: usize, value: f64) -> Result<()> {
    if let Matrix::Dense(dense) = target {
        dense.row_mut(row)[col] = value + 0.0;
        return Ok(());
    }
    assign(target, &Region { rows: row..row + 1, cols: col..col + 1 }, &Dense::cell(value).into())
}
