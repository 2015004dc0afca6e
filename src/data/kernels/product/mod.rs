//! Matrix products: picks a kernel by the operands' forms and shapes.

#[cfg(not(target_arch = "wasm32"))]
mod native;
#[cfg(target_arch = "wasm32")]
mod packed;
#[cfg(not(target_arch = "wasm32"))]
mod rows;
mod sampled;
mod sparse;
mod transposed;
mod vector;

pub use sampled::{cells_at, product_at, quotient_at, scatter};
pub use transposed::{gram, left_transposed, right_transposed};
pub use vector::{chain, dense_chain};

#[cfg(target_arch = "wasm32")]
use super::generated::rows;
#[cfg(not(target_arch = "wasm32"))]
use native::{add_gram, add_product};
#[cfg(target_arch = "wasm32")]
use packed::{add_gram, add_product};

use super::chunks;
use super::summation::add_scaled;
use crate::data::{Dense, Matrix, Result};
use faer::MatRef;
use rayon::prelude::*;
use std::sync::Mutex;

/// A product with few rows and a long inner dimension is cut along that dimension instead.
const DEEP: usize = 2048;
const MAX_DEEP_PARTS: usize = 16;
const MAX_DEEP_RESULT: usize = 1 << 17;
/// With few rows and many columns, it is cut into stripes of this width.
const FEW_ROWS: usize = 64;
const STRIPE: usize = 120;

pub fn multiply(left: &Matrix, right: &Matrix) -> Result<Matrix> {
    if left.is_all_zero() || right.is_all_zero() {
        return Matrix::zeros(left.rows(), right.cols());
    }
    match (left, right) {
        (Matrix::Dense(left), Matrix::Dense(right)) => Ok(dense(left.view(), right.view())?.into()),
        (Matrix::Sparse(left), Matrix::Dense(right)) => sparse::sparse_by_dense(left, right),
        (Matrix::Dense(left), Matrix::Sparse(right)) => Ok(sparse::dense_by_sparse(left, right)?.into()),
        (Matrix::Sparse(left), Matrix::Sparse(right)) => sparse::sparse_by_sparse(left, right),
    }
}

/// Each view is a `Dense` or its transpose.
pub fn dense(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Result<Dense> {
    let (rows, depth, cols) = (left.nrows(), left.ncols(), right.ncols());
    if rows == 0 || depth == 0 || cols == 0 {
        return Dense::zeros(rows, cols);
    }
    if cols == 1 {
        return by_vector(left, row_of(right.transpose(), 0));
    }
    if rows == 1 {
        return Ok(by_vector(right.transpose(), row_of(left, 0))?.reshaped(1, cols));
    }
    along_depth((rows, cols), depth, &|cells, start, length| {
        let (left, right) = (left.subcols(start, length), right.subrows(start, length));
        if rows <= FEW_ROWS && cols >= 2 * STRIPE {
            add_by_stripes(cells, left, right)
        } else {
            add_product(cells, left, right)
        }
    })
}

/// Few rows cannot be shared among threads, so the columns are.
fn add_by_stripes(out: &mut [f64], left: MatRef<'_, f64>, right: MatRef<'_, f64>) {
    let ((rows, depth), cols, out) = (left.shape(), right.ncols(), Mutex::new(out));
    chunks::map_ranges(cols.div_ceil(STRIPE), (rows * STRIPE / 8).saturating_mul(depth), &|stripes| {
        for first in stripes.map(|stripe| stripe * STRIPE) {
            let width = STRIPE.min(cols - first);
            let mut cells = vec![0.0; rows * width];
            add_product(&mut cells, left, right.subcols(first, width));
            let mut out = out.lock().unwrap();
            let parts = out.chunks_exact_mut(cols).zip(cells.chunks_exact(width));
            parts.for_each(|(row, part)| add_scaled(&mut row[first..][..width], 1.0, part));
        }
    });
}

/// The sum of what `add(cells, start, length)` adds for each stretch of the inner dimension.
fn along_depth(
    (rows, cols): (usize, usize),
    depth: usize,
    add: &(dyn Fn(&mut [f64], usize, usize) + Sync),
) -> Result<Dense> {
    let mut result = Dense::zeros(rows, cols)?;
    if depth < 2 * DEEP || result.cells().len() > MAX_DEEP_RESULT {
        add(result.cells_mut(), 0, depth);
        return Ok(result);
    }
    let size = DEEP.max(depth.div_ceil(MAX_DEEP_PARTS));
    let part = |index: usize| {
        let (start, mut cells) = (index * size, vec![0.0; rows * cols]);
        add(&mut cells, start, size.min(depth - start));
        cells
    };
    let parts: Vec<Vec<f64>> = (0..depth.div_ceil(size)).into_par_iter().with_max_len(1).map(part).collect();
    parts.iter().for_each(|part| add_scaled(result.cells_mut(), 1.0, part));
    Ok(result)
}

/// A row whose cells are adjacent in memory.
#[inline(always)]
fn row_of(matrix: MatRef<'_, f64>, row: usize) -> &[f64] {
    match matrix.ncols() {
        0 => &[],
        1 => std::slice::from_ref(matrix.get(row, 0)),
        _ => matrix.row(row).try_as_row_major().expect("the caller checked the stride").as_slice(),
    }
}

fn by_vector(matrix: MatRef<'_, f64>, vector: &[f64]) -> Result<Dense> {
    match matrix.col_stride() {
        1 => vector::row_products(matrix, vector),
        _ => Ok(vector::scaled_sum(matrix.transpose(), vector)),
    }
}
