//! Products, linear systems and factorizations.

use super::prelude::*;
use crate::data::kernels::{decompose, product};
use crate::ops::Work;

pub fn define(all: &mut Registry) {
    all.define("%*%(A: matrix, B: matrix)", "The matrix product.")
        .fails(Fails::OnSizes)
        .shape(|[a, b]| product_shape(a.shape(), b.shape()))
        .cost(|inputs, _| product_work(inputs[0].shape(), inputs[1].shape()))
        .eval(|[a, b]| product::multiply(a.matrix()?, b.matrix()?));

    all.define(
        "solve(A: matrix, b: matrix)",
        "A column `x` for which `A %*% x` is `b`. Refuses a singular system that has no solution.",
    )
    .shape(|[a, b]| {
        let side =
            a.shape().side().map_err(|fault| fault.hint("for least squares, solve `t(A) %*% A` and `t(A) %*% b`"))?;
        b.shape().require(Shape::column(side), "`b`")
    })
    .cost(factoring(0.67))
    .eval(|[a, b]| decompose::solve(&*a.dense()?, &*b.dense()?));

    all.define("inv(A: matrix)", "The inverse. Refuses a singular matrix.")
        .alias("inverse")
        .shape(|[a]| square(a))
        .cost(factoring(2.0))
        .eval(|[a]| decompose::inverse(&*a.dense()?));

    all.define("det(A: matrix)", "The determinant.")
        .shape(|[a]| square(a).map(|_| Info::DOUBLE))
        .cost(factoring(0.67))
        .eval(|[a]| decompose::determinant(&*a.dense()?));

    all.define("cholesky(A: matrix)", "The lower triangular `L` for which `L %*% t(L)` is the positive definite `A`.")
        .shape(|[a]| square(a))
        .cost(factoring(0.33))
        .eval(|[a]| decompose::cholesky(&*a.dense()?));

    all.define("sqrtMatrixJava(A: matrix)", "The symmetric matrix whose square is the positive semi-definite `A`.")
        .shape(|[a]| square(a))
        .cost(factoring(11.0))
        .eval(|[a]| decompose::square_root(&*a.dense()?));

    all.define("lu(A: matrix) -> (P, L, U)", "A permutation and two triangles, with `P %*% A` equal to `L %*% U`.")
        .shape(|[a]| Ok(Info::matrices([square(a)?; 3])))
        .cost(factoring(0.67))
        .eval(|[a]| decompose::lu(&*a.dense()?));

    all.define(
        "qr(A: matrix) -> (H, R)",
        "The QR factorization. Each column of `H` is a Householder vector; their reflections multiply to Q.",
    )
    .shape(|[a]| Ok(Info::matrices([a.shape().dims(); 2])))
    .cost(factoring(4.0))
    .eval(|[a]| decompose::qr(&*a.dense()?));

    all.define(
        "eigen(A: matrix) -> (values, vectors)",
        "The eigenvalues in ascending order, and a column for each. A vector's largest cell is positive.",
    )
    .shape(|[a]| square(a).map(|shape| Info::matrices([Shape::column(shape.rows), shape])))
    .cost(factoring(9.0))
    .eval(|[a]| decompose::eigen(&*a.dense()?));

    all.define(
        "svd(A: matrix) -> (U, S, V)",
        "The thin singular value decomposition: `A` is `U %*% S %*% t(V)`, and the diagonal of `S` descends.",
    )
    .shape(|[a]| {
        let rank = least(a.rows(), a.cols());
        Ok(Info::matrices([a.rows(), rank, a.cols()].map(|rows| Shape::new(rows, rank))))
    })
    .cost(factoring(14.0))
    .eval(|[a]| decompose::svd(&*a.dense()?));
}

fn square(matrix: &Info) -> Result<Shape> {
    matrix.shape().side().map(|side| Shape::new(side, side))
}

/// A multiple of the long side times the square of the short one.
fn factoring(multiple: f64) -> impl Fn(&[&Info], &Info) -> Option<Work> {
    move |inputs, _| {
        inputs[0].shape().sizes().map(|(rows, cols)| Rate::Factorization.times(multiple * rows * cols * rows.min(cols)))
    }
}

pub fn product_shape(left: Shape, right: Shape) -> Result<Shape> {
    let depth = unify(left.cols, right.rows).ok_or_else(|| {
        let hint = if left.rows == right.rows {
            Some("transpose the left side with `t(...)`")
        } else {
            (left.cols == right.cols).then_some("transpose the right side with `t(...)`")
        };
        fault!("the columns of {left} do not match the rows of {right}").maybe_hint(hint.map(str::to_string))
    })?;
    // The expected number of terms in a cell. Plain arithmetic keeps it the same on every machine.
    let terms = left.density() * right.density() * depth.map_or(f64::MAX, |depth| depth as f64);
    Ok(Shape::new(left.rows, right.cols).with_density(terms.min(1.0)))
}

pub fn product_work(left: Shape, right: Shape) -> Option<Work> {
    let ((rows, depth), (_, cols)) = (left.sizes()?, right.sizes()?);
    let share = |shape: Shape| if shape.is_sparse() { shape.density() } else { 1.0 };
    let terms = rows * depth * cols * share(left) * share(right);
    Some(match (left.is_sparse(), right.is_sparse()) {
        (false, false) if rows == 1.0 || cols == 1.0 => Rate::Read.times(terms),
        // Packing the operands and writing the result count too, which shows where a side is thin.
        (false, false) => Rate::Product.times(2.0 * terms + 24.0 * (rows * depth + depth * cols + rows * cols)),
        (true, false) if cols > 1.0 => Rate::Stream.times(terms + rows * cols + 4.0 * terms / cols),
        (true, true) => Rate::Gather.times(10.0 * terms + rows),
        (true, false) => Rate::Gather.times(terms + rows),
        (false, true) => Rate::Gather.times(terms + rows * depth),
    })
}
