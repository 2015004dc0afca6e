//! The inner loops of products with a vector, which take a cache line of several rows at a time.

use super::{Idioms, Kernel, at};
use faer::MatRef;
use std::cell::OnceCell;
use wasm_encoder::{BlockType, InstructionSink};

const LINE: u32 = 8;
const MAX_STRETCHES: usize = 4;

/// By the number of stretches less one.
type Kernels = [OnceCell<Kernel>; MAX_STRETCHES];

thread_local! {
    static MULTIPLYING: Kernels = const { [const { OnceCell::new() }; MAX_STRETCHES] };
    static ADDING: Kernels = const { [const { OnceCell::new() }; MAX_STRETCHES] };
}

/// The products of rows with `vector`. Both here and below, there is a value for each row, stretch by stretch.
pub fn multiply<const N: usize>(stretches: [MatRef<'_, f64>; N], vector: &[f64], out: &mut [f64]) {
    assert!(vector.len() == stretches[0].ncols() && out.len() >= N * stretches[0].nrows());
    let addresses = [vector.as_ptr().expose_provenance(), out.as_mut_ptr().expose_provenance()];
    // SAFETY: it reads `vector` and writes `out`, which are long enough by the assertion.
    MULTIPLYING.with(|kernels| unsafe { call(kernels, write_multiplying, &stretches, addresses) });
}

/// Adds each row, times its factor, to `sum`.
pub fn add_scaled<const N: usize>(stretches: [MatRef<'_, f64>; N], factors: &[f64], sum: &mut [f64]) {
    assert!(sum.len() == stretches[0].ncols() && factors.len() >= N * stretches[0].nrows());
    let addresses = [sum.as_mut_ptr().expose_provenance(), factors.as_ptr().expose_provenance()];
    // SAFETY: it reads `factors` and updates `sum`, which are long enough by the assertion.
    ADDING.with(|kernels| unsafe { call(kernels, write_adding, &stretches, addresses) });
}

/// # Safety
/// The addresses must be those of a value for each column and a value for each row, as `write` uses them.
unsafe fn call(kernels: &Kernels, write: Writer, stretches: &[MatRef<'_, f64>], [by_column, by_row]: [usize; 2]) {
    let (first, (count, cols)) = (stretches[0], stretches[0].shape());
    let is_alike = |own: &MatRef<'_, f64>| own.shape() == (count, cols) && own.row_stride() == first.row_stride();
    assert!(stretches.iter().all(|own| is_alike(own) && (own.col_stride() == 1 || cols <= 1)));
    if count == 0 {
        return;
    }
    let mut arguments = [0; STRETCHES as usize + MAX_STRETCHES];
    let skipped = (first.row_stride() as usize).wrapping_sub(cols).wrapping_mul(8);
    arguments[..STRETCHES as usize].copy_from_slice(&[by_column, by_row, count, cols, skipped]);
    let starts = stretches.iter().map(|own| own.as_ptr().expose_provenance());
    arguments[STRETCHES as usize..].iter_mut().zip(starts).for_each(|(argument, start)| *argument = start);
    let kernel = kernels[stretches.len() - 1].get_or_init(|| {
        Kernel::load_with_fma(ROWS - 1 + MAX_STRETCHES as u32, 9, |code, fused| {
            write(code, stretches.len() as u32, fused)
        })
    });
    // SAFETY: the stretches are alike and stored by rows, and it only reads their cells.
    unsafe { kernel.call(&arguments) };
}

/// Given the number of stretches, and whether to fuse multiplications and additions.
type Writer = fn(&mut InstructionSink<'_>, u32, bool);

// The positions of the arguments.
const BY_COLUMN: u32 = 0;
const BY_ROW: u32 = 1;
const COUNT: u32 = 2;
const COLS: u32 = 3;
/// The bytes from the end of a row to the next.
const SKIPPED: u32 = 4;
const STRETCHES: u32 = 5;

// The locals: counters, addresses, and then vectors.
const ROWS_LEFT: u32 = 1;
const LINES_LEFT: u32 = 2;
const COLUMN_VALUE: u32 = 3;
const ROW_VALUE: u32 = 4;
const ROWS: u32 = 5;
const PAIR: u32 = ROWS + MAX_STRETCHES as u32;
const HELD: u32 = PAIR + 1;

/// Writes a part of the loops. That for a pair of columns is given its offset, and whether both are there.
type Part<'a> = &'a dyn Fn(&mut InstructionSink<'_>);
type PairPart<'a> = &'a dyn Fn(&mut InstructionSink<'_>, u32, bool);

fn write_loops(code: &mut InstructionSink<'_>, count: u32, before: Part<'_>, pair: PairPart<'_>, after: Part<'_>) {
    let rows = ROWS..ROWS + count;
    rows.clone().zip(STRETCHES..).for_each(|(row, argument)| _ = code.argument(argument).local_set(row));
    code.argument(COUNT).local_set(ROWS_LEFT).argument(BY_ROW).local_set(ROW_VALUE).loop_(BlockType::Empty);
    before(code);
    code.argument(BY_COLUMN).local_set(COLUMN_VALUE);
    let advance = |code: &mut InstructionSink<'_>, cols: u32| {
        (0..cols).step_by(2).for_each(|col| pair(code, 8 * col, cols > 1));
        rows.clone().chain([COLUMN_VALUE]).for_each(|address| _ = code.i32_const(8 * cols as i32).add_to(address));
    };
    code.argument(COLS).i32_const(LINE.ilog2() as i32).i32_shr_u().local_tee(LINES_LEFT);
    advance(code.if_(BlockType::Empty).loop_(BlockType::Empty), LINE);
    code.count_down(LINES_LEFT).end();
    for cols in [4, 2, 1] {
        advance(code.argument(COLS).i32_const(cols as i32).i32_and().if_(BlockType::Empty), cols);
        code.end();
    }
    after(code);
    rows.for_each(|row| _ = code.argument(SKIPPED).add_to(row));
    code.i32_const(8).add_to(ROW_VALUE).count_down(ROWS_LEFT);
}

fn address_for_row<'a, 'b>(code: &'a mut InstructionSink<'b>, stretch: u32) -> &'a mut InstructionSink<'b> {
    code.argument(COUNT).i32_const(8 * stretch as i32).i32_mul().local_get(ROW_VALUE).i32_add()
}

/// Each row has two sums, which take turns, since one would wait for its own last step.
fn write_multiplying(code: &mut InstructionSink<'_>, count: u32, fused: bool) {
    let (stretches, sum) = (|| 0..count, |stretch: u32, turn: u32| HELD + 2 * stretch + turn % 2);
    let start: Part<'_> = &|code| (HELD..HELD + 2 * count).for_each(|sum| _ = code.constant(0.0).local_set(sum));
    let add: PairPart<'_> = &|code, offset, both| {
        code.local_get(COLUMN_VALUE).load_lanes(offset, both).local_set(PAIR);
        for stretch in stretches() {
            code.local_get(ROWS + stretch).load_lanes(offset, both).local_get(PAIR);
            code.add_product_to(sum(stretch, offset / 16), fused);
        }
    };
    let store: Part<'_> = &|code| {
        for stretch in stretches() {
            address_for_row(code, stretch).local_get(sum(stretch, 0)).local_get(sum(stretch, 1)).f64x2_add();
            code.local_tee(PAIR).f64x2_extract_lane(0).local_get(PAIR).f64x2_extract_lane(1).f64_add().f64_store(at(0));
        }
    };
    write_loops(code, count, start, add, store);
}

fn write_adding(code: &mut InstructionSink<'_>, count: u32, fused: bool) {
    let stretches = || 0..count;
    let load_factors: Part<'_> = &|code| {
        stretches().for_each(|own| _ = address_for_row(code, own).v128_load64_splat(at(0)).local_set(HELD + own))
    };
    let add: PairPart<'_> = &|code, offset, both| {
        code.local_get(COLUMN_VALUE).load_lanes(offset, both).local_set(PAIR);
        for stretch in stretches() {
            code.local_get(ROWS + stretch)
                .load_lanes(offset, both)
                .local_get(HELD + stretch)
                .add_product_to(PAIR, fused);
        }
        code.local_get(COLUMN_VALUE).local_get(PAIR).store_lanes(offset, both);
    };
    write_loops(code, count, load_factors, add, &|_| {});
}
