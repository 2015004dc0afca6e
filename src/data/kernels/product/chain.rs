//! `t(matrix) %*% f(matrix %*% vector)`, with each row used twice while it is in the cache.

use super::transposed::sum_over_rows;
use crate::data::kernels::chunks;
use crate::data::kernels::summation::{add_scaled, add_scaled_rows, dot, dot_and_add_scaled};
use crate::data::{Dense, Matrix, Result};

/// Two such groups of rows fit the first-level cache.
const GROUP_CELLS: usize = 1 << 11;
const MAX_GROUP_ROWS: usize = 256;

/// `f` for one thread. It takes the first of some rows and their products, and writes its values for them.
pub type Factors<'a> = Box<dyn FnMut(usize, &[f64], &mut [f64]) + 'a>;

/// Where `f` multiplies by the weights, if there are any.
pub fn chain(matrix: &Matrix, vector: &[f64], weights: Option<&[f64]>) -> Result<Dense> {
    let weighted = |row: usize, value: f64| weights.map_or(value, |weights| weights[row] * value);
    match matrix {
        Matrix::Dense(dense) => Ok(dense_chain(dense, vector, &|| {
            Box::new(|first, products, out| {
                out.iter_mut().zip(products).zip(first..).for_each(|((out, &own), row)| *out = weighted(row, own))
            })
        })),
        Matrix::Sparse(sparse) => {
            let work = 2 * sparse.values().len() / sparse.rows().max(1);
            sum_over_rows(sparse.rows(), work, (sparse.cols(), 1), |row, sum| {
                let product = sparse.entries(row).fold(0.0, |total, (col, value)| total + value * vector[col]);
                sparse.entries(row).for_each(|(col, value)| sum[col] += weighted(row, product) * value);
            })
        }
    }
}

pub fn dense_chain<'a>(matrix: &Dense, vector: &[f64], factors: &(dyn Fn() -> Factors<'a> + Sync)) -> Dense {
    let (cols, step) = (matrix.cols(), (GROUP_CELLS / matrix.cols().max(1)).clamp(1, MAX_GROUP_ROWS));
    let parts = chunks::map_ranges(matrix.rows(), cols.min(512), &|range| {
        let (mut find_factors, mut total) = (factors(), vec![0.0; cols]);
        let (mut products, mut factors, mut earlier) = (vec![0.0; step], vec![0.0; step], 0..0);
        // Each group's products are taken while the group before it is added up.
        for rows in range.clone().step_by(step).map(|start| start..range.end.min(start + step)) {
            for (at, row) in rows.clone().map(|row| matrix.row(row)).enumerate() {
                products[at] = match earlier.next() {
                    Some(earlier) => dot_and_add_scaled(row, vector, &mut total, factors[at], matrix.row(earlier)),
                    None => dot(row, vector),
                };
            }
            add_scaled_rows(&mut total, &factors[rows.len()..][..earlier.len()], |at| matrix.row(earlier.start + at));
            find_factors(rows.start, &products[..rows.len()], &mut factors[..rows.len()]);
            earlier = rows;
        }
        add_scaled_rows(&mut total, &factors[..earlier.len()], |at| matrix.row(earlier.start + at));
        total
    });
    let mut total = vec![0.0; cols];
    parts.iter().for_each(|part| add_scaled(&mut total, 1.0, part));
    Dense::column(total)
}
