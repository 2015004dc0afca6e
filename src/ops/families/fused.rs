//! The operators that rewrites put in. Each fails as the expression that it stands for would.

use super::algebra::{product_shape, product_work};
use super::arithmetic::binary;
use super::prelude::*;
use crate::data::Sparse;
use crate::data::kernels::arithmetic::BinaryOp;
use crate::data::kernels::table::Observed;
use crate::data::kernels::{product, summation};
use crate::ops::{self, Primitive, Work};

fn internal<'a>(all: &'a mut Registry, signature: &'static str, doc: &str) -> &'a mut Primitive {
    all.define(signature, doc).internal()
}

fn product(left: Shape, right: Shape) -> Result<Shape> {
    product_shape(left, right).map_err(|fault| fault.within("`%*%`"))
}

pub fn define(all: &mut Registry) {
    internal(all, "crossprod(A: matrix, B: matrix)", "`t(A) %*% B`.")
        .shape(|[a, b]| product(a.shape().transposed(), b.shape()))
        .cost(|inputs, _| product_work(inputs[0].shape().transposed(), inputs[1].shape()))
        .eval(|[a, b]| product::left_transposed(a.matrix()?, b.matrix()?));

    internal(all, "tcrossprod(A: matrix, B: matrix)", "`A %*% t(B)`.")
        .shape(|[a, b]| product(a.shape(), b.shape().transposed()))
        .cost(|inputs, _| product_work(inputs[0].shape(), inputs[1].shape().transposed()))
        .eval(|[a, b]| product::right_transposed(a.matrix()?, b.matrix()?));

    internal(all, "gram(X: matrix)", "`t(X) %*% X`.")
        .shape(|[x]| product(x.shape().transposed(), x.shape()))
        .cost(|inputs, _| {
            product_work(inputs[0].shape().transposed(), inputs[0].shape())
                .map(|work| Work { units: work.units * 0.55, ..work })
        })
        .eval(|[x]| product::gram(x.matrix()?));

    internal(
        all,
        "productChain(X: matrix, v: matrix, w?: matrix)",
        "`t(X) %*% (w * (X %*% v))`, for columns `v` and `w`.",
    )
    .shape(|[x, v, weights]| {
        let inner = product(x.shape(), v.shape().require(Shape::column(None), "`v`")?)?;
        if weights.is_given() {
            ops::get("*").check(&[weights, &inner.into()])?;
        }
        weights.shape().require(inner, "`w`").map(|_| Shape::column(x.cols()))
    })
    .cost(|inputs, _| {
        product_work(inputs[0].shape(), inputs[1].shape()).map(|work| Work { units: 1.4 * work.units, ..work })
    })
    .eval(|[x, v, weights]| {
        product::chain(
            x.matrix()?,
            v.dense()?.cells(),
            weights.optional(Value::dense)?.as_ref().map(|weights| weights.cells()),
        )
    });

    internal(all, "sumOfProducts(A: matrix, B: matrix)", "`sum(A * B)`.")
        .shape(|[a, b]| ops::get("*").check(&[a, b]).map(|_| Info::DOUBLE))
        .cost(|inputs, _| Some(Rate::Aggregate.times(inputs[0].stored_cells()?.max(inputs[1].stored_cells()?))))
        .eval(|[a, b]| {
            let (left, right) = (a.matrix()?, b.matrix()?);
            let skips_no_zero = |matrix: &Matrix| !matrix.is_sparse() && !matrix.is_all_zero();
            if a.is_same_object(&b) || left.dims() == right.dims() && skips_no_zero(left) && skips_no_zero(right) {
                return Ok(summation::sum_of_products(left.stored(), right.stored()));
            }
            Ok(summation::sum(binary(BinaryOp::Multiply, a, b)?.matrix()?.stored()))
        });

    define_one_hot(all);
    define_sampled(all);
}

fn define_one_hot(all: &mut Registry) {
    internal(all, "pickRows(labels: matrix, X: matrix)", "`table(seq(1, n), labels, n, nrow(X)) %*% X`.")
        .shape(|[labels, x]| {
            Ok(Shape::new(labels.shape().require(Shape::column(None), "`labels`")?.rows, x.cols())
                .with_density(x.shape().density()))
        })
        .cost(|_, result| Some(Rate::Stream.times(2.0 * result.stored_cells()?)))
        .eval(|[labels, x]| {
            let (labels, x) = (labels.dense()?, x.matrix()?);
            Observed::Each(labels.cells()).largest_label(labels.rows()).map_err(|fault| fault.within("`table`"))?;
            let source = |row: usize| (labels.cells()[row] as usize).checked_sub(1).filter(|&source| source < x.rows());
            if x.is_sparse() {
                return Sparse::from_rows(labels.rows(), x.cols(), |row, out| {
                    source(row)
                        .into_iter()
                        .flat_map(|at| x.nonzeros_in_row(at))
                        .for_each(|(col, value)| out.push(col, value))
                })?
                .settle();
            }
            Ok(Dense::from_rows(labels.rows(), x.cols(), |row, out| {
                source(row).into_iter().for_each(|at| x.copy_row(at, out))
            })?
            .into())
        });

    internal(all, "oneHot(labels: matrix, count: scalar)", "`outer(labels, t(seq(1, count)), \"==\")`.")
        .shape(|[labels, count]| {
            Ok(Shape::new(labels.shape().require(Shape::column(None), "`labels`")?.rows, count.size("`count`")?)
                .with_nonzeros(labels.rows()))
        })
        .eval(|[labels, count]| {
            let (labels, count) = (labels.dense()?, count.size()?);
            let column = |row: usize| {
                Some(labels.cells()[row]).filter(|label| label.fract() == 0.0 && (1.0..=count as f64).contains(label))
            };
            Sparse::from_rows(labels.rows(), count, |row, out| {
                column(row).into_iter().for_each(|label| out.push(label as usize - 1, 1.0))
            })?
            .settle()
        });
}

fn define_sampled(all: &mut Registry) {
    let nonzeros = |pattern: &Info| pattern.shape().nonzeros.or(pattern.shape().cells()).map(|count| count as f64);
    internal(
        all,
        "cellsAt(pattern: matrix, X: matrix)",
        "A column of the cells of `X` where `pattern` is not zero. A row or column is repeated.",
    )
    .shape(|[pattern, x]| {
        super::formulas::shape(&[pattern, x])?.require(pattern.shape(), "`X`").map(|_| Shape::column(None))
    })
    .cost(move |inputs, _| Some(Rate::Gather.times(2.0 * nonzeros(inputs[0])?)))
    .eval(|[pattern, x]| product::cells_at(pattern.matrix()?, x.matrix()?));

    internal(
        all,
        "productAt(pattern: matrix, U: matrix, V: matrix)",
        "A column of the cells of `U %*% t(V)` where `pattern` is not zero.",
    )
    .shape(|[pattern, u, v]| {
        product(u.shape(), v.shape().transposed())?.require(pattern.shape(), "the product").map(|_| Shape::column(None))
    })
    .cost(move |inputs, _| Some(Rate::Gather.times(nonzeros(inputs[0])? * (3.0 + inputs[1].cols()? as f64 / 4.0))))
    .eval(|[pattern, u, v]| product::product_at(pattern.matrix()?, &*u.dense()?, &*v.dense()?));

    internal(
        all,
        "quotientAt(X: matrix, U: matrix, V: matrix, offset: scalar)",
        "`X / (U %*% t(V) + offset)`. Where the divisor is sure to be positive, only at the non-zeros of `X`.",
    )
    .shape(|[x, u, v, _]| {
        let dims = product(u.shape(), v.shape().transposed())?.require(x.shape(), "the product")?.dims();
        // A sparse result is only likely, so it must not be known to be all zeros.
        Ok(dims.with_nonzeros(x.shape().nonzeros.filter(|&count| count > 0)))
    })
    .cost(move |inputs, _| Some(Rate::Gather.times(nonzeros(inputs[0])? * (5.0 + inputs[1].cols()? as f64 / 4.0))))
    .eval(|[x, u, v, offset]| {
        if let Some(quotient) = product::quotient_at(x.matrix()?, &*u.dense()?, &*v.dense()?, offset.double()?)? {
            return Ok(Value::from(quotient));
        }
        let product = product::right_transposed(u.matrix()?, v.matrix()?)?;
        binary(BinaryOp::Divide, x, binary(BinaryOp::Add, product.into(), offset)?)
    });

    internal(
        all,
        "scatter(pattern: matrix, values: matrix)",
        "`pattern`, with `values` in place of its non-zero cells.",
    )
    .shape(|[pattern, values]| values.shape().require(Shape::column(None), "`values`").map(|_| pattern.shape()))
    .cost(move |inputs, _| Some(Rate::Scatter.times(nonzeros(inputs[0])?)))
    .eval(|[pattern, values]| product::scatter(pattern.matrix()?, values.dense()?.cells()));
}
