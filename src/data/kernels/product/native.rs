//! The dense product outside the browser: faer's kernels, on bands of rows that we fix.

use crate::data::kernels::chunks;
use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

/// Each band packs the right operand again, so it must be tall enough to repay that.
const MIN_BAND: usize = 192;
const GRAM_BAND: usize = 96;
const BAND_WORK: usize = 1 << 20;

/// `out += left * right`, with `out` stored by rows.
pub fn add_product(out: &mut [f64], left: MatRef<'_, f64>, right: MatRef<'_, f64>) {
    let cols = right.ncols();
    let band = MIN_BAND.max(BAND_WORK / (cols * left.ncols()));
    chunks::for_blocks(out, cols, band, &|first, cells| {
        let rows = cells.len() / cols;
        let out = MatMut::from_row_major_slice_mut(cells, rows, cols);
        matmul(out, Accum::Add, left.subrows(first, rows), right, 1.0, Par::Seq);
    });
}

/// `out += t(matrix) * matrix`, at least on and above the diagonal.
pub fn add_gram(out: &mut [f64], matrix: MatRef<'_, f64>) {
    let size = matrix.ncols();
    chunks::for_blocks(out, size, GRAM_BAND, &|first, cells| {
        let rows = cells.len() / size;
        let out = MatMut::from_row_major_slice_mut(cells, rows, size).subcols_mut(first, size - first);
        matmul(
            out,
            Accum::Add,
            matrix.subcols(first, rows).transpose(),
            matrix.subcols(first, size - first),
            1.0,
            Par::Seq,
        );
    });
}
