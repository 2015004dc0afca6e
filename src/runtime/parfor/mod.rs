//! Runs a parfor's iterations on the thread pool.
//!
//! Workers take ranges of iterations from a `Schedule`. Each iteration starts from the state on
//! entry, and reports what it changed. A `Ledger` puts output, changes and the first error back in
//! iteration order, so the outcome does not depend on the number of workers.

mod changes;
mod ledger;
mod schedule;
mod sums;
mod worker;

pub use changes::PatchLog;

use super::Halt;
use super::code::Parfor;
use super::machine::{Frame, Machine};
use crate::data::{Value, fault};
use crate::ir::Iterations;
use crate::syntax::Span;
use ledger::Ledger;
use schedule::Schedule;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use sums::SumTree;

/// Each level takes some of the host's stack.
const MAX_DEPTH: usize = 100;

/// What the workers of one parfor share.
struct Shared<'a, 'r> {
    parent: &'a Machine<'r>,
    frame: Frame<'r, 'a>,
    parfor: &'a Parfor,
    iterations: Iterations,
    callers: Vec<Span>,
    schedule: Schedule,
    ledger: Ledger<'r>,
    /// One for each result; only those merged by a sum use theirs.
    sums: Vec<SumTree>,
    busy_workers: AtomicUsize,
}

impl Shared<'_, '_> {
    fn on_entry(&self, slot: usize) -> &Value {
        &self.parent.slots[self.frame.base + slot]
    }
}

impl<'r> Machine<'r> {
    #[inline(never)]
    pub fn parfor(&mut self, frame: &Frame<'r, '_>, parfor: &Parfor) -> Result<(), Halt> {
        let iterations = self.iterations(frame, &parfor.range)?;
        let [most_workers, task_size] = parfor.sizes.map(|size| self.fetch(frame, size).optional(Value::size));
        let (most_workers, task_size) =
            most_workers.and_then(|most| Ok((most, task_size?))).map_err(|fault| self.fail(frame, fault))?;
        if self.parfor_depth >= MAX_DEPTH {
            return Err(self.fail(
                frame,
                fault!("parfor loops are nested more than {MAX_DEPTH} deep")
                    .hint("use `for` in a function that recurses this far"),
            ));
        }
        let allowed =
            if parfor.options.shares_files { 1 } else { most_workers.filter(|&most| most > 0).unwrap_or(usize::MAX) };
        let workers = (rayon::current_num_threads().min(allowed) as u64).min(iterations.count) as usize;
        let shared = Shared {
            parent: self,
            frame: *frame,
            parfor,
            iterations,
            callers: self.callers().collect(),
            schedule: Schedule::new(iterations.count, workers, parfor.options.partitioner, task_size),
            ledger: Ledger::new(self.sink),
            sums: parfor.options.results.iter().map(|_| SumTree::default()).collect(),
            busy_workers: AtomicUsize::new(0),
        };
        // Exactly this many jobs, whoever steals them. This thread is one, so none waits for a free thread.
        rayon::in_place_scope(|scope| {
            (1..workers).for_each(|_| scope.spawn(|_| worker::work(&shared)));
            worker::work(&shared);
        });
        let Shared { ledger, sums, busy_workers, .. } = shared;
        self.run.recorder.parfor(frame.origin(), iterations.count, busy_workers.load(Relaxed));
        let changes = ledger.close()?;
        self.merge(frame, &parfor.options.results, changes, sums).map_err(|fault| self.fail(frame, fault))
    }
}
