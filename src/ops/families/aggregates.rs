//! Aggregates of a whole matrix, of each row, of each column, and running ones.

use super::prelude::*;
use crate::data::kernels::aggregate::{self, Aggregate};
use crate::data::kernels::cumulative;
use crate::data::kernels::summation::{sum, sum_of_products};

type Row = (Aggregate, &'static str, [&'static str; 3]);

/// The signatures for the whole matrix, for rows and for columns. `mean`, `min` and `max` take further arguments, and are defined apart.
#[rustfmt::skip]
const AGGREGATES: &[Row] = &[
    (Aggregate::Sum, "sum", ["sum(X: matrix)", "rowSums(X: matrix)", "colSums(X: matrix)"]),
    (Aggregate::Mean, "mean", ["", "rowMeans(X: matrix)", "colMeans(X: matrix)"]),
    (Aggregate::Min, "least cell", ["", "rowMins(X: matrix)", "colMins(X: matrix)"]),
    (Aggregate::Max, "greatest cell", ["", "rowMaxs(X: matrix)", "colMaxs(X: matrix)"]),
    (Aggregate::Product, "product", ["prod(X: matrix)", "rowProds(X: matrix)", "colProds(X: matrix)"]),
    (Aggregate::Variance, "sample variance", ["var(X: matrix)", "rowVars(X: matrix)", "colVars(X: matrix)"]),
    (Aggregate::StandardDeviation, "sample standard deviation", ["sd(X: matrix)", "rowSds(X: matrix)", "colSds(X: matrix)"]),
];

type Running = (fn(Dense) -> Dense, &'static str, &'static str);

const RUNNING: &[Running] = &[
    (cumulative::sums, "cumsum(X: matrix)", "Running sums down each column."),
    (cumulative::products, "cumprod(X: matrix)", "Running products down each column."),
    (cumulative::minima, "cummin(X: matrix)", "Running minima down each column."),
    (cumulative::maxima, "cummax(X: matrix)", "Running maxima down each column."),
    (cumulative::row_sums, "rowcumsum(X: matrix)", "Running sums along each row."),
];

pub fn define(all: &mut Registry) {
    for &(aggregate, noun, [whole, rows, columns]) in AGGREGATES {
        if !whole.is_empty() {
            all.define(whole, format!("The {noun} of all cells."))
                .fails(Fails::Never)
                .gives(Info::DOUBLE)
                .eval(move |[x]| Ok(aggregate.of_all(x.matrix()?)));
        }
        all.define(rows, format!("The {noun} of each row, as a column."))
            .fails(Fails::Never)
            .shape(|[x]| Ok(Shape::column(x.rows())))
            .cost(|inputs, _| {
                Some(Rate::Aggregate.times(0.5 * inputs[0].stored_cells()? + 3.0 * inputs[0].rows()? as f64))
            })
            .eval(move |[x]| aggregate.of_rows(x.matrix()?));
        all.define(columns, format!("The {noun} of each column, as a row."))
            .fails(Fails::Never)
            .shape(|[x]| Ok(Shape::row(x.cols())))
            .cost(|inputs, _| {
                let rate = if inputs[0].shape().is_sparse() { Rate::Scatter } else { Rate::Aggregate };
                Some(rate.times(inputs[0].stored_cells()? + 2.0 * inputs[0].cols()? as f64))
            })
            .eval(move |[x]| aggregate.of_columns(x.matrix()?));
    }

    for (signature, word, sign) in
        [("rowIndexMax(X: matrix)", "greatest", 1.0), ("rowIndexMin(X: matrix)", "least", -1.0)]
    {
        all.define(signature, format!("For each row, the last column that holds its {word} value."))
            .fails(Fails::Never)
            .shape(|[x]| Ok(Shape::column(x.rows())))
            .cost(|inputs, _| Some(Rate::Aggregate.times(8.0 * inputs[0].stored_cells()?)))
            .eval(move |[x]| aggregate::row_index_of_extreme(x.matrix()?, sign));
    }

    all.define("mean(X: matrix, weights?: matrix)", "The mean of all cells.")
        .alias("avg")
        .fails(Fails::OnSizes)
        .shape(|[x, weights]| weights.shape().require(x.shape(), "`weights`").map(|_| Info::DOUBLE))
        .eval(|[x, weights]| match weights.optional(Value::dense)? {
            None => Ok(Aggregate::Mean.of_all(x.matrix()?)),
            Some(weights) => Ok(sum_of_products(x.dense()?.cells(), weights.cells()) / sum(weights.cells())),
        });

    all.define("range(X: matrix)", "The greatest cell minus the least.")
        .gives(Info::DOUBLE)
        .eval(|[x]| Ok(Aggregate::Max.of_all(x.matrix()?) - Aggregate::Min.of_all(x.matrix()?)));

    all.define("trace(X: matrix)", "The sum of a square matrix's diagonal.")
        .alias("tr")
        .fails(Fails::OnSizes)
        .shape(|[x]| x.shape().side().map(|_| Info::DOUBLE))
        .cost(|inputs, _| Some(Rate::Scatter.times(inputs[0].rows()? as f64)))
        .eval(|[x]| Ok(aggregate::trace(x.matrix()?)));

    for &(scan, signature, doc) in RUNNING {
        all.define(signature, doc)
            .fails(Fails::Never)
            .shape(|[x]| Ok(x.shape().dims()))
            .eval(move |[x]| Ok(scan(x.into_matrix()?.into_dense()?)));
    }

    all.define("cumsumprod(X: matrix)", "For two columns `y` and `w`, the column `z[i] = y[i] + w[i] * z[i - 1]`.")
        .shape(|[x]| Ok(Shape::column(x.shape().require(Shape::new(None, Some(2)), "`X`")?.rows)))
        .eval(|[x]| Ok(cumulative::weighted_sums(x.into_matrix()?.into_dense()?)));
}
