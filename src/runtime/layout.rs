//! How a loop holds its matrices: rows are borrowed from one that it never writes, and one that it uses
//! only by columns is stored so.

use super::code::{Application, Operator, Slot};
use super::direct::position;
use super::machine::{Frame, Machine};
use crate::data::{Dense, Matrix, Result, Value};
use std::ops::Range;
use std::sync::Arc;

/// Fewer are copied as quickly as they are turned.
const LEAST_TURNED_CELLS: u64 = 1 << 12;
/// Fewer are copied, which is as quick and leaves them free to be overwritten.
const LEAST_BORROWED_CELLS: u64 = 256;

/// Those from `first` to `last`, or only the first.
pub fn positions(first: &Value, last: &Value, size: usize) -> Option<Range<usize>> {
    Some(position(first.given()?, size)?..position(last.given().unwrap_or(first), size)? + 1)
        .filter(|range| !range.is_empty())
}

impl<'r> Machine<'r> {
    /// `None`, having changed nothing, unless the case is the plain one.
    pub fn borrow_rows(&mut self, frame: &Frame<'r, '_>, slice: &Application<Operator>) -> Option<()> {
        let Value::Matrix(whole) = self.peek(frame, slice.inputs[0]) else { return None };
        let rows = positions(self.peek(frame, slice.inputs[1]), self.peek(frame, slice.inputs[2]), whole.rows())?;
        let rows = Some(rows).filter(|rows| rows.len() as u64 * whole.cols() as u64 >= LEAST_BORROWED_CELLS)?;
        let rows = Value::from(Dense::borrowed(whole, rows)?);
        slice.target.counter.measure(self.run.compiler.host, || ());
        slice.target.counter.note_size(&rows);
        self.set(frame, slice.outputs[0]?, rows);
        Some(())
    }

    pub fn store_by_columns(&mut self, frame: &Frame<'r, '_>, slot: Slot) -> Result<()> {
        if let Value::Matrix(matrix) = &mut self.slots[frame.base + slot as usize]
            && matrix.is_spare()
            && !matrix.is_sparse()
            && matrix.cell_count() >= LEAST_TURNED_CELLS
        {
            *matrix = Arc::new(Dense::by_columns(Matrix::take(matrix).into_dense()?.into_transposed()?).into());
        }
        Ok(())
    }

    pub fn store_by_rows(&mut self, frame: &Frame<'r, '_>, slot: Slot) -> Result<()> {
        match &mut self.slots[frame.base + slot as usize] {
            Value::Matrix(matrix) if matrix.stored_transpose().is_some() && Arc::strong_count(matrix) == 1 => {
                Matrix::make_mut(matrix).map(drop)
            }
            _ => Ok(()),
        }
    }
}
