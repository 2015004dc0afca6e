//! Sums, extremes and spreads of a whole matrix, of each row and of each column.

use super::arithmetic::{maximum, minimum};
use super::summation::{self, Sum};
use super::{chunks, reorganize};
use crate::data::{Dense, Matrix, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregate {
    Sum,
    Mean,
    Min,
    Max,
    Product,
    Variance,
    StandardDeviation,
}

impl Aggregate {
    /// Of `values` together with `zeros` more cells that are zero.
    #[inline]
    pub fn of(self, values: &[f64], zeros: u64) -> f64 {
        let count = (values.len() as u64 + zeros) as f64;
        let unless_zeros = |neutral: f64| if zeros > 0 { 0.0 } else { neutral };
        match self {
            Aggregate::Sum => summation::sum(values),
            Aggregate::Mean => summation::sum(values) / count,
            Aggregate::Min => extreme(values, unless_zeros(f64::INFINITY), minimum),
            Aggregate::Max => extreme(values, unless_zeros(f64::NEG_INFINITY), maximum),
            Aggregate::Product => values.iter().fold(unless_zeros(1.0), |product, value| product * value) + 0.0,
            Aggregate::Variance | Aggregate::StandardDeviation => {
                let mean = summation::sum(values) / count;
                let squares = summation::sum_moments(values, values, |value, _| (value - mean) * (value - mean));
                self.spread(squares + zeros as f64 * mean * mean, count)
            }
        }
    }

    fn spread(self, squared_deviations: f64, count: f64) -> f64 {
        let variance = if count == 0.0 { f64::NAN } else { squared_deviations / (count - 1.0).max(1.0) };
        if self == Aggregate::Variance { variance } else { variance.sqrt() }
    }

    pub fn of_all(self, matrix: &Matrix) -> f64 {
        self.of(matrix.stored(), matrix.implicit_zeros())
    }

    pub fn of_rows(self, matrix: &Matrix) -> Result<Dense> {
        let (rows, cols) = matrix.dims();
        if cols == 0 {
            return Dense::zeros(rows, 1);
        }
        Dense::from_costly_rows(rows, 1, matrix.stored().len() / rows.max(1), |row, out| {
            let values = matrix.stored_in_row(row);
            out[0] = self.of(values, (cols - values.len()) as u64);
        })
    }

    pub fn of_columns(self, matrix: &Matrix) -> Result<Dense> {
        let (rows, cols) = matrix.dims();
        let dense = match matrix {
            _ if rows == 0 => return Dense::zeros(1, cols),
            _ if cols == 1 => return Ok(Dense::cell(self.of_all(matrix))),
            Matrix::Sparse(_) if self == Aggregate::Sum => {
                let mut sums = crate::data::reserved(cols as u64)?;
                sums.resize(cols, Sum::default());
                matrix.nonzeros().for_each(|(_, col, value)| sums[col].add(value));
                return Ok(Dense::new(1, cols, sums.into_iter().map(Sum::value).collect()));
            }
            Matrix::Sparse(sparse) => {
                return Ok(self.of_rows(&Matrix::Sparse(reorganize::transpose_sparse(sparse)?))?.reshaped(1, cols));
            }
            Matrix::Dense(dense) => dense,
        };
        let means =
            || column_sums(dense, |value, _| value).into_iter().map(|sum| sum / rows as f64).collect::<Vec<_>>();
        let cells = match self {
            Aggregate::Sum => column_sums(dense, |value, _| value),
            Aggregate::Mean => means(),
            Aggregate::Min => fold_columns(dense, f64::INFINITY, minimum),
            Aggregate::Max => fold_columns(dense, f64::NEG_INFINITY, maximum),
            Aggregate::Product => fold_columns(dense, 1.0, |a, b| a * b + 0.0),
            Aggregate::Variance | Aggregate::StandardDeviation => {
                let means = means();
                let squares = column_sums(dense, |value, col| (value - means[col]) * (value - means[col]));
                squares.into_iter().map(|sum| self.spread(sum, rows as f64)).collect()
            }
        };
        Ok(Dense::new(1, cols, cells))
    }
}

#[inline]
fn extreme(values: &[f64], start: f64, pick: impl Fn(f64, f64) -> f64) -> f64 {
    let mut lanes = [start; 4];
    let (groups, rest) = values.as_chunks::<4>();
    for group in groups {
        (0..4).for_each(|lane| lanes[lane] = pick(lanes[lane], group[lane]));
    }
    rest.iter().fold(pick(pick(lanes[0], lanes[2]), pick(lanes[1], lanes[3])), |best, &value| pick(best, value))
}

/// A part of a column aggregate covers enough rows that its partial result is small beside them.
fn work_per_row(matrix: &Dense) -> usize {
    matrix.cols().min(512)
}

/// The sum of `term(value, column)` down each column.
fn column_sums(matrix: &Dense, term: impl Fn(f64, usize) -> f64 + Sync) -> Vec<f64> {
    let cols = matrix.cols();
    let parts = chunks::map_ranges(matrix.rows(), work_per_row(matrix), &|rows| {
        let (mut totals, mut lost) = (vec![0.0; cols], vec![0.0; cols]);
        for row in rows {
            let terms = matrix.row(row).iter().enumerate().map(|(col, &value)| term(value, col));
            summation::add_each(&mut totals, &mut lost, terms);
        }
        (totals, lost)
    });
    let mut sums = vec![Sum::default(); cols];
    for (totals, lost) in &parts {
        sums.iter_mut().zip(summation::pair_up(totals, lost)).for_each(|(sum, part)| sum.merge(part));
    }
    sums.into_iter().map(Sum::value).collect()
}

fn fold_columns(matrix: &Dense, start: f64, combine: impl Fn(f64, f64) -> f64 + Sync) -> Vec<f64> {
    let fold = |rows: &mut dyn Iterator<Item = &[f64]>| {
        let mut result = vec![start; matrix.cols()];
        rows.for_each(|row| result.iter_mut().zip(row).for_each(|(out, &value)| *out = combine(*out, value)));
        result
    };
    let parts =
        chunks::map_ranges(matrix.rows(), work_per_row(matrix), &|rows| fold(&mut rows.map(|row| matrix.row(row))));
    fold(&mut parts.iter().map(Vec::as_slice))
}

/// For each row, the last column (from 1) that holds its greatest value once multiplied by `sign`.
/// NaN never wins; a row with nothing else gives 1.
pub fn row_index_of_extreme(matrix: &Matrix, sign: f64) -> Result<Dense> {
    let (rows, cols) = matrix.dims();
    Dense::from_costly_rows(rows, 1, matrix.stored().len() / rows.max(1), |row, out| {
        let mut best = (f64::NEG_INFINITY, 0);
        let mut offer = |col: usize, value: f64| {
            if (sign * value, col) >= best {
                best = (sign * value, col);
            }
        };
        match matrix {
            Matrix::Dense(dense) => dense.row(row).iter().enumerate().for_each(|(col, &value)| offer(col, value)),
            Matrix::Sparse(sparse) => {
                sparse.entries(row).for_each(|(col, value)| offer(col, value));
                let stored = sparse.row(row).0.iter().rev();
                let filled_tail = stored.zip((0..cols).rev()).take_while(|&(&col, at)| col as usize == at).count();
                if filled_tail < cols {
                    offer(cols - 1 - filled_tail, 0.0);
                }
            }
        }
        out[0] = (best.1 + 1) as f64;
    })
}

pub fn trace(matrix: &Matrix) -> f64 {
    summation::sum(&(0..matrix.rows()).map(|at| matrix.get(at, at)).collect::<Vec<_>>())
}
