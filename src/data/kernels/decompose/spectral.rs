//! Eigenvalues and singular values.
//!
//! Above a certain size faer divides and conquers, which is fast but has given wrong answers. So each of its
//! answers is tried on a vector, and one that fails is computed again by the slower QR iteration.

use super::scaling::{Normalized, largest, length};
use super::{asymmetric_cell, prepare, probe, require_symmetry};
use crate::data::kernels::product;
use crate::data::{Dense, Result, ensure, fault};
use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{self, ComputeEigenvectors, SelfAdjointEvdParams};
use faer::linalg::solvers::Eigen;
use faer::linalg::svd::{self as singular, ComputeSvdVectors, SvdParams};
use faer::{Auto, Mat, MatRef};

/// How far a factorization of a normalized matrix may miss it on a vector of length 1.
const TOLERANCE: f64 = 1e-12;
/// Mirrored cells that differ by less than this share differ by rounding alone.
const ROUNDED_SYMMETRY: f64 = 1e-12;

#[derive(Clone, Copy, PartialEq)]
enum Method {
    DivideAndConquer,
    QrIteration,
}

/// `left %*% diag(values) %*% t(right)`. Eigenvectors stand on both sides.
struct Factors {
    left: Mat<f64>,
    values: Diag<f64>,
    right: Option<Mat<f64>>,
}

impl Factors {
    /// Whether they give the matrix, and each side has orthonormal columns.
    fn fit(&self, matrix: MatRef<'_, f64>) -> bool {
        let left = self.left.as_ref();
        let right = self.right.as_ref().map_or(left, Mat::as_ref);

        let vector = probe(matrix.ncols());
        let mut between = times(right.transpose(), &vector);
        for (cell, value) in between.iter_mut().zip(self.values.column_vector().iter()) {
            *cell *= value;
        }
        let gives_the_matrix = distance(&times(left, &between), &times(matrix, &vector)) <= TOLERANCE * length(&vector);

        let is_orthonormal = |side: MatRef<'_, f64>| {
            let vector = probe(side.ncols());
            let returned = times(side.transpose(), &times(side, &vector));
            distance(&returned, &vector) <= TOLERANCE * length(&vector)
        };
        gives_the_matrix && is_orthonormal(left) && is_orthonormal(right)
    }
}

fn times(matrix: MatRef<'_, f64>, vector: &[f64]) -> Vec<f64> {
    let product = matrix * MatRef::from_column_major_slice(vector, vector.len(), 1);
    product.col_as_slice(0).to_vec()
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
}

fn checked(matrix: MatRef<'_, f64>, factor: fn(MatRef<'_, f64>, Method) -> Option<Factors>) -> Option<Factors> {
    let quick = factor(matrix, Method::DivideAndConquer).filter(|factors| factors.fit(matrix));
    quick.or_else(|| factor(matrix, Method::QrIteration))
}

fn symmetric_factors(matrix: MatRef<'_, f64>, method: Method) -> Option<Factors> {
    let size = matrix.nrows();
    let mut params: SelfAdjointEvdParams = Auto::<f64>::auto();
    if method == Method::QrIteration {
        params.recursion_threshold = size + 1;
    }

    let threads = faer::get_global_parallelism();
    let mut scratch =
        MemBuffer::new(evd::self_adjoint_evd_scratch::<f64>(size, ComputeEigenvectors::Yes, threads, params.into()));
    let mut vectors = Mat::zeros(size, size);
    let mut values = Diag::zeros(size);
    let stack = MemStack::new(&mut scratch);
    evd::self_adjoint_evd(matrix, values.as_mut(), Some(vectors.as_mut()), threads, stack, params.into()).ok()?;
    Some(Factors { left: vectors, values, right: None })
}

fn singular_factors(matrix: MatRef<'_, f64>, method: Method) -> Option<Factors> {
    let (rows, cols) = matrix.shape();
    let count = rows.min(cols);
    let mut params: SvdParams = Auto::<f64>::auto();
    if method == Method::QrIteration {
        params.recursion_threshold = count + 1;
    }

    let threads = faer::get_global_parallelism();
    let thin = ComputeSvdVectors::Thin;
    let mut scratch = MemBuffer::new(singular::svd_scratch::<f64>(rows, cols, thin, thin, threads, params.into()));
    let mut left = Mat::zeros(rows, count);
    let mut values = Diag::zeros(count);
    let mut right = Mat::zeros(cols, count);
    let stack = MemStack::new(&mut scratch);
    singular::svd(matrix, values.as_mut(), Some(left.as_mut()), Some(right.as_mut()), threads, stack, params.into())
        .ok()?;
    Some(Factors { left, values, right: Some(right) })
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
    prepare(matrix, 7)?;
    let noise = 8.0 * f64::EPSILON * largest(matrix.cells());
    if asymmetric_cell(matrix, ROUNDED_SYMMETRY, noise).is_none() {
        symmetric_eigen(matrix)
    } else {
        general_eigen(matrix)
    }
}

fn symmetric_eigen(matrix: &Dense) -> Result<[Dense; 2]> {
    let mut normalized = Normalized::new(matrix)?;
    // faer reads one triangle, and its answer is checked against both.
    for row in 0..matrix.rows() {
        for col in 0..row {
            normalized.matrix.row_mut(col)[row] = normalized.matrix.get(row, col);
        }
    }

    let factors = checked(normalized.matrix.view(), symmetric_factors);
    let Factors { left: vectors, values, .. } = factors.ok_or_else(|| fault!("the eigenvalues did not converge"))?;
    let values = values.column_vector().iter().map(|&value| normalized.restore(value)).collect();
    Ok([Dense::column(values), with_signs(vectors.as_ref(), &signs(vectors.as_ref()))?])
}

fn general_eigen(matrix: &Dense) -> Result<[Dense; 2]> {
    let size = matrix.rows();
    let normalized = Normalized::new(matrix)?;
    let eigen =
        Eigen::new_from_real(normalized.matrix.view()).map_err(|_| fault!("the eigenvalues did not converge"))?;

    let mut order: Vec<usize> = (0..size).collect();
    crate::sorting::sort_by(&mut order, |&a, &b| eigen.S()[a].re.total_cmp(&eigen.S()[b].re));
    let values = order.iter().map(|&at| normalized.restore(eigen.S()[at].re)).collect();

    let length_of = |&at: &usize| {
        let parts: Vec<f64> = eigen.U().col(at).iter().flat_map(|cell| [cell.re, cell.im]).collect();
        length(&parts)
    };
    let lengths: Vec<f64> = order.iter().map(length_of).collect();
    let vectors = Dense::from_fn(size, size, |row, col| eigen.U()[(row, order[col])].re / lengths[col])?;
    Ok([Dense::column(values), with_signs(vectors.view(), &signs(vectors.view()))?])
}

/// The thin `[U, S, V]`, with `S` a diagonal matrix that descends.
pub fn svd(matrix: &Dense) -> Result<[Dense; 3]> {
    prepare(matrix, 7)?;
    let normalized = Normalized::new(matrix)?;
    let Some(Factors { left, values, right: Some(right) }) = checked(normalized.matrix.view(), singular_factors) else {
        return Err(fault!("the singular values did not converge"));
    };

    let signs = signs(right.as_ref());
    let count = signs.len();
    let values = Dense::from_rows(count, count, |row, cells| cells[row] = normalized.restore(values[row].abs()))?;
    Ok([with_signs(left.as_ref(), &signs)?, values, with_signs(right.as_ref(), &signs)?])
}

/// The symmetric matrix whose square is `matrix`.
pub fn square_root(matrix: &Dense) -> Result<Dense> {
    require_symmetry(matrix)?;
    prepare(matrix, 7)?;
    let [values, vectors] = symmetric_eigen(matrix)?;
    let noise = values.cells().last().map_or(0.0, |largest| largest.abs() * 1e-12);
    ensure!(values.cells().iter().all(|&value| value >= -noise), "the matrix is not positive semi-definite");
    let size = matrix.rows();
    let scaled = Dense::from_fn(size, size, |row, col| vectors.get(row, col) * values.cells()[col].max(0.0).sqrt())?;
    product::dense(scaled.view(), vectors.view().transpose())
}
