//! Choosing rows, columns and values by their contents.

use super::prelude::*;
use crate::data::frames::cells;
use crate::data::kernels::transpose::{transpose, transpose_dense};
use crate::data::kernels::{cellwise, reorganize, select};
use crate::data::{CellType, Frame};
use crate::ops::work::sorting;
use std::sync::Arc;

pub fn define(all: &mut Registry) {
    all.define(
        "order(target: matrix, by: scalar|matrix = 1, decreasing: scalar = FALSE, index.return: scalar = FALSE)",
        "Sorts the rows by one column or several. Ties keep their order, and NaN counts as greatest. \
         With `index.return`, gives the old row numbers instead.",
    )
    .shape(|[target, _, _, indices]| {
        let (sorted, numbers) = (target.shape(), Shape::column(target.rows()));
        Ok(indices.boolean().map_or(sorted.meet(numbers), |indices| if indices { numbers } else { sorted }))
    })
    .cost(|inputs, _| Some(sorting(inputs[0].rows()? as f64)))
    .eval(|[target, by, decreasing, indices]| {
        let target = target.matrix()?;
        let keys = by.dense().map(|by| by.cells().to_vec()).or_else(|_| by.double().map(|by| vec![by]))?;
        let valid = keys.iter().all(|&key| (1..=target.cols()).contains(&(key as usize)));
        ensure!(valid, "`by` must name columns from 1 to {}", target.cols());
        let order = select::sorted_rows(
            target,
            &keys.iter().map(|&key| key as usize - 1).collect::<Vec<_>>(),
            decreasing.boolean()?,
        );
        match indices.boolean()? {
            true => Ok(Dense::column(order.into_iter().map(|row| f64::from(row + 1)).collect()).into()),
            false => reorganize::gather_rows(target, order.len(), &|row| order[row] as usize),
        }
    });

    all.define(
        "removeEmpty(target: matrix|frame, margin: scalar, select?: matrix, empty.return: scalar = TRUE)",
        "Drops the \"rows\" or \"cols\" that are all zero, or those where `select` is zero. \
         If none is left, one of zeros remains, unless `empty.return=FALSE`.",
    )
    .shape(|[target, margin, select, _]| {
        let Some(by_rows) = margin.text().map(is_by_rows).transpose()? else {
            return Ok(target.reshaped(Shape::UNKNOWN));
        };
        let (count, length) =
            (if by_rows { target.rows() } else { target.cols() }, select.shape().vector_length("`select`")?);
        ensure!(
            unify(count, length).is_some(),
            "`select` is {}, which does not match the {} of {}",
            select.shape(),
            margin.text().unwrap_or(""),
            target.shape()
        );
        Ok(target.reshaped(if by_rows { Shape::new(None, target.cols()) } else { Shape::new(target.rows(), None) }))
    })
    .cost(|inputs, _| Some(Rate::Stream.times(2.0 * inputs[0].stored_cells()?)))
    .eval(|[target, margin, select, keep_one]| {
        let (by_rows, marked) = (is_by_rows(&margin.text()?)?, select.optional(Value::matrix)?.map(select::marked));
        let selects_from_nothing = select.matrix().is_ok_and(|select| select.cell_count() == 0);
        let keep_one = keep_one.boolean()? && !selects_from_nothing;
        match &target {
            Value::Frame(frame) => compact_frame(frame, by_rows, marked, keep_one).map(Value::from),
            _ => compact_matrix(target.matrix()?, by_rows, marked, keep_one).map(Value::from),
        }
    });

    all.define(
        "replace(target: matrix|frame, pattern: scalar, replacement: scalar)",
        "Replaces each cell that equals `pattern`, which may be NaN.",
    )
    .by_name(true)
    .shape(|[target, _, _]| Ok(target.reshaped(target.shape().dims())))
    .eval(|[target, pattern, replacement]| {
        if let Value::Frame(frame) = &target {
            return cells::replace(frame, pattern.scalar()?, replacement.scalar()?).map(Value::from);
        }
        let (pattern, replacement) = (pattern.double()?, replacement.double()? + 0.0);
        let swap = |cells: &mut [f64]| {
            cells.iter_mut().for_each(|cell| *cell = if select::same(*cell, pattern) { replacement } else { *cell })
        };
        cellwise::map(target.into_matrix()?, &swap).map(Value::from)
    });

    all.define(
        "contains(target: matrix|frame, pattern: scalar|matrix)",
        "Whether any cell equals a value, which may be NaN, or any row equals a row.",
    )
    .shape(|[target, pattern]| {
        let row = pattern.is_matrix().then(|| pattern.shape().require(Shape::row(target.cols()), "`pattern`"));
        row.transpose().map(|_| Info::BOOLEAN)
    })
    .eval(|[target, pattern]| match (&target, &pattern) {
        (Value::Frame(frame), _) => Ok(cells::contains(frame, pattern.scalar()?)),
        (_, Value::Matrix(row)) => Ok(select::contains_row(target.matrix()?, row)),
        _ => Ok(select::contains(target.matrix()?, pattern.double()?)),
    });

    define_distinct(all);
}

fn define_distinct(all: &mut Registry) {
    all.define(
        "unique(data: matrix, dir: scalar = \"rc\")",
        "The distinct values in ascending order: of the whole matrix as a column, or of each row (\"r\") or column (\"c\"), padded with zeros.",
    )
    .shape(|[data, direction]| {
        Ok(match direction.text().map(Direction::parse).transpose()? {
            Some(Direction::Whole) => Shape::column(None),
            Some(Direction::Rows) => Shape::new(data.rows(), None),
            Some(Direction::Columns) => Shape::new(None, data.cols()),
            None => Shape::UNKNOWN,
        })
    })
    .cost_per_cell(Rate::Scatter)
    .eval(|[data, direction]| {
        let direction = Direction::parse(&direction.text()?)?;
        let mut lists = direction.distinct(data.into_matrix()?)?;
        lists.iter_mut().for_each(|keys| keys.sort_unstable());
        let table = Dense::from_rows(lists.len(), lists.iter().map(Vec::len).max().unwrap_or(0), |row, out| {
            out.iter_mut().zip(&lists[row]).for_each(|(cell, &key)| *cell = select::keyed_value(key))
        })?;
        if direction == Direction::Rows { Ok(table) } else { transpose_dense(&table) }
    });

    for (signature, doc) in [
        (
            "countDistinct(data: matrix, dir: scalar = \"rc\")",
            "The number of distinct values: in all, or in each row (\"r\") or column (\"c\").",
        ),
        (
            "countDistinctApprox(data: matrix, dir: scalar = \"rc\", type: scalar = \"KMV\")",
            "As `countDistinct`, and exact too.",
        ),
    ] {
        all.define(signature, doc)
            .shape_all(|inputs| {
                Ok(inputs[1]
                    .text()
                    .map(Direction::parse)
                    .transpose()?
                    .map_or(Info::Any, |direction| direction.count_shape(inputs[0])))
            })
            .cost_per_cell(Rate::Scatter)
            .eval_all(|arguments| Direction::parse(&arguments[1].text()?)?.count(std::mem::take(&mut arguments[0])));
    }
    for (signature, direction, noun) in [
        ("rowCountDistinct(data: matrix)", Direction::Rows, "row"),
        ("colCountDistinct(data: matrix)", Direction::Columns, "column"),
        ("rowCountDistinctApprox(data: matrix, type: scalar = \"KMV\")", Direction::Rows, "row"),
        ("colCountDistinctApprox(data: matrix, type: scalar = \"KMV\")", Direction::Columns, "column"),
    ] {
        all.define(signature, format!("The exact number of distinct values in each {noun}."))
            .shape_all(move |inputs| Ok(direction.count_shape(inputs[0])))
            .cost_per_cell(Rate::Scatter)
            .eval_all(move |arguments| direction.count(std::mem::take(&mut arguments[0])));
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Whole,
    Rows,
    Columns,
}

impl Direction {
    fn parse(name: &str) -> Result<Direction> {
        match name.to_lowercase().as_str() {
            "rc" => Ok(Direction::Whole),
            "r" => Ok(Direction::Rows),
            "c" => Ok(Direction::Columns),
            _ => Err(fault!("`dir` must be \"r\", \"c\" or \"rc\", not {name:?}")),
        }
    }

    fn distinct(self, matrix: Arc<Matrix>) -> Result<Vec<Vec<u64>>> {
        Ok(match self {
            Direction::Whole => vec![select::distinct(matrix.stored(), matrix.implicit_zeros())],
            Direction::Rows => select::distinct_in_rows(&matrix),
            Direction::Columns => select::distinct_in_rows(&transpose(matrix)?),
        })
    }

    fn count_shape(self, data: &Info) -> Info {
        match self {
            Direction::Whole => Info::INTEGER,
            Direction::Rows => Shape::column(data.rows()).into(),
            Direction::Columns => Shape::row(data.cols()).into(),
        }
    }

    fn count(self, data: Value) -> Result<Value> {
        let counts: Vec<f64> = self.distinct(data.into_matrix()?)?.iter().map(|values| values.len() as f64).collect();
        Ok(match self {
            Direction::Whole => (counts[0] as i64).into(),
            Direction::Rows => Dense::column(counts).into(),
            Direction::Columns => Dense::new(1, counts.len(), counts).into(),
        })
    }
}

fn is_by_rows(margin: &str) -> Result<bool> {
    ensure!(matches!(margin, "rows" | "cols"), "`margin` must be \"rows\" or \"cols\", not {margin:?}");
    Ok(margin == "rows")
}

fn compact_matrix(matrix: &Matrix, by_rows: bool, marked: Option<Vec<usize>>, keep_one: bool) -> Result<Matrix> {
    let kept = match marked {
        Some(marked) => marked,
        None if by_rows => select::nonempty_rows(matrix),
        None => select::nonempty_columns(matrix)?,
    };
    match (by_rows, kept.is_empty() && keep_one) {
        (true, true) => Matrix::zeros(1, matrix.cols()),
        (false, true) => Matrix::zeros(matrix.rows(), 1),
        (true, false) => select::keep_rows(matrix, &kept),
        (false, false) => select::keep_columns(matrix, &kept),
    }
}

fn compact_frame(frame: &Frame, by_rows: bool, marked: Option<Vec<usize>>, keep_one: bool) -> Result<Frame> {
    let filled = |row: usize, col: usize| !cells::is_empty(&frame.get(row, col));
    let kept = marked.unwrap_or_else(|| match by_rows {
        true => (0..frame.rows()).filter(|&row| (0..frame.cols()).any(|col| filled(row, col))).collect(),
        false => (0..frame.cols()).filter(|&col| (0..frame.rows()).any(|row| filled(row, col))).collect(),
    });
    match (by_rows, kept.is_empty() && keep_one) {
        (true, true) => Ok(Frame::new(1, frame.columns().iter().map(|column| column.with_cells(vec![None])).collect())),
        (false, true) => Frame::from_fn(frame.rows(), &[CellType::Text], |_, _| None),
        (true, false) => frame.keep_rows(&kept),
        (false, false) => Ok(frame.keep_columns(&kept)),
    }
}
