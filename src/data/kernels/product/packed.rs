//! The dense product in the browser. Both operands are copied into panels that a SIMD kernel reads
//! straight through, keeping a 4 x 4 tile of the result in registers.

use super::row_of;
use crate::data::kernels::chunks;
use core::arch::wasm32::{f64x2, f64x2_add, f64x2_extract_lane, f64x2_mul, f64x2_splat, v128};
use faer::MatRef;

const TILE: usize = 4;
/// The inner dimension is taken in steps of this size, so that a panel fits the first-level cache.
const DEPTH: usize = 256;
/// A band of the left operand, which fits the second-level cache.
const BAND: usize = 64;
const BAND_WORK: usize = 1 << 19;

/// One step along the inner dimension, for a tile's four rows or columns.
type Step = [f64; TILE];

/// `out += left * right`, with `out` stored by rows.
pub fn add_product(out: &mut [f64], left: MatRef<'_, f64>, right: MatRef<'_, f64>) {
    let cols = right.ncols();
    let mut right_panels = Vec::new();
    for start in (0..left.ncols()).step_by(DEPTH) {
        let depth = DEPTH.min(left.ncols() - start);
        pack(right.subrows(start, depth).transpose(), &mut right_panels);
        let bands_per_task = BAND_WORK.div_ceil(BAND.saturating_mul(depth).saturating_mul(cols));
        chunks::for_blocks(out, cols, BAND * bands_per_task, &|first, cells| {
            let mut left_panels = Vec::new();
            for (index, band) in cells.chunks_mut(BAND.saturating_mul(cols)).enumerate() {
                pack(left.submatrix(first + index * BAND, start, band.len() / cols, depth), &mut left_panels);
                add_band(band, cols, depth, &left_panels, &right_panels, None);
            }
        });
    }
}

/// `out += t(matrix) * matrix`, at least on and above the diagonal. Both operands are the same panels.
pub fn add_gram(out: &mut [f64], matrix: MatRef<'_, f64>) {
    let (size, mut panels) = (matrix.ncols(), Vec::new());
    for start in (0..matrix.nrows()).step_by(DEPTH) {
        let depth = DEPTH.min(matrix.nrows() - start);
        pack(matrix.subrows(start, depth).transpose(), &mut panels);
        chunks::for_blocks(out, size, BAND, &|first, band| {
            add_band(band, size, depth, &panels[first / TILE * depth..], &panels, Some(first))
        });
    }
}

/// Lays out each group of four rows as one panel of steps, padded with zeros.
fn pack(matrix: MatRef<'_, f64>, panels: &mut Vec<Step>) {
    let (rows, depth) = matrix.shape();
    panels.resize(rows.div_ceil(TILE) * depth, [0.0; TILE]);
    panels[rows / TILE * depth..].fill([0.0; TILE]);
    if matrix.col_stride() == 1 {
        for (index, panel) in panels.chunks_exact_mut(depth).take(rows / TILE).enumerate() {
            let [a, b, c, d] = [0, 1, 2, 3].map(|row| &row_of(matrix, index * TILE + row)[..depth]);
            (0..depth).for_each(|at| panel[at] = [a[at], b[at], c[at], d[at]]);
        }
        for row in rows / TILE * TILE..rows {
            let panel = &mut panels[row / TILE * depth..][..depth];
            panel.iter_mut().zip(row_of(matrix, row)).for_each(|(step, value)| step[row % TILE] = *value);
        }
    } else {
        for at in 0..depth {
            let (steps, rest) = row_of(matrix.transpose(), at).as_chunks::<TILE>();
            steps.iter().enumerate().for_each(|(panel, step)| panels[panel * depth + at] = *step);
            rest.iter().enumerate().for_each(|(lane, value)| panels[steps.len() * depth + at][lane] = *value);
        }
    }
}

/// Given the band's first row, it leaves out the tiles below the diagonal.
fn add_band(band: &mut [f64], cols: usize, depth: usize, left: &[Step], right: &[Step], top: Option<usize>) {
    for (index, right) in right.chunks_exact(depth).enumerate() {
        let first_col = index * TILE;
        let tiles = top.map_or(usize::MAX, |top| (index + 1).saturating_sub(top / TILE));
        for (rows, left) in band.chunks_mut(TILE * cols).zip(left.chunks_exact(depth)).take(tiles) {
            let tile = multiply_panels(left, right);
            for (row, sums) in rows.chunks_exact_mut(cols).zip(&tile) {
                match row[first_col..].first_chunk_mut::<TILE>() {
                    Some(cells) => (0..TILE).for_each(|lane| cells[lane] += sums[lane]),
                    None => row[first_col..].iter_mut().zip(sums).for_each(|(cell, sum)| *cell += sum),
                }
            }
        }
    }
}

/// Not inlined, so that the browser's compiler has every register for this loop.
#[inline(never)]
fn multiply_panels(left: &[Step], right: &[Step]) -> [Step; TILE] {
    let mut sums = [[f64x2_splat(0.0); 2]; TILE];
    for (a, b) in left.iter().zip(right) {
        let b = [f64x2(b[0], b[1]), f64x2(b[2], b[3])];
        for row in 0..TILE {
            let a = f64x2_splat(a[row]);
            sums[row] = [0, 1].map(|half| f64x2_add(sums[row][half], f64x2_mul(a, b[half])));
        }
    }
    let lanes = |pair: v128| (f64x2_extract_lane::<0>(pair), f64x2_extract_lane::<1>(pair));
    sums.map(|[low, high]| [lanes(low).0, lanes(low).1, lanes(high).0, lanes(high).1])
}
