//! The operators that fusion puts in. Each takes a `Formula` as text, and the values of its letters.
//! The rules have checked the shapes: each input has the result's, or is a scalar, a row or a column.

use super::arithmetic::{binary, unary};
use super::prelude::*;
use crate::data::kernels::arithmetic::UnaryOp;
use crate::data::kernels::formula::{Formula, Input};
use crate::data::kernels::{aggregate::Aggregate, product};
use crate::ops::Work;
use std::sync::Arc;

pub fn define(all: &mut Registry) {
    all.define("fused(formula: scalar, ...inputs: scalar|matrix)", "Several cell-wise operators in one pass.")
        .internal()
        .shape_all(|inputs| shape(&inputs[1..]).map(Info::Matrix))
        .cost(|inputs, _| work(inputs[0], shape(&inputs[1..]).ok()?))
        .eval_all(|arguments| {
            let (formula, values) = (parse(arguments, 1)?, &mut arguments[1..]);
            let Some(dims) = dense_dims(values) else { return one_by_one(&formula, values) };
            let is_spare = |value: &Value| matches!(value, Value::Matrix(own) if Arc::strong_count(own) == 1 && own.dims() == dims);
            let reused = values.iter().position(is_spare).map(|at| Result::Ok((at, std::mem::replace(&mut values[at], 0.0.into()).into_matrix()?.into_dense()?)));
            Ok(formula.cells(dims, &inputs(values, dims)?, reused.transpose()?)?.into())
        });

    all.define("fusedSum(formula: scalar, ...inputs: scalar|matrix)", "The sum of such a formula, without its cells.")
        .internal()
        .shape_all(|inputs| shape(&inputs[1..]).map(|_| Info::DOUBLE))
        .cost(|inputs, _| work(inputs[0], shape(&inputs[1..]).ok()?))
        .eval_all(|arguments| {
            let (formula, values) = (parse(arguments, 1)?, &arguments[1..]);
            Ok(match dense_dims(values) {
                Some(dims) => formula.sum(dims.0 * dims.1, &inputs(values, dims)?),
                None => Aggregate::Sum.of_all(one_by_one(&formula, values)?.matrix()?),
            }
            .into())
        });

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
        Some(
            Rate::Read
                .times(1.5 * inputs[1].stored_cells()? + 1.5 * work(inputs[0], Shape::column(inputs[1].rows()))?.units),
        )
    })
    .eval_all(|arguments| {
        let (formula, [x, v]) =
            (parse(arguments, 2)?, [1, 2].map(|at| std::mem::replace(&mut arguments[at], 0.0.into())));
        let values = &mut arguments[2..];
        if let (Matrix::Dense(x), true) = (x.matrix()?, values.iter().all(is_plain)) {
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

fn shape(inputs: &[&Info]) -> Result<Shape> {
    let join = |whole: Dim, part: Dim| match (whole, part) {
        (Some(1), other) | (other, Some(1)) => Ok(other),
        _ => unify(whole, part).ok_or_else(|| fault!("the sizes of a formula's inputs do not match")),
    };
    let mut matrices = inputs.iter().filter(|input| !input.is_scalar()).map(|input| input.shape());
    matrices.try_fold(Shape::exact(1, 1), |whole, part| {
        Ok(Shape::new(join(whole.rows, part.rows)?, join(whole.cols, part.cols)?))
    })
}

fn work(formula: &Info, shape: Shape) -> Option<Work> {
    let weight = |word: &str| match UnaryOp::ALL.iter().find(|op| op.symbol() == word) {
        Some(op) if op.is_transcendental() => 35.0,
        _ if ["sqrt", "/"].contains(&word) => 2.0,
        _ => 0.6,
    };
    Some(Rate::Stream.times(shape.cells()? as f64 * formula.text()?.split(' ').map(weight).sum::<f64>()))
}

fn is_plain(value: &Value) -> bool {
    !matches!(value, Value::Matrix(matrix) if matrix.is_sparse())
}

/// `None` where an input has turned out sparse, which the single operators know how to use.
fn dense_dims(values: &[Value]) -> Option<(usize, usize)> {
    let dims =
        values.iter().filter_map(|value| if let Value::Matrix(matrix) = value { Some(matrix.dims()) } else { None });
    dims.reduce(|a, b| (a.0.max(b.0), a.1.max(b.1)))
        .filter(|_| values.iter().all(|value| is_plain(value) && Info::of(value).shape().cells() != Some(0)))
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
