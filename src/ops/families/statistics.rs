//! Counting by label, moments and quantiles.

use super::prelude::*;
use crate::data::kernels::groups::{GroupStatistic, grouped};
use crate::data::kernels::moments::central_moment;
use crate::data::kernels::quantile::{Ranked, quantile};
use crate::data::kernels::table::{self, Observed};
use crate::ops::work::sorting;
use crate::ops::{Primitive, Work};
use rustc_hash::FxHashMap;
use std::borrow::Cow;

pub fn define(all: &mut Registry) {
    all.define(
        "table(A: matrix|scalar, B: matrix|scalar, weights?: matrix|scalar, odim1?: scalar, odim2?: scalar, emptyBlocks?: scalar)",
        "Counts each pair of labels from `A` and `B`, or adds up its weights. Labels start at 1. \
         The result has as many rows and columns as the largest labels, or `odim1` and `odim2`. `emptyBlocks` only concerns a cluster.",
    )
    .alias("ctable")
    .also_in_order(&["A", "B", "odim1", "odim2"])
    .shape(|[a, b, weights, rows, cols, _]| {
        ensure!(!a.is_scalar() || !b.is_scalar(), "`A` or `B` must be a matrix");
        let observed = [a, b, weights].into_iter().try_fold(None, |count, input| unify(count, input.shape().cells()));
        let observed = observed.ok_or_else(|| fault!("`A`, `B` and any `weights` must have as many cells, but are {}", [a, b, weights].map(Info::describe).join(", ")))?;
        // A negative dimension is left to the labels.
        let size = |stated: &Info, labels: &Info| match stated.integer() {
            Some(size @ 0..) => Some(size as u64),
            _ if stated.is_given() => None,
            _ => labels.integer().filter(|label| *label > 0 && observed > Some(0)).map(|label| label as u64),
        };
        Ok(Shape::new(size(rows, a), size(cols, b)).with_nonzeros(observed))
    })
    .cost(|inputs, result| {
        // A sparse table is sorted by row, then within each row.
        let passes = if result.shape().is_sparse() { 28.0 } else { 4.0 };
        Some(Rate::Scatter.times(passes * inputs[0].stored_cells()?.max(inputs[1].stored_cells()?)))
    })
    .eval(|[a, b, weights, rows, cols, _]| {
        let count = a.matrix().or(b.matrix())?.cell_count() as usize;
        let columns = [Observations::of(&a)?, Observations::of(&b)?, Observations::of(&weights)?];
        let size = |stated: &Value| Result::Ok(stated.optional(Value::integer)?.and_then(|size| usize::try_from(size).ok()));
        table::contingency(count, columns.each_ref().map(Observations::view), (size(&rows)?, size(&cols)?))
    });

    all.define(
        "aggregate(target: matrix, groups: matrix, fn: scalar = \"sum\", weights?: matrix, ngroups?: scalar, order: scalar = 2)",
        "A row for each group, with the \"count\", \"sum\", \"mean\", \"min\", \"max\", \"variance\" or \"centralmoment\" of its rows of `target`. \
         A weight counts as that many repeats, but \"min\" and \"max\" are those of value times weight.",
    )
    .alias("groupedAggregate")
    .shape(|[target, groups, statistic, weights, count, _]| {
        statistic.text().map(|name| group_statistic(name, 2)).transpose()?;
        let members = groups.shape().require(Shape::column(None), "`groups`")?.rows;
        if weights.is_given() {
            weights.shape().require(Shape::column(members), "`weights`")?;
        }
        // A single row of values counts as a column.
        let cols = match (target.rows(), members) {
            (Some(1), Some(2..)) => target.shape().require(Shape::row(members), "`target`").map(|_| Some(1))?,
            (None | Some(1), _) if members != Some(1) => target.cols().filter(|&cols| cols == 1 || members.is_some_and(|members| members != cols)),
            _ => target.shape().require(Shape::new(members, None), "`target`")?.cols,
        };
        Ok(Shape::new(count.size("`ngroups`")?, cols))
    })
    .cost_per_cell(Rate::Scatter)
    .eval(|[target, groups, statistic, weights, count, order]| {
        let (mut target, groups) = (target.dense()?, groups.dense()?);
        if target.rows() != groups.rows() {
            ensure!(target.cols() == groups.rows(), "`target` needs a row for each of the {} rows of `groups`", groups.rows());
            target = Cow::Owned(target.into_owned().reshaped(groups.rows(), 1));
        }
        let statistic = group_statistic(&statistic.text()?, order.integer()?)?;
        grouped(&target, groups.cells(), Observations::of(&weights)?.view(), count.optional(Value::size)?, statistic)
    });

    all.define(
        "moment(X: matrix, weights?: matrix, order: scalar)",
        "The central moment of a column, divided by the count.",
    )
    .alias("centralMoment")
    .also_in_order(&["X", "order"])
    .shape(|[x, weights, _]| sample_shape(x, weights).map(|_| Info::DOUBLE))
    .eval(|[x, weights, order]| {
        let weights = weights.optional(Value::dense)?;
        Ok(central_moment(x.dense()?.cells(), weights.as_deref().map(Dense::cells), moment_order(order.integer()?)?))
    });

    all.define("cov(X: matrix, Y: matrix, weights?: matrix)", "The sample covariance of two columns.")
        .shape(|[x, y, weights]| y.shape().require(sample_shape(x, weights)?, "`Y`").map(|_| Info::DOUBLE))
        .cost(|inputs, _| Some(Rate::Aggregate.times(1.2 * inputs[0].rows()? as f64)))
        .eval(|[x, y, weights]| {
            Ok(table::covariance(x.dense()?.cells(), y.dense()?.cells(), Observations::of(&weights)?.view()))
        });

    define_quantiles(all);

    all.define(
        "rowClassMeet(A: matrix, B: matrix) -> (classes, counts)",
        "Within each row, numbers the pairs of non-zero labels that `A` and `B` give a cell, and counts each pair. `B` may be one row.",
    )
    .alias("rcm")
    .shape(|[a, b]| {
        b.shape().require(Shape::new(a.rows().filter(|_| b.rows() != Some(1)), a.cols()), "`B`")?;
        Ok(Info::matrices([a.shape().dims(); 2]))
    })
    .cost_per_cell(Rate::Scatter)
    .eval(|[a, b]| class_meet(&*a.dense()?, &*b.dense()?));
}

fn define_quantiles(all: &mut Registry) {
    fn ranking<'a>(all: &'a mut Registry, signature: &'static str, doc: &str) -> &'a mut Primitive {
        all.define(signature, doc).cost(|inputs, _| -> Option<Work> { Some(sorting(inputs[0].rows()? as f64)) })
    }
    fn selecting(inputs: &[&Info], result: &Info) -> Option<Work> {
        let count = inputs[0].rows()? as f64;
        Some(if result.is_scalar() && !inputs[1].is_given() {
            Rate::Scatter.times(3.0 * count)
        } else {
            sorting(count)
        })
    }
    fn one_quantile(x: &Value, weights: &Value, probability: f64) -> Result<f64> {
        quantile(x.dense()?.cells(), weights.optional(Value::dense)?.as_deref().map(Dense::cells), probability)
    }
    fn ranked(x: &Value, weights: &Value) -> Result<Ranked> {
        Ranked::new(x.dense()?.cells(), weights.optional(Value::dense)?.as_deref().map(Dense::cells))
    }

    all.define(
        "quantile(X: matrix, weights?: matrix, p: scalar|matrix)",
        "The value at rank `ceil(p * n)` of a column. For a scalar `p` and an even `n`, it is averaged with the next value.",
    )
    .also_in_order(&["X", "p"])
    .shape(|[x, weights, p]| sample_shape(x, weights).map(|_| if p.is_scalar() { Info::DOUBLE } else { p.reshaped(p.shape().dims()) }))
    .cost(selecting)
    .eval(|[x, weights, p]| {
        let Ok(many) = p.dense() else { return one_quantile(&x, &weights, p.double()?).map(Value::from) };
        let ranked = ranked(&x, &weights)?;
        Ok(Dense::new(many.rows(), many.cols(), many.cells().iter().map(|&p| ranked.pick(p)).collect::<Result<_>>()?).into())
    });

    all.define("median(X: matrix, weights?: matrix)", "The median of a column.")
        .shape(|[x, weights]| sample_shape(x, weights).map(|_| Info::DOUBLE))
        .cost(selecting)
        .eval(|[x, weights]| one_quantile(&x, &weights, 0.5));

    ranking(all, "interQuartileMean(X: matrix, weights?: matrix)", "The mean of the middle half of a column.")
        .shape(|[x, weights]| sample_shape(x, weights).map(|_| Info::DOUBLE))
        .eval(|[x, weights]| Ok(ranked(&x, &weights)?.interquartile_mean()));

    ranking(
        all,
        "interQuantile(X: matrix, weights?: matrix, p: scalar)",
        "The sorted values of a column that lie above its quantile `p`, up to its quantile `1 - p`.",
    )
    .also_in_order(&["X", "p"])
    .shape(|[x, weights, _]| sample_shape(x, weights).map(|_| Shape::column(None)))
    .eval(|[x, weights, p]| ranked(&x, &weights)?.middle(p.double()?).map(Dense::column));
}

/// A column of values, with weights of the same length.
fn sample_shape(x: &Info, weights: &Info) -> Result<Shape> {
    weights.shape().require(x.shape().require(Shape::column(None), "`X`")?, "`weights`")
}

fn group_statistic(name: &str, order: i64) -> Result<GroupStatistic> {
    Ok(match name.to_lowercase().as_str() {
        "count" => GroupStatistic::Count,
        "sum" => GroupStatistic::Sum,
        "mean" => GroupStatistic::Mean,
        "min" => GroupStatistic::Min,
        "max" => GroupStatistic::Max,
        "variance" => GroupStatistic::Variance,
        "centralmoment" => GroupStatistic::CentralMoment(moment_order(order)?),
        _ => return Err(fault!("`fn` must be count, sum, mean, min, max, variance or centralmoment, not {name:?}")),
    })
}

fn moment_order(order: i64) -> Result<i32> {
    ensure!((0..=4).contains(&order), "the order of a moment may be at most 4, not {order}");
    Ok(order as i32)
}

/// An argument that gives each observation a value. Left out, that value is 1.
enum Observations<'a> {
    Each(Cow<'a, Dense>),
    All(f64),
}

impl Observations<'_> {
    fn of(value: &Value) -> Result<Observations<'_>> {
        match value {
            Value::Matrix(matrix) => matrix.dense().map(Observations::Each),
            _ => Ok(Observations::All(value.optional(Value::double)?.unwrap_or(1.0))),
        }
    }

    fn view(&self) -> Observed<'_> {
        match self {
            Observations::Each(values) => Observed::Each(values.cells()),
            Observations::All(value) => Observed::All(*value),
        }
    }
}

fn class_meet(a: &Dense, b: &Dense) -> Result<[Dense; 2]> {
    let (mut classes, mut counts) = (Dense::zeros(a.rows(), a.cols())?, Dense::zeros(a.rows(), a.cols())?);
    for row in 0..a.rows() {
        let pairs = a.row(row).iter().zip(b.row(row.min(b.rows() - 1))).map(|(&a, &b)| (a as i64, b as i64));
        let labelled = pairs.enumerate().filter(|(_, (a, b))| *a != 0 && *b != 0);
        let mut seen = FxHashMap::<(i64, i64), (f64, f64)>::default();
        for (_, pair) in labelled.clone() {
            let next = seen.len() as f64 + 1.0;
            seen.entry(pair).or_insert((next, 0.0)).1 += 1.0;
        }
        labelled.for_each(|(col, pair)| (classes.row_mut(row)[col], counts.row_mut(row)[col]) = seen[&pair]);
    }
    Ok([classes, counts])
}
