//! Sizes, and conversions between kinds and types.

use super::prelude::*;
use crate::data::kernels::arithmetic::{BinaryOp, UnaryOp};
use crate::data::kernels::cellwise;
use crate::data::{CellType, Frame, ScalarType};

type Size = (&'static str, &'static str, fn(Shape) -> Dim);

const SIZES: [Size; 3] = [
    ("nrow(X: matrix|frame|list)", "The number of rows.", |shape| shape.rows),
    ("ncol(X: matrix|frame|list)", "The number of columns.", |shape| shape.cols),
    ("length(X: matrix|frame|list)", "The number of cells, or of a list's items.", Shape::cells),
];

pub fn define(all: &mut Registry) {
    for (signature, doc, size) in SIZES {
        all.define(signature, doc)
            .fails(Fails::Never)
            .shape(move |[x]| Ok(Info::count(size(x.shape()))))
            .costs_nothing()
            .eval(move |[x]| Ok(size(Info::of(&x).shape()).unwrap_or(0) as i64));
    }

    for (signature, doc, target) in [
        ("as.double(x: scalar|list)", "A scalar as a double.", ScalarType::Double),
        ("as.integer(x: scalar|list)", "A scalar as an integer, truncated. NaN gives 0.", ScalarType::Integer),
        ("as.logical(x: scalar|list)", "A scalar as a boolean: any number but zero is true.", ScalarType::Boolean),
    ] {
        let primitive = all
            .define(signature, doc)
            .gives(Info::Scalar(Some(target)))
            .eval(move |[x]| only_scalar(&x)?.convert(target));
        primitive.aliases.extend((target == ScalarType::Boolean).then_some("as.boolean"));
    }

    all.define("widen(x: scalar)", "An integer as a double, and any other scalar as it is.")
        .internal()
        .gives(Info::Scalar(None))
        .eval(|[x]| Ok(if let Value::Scalar(Scalar::Integer(whole)) = x { (whole as f64).into() } else { x }));

    all.define("as.scalar(X: any)", "The one cell of a matrix or frame, or the one item of a list.")
        .alias("castAsScalar")
        .shape(|[x]| {
            x.shape()
                .require(Shape::exact(1, 1), "`X`")
                .map_err(|fault| fault.hint("index one cell, as in `X[1, 1]`, or aggregate, as in `sum(X)`"))?;
            Ok(match x.items().map_or(x, |items| &items[0].1) {
                Info::Matrix(_) => Info::DOUBLE,
                item if item.is_scalar() => item.clone(),
                _ => Info::Scalar(None),
            })
        })
        .costs_nothing()
        .eval(|[x]| only_scalar(&x));

    all.define(
        "as.matrix(x: any)",
        "A scalar as one cell, a frame's numbers, a list's one matrix, or a list of scalars as a column.",
    )
    .shape(|[x]| {
        Ok(match (x, x.items()) {
            (_, Some([(_, only @ (Info::Matrix(_) | Info::Frame(_)))])) => only.shape(),
            (Info::List(list), _) if list.length.is_none_or(|length| length == 1) => Shape::UNKNOWN,
            _ if x.is_scalar() => Shape::exact(1, 1),
            _ => x.shape(),
        })
    })
    .cost(|inputs, result| {
        Some(Rate::Text.times(if let Info::Frame(_) = inputs[0] { result.stored_cells()? } else { 0.0 }))
    })
    .eval(|[x]| to_matrix(x));

    all.define("evalResult(first: any)", "What `eval` makes of its function's first result.")
        .internal()
        .shape(|[first]| Ok(if first.is_scalar() { Shape::exact(1, 1) } else { first.shape() }))
        .costs_nothing()
        .eval(|[first]| eval_result(first));

    all.define(
        "as.frame(x: any, names?: list)",
        "A matrix, a scalar or a list's one item as a frame, with the given column names. A matrix's column gets the narrowest \
         type that holds it, which widens when a later cell needs that.",
    )
    .shape(|[x, _]| {
        Ok(Info::Frame(if x.is_scalar() {
            Shape::exact(1, 1)
        } else if let Info::List(_) = x {
            Shape::UNKNOWN
        } else {
            x.shape().dims()
        }))
    })
    .eval(|[x, names]| {
        let frame = to_frame(&x)?;
        let Some(names) = names.optional(Value::list)? else { return Ok(frame) };
        ensure!(
            names.items().len() == frame.cols(),
            "there are {} names for {} columns",
            names.items().len(),
            frame.cols()
        );
        Ok(frame.named(names.items().iter().map(Value::text).collect::<Result<Vec<_>>>()?))
    });

    for (signature, doc) in [
        ("compress(X: matrix|frame)", "Gives its argument: storage is the runtime's choice."),
        ("decompress(X: matrix|frame)", "Gives its argument."),
        ("local(X: matrix)", "Gives its argument, which is always local."),
    ] {
        all.define(signature, doc).shape(|[x]| Ok(x.clone())).costs_nothing().eval(|[x]| Ok(x));
    }

    all.define("quantize_compress(X: matrix, scale: scalar|matrix)", "`floor(X * scale)`.")
        .shape(|[x, scale]| crate::ops::get("*").check(&[x, scale]))
        .eval(|[x, scale]| {
            cellwise::unary(UnaryOp::Floor, super::arithmetic::binary(BinaryOp::Multiply, x, scale)?.into_matrix()?)
        });
}

fn only_scalar(value: &Value) -> Result<Scalar> {
    match value {
        Value::Matrix(matrix) if matrix.dims() == (1, 1) => Ok(matrix.get(0, 0).into()),
        Value::Frame(frame) if (frame.rows(), frame.cols()) == (1, 1) => {
            Ok(match (frame.get(0, 0), frame.columns()[0].cell_type) {
                (Some(cell), _) => cell,
                (None, cell_type) if cell_type.is_textual() => "null".into(),
                (None, _) => f64::NAN.into(),
            })
        }
        Value::List(list) if list.items().len() == 1 => only_scalar(&list.items()[0]),
        Value::Scalar(scalar) => Ok(scalar.clone()),
        _ => Err(fault!("expected one value, found {}", Info::of(value).describe())),
    }
}

pub fn eval_result(first: Value) -> Result<Value> {
    match first {
        Value::Unset => Err(fault!("the function that `eval` called has no result")),
        Value::List(_) => Err(fault!("the function that `eval` called gave a list").hint("use `evalList`")),
        _ => to_matrix(first),
    }
}

fn to_matrix(value: Value) -> Result<Value> {
    Ok(match &value {
        Value::Scalar(scalar) => Dense::cell(crate::data::cell_number(&Some(scalar.clone()))? + 0.0).into(),
        Value::Frame(frame) => frame.to_matrix()?.into(),
        Value::List(list) => match list.items() {
            [only] => to_matrix(only.clone())?,
            items => Dense::column(
                items.iter().map(|item| Ok(only_scalar(item)?.to_double()? + 0.0)).collect::<Result<_>>()?,
            )
            .into(),
        },
        _ => value,
    })
}

fn to_frame(value: &Value) -> Result<Frame> {
    match value {
        Value::Scalar(scalar) => Frame::from_fn(1, &[CellType::of(scalar)], |_, _| Some(scalar.clone())),
        Value::Matrix(matrix) => Frame::from_matrix(matrix),
        Value::List(list) if list.items().len() == 1 => to_frame(&list.items()[0]),
        _ => value.frame().cloned().map_err(|_| fault!("only a list of one item can become a frame")),
    }
}
