//! Comparing, replacing and searching a frame's cells.

use crate::data::kernels::arithmetic::BinaryOp;
use crate::data::{Cell, CellType, Column, Frame, Result, Scalar, cell_text};

/// A frame of booleans. Against a missing cell, a comparison holds only when both are missing.
pub fn compare(op: BinaryOp, left: &Frame, right: &Frame) -> Result<Frame> {
    let holds = |a: &Scalar, b: &Scalar| match a.as_text().or(b.as_text()) {
        Some(_) => op.compare(cell_text(a), cell_text(b)) == Some(true.into()),
        None => op.on_scalars(a, b) == Ok(true.into()),
    };
    Frame::from_fn(left.rows(), &vec![CellType::Boolean; left.cols()], |row, col| {
        Some(Scalar::Boolean(match (left.get(row, col), right.get(row, col)) {
            (Some(a), Some(b)) => holds(&a, &b),
            (None, None) => op.compare((), ()) == Some(true.into()),
            _ => op == BinaryOp::NotEqual,
        }))
    })
}

/// Leaves alone the columns whose type cannot hold the pattern exactly.
pub fn replace(frame: &Frame, pattern: &Scalar, replacement: &Scalar) -> Result<Frame> {
    frame.map_columns(|_, column| {
        let mut result = column.clone();
        if let Some(pattern) = exactly_as(column, pattern).filter(|pattern| column.cells.contains(pattern)) {
            let replacement = result.admit(&Some(replacement.clone()))?;
            for (cell, old) in result.cells.make_mut()?.iter_mut().zip(column.cells.iter()) {
                if old.as_ref() == Some(&pattern) {
                    *cell = replacement.clone();
                }
            }
        }
        Ok(result)
    })
}

pub fn contains(frame: &Frame, pattern: &Scalar) -> bool {
    frame.columns().iter().any(|column| exactly_as(column, pattern).is_some_and(|cell| column.cells.contains(&cell)))
}

fn exactly_as(column: &Column, value: &Scalar) -> Cell {
    let converted = column.cell_type.admit(&Some(value.clone())).ok()??;
    let rounded = matches!((value.to_double(), converted.to_double()), (Ok(a), Ok(b)) if a != b && !a.is_nan());
    (!rounded).then_some(converted)
}

/// For `removeEmpty`: missing, blank, zero or NaN.
pub fn is_empty(cell: &Cell) -> bool {
    match cell {
        None => true,
        Some(Scalar::Text(text)) => matches!(text.as_str(), "" | "0" | "0.0"),
        Some(scalar) => scalar.to_double().is_ok_and(|value| value == 0.0 || value.is_nan()),
    }
}
