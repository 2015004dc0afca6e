//! Moving a matrix's cells without changing them.

use super::prelude::*;
use crate::data::kernels::reorganize::{self, Triangle};
use crate::data::kernels::transpose::transpose;

pub fn define(all: &mut Registry) {
    all.define("t(X: matrix)", "The transpose.")
        .fails(Fails::Never)
        .shape(|[x]| Ok(x.shape().transposed()))
        .cost(|inputs, result| match inputs[0].shape().sizes()? {
            (1.0, _) | (_, 1.0) => Some(Rate::Stream.times(result.stored_cells()?)),
            _ if result.shape().is_sparse() => Some(Rate::Scatter.times(4.0 * result.stored_cells()?)),
            _ => Some(Rate::Gather.times(result.stored_cells()?)),
        })
        .eval(|[x]| transpose(x.into_matrix()?));

    all.define("rev(X: matrix)", "The rows in reverse order.").fails(Fails::Never).shape(|[x]| Ok(x.shape())).eval(
        |[x]| {
            let rows = x.matrix()?.rows();
            reorganize::gather_rows(x.matrix()?, rows, &|row| rows - 1 - row)
        },
    );

    all.define(
        "roll(X: matrix, shift: scalar)",
        "Moves each row down by `shift`; the last rows come round to the top.",
    )
    .shape(|[x, _]| Ok(x.shape()))
    .eval(|[x, shift]| {
        let rows = x.matrix()?.rows();
        let shift = shift.integer()?.rem_euclid(rows.max(1) as i64) as usize;
        reorganize::gather_rows(x.matrix()?, rows, &|row| (row + rows - shift) % rows)
    });

    all.define("diag(X: matrix)", "A column as a diagonal matrix, or a square matrix's diagonal as a column.")
        .fails(Fails::OnSizes)
        .shape(|[x]| match x.cols() {
            Some(1) => Ok(Shape::new(x.rows(), x.rows()).with_nonzeros(x.shape().nonzeros.or(x.rows()))),
            Some(_) => x
                .shape()
                .side()
                .map(Shape::column)
                .map_err(|_| fault!("`X` must be one column or square, but is {}", x.shape())),
            None => Ok(Shape::new(x.rows(), None)),
        })
        .cost(|inputs, _| Some(Rate::Scatter.times(inputs[0].rows()? as f64)))
        .eval(|[x]| reorganize::diagonal(x.matrix()?));

    for (signature, side, upper) in [
        ("lower.tri(target: matrix, diag: scalar = FALSE, values: scalar = FALSE)", "below", false),
        ("upper.tri(target: matrix, diag: scalar = FALSE, values: scalar = FALSE)", "above", true),
    ] {
        all.define(
            signature,
            format!(
                "Ones {side} the diagonal, or with `values` the matrix's own cells there. `diag` takes in the diagonal."
            ),
        )
        .shape(|[target, _, _]| Ok(target.shape().dims()))
        .eval(move |[target, diagonal, values]| {
            reorganize::triangle(
                target.matrix()?,
                Triangle { upper, with_diagonal: diagonal.boolean()?, values: values.boolean()? },
            )
        });
    }
}
