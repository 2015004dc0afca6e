//! Reading, writing and choosing one value without the general operator. Each gives `None`, having changed
//! nothing, unless the case is the plain one.

use super::code::{Application, Operand, Operator};
use super::machine::{Frame, Machine};
use crate::data::{Matrix, Scalar, Value};
use std::sync::Arc;

/// A position from 0. A column that is left out is the only one.
#[inline]
pub fn position(index: &Value, size: usize) -> Option<usize> {
    let index = match *index {
        Value::Scalar(Scalar::Integer(index)) => index,
        Value::Scalar(Scalar::Double(index)) => index as i64,
        Value::Unset if size == 1 => 1,
        _ => return None,
    };
    (1..=size as i64).contains(&index).then(|| index as usize - 1)
}

impl<'r> Machine<'r> {
    #[inline]
    pub fn read_cell(&mut self, frame: &Frame<'r, '_>, cell: &Application<Operator>) -> Option<()> {
        let &[matrix @ Operand::Shared(_), row, col] = &*cell.inputs else { return None };
        let Value::Matrix(matrix) = self.peek(frame, matrix) else { return None };
        let value = matrix
            .get(position(self.peek(frame, row), matrix.rows())?, position(self.peek(frame, col), matrix.cols())?);
        self.set(frame, cell.outputs[0]?, value.into());
        Some(())
    }

    #[inline]
    pub fn choose(&mut self, frame: &Frame<'r, '_>, choice: &Application<Operator>) -> Option<()> {
        let [Value::Scalar(test), Value::Scalar(then), Value::Scalar(otherwise)] =
            [0, 1, 2].map(|at| self.peek(frame, choice.inputs[at]))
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
        let (Value::Matrix(matrix), Value::Scalar(value), Value::Unset, Value::Unset) =
            [Operand::Shared(slot), value, last_row, last_col].map(|operand| self.peek(frame, operand)).into()
        else {
            return None;
        };
        let (row, col, value) = (
            position(self.peek(frame, row), matrix.rows())?,
            position(self.peek(frame, col), matrix.cols())?,
            value.to_double().ok()?,
        );
        let Value::Matrix(matrix) = &mut self.slots[frame.base + slot as usize] else { return None };
        let Matrix::Dense(dense) = Arc::get_mut(matrix)? else { return None };
        dense.row_mut(row)[col] = value + 0.0;
        let output = assign.outputs[0]?;
        if output != slot {
            let updated = self.fetch(frame, Operand::Take(slot));
            self.set(frame, output, updated);
        }
        Some(())
    }
}
