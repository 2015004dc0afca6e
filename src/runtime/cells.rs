//! Reading, writing and choosing one value, and borrowing rows, without the general operator. Each gives `None`, having changed
//! nothing, unless the case is the plain one.

use super::code::{Application, Operand, Operator};
use super::machine::{Frame, Machine};
use crate::data::{Dense, Matrix, Scalar, Value};
use std::ops::Range;
use std::sync::Arc;

/// Fewer are copied, which is as quick and leaves them free to be overwritten.
const LEAST_BORROWED_CELLS: u64 = 256;

/// A position from 0. A column that is left out is the only one.
#[inline(always)]
pub fn position(index: &Value, size: usize) -> Option<usize> {
    let index = match *index {
        Value::Scalar(Scalar::Integer(index)) => index,
        Value::Scalar(Scalar::Double(index)) => index as i64,
        Value::Unset if size == 1 => 1,
        _ => return None,
    };
    (1..=size as i64).contains(&index).then(|| index as usize - 1)
}

/// Those from `first` to `last`, or only the first.
pub fn positions(first: &Value, last: &Value, size: usize) -> Option<Range<usize>> {
    Some(position(first.given()?, size)?..position(last.given().unwrap_or(first), size)? + 1)
        .filter(|range| !range.is_empty())
}

impl<'r> Machine<'r> {
    #[inline]
    pub fn read_cell(&mut self, frame: &Frame<'r, '_>, cell: &Application<Operator>) -> Option<()> {
        let &[matrix @ Operand::Shared(_), row, col] = &*cell.inputs else { return None };
        let Value::Matrix(matrix) = self.peek(frame, matrix) else { return None };
        let value = matrix
            .get(position(self.peek(frame, row), matrix.rows())?, position(self.peek(frame, col), matrix.cols())?);
        let output = cell.outputs[0]?;
        self.set(frame, output, Value::Scalar(Scalar::Double(value)));
        Some(())
    }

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

    #[inline]
    pub fn choose(&mut self, frame: &Frame<'r, '_>, choice: &Application<Operator>) -> Option<()> {
        let &[test, then, otherwise] = &*choice.inputs else { return None };
        let (Value::Scalar(test), Value::Scalar(then), Value::Scalar(otherwise)) =
            (self.peek(frame, test), self.peek(frame, then), self.peek(frame, otherwise))
        else {
            return None;
        };
        let chosen = Some(if test.to_boolean().ok()? { then } else { otherwise })
            .filter(|_| then.scalar_type() == otherwise.scalar_type())?;
        self.set(frame, choice.outputs[0]?, Value::Scalar(chosen.clone()));
        Some(())
    }

    #[inline]
    pub fn write_cell(&mut self, frame: &Frame<'r, '_>, assign: &Application<Operator>) -> Option<()> {
        let &[Operand::Take(slot), value, row, last_row, col, last_col] = &*assign.inputs else { return None };
        let (Value::Matrix(matrix), Value::Scalar(value), Value::Unset, Value::Unset) = (
            self.peek(frame, Operand::Shared(slot)),
            self.peek(frame, value),
            self.peek(frame, last_row),
            self.peek(frame, last_col),
        ) else {
            return None;
        };
        let (row, col, value) = (
            position(self.peek(frame, row), matrix.rows())?,
            position(self.peek(frame, col), matrix.cols())?,
            value.to_double().ok()?,
        );
        let Value::Matrix(matrix) = &mut self.slots[frame.base + slot as usize] else { return None };
        let Matrix::Dense(dense) = Arc::get_mut(matrix).filter(|own| !own.is_borrowed())? else { return None };
        dense.row_mut(row)[col] = value + 0.0;
        let output = assign.outputs[0]?;
        if output != slot {
            let updated = self.fetch(frame, Operand::Take(slot));
            self.set(frame, output, updated);
        }
        Some(())
    }
}
