//! Running aggregates down the columns or along the rows.

use super::arithmetic::{maximum, minimum};
use super::summation::{self, Sum};
use crate::data::Dense;

pub fn sums(mut matrix: Dense) -> Dense {
    if let (rows, 1) = (matrix.rows(), matrix.cols()) {
        return row_sums(matrix.reshaped(1, rows)).reshaped(rows, 1);
    }
    let (mut totals, mut lost) = (vec![0.0; matrix.cols()], vec![0.0; matrix.cols()]);
    for row in 0..matrix.rows() {
        let cells = matrix.row_mut(row);
        summation::add_each(&mut totals, &mut lost, cells.iter().copied());
        cells.iter_mut().zip(summation::pair_up(&totals, &lost)).for_each(|(cell, sum)| *cell = sum.value());
    }
    matrix
}

pub fn row_sums(mut matrix: Dense) -> Dense {
    for row in 0..matrix.rows() {
        let mut sum = Sum::default();
        for cell in matrix.row_mut(row) {
            sum.add(*cell);
            *cell = sum.value();
        }
    }
    matrix
}

pub fn products(matrix: Dense) -> Dense {
    scan(matrix, |a, b| a * b + 0.0)
}

pub fn minima(matrix: Dense) -> Dense {
    scan(matrix, minimum)
}

pub fn maxima(matrix: Dense) -> Dense {
    scan(matrix, maximum)
}

fn scan(mut matrix: Dense, combine: impl Fn(f64, f64) -> f64) -> Dense {
    let cols = matrix.cols();
    let cells = matrix.cells_mut();
    (cols..cells.len()).for_each(|at| cells[at] = combine(cells[at - cols], cells[at]));
    matrix
}

/// For two columns `y` and `w`, the recurrence `z[i] = y[i] + w[i] * z[i - 1]`.
pub fn weighted_sums(matrix: Dense) -> Dense {
    let step = |carried: &mut f64, row: &[f64]| {
        *carried = row[0] + row[1] * *carried;
        Some(*carried)
    };
    Dense::column(matrix.cells().chunks_exact(2).scan(0.0, step).collect())
}
