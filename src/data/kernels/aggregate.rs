//! Sums, extremes and spreads of a whole matrix, of each row and of each column.

use super::arithmetic::{maximum, minimum};
use super::summation::{self, Sum};
use super::transpose::transpose_sparse;
use super::{chunks, moments, sparse_columns};
use crate::data::{Dense, Matrix, Result};
use std::ops::Range;
use wide::f64x4;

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
    #[inline(always)]
    pub fn of(self, values: &[f64], zeros: u64) -> f64 {
        let count = (values.len() as u64 + zeros) as f64;
        let unless_zeros = |neutral: f64| if zeros > 0 { 0.0 } else { neutral };
        match self {
            Aggregate::Sum => summation::sum(values),
            Aggregate::Mean => summation::sum(values) / count,
            Aggregate::Min => extreme::<true>(values, unless_zeros(f64::INFINITY)),
            Aggregate::Max => extreme::<false>(values, unless_zeros(f64::NEG_INFINITY)),
            Aggregate::Product => values.iter().fold(unless_zeros(1.0), |product, value| product * value) + 0.0,
            Aggregate::Variance | Aggregate::StandardDeviation => {
                // The zeros are a second group, whose mean lies this far from that of the first.
                let gap =
                    if zeros == 0 || values.is_empty() { 0.0 } else { summation::sum(values) / values.len() as f64 };
                let between = gap * gap * (values.len() as f64 * zeros as f64 / count);
                self.spread(moments::squared_deviations(values) + between, count)
            }
        }
    }

    fn spread(self, squared_deviations: f64, count: f64) -> f64 {
        let variance = if count == 0.0 { f64::NAN } else { squared_deviations / (count - 1.0).max(1.0) };
        if self == Aggregate::Variance { variance } else { variance.sqrt() }
    }

    pub fn of_all(self, matrix: &Matrix) -> f64 {
        let values = matrix.stored();
        if let Aggregate::Min | Aggregate::Max = self {
            let parts = chunks::map_ranges(values.len(), 1, &|range| self.of(&values[range], 0));
            return self.of(&parts, matrix.implicit_zeros());
        }
        self.of(values, matrix.implicit_zeros())
    }

    pub fn of_rows(self, matrix: &Matrix) -> Result<Dense> {
        let (rows, cols) = matrix.dims();
        match matrix {
            _ if cols == 0 => Dense::zeros(rows, 1),
            Matrix::Dense(dense) => self.of_streamed_rows((rows, cols), &stream(dense)),
            Matrix::Sparse(sparse) => Dense::from_costly_rows(rows, 1, sparse.entries_per_row(), |row, out| {
                let values = sparse.row(row).1;
                out[0] = self.of(values, (cols - values.len()) as u64);
            }),
        }
    }

    pub fn of_streamed_rows(self, (rows, cols): (usize, usize), stream: Stream<'_>) -> Result<Dense> {
        Dense::from_blocks((rows, 1), cols, None, &|first, mut out| {
            stream(first..first + out.len(), &mut |cells| {
                let results = out.split_off_mut(..cells.len() / cols).expect("the rows that were asked for");
                // The common ones get loops of their own, since a row may be short.
                match self {
                    Aggregate::Sum => each_row(cells, cols, results, summation::row_sum),
                    Aggregate::Mean => each_row(cells, cols, results, |row| summation::row_sum(row) / cols as f64),
                    Aggregate::Min => each_row(cells, cols, results, |row| Aggregate::Min.of(row, 0)),
                    Aggregate::Max => each_row(cells, cols, results, |row| Aggregate::Max.of(row, 0)),
                    _ => each_row(cells, cols, results, |row| self.of(row, 0)),
                }
            });
        })
    }

    pub fn of_columns(self, matrix: &Matrix) -> Result<Dense> {
        let (rows, cols) = matrix.dims();
        match matrix {
            _ if rows == 0 || cols == 0 => Dense::zeros(1, cols),
            _ if cols == 1 => Ok(Dense::cell(self.of_all(matrix))),
            Matrix::Sparse(sparse) if self == Aggregate::Min => {
                sparse_columns::extremes(sparse, f64::INFINITY, minimum)
            }
            Matrix::Sparse(sparse) if self == Aggregate::Max => {
                sparse_columns::extremes(sparse, f64::NEG_INFINITY, maximum)
            }
            Matrix::Sparse(sparse) if let Aggregate::Sum | Aggregate::Mean = self => {
                let divisor = if self == Aggregate::Mean { rows as f64 } else { 1.0 };
                Ok(Dense::new(
                    1,
                    cols,
                    sparse_columns::sums(sparse)?.into_iter().map(|sum| sum.value() / divisor).collect(),
                ))
            }
            Matrix::Sparse(sparse) => Ok(self.of_rows(&Matrix::Sparse(transpose_sparse(sparse)?))?.reshaped(1, cols)),
            Matrix::Dense(dense) => Ok(self.of_streamed_columns((rows, cols), &stream(dense))),
        }
    }

    pub fn of_streamed_columns(self, dims @ (rows, cols): (usize, usize), stream: Stream<'_>) -> Dense {
        let sums = || column_sums(dims, stream, |value, _| value);
        let means = || sums().into_iter().map(|sum| sum / rows as f64).collect::<Vec<_>>();
        let cells = match self {
            Aggregate::Sum => sums(),
            Aggregate::Mean => means(),
            Aggregate::Min => fold_columns(dims, stream, f64::INFINITY, minimum),
            Aggregate::Max => fold_columns(dims, stream, f64::NEG_INFINITY, maximum),
            Aggregate::Product => fold_columns(dims, stream, 1.0, |a, b| a * b + 0.0),
            Aggregate::Variance | Aggregate::StandardDeviation => {
                let means = means();
                let squares = column_sums(dims, stream, |value, col| (value - means[col]) * (value - means[col]));
                squares.into_iter().map(|sum| self.spread(sum, rows as f64)).collect()
            }
        };
        Dense::new(1, cols, cells)
    }
}

/// Hands the cells of the given rows to a visitor, in order and a few whole rows at a time.
pub type Stream<'a> = &'a (dyn Fn(Range<usize>, Visitor<'_>) + Sync);

pub type Visitor<'a> = &'a mut dyn FnMut(&[f64]);

fn stream(matrix: &Dense) -> impl Fn(Range<usize>, Visitor<'_>) + Sync {
    |rows, visit| visit(&matrix.cells()[rows.start * matrix.cols()..rows.end * matrix.cols()])
}

#[inline(never)]
fn each_row(cells: &[f64], cols: usize, results: &mut [f64], of: impl Fn(&[f64]) -> f64) {
    results.iter_mut().zip(cells.chunks_exact(cols)).for_each(|(out, row)| *out = of(row));
}

/// NaN if any value is. Looking for that apart leaves comparisons that SIMD has.
#[inline(always)]
fn extreme<const LEAST: bool>(values: &[f64], start: f64) -> f64 {
    let pick = |best: f64, value: f64| if if LEAST { value < best } else { value > best } { value } else { best };
    let ((groups, rest), mut lanes, mut sizes) = (values.as_chunks::<4>(), f64x4::splat(start), f64x4::ZERO);
    for &group in groups {
        let group = f64x4::from_array(group);
        (lanes, sizes) = (if LEAST { lanes.fast_min(group) } else { lanes.fast_max(group) }, sizes + group.abs());
    }
    let ([a, b, c, d], sizes) = (lanes.to_array(), sizes.to_array());
    let both = (pick(pick(a, c), pick(b, d)), (sizes[0] + sizes[2]) + (sizes[1] + sizes[3]));
    let (best, size) = rest.iter().fold(both, |(best, size), &value| (pick(best, value), size + value.abs()));
    if size.is_nan() { f64::NAN } else { best }
}

/// A part of a column aggregate covers enough rows that its partial result is small beside them.
fn work_per_row(cols: usize) -> usize {
    cols.min(512)
}

/// The sum of `term(value, column)` down each column.
fn column_sums((rows, cols): (usize, usize), stream: Stream<'_>, term: impl Fn(f64, usize) -> f64 + Sync) -> Vec<f64> {
    let parts = chunks::map_ranges(rows, work_per_row(cols), &|rows| {
        let (mut totals, mut lost) = (vec![0.0; cols], vec![0.0; cols]);
        stream(rows, &mut |cells| {
            for row in cells.chunks_exact(cols) {
                summation::add_each(
                    &mut totals,
                    &mut lost,
                    row.iter().enumerate().map(|(col, &value)| term(value, col)),
                );
            }
        });
        (totals, lost)
    });
    let mut sums = vec![Sum::default(); cols];
    for (totals, lost) in &parts {
        sums.iter_mut().zip(summation::pair_up(totals, lost)).for_each(|(sum, part)| sum.merge(part));
    }
    sums.into_iter().map(Sum::value).collect()
}

fn fold_columns(
    (rows, cols): (usize, usize),
    stream: Stream<'_>,
    start: f64,
    combine: impl Fn(f64, f64) -> f64 + Sync,
) -> Vec<f64> {
    let fold = |result: &mut [f64], cells: &[f64]| {
        for row in cells.chunks_exact(cols) {
            result.iter_mut().zip(row).for_each(|(out, &value)| *out = combine(*out, value));
        }
    };
    let parts = chunks::map_ranges(rows, work_per_row(cols), &|rows| {
        let mut part = vec![start; cols];
        stream(rows, &mut |cells| fold(&mut part, cells));
        part
    });
    let mut result = vec![start; cols];
    parts.iter().for_each(|part| fold(&mut result, part));
    result
}

/// For each row, the last column (from 1) that holds its greatest value once multiplied by `sign`.
/// NaN never wins; a row with nothing else gives 1.
pub fn row_index_of_extreme(matrix: &Matrix, sign: f64) -> Result<Dense> {
    let (rows, cols) = matrix.dims();
    Dense::from_costly_rows(rows, 1, matrix.stored().len() / rows.max(1), |row, out| {
        let mut best = (f64::NEG_INFINITY, 0);
        let mut offer = |col: usize, value: f64| {
            let wins = (sign * value > best.0) | (sign * value == best.0) & (col > best.1);
            best = std::hint::select_unpredictable(wins, (sign * value, col), best);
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
