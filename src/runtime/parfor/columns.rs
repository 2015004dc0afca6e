//! Inputs that a parfor has transposed once, so that their columns lie together.

use crate::data::kernels::{index, reorganize};
use crate::data::{Matrix, Region, Result, Value};
use crate::runtime::cells::position;
use crate::runtime::code::{Application, Operator, Slot};
use crate::runtime::machine::{Frame, Machine};
use std::sync::Arc;

impl<'r> Machine<'r> {
    /// With those of the enclosing loops.
    pub(super) fn lay_out(&self, frame: &Frame<'r, '_>, slots: &[Slot]) -> Result<Vec<(Value, Arc<Matrix>)>> {
        let transposed = |&slot: &Slot| {
            let value = &self.slots[frame.base + slot as usize];
            Ok((value.clone(), Arc::new(reorganize::transpose(value.clone().into_matrix()?)?)))
        };
        self.worker.by_columns.iter().cloned().map(Ok).chain(slots.iter().map(transposed)).collect()
    }

    /// `None`, having changed nothing, unless the matrix is laid out and the columns are in range.
    #[inline]
    pub fn read_columns(&mut self, frame: &Frame<'r, '_>, slice: &Application<Operator>) -> Option<()> {
        let &[source, _, _, first, last] = &*slice.inputs else { return None };
        let transposed =
            &self.worker.by_columns.iter().find(|laid_out| laid_out.0.is_same_object(self.peek(frame, source)))?.1;
        let [first, last] = [first, last].map(|bound| self.peek(frame, bound));
        let rows = position(first.given()?, transposed.rows())?
            ..position(last.given().unwrap_or(first), transposed.rows())? + 1;
        let region = Some(Region { rows, cols: 0..transposed.cols() }).filter(|region| !region.rows.is_empty())?;
        let columns = slice
            .target
            .counter
            .measure(self.run.compiler.host, || reorganize::transpose(index::slice(transposed, &region)?.into()))
            .ok()?;
        self.fetch(frame, source);
        self.set_all(frame, &slice.outputs, [columns.into()]);
        Some(())
    }
}
