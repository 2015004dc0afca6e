//! Linear systems, the inverse and the determinant, by the LU factorization.

use super::scaling::{Balanced, largest, row_units, unit_of};
use super::{copy, is_finite, prepare, probe, svd};
use crate::data::kernels::summation::{add_scaled, dot};
use crate::data::kernels::transpose::transpose_dense;
use crate::data::{Dense, Fault, Result, fault};
use faer::linalg::solvers::{DenseSolveCore, PartialPivLu, Solve};

/// A pivot this much smaller than the terms that cancelled to give it may be their rounding error.
const DOUBTFUL_PIVOT: f64 = 1e-9;
/// Rounding errors that pose as pivots leave a greater residual than this, relative to the right side.
const PLAUSIBLE_RESIDUAL: f64 = 1e-4;
/// A singular system counts as solved with this residual.
const SMALL_RESIDUAL: f64 = 1e-6;
/// A singular value this much smaller than the greatest is rounding error.
const NEGLIGIBLE_VALUE: f64 = 3.0 * f64::EPSILON;

/// What the pivots say of a matrix. Unlike a fixed threshold, it does not depend on how rows and columns are scaled.
#[derive(Clone, Copy)]
enum Pivots {
    Sound,
    Doubtful { column: usize },
    Singular { column: usize },
}

fn factor(matrix: &Dense) -> Result<(PartialPivLu<f64>, Pivots)> {
    let lu = prepare(matrix, 3)?.partial_piv_lu();
    let mut pivots = Pivots::Sound;
    for column in 0..matrix.rows() {
        let pivot = lu.U()[(column, column)].abs();
        let cancelled: f64 = (0..column).map(|term| (lu.L()[(column, term)] * lu.U()[(term, column)]).abs()).sum();
        if pivot <= (column + 1).min(8) as f64 * f64::EPSILON * cancelled {
            return Ok((lu, Pivots::Singular { column }));
        }
        if pivot <= DOUBTFUL_PIVOT * cancelled && matches!(pivots, Pivots::Sound) {
            pivots = Pivots::Doubtful { column };
        }
    }
    Ok((lu, pivots))
}

fn singular(column: usize, consequence: &str) -> Fault {
    fault!("the matrix is singular{consequence}: column {} depends on those before it", column + 1)
        .hint("remove dependent columns, or add a small value to the diagonal")
}

/// Whether `matrix %*% solution` is `right`, to within `tolerance` of its size. Each equation counts in its own unit.
fn satisfies(matrix: &Dense, solution: &Dense, right: &Dense, tolerance: f64) -> bool {
    let units = row_units(matrix);
    let scaled: Vec<f64> = right.cells().iter().zip(&units).map(|(value, unit)| value / unit).collect();
    let allowed = tolerance * largest(&scaled);
    (0..matrix.rows()).all(|row| {
        let residual = dot(matrix.row(row), solution.cells()) - right.cells()[row];
        (residual / units[row]).abs() <= allowed
    })
}

struct LeastSquares {
    solution: Dense,
    has_full_rank: bool,
}

/// Leaves out the directions in which the matrix is rounding error.
fn least_squares(matrix: &Dense, right: &Dense) -> Result<LeastSquares> {
    let size = matrix.rows();
    let Balanced { matrix, row_units, column_units } = Balanced::new(matrix)?;
    let right: Vec<f64> = right.cells().iter().zip(&row_units).map(|(value, unit)| value / unit).collect();

    let [left_vectors, values, right_vectors] = svd(&matrix)?;
    let left_vectors = transpose_dense(&left_vectors)?;
    let right_vectors = transpose_dense(&right_vectors)?;
    let rank = (0..size).take_while(|&at| values.get(at, at) > NEGLIGIBLE_VALUE * values.get(0, 0)).count();

    let mut solution = vec![0.0; size];
    for at in 0..rank {
        add_scaled(&mut solution, dot(left_vectors.row(at), &right) / values.get(at, at), right_vectors.row(at));
    }
    let solution = solution.iter().zip(column_units).map(|(value, unit)| value / unit + 0.0).collect();
    Ok(LeastSquares { solution: Dense::column(solution), has_full_rank: rank == size })
}

/// `right` is a column. A singular system gets one of its solutions, if it has any.
/// Like arithmetic, this gives NaN where an input is not finite.
pub fn solve(matrix: &Dense, right: &Dense) -> Result<Dense> {
    let undefined = || Dense::from_fn(right.rows(), 1, |_, _| f64::NAN);
    if !is_finite(matrix) {
        return undefined();
    }
    let (lu, pivots) = factor(matrix)?;
    let by_elimination = copy(lu.solve(right.view()).as_ref())?;
    let column = match pivots {
        Pivots::Sound => return Ok(by_elimination),
        _ if !is_finite(right) => return undefined(),
        Pivots::Doubtful { .. } if satisfies(matrix, &by_elimination, right, PLAUSIBLE_RESIDUAL) => {
            return Ok(by_elimination);
        }
        Pivots::Doubtful { column } | Pivots::Singular { column } => column,
    };
    drop(lu);

    let LeastSquares { solution, has_full_rank } = least_squares(matrix, right)?;
    if has_full_rank || satisfies(matrix, &solution, right, SMALL_RESIDUAL) {
        return Ok(solution);
    }
    Err(singular(column, ", and the system has no solution"))
}

pub fn inverse(matrix: &Dense) -> Result<Dense> {
    if !is_finite(matrix) {
        return Dense::from_fn(matrix.rows(), matrix.cols(), |_, _| f64::NAN);
    }
    let (lu, pivots) = factor(matrix)?;
    match pivots {
        Pivots::Singular { column } => Err(singular(column, "")),
        Pivots::Doubtful { column } if !is_invertible(matrix, &lu)? => Err(singular(column, "")),
        _ => copy(lu.inverse().as_ref()),
    }
}

/// A singular matrix cannot solve an arbitrary system. Where one is solved badly, the singular values decide.
fn is_invertible(matrix: &Dense, lu: &PartialPivLu<f64>) -> Result<bool> {
    let arbitrary = probe(matrix.rows()).into_iter().zip(row_units(matrix)).map(|(value, unit)| value * unit);
    let right = Dense::column(arbitrary.collect());
    let solution = copy(lu.solve(right.view()).as_ref())?;
    Ok(satisfies(matrix, &solution, &right, PLAUSIBLE_RESIDUAL) || least_squares(matrix, &right)?.has_full_rank)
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
    let sign = if inversions.is_multiple_of(2) { 1.0 } else { -1.0 };
    Ok(sign * product_of(pivots) + 0.0)
}

/// Keeps the powers of two apart, so that only the whole product can overflow or vanish.
fn product_of(factors: impl Iterator<Item = f64>) -> f64 {
    let mut digits = 1.0;
    let mut exponent = 0.0;
    let mut without_exponent = |number: f64| {
        let unit = unit_of(number);
        exponent += unit.log2().round();
        number / unit
    };
    for factor in factors {
        let factor = without_exponent(factor);
        digits = without_exponent(digits * factor);
    }
    let half = (exponent / 2.0).floor();
    digits * half.exp2() * (exponent - half).exp2()
}

/// `[P, L, U]`, where `P A = L U`.
pub fn lu(matrix: &Dense) -> Result<[Dense; 3]> {
    let (lu, pivots) = factor(matrix)?;
    if let Pivots::Singular { column } = pivots {
        return Err(singular(column, ""));
    }
    let order = lu.P().arrays().0;
    let permutation = Dense::from_rows(order.len(), order.len(), |row, cells| cells[order[row]] = 1.0)?;
    Ok([permutation, copy(lu.L())?, copy(lu.U())?])
}
