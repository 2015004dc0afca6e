//! A frame's cells, which may be missing, and their types.

use super::text::double;
use super::{Result, Scalar, fault};
use std::sync::Arc;

pub type Cell = Option<Scalar>;

/// From narrowest to widest, as far as they compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CellType {
    Unknown,
    Boolean,
    Int32,
    Int64,
    Float32,
    Float64,
    Character,
    Text,
}

impl CellType {
    pub fn name(self) -> &'static str {
        match self {
            CellType::Unknown => "UNKNOWN",
            CellType::Boolean => "BOOLEAN",
            CellType::Int32 => "INT32",
            CellType::Int64 => "INT64",
            CellType::Float32 => "FP32",
            CellType::Float64 => "FP64",
            CellType::Character => "CHARACTER",
            CellType::Text => "STRING",
        }
    }

    pub fn parse(name: &str) -> Result<CellType> {
        Ok(match name.trim().to_uppercase().as_str() {
            "UNKNOWN" => CellType::Unknown,
            "BOOLEAN" => CellType::Boolean,
            "INT32" | "UINT8" | "UINT4" => CellType::Int32,
            "INT64" | "INT" | "INTEGER" => CellType::Int64,
            "FP32" => CellType::Float32,
            "FP64" | "DOUBLE" => CellType::Float64,
            "CHARACTER" => CellType::Character,
            "STRING" | "HASH32" | "HASH64" => CellType::Text,
            _ => {
                let fault = fault!("{name:?} is not a column type");
                return Err(fault.hint("the types are STRING, FP64, FP32, INT64, INT32, BOOLEAN and CHARACTER"));
            }
        })
    }

    pub fn of(scalar: &Scalar) -> CellType {
        match scalar {
            Scalar::Boolean(_) => CellType::Boolean,
            Scalar::Integer(_) => CellType::Int64,
            Scalar::Double(_) => CellType::Float64,
            Scalar::Text(_) => CellType::Text,
        }
    }

    pub fn is_textual(self) -> bool {
        matches!(self, CellType::Text | CellType::Character | CellType::Unknown)
    }

    /// Whether a column of this type gives the number back as it was.
    pub fn holds(self, number: f64) -> bool {
        match self {
            CellType::Boolean => number == 0.0 || number == 1.0,
            CellType::Int32 => number == f64::from(number as i32),
            CellType::Int64 => number.fract() == 0.0 && number.abs() < i64::MAX as f64,
            CellType::Float32 => number.is_nan() || single_precision(number) == number,
            _ => true,
        }
    }

    /// Whether a column of this type would lose more of the cell than the last digits of a fraction.
    pub fn cuts(self, cell: &Cell) -> bool {
        let is_whole_text = |text: &str| text.trim().parse::<i64>().is_ok();
        match (self, cell, cell_number(cell)) {
            (CellType::Int64, Some(Scalar::Integer(_)), _) => false,
            (CellType::Int64, Some(Scalar::Text(text)), _) if is_whole_text(text) => false,
            (CellType::Float32, _, Ok(number)) => number.is_finite() && number != 0.0 && !(number as f32).is_normal(),
            (_, _, Ok(number)) => !number.is_nan() && !self.holds(number),
            (_, _, Err(_)) => false,
        }
    }

    /// `admit`, which refuses a cell that it would cut.
    pub fn admit_whole(self, cell: &Cell) -> Result<Cell> {
        match cell {
            Some(scalar) if !self.is_textual() && self.cuts(cell) => {
                Err(fault!("{} does not fit the type {}", scalar.literal(), self.name()))
            }
            _ => self.admit(cell),
        }
    }

    /// The narrowest type of numbers, from this one up, that holds them all.
    pub fn widened_for(self, numbers: impl Iterator<Item = f64> + Clone) -> CellType {
        let narrow = [CellType::Boolean, CellType::Int32, CellType::Int64, CellType::Float32].into_iter();
        let mut holding = narrow.filter(|&own| own >= self && numbers.clone().all(|number| own.holds(number)));
        holding.next().unwrap_or(CellType::Float64)
    }

    /// The cell as a column of this type holds it.
    pub fn admit(self, cell: &Cell) -> Result<Cell> {
        let Some(scalar) = cell else { return Ok(None) };
        if self.is_textual() {
            return Ok(Some(Scalar::Text(cell_text(scalar))));
        }
        if scalar.as_text().is_some_and(|text| text.trim().is_empty()) {
            return Ok(None);
        }
        let number = cell_number(cell)?;
        Ok(match self {
            CellType::Float64 => Some(number.into()),
            CellType::Float32 => Some(single_precision(number).into()),
            _ if number.is_nan() => None,
            CellType::Boolean => Some((number != 0.0).into()),
            _ => Some(scalar.to_integer().unwrap_or(number as i64).into()),
        })
    }
}

/// Through its shortest text, so that 0.1 stays 0.1 when it is widened again.
fn single_precision(number: f64) -> f64 {
    (number as f32).to_string().parse().unwrap_or(number)
}

/// A cell as a string: frames spell booleans in lower case.
pub fn cell_text(scalar: &Scalar) -> Arc<String> {
    match scalar {
        Scalar::Boolean(value) => Arc::new(value.to_string()),
        _ => scalar.to_text(),
    }
}

/// A cell as a number: NaN when it is missing, and 1 or 0 for the text of a boolean.
pub fn cell_number(cell: &Cell) -> Result<f64> {
    let Some(Scalar::Text(text)) = cell else { return cell.as_ref().map_or(Ok(f64::NAN), Scalar::to_double) };
    text_number(text)
}

/// `cell_number`, of a cell that is text.
pub fn text_number(text: &str) -> Result<f64> {
    double::parse(text).map(Ok).unwrap_or_else(|| match text.trim().to_lowercase().as_str() {
        "" => Ok(f64::NAN),
        "true" | "t" => Ok(1.0),
        "false" | "f" => Ok(0.0),
        _ => {
            let has_a_decimal_comma = text.contains(',') && double::parse(&text.replace(['.', ','], "")).is_some();
            let hint =
                has_a_decimal_comma.then(|| "if that is a decimal comma, pass `dec=\",\"` to `read`".to_string());
            Err(fault!("{text:?} is not a number").maybe_hint(hint))
        }
    })
}
