//! Results that all workers write at once. While the loop runs, the variable holds a stand-in without
//! cells, and the body reaches the real ones only through `Patch` and `Peek` instructions.

use super::WorkerState;
use super::shared_cells::SharedCells;
use crate::data::{Dense, Matrix, Region, Result, Sparse, Value};
use crate::ops;
use crate::runtime::Halt;
use crate::runtime::code::{Application, Operand, Operator, Parfor, Slot};
use crate::runtime::direct::position;
use crate::runtime::machine::{Frame, Machine};
use std::sync::Arc;

pub struct SharedResult {
    cells: SharedCells,
    was_sparse: bool,
}

impl SharedResult {
    /// `value` has passed the shape rule of `assign`.
    pub fn write(&self, region: &Region, value: &Value) -> Result<()> {
        let first_col = region.cols.start;
        let Value::Matrix(patch) = value else {
            self.write_cell(region.rows.start, first_col, value.double()?);
            return Ok(());
        };
        match &**patch {
            Matrix::Dense(patch) => {
                for (from, row) in region.rows.clone().enumerate() {
                    self.cells.write(row, first_col, patch.row(from));
                }
            }
            sparse => {
                let mut values = vec![0.0; region.cols.len()];
                for (from, row) in region.rows.clone().enumerate() {
                    sparse.copy_row(from, &mut values);
                    self.cells.write(row, first_col, &values);
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn place(&self, row: &Value, col: &Value) -> Option<(usize, usize)> {
        Some((position(row, self.cells.rows())?, position(col, self.cells.cols())?))
    }

    #[inline(always)]
    fn write_cell(&self, row: usize, col: usize, value: f64) {
        self.cells.write(row, col, &[value + 0.0]);
    }

    fn read_cell(&self, row: usize, col: usize) -> f64 {
        let mut value = [0.0];
        self.cells.read(row, col, &mut value);
        value[0]
    }

    fn read(&self, region: &Region) -> Result<Dense> {
        let (rows, cols) = region.dims();
        Dense::from_rows(rows, cols, |row, out| self.cells.read(region.rows.start + row, region.cols.start, out))
    }

    fn into_matrix(self) -> Result<Matrix> {
        let matrix = Matrix::Dense(self.cells.into_matrix());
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
    ) -> Result<Vec<(Slot, Arc<SharedResult>)>> {
        let share = |&slot: &Slot| {
            let whole = self.fetch(frame, Operand::Take(slot)).into_matrix()?;
            let (was_sparse, matrix) = (whole.is_sparse(), whole.into_dense()?);
            self.set(frame, slot, Matrix::Sparse(Sparse::empty(matrix.rows(), matrix.cols())?).into());
            Ok((slot, Arc::new(SharedResult { cells: SharedCells::new(matrix), was_sparse })))
        };
        slots.iter().map(share).collect()
    }

    pub(super) fn restore_cells(
        &mut self,
        frame: &Frame<'r, '_>,
        shared: Vec<(Slot, Arc<SharedResult>)>,
    ) -> Result<()> {
        for (slot, cells) in shared {
            self.set(frame, slot, Arc::into_inner(cells).expect("the workers are gone").into_matrix()?.into());
        }
        Ok(())
    }

    /// The enclosing loop's cells that this one's workers may use too. Unproved, it must replay its own writes in order.
    pub(super) fn inherited_cells<'a>(
        &'a self,
        parfor: &'a Parfor,
    ) -> impl Iterator<Item = &'a (Slot, Arc<SharedResult>)> {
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
                cells.read_cell(row, col).into()
            }
            [x, row, col] => {
                match ops::sliced_region(&[argument(&x), argument(&row), Value::Unset, argument(&col), Value::Unset]) {
                    Ok(region) if region.dims() == (1, 1) => {
                        cells.read_cell(region.rows.start, region.cols.start).into()
                    }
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
