//! The dense product in the browser. The left operand is read where it lies. The right one is copied
//! into panels, unless it is already narrow or is used too little to repay that.

use super::row_of;
use crate::data::kernels::chunks;
use crate::data::kernels::generated::tile::{self, COLS, Panels, ROWS};
use faer::MatRef;

/// The inner dimension is taken in steps of this size, so that a tile's left rows stay in the first-level cache.
const DEPTH: usize = 256;
/// The columns of the right operand that stay in the second-level cache, and the left rows that they meet there.
const WIDTH: usize = 20 * COLS;
const BAND: usize = 12 * ROWS;
const TASK_WORK: usize = 1 << 19;

/// `out += left * right`, with `out` stored by rows.
pub fn add_product(out: &mut [f64], left: MatRef<'_, f64>, right: MatRef<'_, f64>) {
    add(out, left, right, false);
}

/// `out += t(matrix) * matrix`, at least on and above the diagonal.
pub fn add_gram(out: &mut [f64], matrix: MatRef<'_, f64>) {
    add(out, matrix.transpose(), matrix, true);
}

fn add(out: &mut [f64], left: MatRef<'_, f64>, right: MatRef<'_, f64>, only_upper: bool) {
    let (cols, mut packed) = (right.ncols(), Vec::new());
    for start in (0..left.ncols()).step_by(DEPTH) {
        let depth = DEPTH.min(left.ncols() - start);
        let (left, right) = (left.subcols(start, depth), right.subrows(start, depth));
        let panels = match right.col_stride() == 1 && (cols <= WIDTH / 2 || left.nrows() <= BAND / 3) {
            true => tile::unpacked(right),
            false => pack(right, &mut packed),
        };
        let bands_per_task = TASK_WORK.div_ceil(BAND.saturating_mul(depth).saturating_mul(cols));
        chunks::for_blocks(out, cols, BAND * bands_per_task, &|first, cells| {
            for (band, top) in cells.chunks_mut(BAND.saturating_mul(cols)).zip((first..).step_by(BAND)) {
                add_band(band, left.subrows(top, band.len() / cols), panels, only_upper.then_some(top));
            }
        });
    }
}

/// Given the band's first row, it leaves out the tiles below the diagonal.
fn add_band(band: &mut [f64], left: MatRef<'_, f64>, right: Panels<'_>, top: Option<usize>) {
    let (rows, cols) = (left.nrows(), right.cols());
    for start in (top.unwrap_or(0)..cols).step_by(WIDTH) {
        for row in (0..rows).step_by(COLS) {
            let columns = start.max(top.map_or(0, |top| top + row))..cols.min(start + WIDTH);
            let left = left.subrows(row, COLS.min(rows - row));
            tile::add_product(&mut band[row * cols + columns.start..], cols, left, right.part(columns));
        }
    }
}

fn pack<'a>(matrix: MatRef<'_, f64>, steps: &'a mut Vec<[f64; COLS]>) -> Panels<'a> {
    let (depth, cols) = matrix.shape();
    steps.resize(cols.div_ceil(COLS) * depth, [0.0; COLS]);
    chunks::for_row_blocks(steps, depth, COLS * depth, &|first, steps| {
        let matrix = matrix.subcols(first * COLS, (cols - first * COLS).min(steps.len() / depth * COLS));
        if matrix.col_stride() == 1 {
            for at in 0..depth {
                let (whole, rest) = row_of(matrix, at).as_chunks::<COLS>();
                whole.iter().enumerate().for_each(|(panel, step)| steps[panel * depth + at] = *step);
                rest.iter().enumerate().for_each(|(lane, value)| steps[whole.len() * depth + at][lane] = *value);
            }
        } else {
            for col in 0..matrix.ncols() {
                let panel = steps[col / COLS * depth..].iter_mut();
                panel.zip(row_of(matrix.transpose(), col)).for_each(|(step, value)| step[col % COLS] = *value);
            }
        }
    });
    tile::packed(steps, cols)
}
