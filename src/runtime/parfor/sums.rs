//! Adds up the iterations' `+=` terms in a binary tree over the iteration numbers, so that rounding
//! does not depend on which worker ran what.

use crate::data::kernels::arithmetic::BinaryOp;
use crate::data::kernels::cellwise;
use crate::data::{Matrix, Result};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

/// The sum of `2^level` iterations from `start` on. `None` if they added nothing.
pub struct Partial {
    start: u64,
    level: u32,
    sum: Option<Arc<Matrix>>,
}

/// Subtrees that wait for their siblings, by their start.
#[derive(Default)]
pub struct SumTree(Mutex<BTreeMap<u64, Partial>>);

fn add(left: Option<Arc<Matrix>>, right: Option<Arc<Matrix>>) -> Result<Option<Arc<Matrix>>> {
    match (left, right) {
        (Some(left), Some(right)) => {
            crate::data::ensure!(left.dims() == right.dims(), "`+=` changes the size of its matrix in this parfor");
            Ok(Some(Arc::new(cellwise::binary(BinaryOp::Add, left, right)?)))
        }
        (left, right) => Ok(left.or(right)),
    }
}

impl SumTree {
    pub fn add_iteration(&self, iteration: u64, sum: Option<Arc<Matrix>>) -> Result<()> {
        self.insert(Partial { start: iteration, level: 0, sum })
    }

    fn insert(&self, mut partial: Partial) -> Result<()> {
        loop {
            let sibling_start = partial.start ^ 1 << partial.level;
            let mut waiting = self.0.lock().unwrap();
            if waiting.get(&sibling_start).is_none_or(|sibling| sibling.level != partial.level) {
                waiting.insert(partial.start, partial);
                return Ok(());
            }
            let sibling = waiting.remove(&sibling_start).expect("just seen");
            drop(waiting);
            let (left, right) = if sibling.start < partial.start { (sibling, partial) } else { (partial, sibling) };
            partial = Partial { start: left.start, level: left.level + 1, sum: add(left.sum, right.sum)? };
        }
    }

    /// Hands a worker's own subtrees to the shared tree.
    pub fn drain_into(&self, shared: &SumTree) -> Result<()> {
        std::mem::take(&mut *self.0.lock().unwrap()).into_values().try_for_each(|partial| shared.insert(partial))
    }

    pub fn added_to(self, start: Arc<Matrix>) -> Result<Arc<Matrix>> {
        let total =
            self.0.into_inner().unwrap().into_values().try_rfold(None, |later, partial| add(partial.sum, later))?;
        Ok(add(Some(start), total)?.expect("one side was given"))
    }
}
