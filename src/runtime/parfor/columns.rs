//! Inputs that a parfor has transposed once, so that their columns lie together.

use crate::data::kernels::{index, transpose::transpose};
use crate::data::{Dense, Matrix, Region, Result, Value};
use crate::runtime::code::{Application, Operator, Slot};
use crate::runtime::layout::positions;
use crate::runtime::machine::{Frame, Machine};
use std::sync::Arc;

impl<'r> Machine<'r> {
    /// With those of the enclosing loops.
    pub(super) fn lay_out(
        &mut self,
        frame: &Frame<'r, '_>,
        slots: &[(Slot, bool)],
    ) -> Result<Vec<(Value, Arc<Matrix>)>> {
        let mut laid_out = self.worker.by_columns.clone();
        for &(slot, in_place) in slots {
            if in_place {
                self.store_by_columns(frame, slot)?;
            }
            let value = self.slots[frame.base + slot as usize].clone();
            let transposed = match value.matrix()?.stored_transpose() {
                Some(stored) => stored.clone(),
                None => Arc::new(transpose(value.clone().into_matrix()?)?),
            };
            laid_out.push((value, transposed));
        }
        Ok(laid_out)
    }

    /// `None`, having changed nothing, unless the matrix is laid out and the columns are in range.
    #[inline]
    pub fn read_columns(&mut self, frame: &Frame<'r, '_>, slice: &Application<Operator>) -> Option<()> {
        let &[source, _, _, first, last] = &*slice.inputs else { return None };
        let transposed =
            &self.worker.by_columns.iter().find(|laid_out| laid_out.0.is_same_object(self.peek(frame, source)))?.1;
        let rows = positions(self.peek(frame, first), self.peek(frame, last), transposed.rows())?;
        let read = || match Dense::borrowed(transposed, rows.clone()).filter(|_| rows.len() == 1) {
            Some(row) => Ok(row.reshaped(transposed.cols(), 1).into()),
            None => transpose(index::slice(transposed, &Region { rows, cols: 0..transposed.cols() })?.into()),
        };
        let columns = slice.target.counter.measure(self.run.compiler.host, read).ok()?;
        self.fetch(frame, source);
        self.set_all(frame, &slice.outputs, [columns.into()]);
        Some(())
    }
}
