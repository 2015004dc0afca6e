//! Results that all workers write at once. While the loop runs, the variable holds a stand-in without
//! cells, and the body reaches the real ones only through `Patch` and `Peek` instructions.

#![allow(unsafe_code)]

use super::WorkerState;
use crate::data::{Dense, Matrix, Region, Result, Sparse, Value};
use crate::ops;
use crate::runtime::Halt;
use crate::runtime::code::{Application, Operand, Operator, Parfor, Slot};
use crate::runtime::direct::position;
use crate::runtime::machine::{Frame, Machine};
use std::ops::Range;
use std::sync::Arc;

pub struct SharedCells {
    /// Only keeps the cells alive: nothing looks through it until the loop has ended.
    matrix: Dense,
    cells: *mut f64,
    was_sparse: bool,
}

// SAFETY: the pointer is to `matrix`'s own cells, which move with it.
unsafe impl Send for SharedCells {}
// SAFETY: only a parfor that `analysis::dependence` has proved gets one, and the assumptions of the proof are
// checked as each loop starts. So a cell that one iteration writes is neither read nor written by another.
unsafe impl Sync for SharedCells {}

impl SharedCells {
    #[inline]
    fn start_of(&self, row: usize, cols: &Range<usize>) -> *mut f64 {
        assert!(row < self.matrix.rows() && cols.start <= cols.end && cols.end <= self.matrix.cols());
        self.cells.wrapping_add(row * self.matrix.cols() + cols.start)
    }

    fn with_row<T>(&self, row: usize, cols: Range<usize>, write: impl FnOnce(&mut [f64]) -> T) -> T {
        // SAFETY: `start_of` checks the bounds, and these cells are the running iteration's alone (see `Sync`).
        write(unsafe { std::slice::from_raw_parts_mut(self.start_of(row, &cols), cols.len()) })
    }

    fn row(&self, row: usize, cols: Range<usize>) -> &[f64] {
        // SAFETY: `start_of` checks the bounds. No other iteration writes these cells, and this one is done with them before it writes again.
        unsafe { std::slice::from_raw_parts(self.start_of(row, &cols), cols.len()) }
    }

    /// `value` has passed the shape rule of `assign`.
    pub fn write(&self, region: &Region, value: &Value) -> Result<()> {
        match value {
            Value::Matrix(patch) => {
                region.rows.clone().enumerate().for_each(|(from, row)| {
                    self.with_row(row, region.cols.clone(), |cells| patch.copy_row(from, cells))
                })
            }
            _ => self.write_cell(region.rows.start, region.cols.start, value.double()?),
        }
        Ok(())
    }

    #[inline(always)]
    fn place(&self, row: &Value, col: &Value) -> Option<(usize, usize)> {
        Some((position(row, self.matrix.rows())?, position(col, self.matrix.cols())?))
    }

    #[inline(always)]
    fn write_cell(&self, row: usize, col: usize, value: f64) {
        self.with_row(row, col..col + 1, |cell| cell[0] = value + 0.0);
    }

    fn read(&self, region: &Region) -> Result<Dense> {
        let (rows, cols) = region.dims();
        Dense::from_rows(rows, cols, |row, out| {
            out.copy_from_slice(self.row(region.rows.start + row, region.cols.clone()))
        })
    }

    fn into_matrix(self) -> Result<Matrix> {
        let matrix = Matrix::Dense(self.matrix);
        let is_sparse = self.was_sparse && Matrix::suits_sparse(matrix.rows(), matrix.cols(), matrix.count_nonzeros());
        Ok(if is_sparse { Matrix::Sparse(matrix.sparse()?.into_owned()) } else { matrix })
    }
}

impl WorkerState {
    /// `None`, having changed nothing, unless the result is written in place and has this cell.
    #[inline(always)]
    pub fn patch_cell(&self, result: Slot, row: &Value, col: &Value, value: f64) -> Option<()> {
        let cells = self.patches.cells_of(result)?;
        cells.place(row, col).map(|(row, col)| cells.write_cell(row, col, value))
    }
}

impl<'r> Machine<'r> {
    pub(super) fn share_cells(
        &mut self,
        frame: &Frame<'r, '_>,
        slots: &[Slot],
    ) -> Result<Vec<(Slot, Arc<SharedCells>)>> {
        let share = |&slot: &Slot| {
            let whole = self.fetch(frame, Operand::Take(slot)).into_matrix()?;
            let (was_sparse, mut matrix) = (whole.is_sparse(), whole.into_dense()?);
            self.set(frame, slot, Matrix::Sparse(Sparse::empty(matrix.rows(), matrix.cols())?).into());
            Ok((slot, Arc::new(SharedCells { cells: matrix.cells_mut().as_mut_ptr(), matrix, was_sparse })))
        };
        slots.iter().map(share).collect()
    }

    pub(super) fn restore_cells(&mut self, frame: &Frame<'r, '_>, shared: Vec<(Slot, Arc<SharedCells>)>) -> Result<()> {
        for (slot, cells) in shared {
            self.set(frame, slot, Arc::into_inner(cells).expect("the workers are gone").into_matrix()?.into());
        }
        Ok(())
    }

    /// The enclosing loop's cells that this one's workers may use too. Unproved, it must replay its own writes in order.
    pub(super) fn inherited_cells<'a>(
        &'a self,
        parfor: &'a Parfor,
    ) -> impl Iterator<Item = &'a (Slot, Arc<SharedCells>)> {
        let is_written = |slot: Slot| parfor.options.results.iter().any(|result| result.0.index() == slot as usize);
        self.worker
            .patches
            .in_place
            .iter()
            .filter(move |cells| self.waiting.is_empty() && (parfor.options.checked || !is_written(cells.0)))
    }

    /// `false` leaves it to the general operator: the variable holds its own cells, or the operator is going to fail.
    pub fn peek_in_place(
        &mut self,
        frame: &Frame<'r, '_>,
        slot: Slot,
        peek: &Application<Operator>,
    ) -> Result<bool, Halt> {
        let Some(cells) = self.worker.patches.cells_of(slot) else { return Ok(false) };
        let argument = |operand: &Operand| self.peek(frame, *operand).clone();
        let value = match *peek.inputs {
            [_, row, col] if let Some((row, col)) = cells.place(self.peek(frame, row), self.peek(frame, col)) => {
                cells.row(row, col..col + 1)[0].into()
            }
            [x, row, col] => {
                match ops::sliced_region(&[argument(&x), argument(&row), Value::Unset, argument(&col), Value::Unset]) {
                    Ok(region) if region.dims() == (1, 1) => cells.row(region.rows.start, region.cols)[0].into(),
                    _ => return Ok(false),
                }
            }
            _ => {
                let Ok(region) = ops::sliced_region(&std::array::from_fn(|at| argument(&peek.inputs[at]))) else {
                    return Ok(false);
                };
                cells.read(&region).map_err(|fault| self.fail(frame, fault))?.into()
            }
        };
        self.set_all(frame, &peek.outputs, [value]);
        Ok(true)
    }
}
