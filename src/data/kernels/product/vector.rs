//! Products with a vector, which are bound by memory. Each thread reads four distant stretches of rows
//! side by side: that keeps more reads under way than one stretch would, and neighbouring rows would
//! confuse the processor's prefetching.

use super::rows;
use super::transposed::sum_over_rows;
use crate::data::kernels::chunks;
use crate::data::kernels::summation::add_scaled;
use crate::data::{Dense, Matrix, Result};
use faer::MatRef;
use std::ops::Range;

const STRETCHES: usize = 4;
/// In a chain, this much of each stretch waits in the cache for its second use.
const GROUP_CELLS: usize = 1 << 12;
const MAX_GROUP_ROWS: usize = 256;

/// A matrix that is stored by rows.
type Rows<'a> = MatRef<'a, f64>;

/// The same rows of `N` stretches, which are `apart` rows apart.
#[derive(Clone, Copy)]
struct Stretches<'a, const N: usize> {
    matrix: Rows<'a>,
    first: usize,
    count: usize,
    apart: usize,
}

/// The rows as even stretches, and those that are left over.
fn divide(matrix: Rows<'_>, rows: Range<usize>) -> (Stretches<'_, STRETCHES>, Stretches<'_, 1>) {
    let (count, rest) = (rows.len() / STRETCHES, rows.len() % STRETCHES);
    (
        Stretches { matrix, first: rows.start, count, apart: count },
        Stretches { matrix, first: rows.end - rest, count: rest, apart: 0 },
    )
}

/// Values for the rows are listed stretch by stretch.
impl<const N: usize> Stretches<'_, N> {
    fn each(&self) -> [Rows<'_>; N] {
        std::array::from_fn(|at| self.matrix.subrows(self.first + at * self.apart, self.count))
    }

    fn multiply(self, vector: &[f64], out: &mut [f64]) {
        rows::multiply(self.each(), vector, out);
    }

    fn add_scaled(self, factors: &[f64], sum: &mut [f64]) {
        rows::add_scaled(self.each(), factors, sum);
    }

    fn add_chain(self, vector: &[f64], f: &mut Factors<'_>, sum: &mut [f64]) {
        let size = (GROUP_CELLS / vector.len().max(1)).min(self.count).clamp(1, MAX_GROUP_ROWS);
        let [mut products, mut factors] = [(); 2].map(|()| vec![0.0; N * size]);
        for offset in (0..self.count).step_by(size) {
            let group = Stretches { first: self.first + offset, count: size.min(self.count - offset), ..self };
            group.multiply(vector, &mut products);
            let each = products.chunks(group.count).zip(factors.chunks_mut(group.count)).take(N);
            each.enumerate().for_each(|(at, (products, out))| f(group.first + at * self.apart, products, out));
            group.add_scaled(&factors, sum);
        }
    }
}

/// `matrix %*% vector`
pub fn row_products(matrix: Rows<'_>, vector: &[f64]) -> Result<Dense> {
    Dense::from_blocks((matrix.nrows(), 1), matrix.ncols().div_ceil(STRETCHES), None, &|first, out| {
        let (even, rest) = divide(matrix, first..first + out.len());
        even.multiply(vector, out);
        rest.multiply(vector, &mut out[rest.first - first..]);
    })
}

/// `t(matrix) %*% factors`
pub fn scaled_sum(matrix: Rows<'_>, factors: &[f64]) -> Dense {
    sum_of_parts(matrix, &|rows, sum| {
        let (even, rest) = divide(matrix, rows);
        even.add_scaled(&factors[even.first..], sum);
        rest.add_scaled(&factors[rest.first..], sum);
    })
}

/// Adds the share of some rows to a sum.
type AddPart<'a> = &'a (dyn Fn(Range<usize>, &mut [f64]) + Sync);

fn sum_of_parts(matrix: Rows<'_>, add: AddPart<'_>) -> Dense {
    let parts = chunks::map_ranges(matrix.nrows(), matrix.ncols().min(512), &|rows| {
        let mut sum = vec![0.0; matrix.ncols()];
        add(rows, &mut sum);
        sum
    });
    let mut total = vec![0.0; matrix.ncols()];
    parts.iter().for_each(|part| add_scaled(&mut total, 1.0, part));
    Dense::column(total)
}

/// The `f` of a chain, for one thread. It takes the first of some rows and their products, and writes its values for them.
pub type Factors<'a> = Box<dyn FnMut(usize, &[f64], &mut [f64]) + 'a>;

/// `t(matrix) %*% (weights * (matrix %*% vector))`
pub fn chain(matrix: &Matrix, vector: &[f64], weights: Option<&[f64]>) -> Result<Dense> {
    let weighted = |row: usize, value: f64| weights.map_or(value, |weights| weights[row] * value);
    match matrix {
        Matrix::Dense(dense) => Ok(dense_chain(dense, vector, &|| {
            Box::new(|first, products, out| {
                out.iter_mut().zip(products).zip(first..).for_each(|((out, &own), row)| *out = weighted(row, own))
            })
        })),
        Matrix::Sparse(sparse) => {
            let work = 2 * sparse.entries_per_row();
            sum_over_rows(sparse.rows(), work, (sparse.cols(), 1), |row, sum| {
                let product = sparse.entries(row).fold(0.0, |total, (col, value)| total + value * vector[col]);
                sparse.entries(row).for_each(|(col, value)| sum[col] += weighted(row, product) * value);
            })
        }
    }
}

/// `t(matrix) %*% f(matrix %*% vector)`, with each row used twice while it is in the cache.
pub fn dense_chain<'a>(matrix: &Dense, vector: &[f64], f: &(dyn Fn() -> Factors<'a> + Sync)) -> Dense {
    sum_of_parts(matrix.view(), &|rows, sum| {
        let ((even, rest), mut f) = (divide(matrix.view(), rows), f());
        even.add_chain(vector, &mut f, sum);
        rest.add_chain(vector, &mut f, sum);
    })
}
