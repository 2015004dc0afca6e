//! `X[rows, columns]`, read and assigned. Each axis is two inputs: neither for all of it, the first
//! alone for one position, or both for a range.

use super::prelude::*;
use crate::data::kernels::index;
use crate::data::{List, Region, ScalarType};
use crate::ops::Role;
use std::ops::Range;
use std::sync::Arc;

pub fn define(all: &mut Registry) {
    all.define(
        "index(X: matrix|frame|list, row?: scalar, last_row?: scalar, column?: scalar, last_column?: scalar)",
        "`X[rows, columns]`.",
    )
    .internal()
    .fails(Fails::OnSizes)
    .shape(|[x, bounds @ ..]: [&Info; 5]| {
        let selected = selection(x, bounds)?;
        Ok(match (x.items(), list_range(x, bounds)) {
            (Some(items), Some(range)) => Info::list(items[range].iter().cloned()),
            _ if matches!(x, Info::List(_)) => Info::list_of_length(selected.rows),
            _ => x.reshaped(selected.with_density(x.shape().density())),
        })
    })
    .cost(|_, result| {
        Some(if result.cols() == Some(1) { Rate::Scatter } else { Rate::Stream }.times(2.0 * result.stored_cells()?))
    })
    .eval(|[x, bounds @ ..]: [Value; 5]| region(&x, &bounds).and_then(|region| slice(&x, &region)));

    all.define("cell(X: matrix, row: scalar, column?: scalar)", "`as.scalar(X[row, column])`.")
        .internal()
        .role(Role::ReadCell)
        .shape(|[x, row, column]| {
            let selected = selection(x, [row, &Info::Absent, column, &Info::Absent])?;
            crate::ops::get("as.scalar").check(&[&selected.into()])
        })
        .costs_nothing()
        .eval(|[x, row, column]| Ok(x.matrix()?.get(row.size()? - 1, column.optional(Value::size)?.unwrap_or(1) - 1)));

    all.define(
        "assign(X: matrix|frame|list, value: any, row?: scalar, last_row?: scalar, column?: scalar, last_column?: scalar)",
        "`X[rows, columns] = value`.",
    )
    .internal()
    .role(Role::Assign).shape(|[x, value, bounds @ ..]: [&Info; 6]| assigned_shape(x, value, bounds))
    .cost(|inputs, _| Some(Rate::Stream.times(2.0 * inputs[1].stored_cells()?)))
    .eval(|[mut x, value, bounds @ ..]: [Value; 6]| {
        let region = region(&x, &bounds)?;
        assign(&mut x, &region, &value).map(|()| x)
    });
}

/// How many positions an axis selects, checked as far as its bounds are known.
fn extent(noun: &str, size: Dim, first: &Info, last: &Info) -> Result<Dim> {
    let position = |bound: &Info| {
        let Some(scalar) = bound.constant() else { return Ok(None) };
        let position = scalar.to_integer()?;
        if position < 1 {
            return Err(fault!("{noun} {scalar} is out of range").hint("indices start at 1"));
        }
        ensure!(
            size.is_none_or(|size| position as u64 <= size),
            "{noun} {position} is out of range: the last is {}",
            size.unwrap_or(0)
        );
        Ok(Some(position as u64))
    };
    match (position(first)?, position(last)?) {
        _ if !first.is_given() => Ok(size),
        _ if !last.is_given() => Ok(Some(1)),
        (Some(first), Some(last)) if first > last => Err(fault!("the {noun} range {first}:{last} runs backwards")),
        (first, last) => Ok(first.zip(last).map(|(first, last)| last - first + 1)),
    }
}

fn selection(x: &Info, [row, last_row, column, last_column]: [&Info; 4]) -> Result<Shape> {
    let by_name =
        |bound: &Info| matches!(x, Info::List(_) | Info::Any) && bound.scalar_type() == Some(ScalarType::Text);
    let name = [row, last_row, column, last_column]
        .into_iter()
        .find(|bound| bound.text().is_some() && bound.double().is_none());
    if let (Some(name), Info::Frame(_) | Info::Matrix(_)) = (name.and_then(Info::text), x) {
        return Err(fault!("rows and columns are chosen by number, not by a name such as {name:?}")
            .hint("write the column's number, as in `F[, 3]`; `colnames(F)` lists the names of a frame in order"));
    }
    let rows = match by_name(row) || by_name(last_row) {
        true => (!last_row.is_given()).then_some(1),
        false => extent(if matches!(x, Info::List(_)) { "item" } else { "row" }, x.rows(), row, last_row)?,
    };
    Ok(Shape::new(rows, extent("column", x.cols(), column, last_column)?))
}

/// The items of a list that constant bounds select. `selection` has checked them.
fn list_range(list: &Info, [first, last, ..]: [&Info; 4]) -> Option<Range<usize>> {
    let items = list.items()?;
    let position = |bound: &Info| match bound.text() {
        // An item of unknown name could be the first of this name.
        Some(name) => items.iter().map_while(|item| item.0.as_ref()).position(|known| **known == name),
        None => (bound.integer()? as usize).checked_sub(1).filter(|&at| at < items.len()),
    };
    Some(position(first)?..position(if last.is_given() { last } else { first })? + 1).filter(|range| !range.is_empty())
}

fn assigned_shape(x: &Info, value: &Info, bounds: [&Info; 4]) -> Result<Info> {
    let selected = selection(x, bounds)?;
    if *x == Info::Any || *value == Info::Any {
        return Ok(if matches!(x, Info::List(_)) {
            Info::list_of_length(x.rows())
        } else {
            x.reshaped(x.shape().dims())
        });
    }
    let fits = value.is_scalar()
        || x.kind() == value.kind()
        || matches!((x, value), (Info::List(_), _) | (Info::Frame(_), Info::Matrix(_)));
    if !fits {
        return Err(fault!("{} cannot be assigned into {}", value.describe(), x.describe())
            .hint("convert it with `as.matrix` or `as.scalar`"));
    }
    let is_one_item = value.is_scalar() || matches!(x, Info::List(_)) && x.kind() != value.kind();
    if (if is_one_item { Shape::exact(1, 1) } else { value.shape() }).require(selected, "").is_err() {
        let hint = value.is_scalar().then(|| "to fill a range, assign `matrix(value, rows, cols)`".to_string());
        return Err(fault!("the target is {selected}, but the value is {}", value.describe()).maybe_hint(hint));
    }
    Ok(match (x.items(), list_range(x, bounds)) {
        (Some(items), Some(range)) => {
            let new = |at: usize| {
                if is_one_item { value.clone() } else { value.items().map_or(Info::Any, |items| items[at].1.clone()) }
            };
            // The items of a list may bring their names with them.
            let item = |(at, (name, old)): (usize, &(Option<_>, Info))| match range.contains(&at) {
                true => (name.clone().filter(|_| is_one_item), new(at - range.start)),
                false => (name.clone(), old.clone()),
            };
            Info::list(items.iter().enumerate().map(item))
        }
        _ if matches!(x, Info::List(_)) => Info::list_of_length(x.rows()),
        _ => x.reshaped(x.shape().with_nonzeros(plus(x.shape().nonzeros, value.shape().nonzeros.or(selected.cells())))),
    })
}

/// The bounds have passed the shape rule.
fn region(x: &Value, [row, last_row, column, last_column]: &[Value; 4]) -> Result<Region> {
    let position = |bound: &Value| match (x, bound) {
        (Value::List(list), Value::Scalar(Scalar::Text(name))) => list.position(name),
        _ => Ok(bound.size()?.saturating_sub(1)),
    };
    let axis = |size: Dim, first: &Value, last: &Value| {
        let size = size.unwrap_or(0) as usize;
        let range =
            if first.is_set() { position(first)?..position(last.given().unwrap_or(first))? + 1 } else { 0..size };
        ensure!(range.start <= range.end && range.end <= size, "this range runs backwards, or past the end");
        Ok(range)
    };
    let shape = Info::of(x).shape();
    Ok(Region { rows: axis(shape.rows, row, last_row)?, cols: axis(shape.cols, column, last_column)? })
}

/// Checks the arguments of `assign`, and gives the region that it would overwrite.
pub fn assigned_region(arguments: &[Value; 6]) -> Result<Region> {
    let infos = arguments.each_ref().map(Info::of);
    crate::ops::get("assign").check(&infos.each_ref())?;
    let [x, _, bounds @ ..] = arguments;
    region(x, bounds)
}

/// The same, for `index`.
pub fn sliced_region(arguments: &[Value; 5]) -> Result<Region> {
    let infos = arguments.each_ref().map(Info::of);
    crate::ops::get("index").check(&infos.each_ref())?;
    let [x, bounds @ ..] = arguments;
    region(x, bounds)
}

pub fn slice(source: &Value, region: &Region) -> Result<Value> {
    Ok(match source {
        Value::Matrix(matrix) if region.dims() == matrix.dims() => source.clone(),
        Value::Matrix(matrix) => index::slice(matrix, region)?.into(),
        Value::Frame(frame) => frame.slice(region)?.into(),
        _ => source.list()?.slice(region.rows.clone()).into(),
    })
}

/// Overwrites a region, in place where nobody else holds `target`.
pub fn assign(target: &mut Value, region: &Region, value: &Value) -> Result<()> {
    let (row, col) = (region.rows.start, region.cols.start);
    match (target, value) {
        (Value::Matrix(matrix), Value::Scalar(cell)) => {
            index::assign_cell(Matrix::make_mut(matrix)?, row, col, cell.to_double()?)
        }
        (Value::Matrix(matrix), _) => index::assign(Matrix::make_mut(matrix)?, region, value.matrix()?),
        (Value::Frame(frame), Value::Scalar(cell)) => {
            // A script's own boolean is spelled in capitals, unlike one from another frame.
            let cell = if frame.columns()[col].cell_type.is_textual() {
                cell.convert(ScalarType::Text)?
            } else {
                cell.clone()
            };
            Arc::make_mut(frame).set(row, col, &Some(cell))
        }
        (Value::Frame(frame), Value::Matrix(patch)) => {
            Arc::make_mut(frame).assign(region, &|row, col| Some(patch.get(row, col).into()))
        }
        (Value::Frame(frame), _) => {
            let patch = value.frame()?;
            Arc::make_mut(frame).assign(region, &|row, col| patch.get(row, col))
        }
        (Value::List(list), _) => {
            let items = value.list().map_or(std::slice::from_ref(value), List::items);
            ensure!(
                items.len() == region.rows.len(),
                "the target has {} items, but the value has {}",
                region.rows.len(),
                items.len()
            );
            let names = value.list().ok().and_then(List::names);
            for (from, (at, item)) in region.rows.clone().zip(items).enumerate() {
                Arc::make_mut(list).set(at, names.map(|names| names[from].clone()), item.clone())?;
            }
            Ok(())
        }
        (other, _) => Err(fault!("{} cannot be indexed", other.describe())),
    }
}
