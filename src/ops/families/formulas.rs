//! The operators that fusion puts in. Each takes a `Formula` as text, and the values of its letters.
//! The rules have checked the shapes: each input has the result's, or is a scalar, a row or a column.

use super::arithmetic::{binary, unary};
use super::prelude::*;
use crate::data::kernels::arithmetic::{BinaryOp, UnaryOp};
use crate::data::kernels::formula::{Formula, Input};
use crate::data::kernels::{aggregate::Aggregate, product};
use crate::ops::Work;

#[derive(Clone, Copy)]
enum Over {
    All,
    Rows,
    Columns,
}

/// Each with the primitive that it stands for.
#[rustfmt::skip]
const AGGREGATES: &[(&str, &str, Aggregate, Over)] = &[
    ("sum", "fusedSum(formula: scalar, ...inputs: scalar|matrix)", Aggregate::Sum, Over::All),
    ("mean", "fusedMean(formula: scalar, ...inputs: scalar|matrix)", Aggregate::Mean, Over::All),
    ("min", "fusedMin(formula: scalar, ...inputs: scalar|matrix)", Aggregate::Min, Over::All),
    ("max", "fusedMax(formula: scalar, ...inputs: scalar|matrix)", Aggregate::Max, Over::All),
    ("rowSums", "fusedRowSums(formula: scalar, ...inputs: scalar|matrix)", Aggregate::Sum, Over::Rows),
    ("rowMeans", "fusedRowMeans(formula: scalar, ...inputs: scalar|matrix)", Aggregate::Mean, Over::Rows),
    ("rowMins", "fusedRowMins(formula: scalar, ...inputs: scalar|matrix)", Aggregate::Min, Over::Rows),
    ("rowMaxs", "fusedRowMaxs(formula: scalar, ...inputs: scalar|matrix)", Aggregate::Max, Over::Rows),
    ("colSums", "fusedColSums(formula: scalar, ...inputs: scalar|matrix)", Aggregate::Sum, Over::Columns),
    ("colMeans", "fusedColMeans(formula: scalar, ...inputs: scalar|matrix)", Aggregate::Mean, Over::Columns),
    ("colMins", "fusedColMins(formula: scalar, ...inputs: scalar|matrix)", Aggregate::Min, Over::Columns),
    ("colMaxs", "fusedColMaxs(formula: scalar, ...inputs: scalar|matrix)", Aggregate::Max, Over::Columns),
];

/// The operator that takes this aggregate of a formula.
pub fn fused_aggregate(name: &str) -> Option<&'static str> {
    AGGREGATES.iter().find(|own| own.0 == name)?.1.split('(').next()
}

pub fn define(all: &mut Registry) {
    all.define("fused(formula: scalar, ...inputs: scalar|matrix)", "Several cell-wise operators in one pass.")
        .internal()
        .shape_all(|inputs| shape(&inputs[1..]).map(Info::Matrix))
        .cost(|inputs, _| work(inputs[0], &inputs[1..], 1.8))
        .eval_all(|arguments| {
            let (formula, values) = (parse(arguments, 1)?, &mut arguments[1..]);
            let Some(dims) = dense_dims(&formula, values) else { return one_by_one(&formula, values) };
            let is_spare = |value: &Value| matches!(value, Value::Matrix(own) if own.is_spare() && own.dims() == dims);
            let reused = values.iter().position(is_spare).map(|at| {
                Result::Ok((at, std::mem::replace(&mut values[at], 0.0.into()).into_matrix()?.into_dense()?))
            });
            Ok(formula.cells(dims, &inputs(values, dims)?, reused.transpose()?)?.into())
        });

    for &(_, signature, aggregate, over) in AGGREGATES {
        all.define(signature, "An aggregate of such a formula, without its cells.")
            .internal()
            .shape_all(move |inputs| {
                shape(&inputs[1..]).map(|cells| match over {
                    Over::All => Info::DOUBLE,
                    Over::Rows => Shape::column(cells.rows).into(),
                    Over::Columns => Shape::row(cells.cols).into(),
                })
            })
            .cost(move |inputs, _| work(inputs[0], &inputs[1..], if let Over::Rows = over { 1.2 } else { 0.6 }))
            .eval_all(move |arguments| aggregated(aggregate, over, &parse(arguments, 1)?, &arguments[1..]));
    }

    all.define(
        "fusedChain(formula: scalar, X: matrix, v: matrix, ...inputs: scalar|matrix)",
        "`t(X) %*% formula`, in which `a` is `X %*% v`, in one pass over `X`.",
    )
    .internal()
    .shape_all(|inputs| {
        inputs[2].shape().require(Shape::column(inputs[1].cols()), "`v`")?;
        let column = Info::Matrix(Shape::column(inputs[1].rows()));
        shape(&[&[&column], &inputs[3..]].concat())?
            .require(column.shape(), "the formula")
            .map(|_| Shape::column(inputs[1].cols()).into())
    })
    .cost(|inputs, _| {
        let per_row = 8.0 + steps(inputs[0].text()?, &inputs[2..]);
        Some(Rate::Read.times(1.2 * inputs[1].stored_cells()? + per_row * inputs[1].rows()? as f64))
    })
    .eval_all(|arguments| {
        let (formula, [x, v]) =
            (parse(arguments, 2)?, [1, 2].map(|at| std::mem::replace(&mut arguments[at], 0.0.into())));
        let values = &mut arguments[2..];
        // The first input is only a stand-in for the product.
        values[0] = v.clone();
        if let Matrix::Dense(x) = x.matrix()?
            && runs_in_one_pass(&formula, values)
        {
            values[0] = 0.0.into();
            return Ok(formula.product_chain(x, v.dense()?.cells(), &inputs(values, (x.rows(), 1))?).into());
        }
        values[0] = product::multiply(x.matrix()?, v.matrix()?)?.into();
        Ok(product::left_transposed(x.matrix()?, one_by_one(&formula, values)?.matrix()?)?.into())
    });
}

/// The letters stand for the arguments from `first` on.
fn parse(arguments: &[Value], first: usize) -> Result<Formula> {
    Formula::parse(&arguments[0].text()?, arguments.len() - first)
}

pub(super) fn shape(inputs: &[&Info]) -> Result<Shape> {
    let join = |whole: Dim, part: Dim| match (whole, part) {
        (Some(1), other) | (other, Some(1)) => Ok(other),
        _ => unify(whole, part).ok_or_else(|| fault!("the sizes of a formula's inputs do not match")),
    };
    let mut matrices = inputs.iter().filter(|input| !input.is_scalar()).map(|input| input.shape());
    matrices.try_fold(Shape::exact(1, 1), |whole, part| {
        Ok(Shape::new(join(whole.rows, part.rows)?, join(whole.cols, part.cols)?))
    })
}

/// `ending` is what becomes of each cell, in the same units.
fn work(formula: &Info, inputs: &[&Info], ending: f64) -> Option<Work> {
    let read = inputs.iter().map(|input| input.stored_cells()).sum::<Option<f64>>()?;
    let cells = shape(inputs).ok()?.cells()? as f64;
    Some(Rate::Stream.times(0.9 * read + cells * (ending + steps(formula.text()?, inputs))))
}

/// The arithmetic for one cell, in the units of `Rate::Stream`.
fn steps(formula: &str, inputs: &[&Info]) -> f64 {
    let is_two = |word: &str| {
        inputs.get(word.as_bytes()[0].wrapping_sub(b'a') as usize).is_some_and(|input| input.double() == Some(2.0))
    };
    let weight = |(word, before): (&str, &str)| match word {
        "sqrt" | "/" => 2.0,
        "^" if before.len() == 1 && is_two(before) => 0.2,
        _ if word.len() == 1 && word.starts_with(char::is_alphabetic) => 0.0,
        _ => UnaryOp::ALL
            .iter()
            .find(|op| op.symbol() == word)
            .and_then(|op| op.transcendental_work())
            .or_else(|| BinaryOp::from_symbol(word)?.transcendental_work())
            .map_or(0.2, |work| 8.0 * work),
    };
    formula.split(' ').skip(1).zip(formula.split(' ')).map(weight).sum()
}

fn aggregated(aggregate: Aggregate, over: Over, formula: &Formula, values: &[Value]) -> Result<Value> {
    let Some(dims) = dense_dims(formula, values) else {
        let cells = one_by_one(formula, values)?.into_matrix()?;
        return Ok(match over {
            Over::All => aggregate.of_all(&cells).into(),
            Over::Rows => aggregate.of_rows(&cells)?.into(),
            Over::Columns => aggregate.of_columns(&cells)?.into(),
        });
    };
    let inputs = inputs(values, dims)?;
    Ok(match over {
        Over::All => formula.aggregate(aggregate, dims.0 * dims.1, &inputs).into(),
        Over::Columns if dims.1 == 1 => Dense::cell(formula.aggregate(aggregate, dims.0, &inputs)).into(),
        Over::Rows => aggregate.of_streamed_rows(dims, &formula.stream(dims, &inputs))?.into(),
        Over::Columns => aggregate.of_streamed_columns(dims, &formula.stream(dims, &inputs)).into(),
    })
}

/// The single operators are the ones that skip zeros: those of a sparse input, and a factor that is nothing else.
fn runs_in_one_pass(formula: &Formula, values: &[Value]) -> bool {
    let is_sparse = |value: &Value| matches!(value, Value::Matrix(matrix) if matrix.is_sparse());
    let is_zero = |position: usize| match &values[position] {
        Value::Matrix(matrix) => matrix.is_all_zero(),
        scalar => scalar.double() == Ok(0.0),
    };
    !values.iter().any(is_sparse) && !formula.has_a_factor(&is_zero)
}

/// The size of the result, or `None` where it is left to the single operators.
fn dense_dims(formula: &Formula, values: &[Value]) -> Option<(usize, usize)> {
    let dims =
        values.iter().filter_map(|value| if let Value::Matrix(matrix) = value { Some(matrix.dims()) } else { None });
    let have_cells = values.iter().all(|value| Info::of(value).shape().cells() != Some(0));
    dims.reduce(|a, b| (a.0.max(b.0), a.1.max(b.1))).filter(|_| have_cells && runs_in_one_pass(formula, values))
}

fn inputs(values: &[Value], dims: (usize, usize)) -> Result<Vec<Input<'_>>> {
    values
        .iter()
        .map(|value| match value {
            Value::Matrix(matrix) => Ok(match matrix.dims() {
                own if own == dims => Input::Cells(matrix.stored(), 0),
                (1, 1) => Input::Scalar(matrix.get(0, 0)),
                (1, _) => Input::Row(matrix.stored()),
                _ => Input::Column(matrix.stored(), dims.1),
            }),
            other => other.double().map(Input::Scalar),
        })
        .collect()
}

fn one_by_one(formula: &Formula, values: &[Value]) -> Result<Value> {
    match formula {
        Formula::Input(at) => Ok(values[*at].clone()),
        Formula::Unary(op, operand) => unary(*op, one_by_one(operand, values)?),
        Formula::Binary(op, operands) => {
            binary(*op, one_by_one(&operands[0], values)?, one_by_one(&operands[1], values)?)
        }
    }
}
