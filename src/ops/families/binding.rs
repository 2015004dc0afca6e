//! `cbind` and `rbind`, which also append to lists and join lines of text.

use super::prelude::*;
use crate::data::kernels::reorganize;
use crate::data::{Frame, List};
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq)]
enum Axis {
    Columns,
    Rows,
}

pub fn define(all: &mut Registry) {
    all.define(
        "cbind(first: any, ...others: any)",
        "Sets matrices or frames side by side, given as arguments or in one list. \
         Given a list and a value, appends the value. Given strings, joins them as lines.",
    )
    .alias("append")
    .fails(Fails::OnSizes)
    .shape_all(|parts| bound_shape(Axis::Columns, parts))
    .eval_all(|parts| bind(Axis::Columns, parts));

    all.define(
        "rbind(first: any, ...others: any)",
        "Sets matrices or frames one below the other, given as arguments or in one list.",
    )
    .fails(Fails::OnSizes)
    .shape_all(|parts| bound_shape(Axis::Rows, parts))
    .eval_all(|parts| bind(Axis::Rows, parts));
}

fn bound_shape(axis: Axis, parts: &[&Info]) -> Result<Info> {
    match parts {
        [list @ Info::List(_)] => match list.items() {
            Some(items) if items.iter().all(|item| item.1.is_matrix()) && !items.is_empty() => {
                bound_shape(axis, &items.iter().map(|item| &item.1).collect::<Vec<_>>())
            }
            _ => Ok(Info::MATRIX),
        },
        [list @ Info::List(_), added @ ..] => Ok(match (list.items(), added) {
            (Some(items), [item]) if item.kind().is_some_and(|kind| kind != Kind::List) => {
                Info::list(items.iter().cloned().chain([(None, (*item).clone())]))
            }
            _ => Info::list_of_length(plus(list.rows(), Some(added.len() as u64))),
        }),
        [Info::Any, ..] => Ok(Info::Any),
        [first, ..] if first.is_scalar() => {
            ensure!(
                parts.iter().all(|part| part.is_scalar() || **part == Info::Any),
                "a scalar cannot be bound to a matrix: wrap it in `as.matrix`"
            );
            Ok(Info::TEXT)
        }
        _ => {
            let turned = |shape: Shape| if axis == Axis::Rows { shape.transposed() } else { shape };
            let (mut whole, mut nonzeros) = (Shape::new(None, Some(0)), Some(0));
            for (part, number) in parts.iter().zip(1..) {
                let same_kind = part.kind().is_none_or(|kind| Some(kind) == parts[0].kind());
                ensure!(
                    same_kind,
                    "argument {number} is {}, but the first is {}",
                    part.describe(),
                    parts[0].describe()
                );
                let (shape, noun) = (turned(part.shape()), if axis == Axis::Rows { "columns" } else { "rows" });
                let rows = unify(whole.rows, shape.rows);
                let rows = rows.ok_or_else(|| {
                    fault!(
                        "the numbers of {noun} differ: argument {number} is {}, but the first is {}",
                        part.shape(),
                        parts[0].shape()
                    )
                })?;
                (whole, nonzeros) =
                    (Shape::new(rows, plus(whole.cols, shape.cols)), plus(nonzeros, shape.nonzeros.or(shape.cells())));
            }
            Ok(parts[0].reshaped(turned(whole).with_nonzeros(nonzeros)))
        }
    }
}

fn bind(axis: Axis, parts: &mut [Value]) -> Result<Value> {
    match parts {
        [Value::List(list)] => {
            let matrices = list.items().iter().map(Value::matrix).collect::<Result<Vec<_>>>()?;
            if matrices.is_empty() {
                return Ok(Dense::zeros(0, 0)?.into());
            }
            let infos: Vec<Info> = list.items().iter().map(Info::of).collect();
            bound_shape(axis, &infos.iter().collect::<Vec<_>>())?.shape().within_limits()?;
            bind_matrices(axis, &matrices)
        }
        [first @ Value::List(_), added @ ..] => {
            Ok(added.iter().try_fold(std::mem::take(first).into_list()?, appended)?.into())
        }
        [Value::Scalar(_), ..] => Ok(parts
            .iter()
            .map(|part| part.text().map(|text| text.to_string()))
            .collect::<Result<Vec<_>>>()?
            .join("\n")
            .into()),
        [Value::Frame(_), ..] => {
            let frames = parts.iter().map(Value::frame).collect::<Result<Vec<_>>>()?;
            Ok(if axis == Axis::Rows { Frame::bind_rows(&frames)? } else { Frame::bind_columns(&frames) }.into())
        }
        [Value::Matrix(own), others @ ..] if axis == Axis::Rows && own.is_spare() => {
            let first = Arc::unwrap_or_clone(Matrix::take(own));
            Ok(reorganize::append_rows(first, &others.iter().map(Value::matrix).collect::<Result<Vec<_>>>()?)?.into())
        }
        [Value::Matrix(own), others @ ..]
            if axis == Axis::Columns && own.stored_transpose().is_some() && others.iter().all(is_dense) =>
        {
            let Matrix::Dense(first) = Arc::unwrap_or_clone(Matrix::take(own)) else {
                unreachable!("it has a transpose")
            };
            let others = others.iter().cloned().map(Value::into_matrix).collect::<Result<Vec<_>>>()?;
            Ok(reorganize::append_columns(first, &others)?.into())
        }
        _ => bind_matrices(axis, &parts.iter().map(Value::matrix).collect::<Result<Vec<_>>>()?),
    }
}

fn is_dense(part: &Value) -> bool {
    part.matrix().is_ok_and(|matrix| !matrix.is_sparse())
}

fn bind_matrices(axis: Axis, parts: &[&Matrix]) -> Result<Value> {
    Ok(if axis == Axis::Rows { reorganize::bind_rows(parts)? } else { reorganize::bind_columns(parts)? }.into())
}

/// A list of one adds its item, under its name. A longer one is added as an item itself.
fn appended(mut list: List, added: &Value) -> Result<List> {
    match added {
        Value::List(single) if single.items().len() == 1 => {
            list.push(single.names().map(|names| names[0].clone()), single.items()[0].clone())?
        }
        _ => list.push(None, added.clone())?,
    }
    Ok(list)
}
