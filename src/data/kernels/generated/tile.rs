//! The heart of the dense product: it keeps a tile of the result in registers along the inner dimension.

use super::{Idioms, Kernel, at};
use faer::MatRef;
use std::cell::OnceCell;
use wasm_encoder::{BlockType, InstructionSink};

/// Nine sums, three of the right operand and one of the left fill the registers that x86 has.
pub const ROWS: usize = 3;
pub const COLS: usize = 6;

thread_local! {
    /// By rows and columns, less one.
    static KERNELS: [[OnceCell<Kernel>; COLS]; ROWS] = const { [const { [const { OnceCell::new() }; COLS] }; ROWS] };
}

/// The right operand, as panels of `COLS` columns. The last may be narrower.
#[derive(Clone, Copy)]
pub struct Panels<'a> {
    /// The first panel, which also gives the distance between a panel's rows.
    first: MatRef<'a, f64>,
    start: usize,
    cols: usize,
    panel_stride: usize,
}

/// Of a matrix that is stored by rows.
pub fn unpacked(matrix: MatRef<'_, f64>) -> Panels<'_> {
    assert_eq!(matrix.col_stride(), 1);
    Panels { first: matrix, start: 0, cols: matrix.ncols(), panel_stride: COLS }
}

/// Of panels that follow each other.
pub fn packed(rows: &[[f64; COLS]], cols: usize) -> Panels<'_> {
    let depth = rows.len() / cols.div_ceil(COLS);
    let all = MatRef::from_row_major_slice(rows.as_flattened(), rows.len(), COLS);
    Panels { first: all.subrows(0, depth), start: 0, cols, panel_stride: depth * COLS }
}

impl Panels<'_> {
    pub fn cols(self) -> usize {
        self.cols
    }

    pub fn part(self, columns: std::ops::Range<usize>) -> Self {
        assert!(columns.start.is_multiple_of(COLS) && columns.end <= self.cols);
        Panels { start: self.start + columns.start / COLS * self.panel_stride, cols: columns.len(), ..self }
    }
}

/// `out += left * right`, where `out` has rows that are `stride` apart.
pub fn add_product(out: &mut [f64], stride: usize, left: MatRef<'_, f64>, right: Panels<'_>) {
    let (rows, depth) = left.shape();
    assert!(rows > 0 && depth > 0 && depth == right.first.nrows() && (rows - 1) * stride + right.cols <= out.len());
    KERNELS.with(|kernels| {
        for top in (0..rows).step_by(ROWS) {
            let (height, whole) = (ROWS.min(rows - top), right.cols / COLS);
            for (first, count, width) in [(0, whole, COLS), (whole, 1, right.cols % COLS)] {
                if count == 0 || width == 0 {
                    continue;
                }
                let arguments = [
                    left.get(top, ..).as_ptr().expose_provenance(),
                    8 * left.row_stride() as usize,
                    8 * left.col_stride() as usize,
                    right.first.as_ptr().expose_provenance() + 8 * (right.start + first * right.panel_stride),
                    8 * right.first.row_stride() as usize,
                    8 * right.panel_stride,
                    out[top * stride + first * COLS..].as_mut_ptr().expose_provenance(),
                    8 * stride,
                    depth,
                    count,
                ];
                let kernel = kernels[height - 1][width - 1].get_or_init(|| load(height as u32, width as u32));
                // SAFETY: it reads these rows of `left` and panels that `right` borrows, and the assertion covers `out`.
                unsafe { kernel.call(&arguments) };
            }
        }
    });
}

// The positions of the arguments.
const LEFT: u32 = 0;
const LEFT_ROW_STRIDE: u32 = 1;
const LEFT_COL_STRIDE: u32 = 2;
const RIGHT: u32 = 3;
const RIGHT_ROW_STRIDE: u32 = 4;
const RIGHT_PANEL_STRIDE: u32 = 5;
const OUT: u32 = 6;
const OUT_STRIDE: u32 = 7;
const DEPTH: u32 = 8;
const PANELS: u32 = 9;

fn load(rows: u32, cols: u32) -> Kernel {
    Kernel::load_with_fma(11, 13, |code, fused| write(code, rows, cols, fused))
}

fn write(code: &mut InstructionSink<'_>, rows: u32, cols: u32, fused: bool) {
    let [panel, panels, out, steps, left_step, right_step, right, target] = [1, 2, 3, 4, 5, 6, 7, 8];
    let (left, factor) = (|row: u32| 9 + row, 12);
    let (right_pair, sum) = (|pair: u32| 13 + pair, |row: u32, pair: u32| 16 + 3 * row + pair);
    let pairs = || (0..cols.div_ceil(2)).map(|pair| (pair, 2 * pair + 1 < cols));

    for (argument, local) in
        [(RIGHT, panel), (PANELS, panels), (OUT, out), (LEFT_COL_STRIDE, left_step), (RIGHT_ROW_STRIDE, right_step)]
    {
        code.argument(argument).local_set(local);
    }
    code.loop_(BlockType::Empty).local_get(panel).local_set(right).argument(DEPTH).local_set(steps);
    for row in 0..rows {
        code.argument(LEFT_ROW_STRIDE).i32_const(row as i32).i32_mul().argument(LEFT).i32_add().local_set(left(row));
        pairs().for_each(|(pair, _)| _ = code.constant(0.0).local_set(sum(row, pair)));
    }

    code.loop_(BlockType::Empty);
    pairs().for_each(|(pair, both)| _ = code.local_get(right).load_lanes(16 * pair, both).local_set(right_pair(pair)));
    for row in 0..rows {
        code.local_get(left(row)).v128_load64_splat(at(0)).local_set(factor).local_get(left_step).add_to(left(row));
        for (pair, _) in pairs() {
            code.local_get(factor).local_get(right_pair(pair)).add_product_to(sum(row, pair), fused);
        }
    }
    code.local_get(right_step).add_to(right).count_down(steps);

    code.local_get(out).local_set(target);
    for row in 0..rows {
        for (pair, both) in pairs() {
            code.local_get(target).local_get(target).load_lanes(16 * pair, both);
            code.local_get(sum(row, pair)).f64x2_add().store_lanes(16 * pair, both);
        }
        code.argument(OUT_STRIDE).add_to(target);
    }
    code.argument(RIGHT_PANEL_STRIDE).add_to(panel).i32_const(8 * COLS as i32).add_to(out).count_down(panels);
}
