//! Factorizations and linear systems, mostly on faer. No answer depends on the unit of the cells.
//!
//! `systems` has what rests on the LU factorization, and `spectral` the eigenvalues and singular values.

mod scaling;
mod spectral;
mod systems;

pub use spectral::{eigen, square_root, svd};
pub use systems::{determinant, inverse, lu, solve};

use super::chunks;
use super::summation::{add_scaled, dot};
use super::transpose::transpose_dense;
use crate::data::{Dense, Result, ensure, fault, reserved};
use faer::{MatRef, Par, Side};
use std::sync::Once;

/// faer cuts its work by this number, so it must not be the pool's size if results are to be the same everywhere.
const FAER_PARTS: usize = 8;
/// How far mirrored cells of a symmetric matrix may differ, relative to their size.
const SYMMETRY_TOLERANCE: f64 = 1e-6;

/// faer aborts when memory runs out and may loop on NaN, so both are ruled out first.
fn prepare(matrix: &Dense, copies: u64) -> Result<MatRef<'_, f64>> {
    static CONFIGURE: Once = Once::new();
    CONFIGURE.call_once(|| faer::set_global_parallelism(Par::rayon(FAER_PARTS)));
    drop(reserved::<f64>(copies * matrix.cells().len() as u64)?);
    ensure!(is_finite(matrix), "the matrix holds NaN or an infinity");
    Ok(matrix.view())
}

fn is_finite(matrix: &Dense) -> bool {
    matrix.cells().iter().all(|value| value.is_finite())
}

fn copy(matrix: MatRef<'_, f64>) -> Result<Dense> {
    Dense::from_fn(matrix.nrows(), matrix.ncols(), |row, col| matrix[(row, col)] + 0.0)
}

/// A fixed vector with no pattern, on which an identity between matrices can be tried cheaply.
fn probe(length: usize) -> Vec<f64> {
    let golden_ratio = 0.5 + 1.25_f64.sqrt();
    (1..=length).map(|at| ((at as f64).powi(2) * golden_ratio).fract() - 0.5).collect()
}

/// The first cell that differs from its mirror image by more than `tolerance` of its size, and by more than `noise`.
fn asymmetric_cell(matrix: &Dense, tolerance: f64, noise: f64) -> Option<(usize, usize)> {
    let roots: Vec<f64> = (0..matrix.rows()).map(|at| matrix.get(at, at).abs().sqrt()).collect();
    let mut below_the_diagonal = (0..matrix.rows()).flat_map(|row| (0..row).map(move |col| (row, col)));
    below_the_diagonal.find(|&(row, col)| {
        let cell = matrix.get(row, col);
        let mirrored = matrix.get(col, row);
        let size = cell.abs().max(mirrored.abs()).max(roots[row] * roots[col]);
        (cell - mirrored).abs() > noise.max(tolerance * size)
    })
}

fn require_symmetry(matrix: &Dense) -> Result<()> {
    asymmetric_cell(matrix, SYMMETRY_TOLERANCE, 0.0).map_or(Ok(()), |(row, col)| {
        Err(fault!("the matrix is not symmetric: cells [{0}, {1}] and [{1}, {0}] differ", row + 1, col + 1))
    })
}

pub fn cholesky(matrix: &Dense) -> Result<Dense> {
    require_symmetry(matrix)?;
    copy(prepare(matrix, 2)?.llt(Side::Lower).map_err(|_| fault!("the matrix is not positive definite"))?.L())
}

/// `[H, R]`: a Householder vector in each column of `H`, scaled as SystemDS scales them.
pub fn qr(matrix: &Dense) -> Result<[Dense; 2]> {
    let (rows, cols) = (matrix.rows(), matrix.cols());
    let (mut columns, mut reflectors) = (transpose_dense(matrix)?, Dense::zeros(cols, rows)?);
    for at in 0..rows.min(cols) {
        let (column, reflector) = (&mut columns.row_mut(at)[at..], &mut reflectors.row_mut(at)[at..]);
        let length = scaling::length(column) * if column[0] > 0.0 { 1.0 } else { -1.0 };
        if length == 0.0 {
            continue;
        }
        reflector
            .iter_mut()
            .zip(column.iter_mut())
            .for_each(|(out, value)| *out = std::mem::take(value) / length + 0.0);
        reflector[0] += 1.0;
        column[0] = -length;
        chunks::for_row_blocks(&mut columns.cells_mut()[(at + 1) * rows..], rows, rows - at, &|_, later| {
            for column in later.chunks_exact_mut(rows).map(|column| &mut column[at..]) {
                add_scaled(column, -dot(column, reflector) / reflector[0], reflector);
            }
        });
    }
    Ok([transpose_dense(&reflectors)?, transpose_dense(&columns)?])
}
