//! Factorizations and linear systems, mostly on faer.

use super::summation::{add_scaled, dot};
use super::transpose::transpose_dense;
use super::{chunks, product};
use crate::data::{Dense, Result, ensure, fault, reserved};
use faer::linalg::solvers::{DenseSolveCore, Eigen, PartialPivLu, Solve};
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

/// Refuses a pivot that is nothing but the rounding error of the terms that cancelled to give it.
/// Unlike a fixed threshold, this does not depend on how rows and columns are scaled.
fn regular_lu(matrix: &Dense) -> Result<PartialPivLu<f64>> {
    let lu = prepare(matrix, 3)?.partial_piv_lu();
    for at in 0..matrix.rows() {
        let cancelled: f64 = (0..at).map(|term| (lu.L()[(at, term)] * lu.U()[(term, at)]).abs()).sum();
        if lu.U()[(at, at)].abs() <= (at + 1).min(8) as f64 * f64::EPSILON * cancelled {
            let fault = fault!("the matrix is singular: column {} depends on those before it", at + 1);
            return Err(fault.hint("remove dependent columns, or add a small value to the diagonal"));
        }
    }
    Ok(lu)
}

/// Like arithmetic, gives NaN where the matrix is not finite.
pub fn solve(matrix: &Dense, right: &Dense) -> Result<Dense> {
    if !is_finite(matrix) {
        return Dense::from_fn(right.rows(), right.cols(), |_, _| f64::NAN);
    }
    copy(regular_lu(matrix)?.solve(right.view()).as_ref())
}

pub fn inverse(matrix: &Dense) -> Result<Dense> {
    if !is_finite(matrix) {
        return Dense::from_fn(matrix.rows(), matrix.cols(), |_, _| f64::NAN);
    }
    copy(regular_lu(matrix)?.inverse().as_ref())
}

pub fn determinant(matrix: &Dense) -> Result<f64> {
    if !is_finite(matrix) {
        return Ok(f64::NAN);
    }
    let lu = prepare(matrix, 3)?.partial_piv_lu();
    let pivots = (0..matrix.rows()).map(|at| lu.U()[(at, at)]);
    if pivots.clone().any(|pivot| pivot == 0.0) {
        return Ok(0.0);
    }
    let order = lu.P().arrays().0;
    let inversions: usize = (0..order.len()).map(|at| order[..at].iter().filter(|&&row| row > order[at]).count()).sum();
    Ok(pivots.product::<f64>() * if inversions.is_multiple_of(2) { 1.0 } else { -1.0 })
}

/// `[P, L, U]`, where `P A = L U`.
pub fn lu(matrix: &Dense) -> Result<[Dense; 3]> {
    let lu = regular_lu(matrix)?;
    let order = lu.P().arrays().0;
    let permutation = Dense::from_rows(order.len(), order.len(), |row, cells| cells[order[row]] = 1.0)?;
    Ok([permutation, copy(lu.L())?, copy(lu.U())?])
}

fn asymmetric_cell(matrix: &Dense, tolerance: f64) -> Option<(usize, usize)> {
    (0..matrix.rows()).flat_map(|row| (0..row).map(move |col| (row, col))).find(|&(row, col)| {
        let (a, b) = (matrix.get(row, col), matrix.get(col, row));
        let diagonal = (matrix.get(row, row) * matrix.get(col, col)).abs().sqrt();
        (a - b).abs() > tolerance * a.abs().max(b.abs()).max(diagonal)
    })
}

fn require_symmetry(matrix: &Dense) -> Result<()> {
    asymmetric_cell(matrix, SYMMETRY_TOLERANCE).map_or(Ok(()), |(row, col)| {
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
        let length = dot(column, column).sqrt() * if column[0] > 0.0 { 1.0 } else { -1.0 };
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

/// For each column, the sign that makes its first largest cell positive. A vector's sign is
/// otherwise an accident of the algorithm, and could differ between machines.
fn signs(vectors: MatRef<'_, f64>) -> Vec<f64> {
    let larger = |best: f64, &value: &f64| if value.abs() > best.abs() * (1.0 + 1e-9) { value } else { best };
    vectors.col_iter().map(|column| column.iter().fold(0.0, larger).signum()).collect()
}

fn with_signs(vectors: MatRef<'_, f64>, signs: &[f64]) -> Result<Dense> {
    Dense::from_fn(vectors.nrows(), vectors.ncols(), |row, col| vectors[(row, col)] * signs[col] + 0.0)
}

/// `[values, vectors]`, ascending. Of complex values, which only an asymmetric matrix has, the real parts.
pub fn eigen(matrix: &Dense) -> Result<[Dense; 2]> {
    let (view, size) = (prepare(matrix, 6)?, matrix.rows());
    let diverged = |_| fault!("the eigenvalues did not converge");
    let (values, vectors): (Vec<f64>, _) = if asymmetric_cell(matrix, 1e-12).is_none() {
        let eigen = view.self_adjoint_eigen(Side::Lower).map_err(diverged)?;
        (eigen.S().column_vector().iter().map(|value| value + 0.0).collect(), copy(eigen.U())?)
    } else {
        let eigen = Eigen::new_from_real(view).map_err(diverged)?;
        let mut order: Vec<usize> = (0..size).collect();
        crate::sorting::sort_by(&mut order, |&a, &b| eigen.S()[a].re.total_cmp(&eigen.S()[b].re));
        let length = |&at: &usize| {
            eigen.U().col(at).iter().map(|cell| cell.re * cell.re + cell.im * cell.im).sum::<f64>().sqrt()
        };
        let lengths: Vec<f64> = order.iter().map(length).collect();
        let vectors = Dense::from_fn(size, size, |row, col| eigen.U()[(row, order[col])].re / lengths[col])?;
        (order.iter().map(|&at| eigen.S()[at].re + 0.0).collect(), vectors)
    };
    Ok([Dense::column(values), with_signs(vectors.view(), &signs(vectors.view()))?])
}

/// The thin `[U, S, V]`, with `S` a diagonal matrix that descends.
pub fn svd(matrix: &Dense) -> Result<[Dense; 3]> {
    let svd = prepare(matrix, 6)?.thin_svd().map_err(|_| fault!("the singular values did not converge"))?;
    let signs = signs(svd.V());
    let values = Dense::from_rows(signs.len(), signs.len(), |row, cells| cells[row] = svd.S()[row].abs())?;
    Ok([with_signs(svd.U(), &signs)?, values, with_signs(svd.V(), &signs)?])
}

/// The symmetric matrix whose square is `matrix`.
pub fn square_root(matrix: &Dense) -> Result<Dense> {
    require_symmetry(matrix)?;
    let [values, vectors] = eigen(matrix)?;
    let noise = values.cells().last().map_or(0.0, |largest| largest.abs() * 1e-12);
    ensure!(values.cells().iter().all(|&value| value >= -noise), "the matrix is not positive semi-definite");
    let size = matrix.rows();
    let scaled = Dense::from_fn(size, size, |row, col| vectors.get(row, col) * values.cells()[col].max(0.0).sqrt())?;
    product::dense(scaled.view(), vectors.view().transpose())
}
