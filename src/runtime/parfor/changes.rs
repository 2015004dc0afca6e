//! What iterations do to a parfor's results, and how that is merged when the loop ends.

use super::in_place::SharedResult;
use super::sums::SumTree;
use crate::data::kernels::{cellwise, select};
use crate::data::{Matrix, Region, Result, Value, ensure};
use crate::ir::{Merge, VarId};
use crate::ops::{self, Info};
use crate::runtime::Halt;
use crate::runtime::code::{Application, Slot};
use crate::runtime::machine::{Frame, Machine};
use std::sync::Arc;

pub struct Change {
    pub slot: Slot,
    /// `None` replaces the whole value.
    pub region: Option<Region>,
    pub value: Value,
}

/// In a worker: the variables that its parfor merges by patches, and the changes of its current batch.
#[derive(Default)]
pub struct PatchLog {
    /// Each with whether the body reads it. If not, the worker never needs a copy of its own.
    pub patched: Vec<(Slot, bool)>,
    pub changes: Vec<Change>,
    /// The ones that need no merging.
    pub in_place: Vec<(Slot, Arc<SharedResult>)>,
}

impl PatchLog {
    pub fn covers(&self, slot: Slot) -> bool {
        self.patched.iter().any(|patched| patched.0 == slot)
    }

    #[inline]
    pub fn cells_of(&self, slot: Slot) -> Option<&SharedResult> {
        self.in_place.iter().find(|cells| cells.0 == slot).map(|cells| &*cells.1)
    }

    fn record(&mut self, target: &mut Value, change: Change) -> Result<()> {
        if let Some((cells, region)) = self.cells_of(change.slot).zip(change.region.as_ref()) {
            return cells.write(region, &change.value);
        }
        let read = self.patched.iter().find(|patched| patched.0 == change.slot).map(|patched| patched.1);
        match &change.region {
            _ if read == Some(false) => {}
            Some(region) => ops::assign(target, region, &change.value)?,
            None => *target = change.value.clone(),
        }
        self.changes.extend(read.map(|_| change));
        Ok(())
    }
}

impl<'r> Machine<'r> {
    pub fn patch(&mut self, frame: &Frame<'r, '_>, patch: &Application<Slot>) -> Result<(), Halt> {
        let arguments: [Value; 6] = std::array::from_fn(|at| self.fetch(frame, patch.inputs[at]));
        let region = ops::assigned_region(&arguments).map_err(|fault| self.fail(frame, fault))?;
        let [mut target, value, ..] = arguments;
        self.worker
            .patches
            .record(&mut target, Change { slot: patch.target, region: Some(region), value })
            .map_err(|fault| self.fail(frame, fault))?;
        self.set_all(frame, &patch.outputs, [target]);
        Ok(())
    }

    /// The workers are gone by now, so the results are changed in place.
    pub(super) fn merge(
        &mut self,
        frame: &Frame<'r, '_>,
        results: &[(VarId, Merge)],
        changes: impl Iterator<Item = Change>,
        sums: Vec<SumTree>,
    ) -> Result<()> {
        // Only the outermost frame of a worker holds the results of an enclosing parfor.
        let (mut unlogged, is_outermost) = (PatchLog::default(), self.waiting.is_empty());
        let log = if is_outermost { &mut self.worker.patches } else { &mut unlogged };
        for change in changes {
            log.record(&mut self.slots[frame.base + change.slot as usize], change)?;
        }
        for ((variable, _), sum) in
            results.iter().zip(sums).filter(|((_, merge), _)| matches!(merge, Merge::Sum { .. }))
        {
            let total = &mut self.slots[frame.base + variable.index()];
            ensure!(total.scalar().is_err(), "a parfor cannot add to a scalar: use a 1 x 1 matrix");
            if let Value::Matrix(_) = total {
                *total = sum.added_to(std::mem::take(total).into_matrix()?)?.into();
            }
        }
        Ok(())
    }
}

/// Lists how `after` differs from `before`. A scalar keeps its value on entry.
pub fn differences(slot: Slot, before: &Value, after: &Value, changes: &mut Vec<Change>) {
    if !after.is_set() || after.scalar().is_ok() || after.is_same_object(before) {
        return;
    }
    let mut cell = |row: usize, col: usize, value: Value| {
        changes.push(Change { slot, region: Some(Region { rows: row..row + 1, cols: col..col + 1 }), value })
    };
    match (before, after) {
        _ if Info::of(before).shape().dims() != Info::of(after).shape().dims() => {
            changes.push(Change { slot, region: None, value: after.clone() })
        }
        (Value::Matrix(before), Value::Matrix(after)) => (0..before.rows()).for_each(|row| {
            let mut compare = |col, old, new: f64| {
                if !select::same(old, new) {
                    cell(row, col, new.into());
                }
            };
            match (&**before, &**after) {
                (Matrix::Sparse(before), Matrix::Sparse(after)) => {
                    cellwise::merge(before.row(row), after.row(row), compare)
                }
                _ => (0..before.cols()).for_each(|col| compare(col, before.get(row, col), after.get(row, col))),
            }
        }),
        (Value::Frame(old), Value::Frame(new)) => {
            for (row, col) in (0..old.rows())
                .flat_map(|row| (0..old.cols()).map(move |col| (row, col)))
                .filter(|&(row, col)| old.get(row, col) != new.get(row, col))
            {
                cell(
                    row,
                    col,
                    crate::data::Frame::new(1, vec![new.columns()[col].with_cells(vec![new.get(row, col)])]).into(),
                );
            }
        }
        (Value::List(old), Value::List(new)) => {
            let differs = |&at: &usize| {
                !old.items()[at].is_same_object(&new.items()[at])
                    && (new.items()[at].scalar().is_err() || old.items()[at].scalar() != new.items()[at].scalar())
            };
            (0..old.items().len()).filter(differs).for_each(|at| cell(at, 0, new.slice(at..at + 1).into()));
        }
        _ => changes.push(Change { slot, region: None, value: after.clone() }),
    }
}
