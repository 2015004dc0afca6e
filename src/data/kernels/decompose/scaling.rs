//! Brings cells near 1 before an algorithm sees them. Units are powers of two, so dividing by one rounds nothing.

use crate::data::{Dense, Result};

const EXPONENT_BITS: u64 = 0x7ff << 52;

pub fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |largest, value| value.abs().max(largest))
}

/// The power of two at or just below the size of a finite number. It is never zero.
pub fn unit_of(number: f64) -> f64 {
    f64::from_bits(number.to_bits() & EXPONENT_BITS).max(f64::MIN_POSITIVE)
}

/// The Euclidean length, even where the squares of the values would overflow or vanish.
pub fn length(values: &[f64]) -> f64 {
    let unit = unit_of(largest(values).min(f64::MAX));
    let squares: f64 = values.iter().map(|value| (value / unit).powi(2)).sum();
    squares.sqrt() * unit
}

/// A finite matrix whose squares add up to about 1. faer's tolerances are right only for such a matrix.
pub struct Normalized {
    pub matrix: Dense,
    /// The unit has two factors, since their product may not fit a double.
    cell_unit: f64,
    length_unit: f64,
}

impl Normalized {
    pub fn new(original: &Dense) -> Result<Normalized> {
        let cell_unit = unit_of(largest(original.cells()));
        let mut matrix =
            Dense::from_fn(original.rows(), original.cols(), |row, col| original.get(row, col) / cell_unit)?;

        let length_unit = unit_of(length(matrix.cells()));
        for cell in matrix.cells_mut() {
            *cell /= length_unit;
        }
        Ok(Normalized { matrix, cell_unit, length_unit })
    }

    /// An eigenvalue or a singular value, in the unit of the original matrix.
    pub fn restore(&self, value: f64) -> f64 {
        value * self.length_unit * self.cell_unit + 0.0
    }
}

/// A finite matrix whose rows, and then whose columns, are divided so that the largest cell of each is near 1.
pub struct Balanced {
    pub matrix: Dense,
    pub row_units: Vec<f64>,
    pub column_units: Vec<f64>,
}

impl Balanced {
    pub fn new(original: &Dense) -> Result<Balanced> {
        let (rows, cols) = (original.rows(), original.cols());
        let row_units = row_units(original);

        let column_unit = |col: usize| {
            let cells: Vec<f64> = (0..rows).map(|row| original.get(row, col) / row_units[row]).collect();
            let largest = largest(&cells);
            if largest == 0.0 { 1.0 } else { unit_of(largest) }
        };
        let column_units: Vec<f64> = (0..cols).map(column_unit).collect();

        let matrix =
            Dense::from_fn(rows, cols, |row, col| original.get(row, col) / row_units[row] / column_units[col])?;
        Ok(Balanced { matrix, row_units, column_units })
    }
}

/// A unit for each row. A row of zeros has that of the whole matrix.
pub fn row_units(matrix: &Dense) -> Vec<f64> {
    let of_the_whole = largest(matrix.cells());
    let unit = |row: usize| match largest(matrix.row(row)) {
        0.0 if of_the_whole == 0.0 => 1.0,
        0.0 => unit_of(of_the_whole),
        of_the_row => unit_of(of_the_row),
    };
    (0..matrix.rows()).map(unit).collect()
}
