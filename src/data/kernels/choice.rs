//! `ifelse` on matrices.

use super::cellwise::merge;
use crate::data::{Dense, Matrix, Result, Sparse};

/// One of `ifelse`'s arms: a matrix of the result's shape, or a value for every cell.
pub enum Arm<'a> {
    Cells(&'a Matrix),
    Constant(f64),
}

impl Arm<'_> {
    fn get(&self, row: usize, col: usize) -> f64 {
        match self {
            Arm::Cells(matrix) => matrix.get(row, col),
            Arm::Constant(value) => *value,
        }
    }

    fn is_sparse(&self) -> bool {
        matches!(self, Arm::Cells(Matrix::Sparse(_)))
    }

    /// Its cells from `start` on, wherever the test comes out as `wanted`. Tests are hard to predict, so it has no branches.
    fn write_where(&self, wanted: bool, tests: &[f64], start: usize, out: &mut [f64]) {
        let write = |(out, &test): (&mut f64, &f64), value| *out = if (test != 0.0) == wanted { value } else { *out };
        let places = out.iter_mut().zip(&tests[start..]);
        match self {
            Arm::Cells(matrix) => places.zip(&matrix.stored()[start..]).for_each(|(place, &value)| write(place, value)),
            Arm::Constant(value) => places.for_each(|place| write(place, *value)),
        }
    }
}

/// `then` where `test` is not zero, and `otherwise` elsewhere.
pub fn choose(test: &Matrix, then: Arm<'_>, otherwise: Arm<'_>) -> Result<Matrix> {
    let (rows, cols) = test.dims();
    let rest = match otherwise {
        Arm::Constant(0.0) => Some(None),
        Arm::Cells(Matrix::Sparse(rest)) => Some(Some(rest)),
        _ => None,
    };
    if let (Matrix::Sparse(test), Some(rest)) = (test, rest) {
        let result = Sparse::from_rows(rows, cols, |row, out| {
            merge(test.row(row), rest.map(|rest| rest.row(row)).unwrap_or_default(), |col, test, rest| {
                out.push(col, if test != 0.0 { then.get(row, col) } else { rest });
            });
        });
        return result?.settle();
    }
    if !(test.is_sparse() || then.is_sparse() || otherwise.is_sparse()) {
        let result = Dense::from_blocks((rows, cols), cols, None, &|first, cells| {
            then.write_where(true, test.stored(), first * cols, cells);
            otherwise.write_where(false, test.stored(), first * cols, cells);
        });
        return Ok(result?.into());
    }
    let result = Dense::from_rows(rows, cols, |row, cells| {
        match otherwise {
            Arm::Cells(matrix) => matrix.copy_row(row, cells),
            Arm::Constant(value) => cells.fill(value),
        }
        test.nonzeros_in_row(row).for_each(|(col, _)| cells[col] = then.get(row, col));
    });
    Ok(result?.into())
}
