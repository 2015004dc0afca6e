//! Finding the types of a frame's columns, and dealing with cells that do not fit them.

use crate::data::text::{counted, double};
use crate::data::{Cell, CellType, Column, Frame, Result, Scalar, cell_text, ensure};

/// The narrowest type that holds a cell.
fn narrowest(cell: &Cell) -> CellType {
    let (number, text) = match cell {
        None => return CellType::Unknown,
        Some(Scalar::Text(text)) => (double::parse(text), Some(text.trim())),
        Some(scalar) => (scalar.to_double().ok(), None),
    };
    let Some(number) = number else {
        return match text.unwrap_or_default().to_lowercase().as_str() {
            "" => CellType::Unknown,
            "true" | "false" | "t" | "f" => CellType::Boolean,
            word if word.chars().count() == 1 => CellType::Character,
            _ => CellType::Text,
        };
    };
    // SystemDS takes up to seven characters as single precision, whatever their value.
    let short = text.is_some_and(|text| text.trim_start_matches('-').len() <= 7);
    match number {
        _ if CellType::Int64.holds(number) => CellType::Boolean.widened_for([number].into_iter()),
        _ if !number.is_finite() || number == f64::from(number as f32) || short && (number as f32).is_normal() => {
            CellType::Float32
        }
        _ => CellType::Float64,
    }
}

fn column_type(column: &Column) -> CellType {
    let widest = column.cells.iter().map(|cell| narrowest(&cell)).max().unwrap_or(CellType::Unknown);
    let fits = |cell: &Cell| match (widest, cell) {
        (CellType::Character, Some(scalar)) => cell_text(scalar).chars().count() <= 1,
        (CellType::Unknown | CellType::Boolean | CellType::Text, _) | (_, None) => true,
        (_, Some(scalar)) => scalar.to_double().is_ok() || narrowest(cell) == CellType::Unknown,
    };
    let loses_digits = |cell: &Cell| CellType::Float32.admit(cell) != CellType::Float64.admit(cell);
    match widest {
        _ if !column.cells.iter().all(|cell| fits(&cell)) => CellType::Text,
        CellType::Float32 if column.cells.iter().any(|cell| narrowest(&cell) < widest && loses_digits(&cell)) => {
            CellType::Float64
        }
        _ => widest,
    }
}

pub fn detect(frame: &Frame) -> Frame {
    Frame::row_of_texts(frame.columns().iter().map(|column| column_type(column).name()))
}

/// The types that the first row of `schema` names, one for each column of `frame`.
pub fn types(frame: &Frame, schema: &Frame) -> Result<Vec<CellType>> {
    let (have, need) = (counted(schema.cols(), "column"), frame.cols());
    ensure!(schema.cols() == need && schema.rows() > 0, "the schema has {have}, but needs a type for each of {need}");
    (0..need).map(|col| CellType::parse(&schema.text(0, col).unwrap_or_default())).collect()
}

/// Types that differ only in width.
fn family(cell_type: CellType) -> CellType {
    match cell_type {
        CellType::Int32 => CellType::Int64,
        CellType::Float32 => CellType::Float64,
        CellType::Character => CellType::Text,
        other => other,
    }
}

fn fits(cell: &Cell, wanted: CellType) -> bool {
    wanted == CellType::Unknown || family(narrowest(cell)) <= family(wanted)
}

fn blank_unless(frame: &Frame, keep: impl Fn(usize, &Cell) -> bool) -> Result<Frame> {
    frame.map_columns(|col, column| {
        column.picked((0..frame.rows()).map(|row| keep(col, &column.cells.get(row)).then_some(row)))
    })
}

pub fn drop_invalid_types(frame: &Frame, types: &[CellType]) -> Result<Frame> {
    blank_unless(frame, |col, cell| fits(cell, types[col]))
}

/// A negative limit allows any length.
pub fn drop_invalid_lengths(frame: &Frame, limits: &[f64]) -> Result<Frame> {
    let length = |cell: &Cell| cell.as_ref().map_or(0, |scalar| cell_text(scalar).chars().count());
    blank_unless(frame, |col, cell| limits[col] < 0.0 || length(cell) as f64 <= limits[col])
}

/// Exchanges each cell that does not fit its column with one in its row, so that both fit.
pub fn swap_misplaced(frame: &Frame, types: &[CellType]) -> Result<Frame> {
    let mut result = frame.clone();
    for (row, col) in (0..frame.rows()).flat_map(|row| (0..frame.cols()).map(move |col| (row, col))) {
        let misplaced = result.get(row, col);
        if fits(&misplaced, types[col]) {
            continue;
        }
        let trades = |&other: &usize| fits(&misplaced, types[other]) && fits(&result.get(row, other), types[col]);
        if let Some(other) = (0..frame.cols()).filter(trades).min_by_key(|&other| result.get(row, other).is_none()) {
            let partner = result.get(row, other);
            result.set(row, col, &partner)?;
            result.set(row, other, &misplaced)?;
        }
    }
    Ok(result)
}
