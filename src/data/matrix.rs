//! A matrix of doubles in either form. Kernels choose the form; scripts cannot see it.

use super::{Dense, Result, Sparse};
use rayon::iter::Either;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

/// The most rows or columns, as in SystemDS on one machine.
pub const MAX_DIMENSION: usize = i32::MAX as usize;

/// A dense result of this many cells is affordable, whatever its zeros.
pub const ROOMY_CELLS: u64 = 1 << 24;

/// Below this many cells, a sparse form saves nothing worth its bookkeeping.
const SMALL: u64 = 1024;
/// A zero matrix up to this size is usually about to be filled, so it starts out dense.
const DENSE_ZEROS: u64 = 1 << 22;

#[derive(Clone, Debug)]
pub enum Matrix {
    Dense(Dense),
    Sparse(Sparse),
}

/// A rectangle of cells, counted from zero.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    pub rows: Range<usize>,
    pub cols: Range<usize>,
}

impl Matrix {
    pub fn zeros(rows: usize, cols: usize) -> Result<Matrix> {
        if rows as u64 * cols as u64 <= DENSE_ZEROS {
            return Ok(Dense::zeros(rows, cols)?.into());
        }
        Sparse::empty(rows, cols)?.settle()
    }

    pub fn filled(rows: usize, cols: usize, value: f64) -> Result<Matrix> {
        if value == 0.0 {
            return Matrix::zeros(rows, cols);
        }
        Ok(Dense::from_rows(rows, cols, |_, cells| cells.fill(value))?.into())
    }

    /// Whether the sparse form takes under 40% of the dense one's bytes. The constants are fixed,
    /// not measured, so every machine chooses alike.
    pub fn suits_sparse(rows: usize, cols: usize, nonzeros: u64) -> bool {
        let cells = rows as u64 * cols as u64;
        cells > SMALL && 12.0 * nonzeros as f64 + 8.0 * (rows as f64) < 0.4 * 8.0 * cells as f64
    }

    pub fn rows(&self) -> usize {
        match self {
            Matrix::Dense(dense) => dense.rows(),
            Matrix::Sparse(sparse) => sparse.rows(),
        }
    }

    pub fn cols(&self) -> usize {
        match self {
            Matrix::Dense(dense) => dense.cols(),
            Matrix::Sparse(sparse) => sparse.cols(),
        }
    }

    pub fn dims(&self) -> (usize, usize) {
        (self.rows(), self.cols())
    }

    pub fn cell_count(&self) -> u64 {
        self.rows() as u64 * self.cols() as u64
    }

    pub fn is_sparse(&self) -> bool {
        matches!(self, Matrix::Sparse(_))
    }

    pub fn is_borrowed(&self) -> bool {
        matches!(self, Matrix::Dense(dense) if dense.is_borrowed())
    }

    /// The transpose, if that is what is stored.
    pub fn stored_transpose(&self) -> Option<&Arc<Matrix>> {
        if let Matrix::Dense(dense) = self { dense.stored_transpose() } else { None }
    }

    /// Whether its memory can be overwritten as it is: nothing else holds it.
    #[inline]
    pub fn is_spare(self: &Arc<Matrix>) -> bool {
        Arc::strong_count(self) == 1 && !matches!(&**self, Matrix::Dense(dense) if !dense.has_own_rows())
    }

    /// Leaves an empty matrix in its place.
    pub fn take(shared: &mut Arc<Matrix>) -> Arc<Matrix> {
        std::mem::replace(shared, Arc::new(Dense::column(Vec::new()).into()))
    }

    /// The values that are stored: every other cell is zero.
    pub fn stored(&self) -> &[f64] {
        match self {
            Matrix::Dense(dense) => dense.cells(),
            Matrix::Sparse(sparse) => sparse.values(),
        }
    }

    pub fn stored_in_row(&self, row: usize) -> &[f64] {
        match self {
            Matrix::Dense(dense) => dense.row(row),
            Matrix::Sparse(sparse) => sparse.row(row).1,
        }
    }

    /// The zeros that are not stored.
    pub fn implicit_zeros(&self) -> u64 {
        self.cell_count() - self.stored().len() as u64
    }

    pub fn count_nonzeros(&self) -> u64 {
        match self {
            Matrix::Dense(dense) => dense.cells().iter().filter(|&&value| value != 0.0).count() as u64,
            Matrix::Sparse(sparse) => sparse.values().len() as u64,
        }
    }

    pub fn is_all_zero(&self) -> bool {
        self.stored().iter().all(|&value| value == 0.0)
    }

    #[inline(always)]
    pub fn get(&self, row: usize, col: usize) -> f64 {
        match self {
            Matrix::Dense(dense) => dense.get(row, col),
            Matrix::Sparse(sparse) => sparse.get(row, col),
        }
    }

    /// A row's non-zero cells as `(column, value)`, left to right.
    pub fn nonzeros_in_row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        match self {
            Matrix::Dense(dense) => {
                Either::Left(dense.row(row).iter().copied().enumerate().filter(|cell| cell.1 != 0.0))
            }
            Matrix::Sparse(sparse) => Either::Right(sparse.entries(row)),
        }
    }

    /// Every non-zero cell as `(row, column, value)`, row by row.
    pub fn nonzeros(&self) -> impl Iterator<Item = (usize, usize, f64)> + Clone {
        (0..self.rows()).flat_map(|row| self.nonzeros_in_row(row).map(move |(col, value)| (row, col, value)))
    }

    /// Overwrites `out` with a row.
    #[inline]
    pub fn copy_row(&self, row: usize, out: &mut [f64]) {
        match self {
            Matrix::Dense(dense) => out.copy_from_slice(dense.row(row)),
            Matrix::Sparse(sparse) => {
                out.fill(0.0);
                sparse.entries(row).for_each(|(col, value)| out[col] = value);
            }
        }
    }

    pub fn dense(&self) -> Result<Cow<'_, Dense>> {
        Ok(match self {
            Matrix::Dense(dense) => Cow::Borrowed(dense),
            Matrix::Sparse(sparse) => Cow::Owned(sparse.to_dense()?),
        })
    }

    pub fn sparse(&self) -> Result<Cow<'_, Sparse>> {
        Ok(match self {
            Matrix::Sparse(sparse) => Cow::Borrowed(sparse),
            Matrix::Dense(dense) => Cow::Owned(Sparse::from_rows(dense.rows(), dense.cols(), |row, out| {
                dense.row(row).iter().enumerate().for_each(|(col, &value)| out.push(col, value));
            })?),
        })
    }

    /// The dense cells to overwrite: these very ones when nobody else holds the matrix.
    pub fn into_dense(self: Arc<Matrix>) -> Result<Dense> {
        match Arc::try_unwrap(self) {
            Ok(Matrix::Dense(dense)) => dense.into_own(),
            Ok(Matrix::Sparse(sparse)) => sparse.to_dense(),
            Err(shared) => match &*shared {
                Matrix::Dense(dense) => dense.try_clone(),
                Matrix::Sparse(sparse) => sparse.to_dense(),
            },
        }
    }

    /// Likewise for the sparse form.
    pub fn into_sparse(self: Arc<Matrix>) -> Result<Sparse> {
        match Arc::try_unwrap(self) {
            Ok(Matrix::Sparse(sparse)) => Ok(sparse),
            Ok(dense) => Ok(dense.sparse()?.into_owned()),
            Err(shared) => shared.sparse()?.try_clone(),
        }
    }

    /// `Arc::make_mut`, failing cleanly when a dense copy does not fit.
    pub fn make_mut(shared: &mut Arc<Matrix>) -> Result<&mut Matrix> {
        if !shared.is_sparse() && !shared.is_spare() {
            *shared = Arc::new(Matrix::take(shared).into_dense()?.into());
        }
        Ok(Arc::make_mut(shared))
    }
}

impl From<Dense> for Matrix {
    fn from(dense: Dense) -> Matrix {
        Matrix::Dense(dense)
    }
}

impl Region {
    pub fn dims(&self) -> (usize, usize) {
        (self.rows.len(), self.cols.len())
    }
}
