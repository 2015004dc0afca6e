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
            merge(test.entries(row), rest.into_iter().flat_map(|rest| rest.entries(row)), |col, test, rest| {
                out.push(col, if test != 0.0 { then.get(row, col) } else { rest });
            });
        });
        return result?.settle();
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
