//! Runs a parfor's iterations on the thread pool.
//!
//! `strategy` decides how. Workers take batches of iterations from a `Schedule`. Each iteration starts
//! from the state on entry, and writes its own cells in place or reports what it changed. A `Ledger` puts
//! output, changes and the first error back in iteration order, so the outcome does not depend on the workers.

mod changes;
mod columns;
mod in_place;
mod ledger;
mod model;
mod schedule;
mod shared_cells;
mod strategy;
mod sums;
mod worker;

pub use model::Model;
pub use strategy::Choice;

use super::Halt;
use super::code::{Parfor, Slot};
use super::machine::{Frame, Machine};
use crate::data::{CellType, Matrix, Result, Value, fault};
use crate::ir::Iterations;
use crate::syntax::Span;
use changes::PatchLog;
use in_place::SharedResult;
use ledger::Ledger;
use schedule::Schedule;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use strategy::Strategy;
use sums::SumTree;

/// Each level takes some of the host's stack.
const MAX_DEPTH: usize = 100;

/// What a machine has from the parfors around it.
#[derive(Default)]
pub struct WorkerState {
    /// Those loops, outermost first.
    spans: Vec<Span>,
    /// Its share of the threads, if it does not have all.
    pub threads: Option<usize>,
    /// The counter and the batch's end, if nothing has to be done between iterations.
    pub unbroken_batch: Option<(Slot, u64)>,
    patches: PatchLog,
    /// Inputs, each with its transpose.
    by_columns: Vec<(Value, Arc<Matrix>)>,
}

/// What the workers of one parfor share.
struct Shared<'a, 'r> {
    parent: &'a Machine<'r>,
    frame: Frame<'r, 'a>,
    parfor: &'a Parfor,
    iterations: Iterations,
    callers: Arc<[Span]>,
    threads_each: usize,
    in_place: Vec<(Slot, Arc<SharedResult>)>,
    by_columns: Vec<(Value, Arc<Matrix>)>,
    schedule: Schedule,
    ledger: Ledger<'a>,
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
        let (iterations, host) = (self.iterations(frame, &parfor.range)?, self.run.compiler.host);
        self.widen_frames(frame, parfor).map_err(|fault| self.fail(frame, fault))?;
        let strategy = self.strategy(frame, parfor, iterations.count).map_err(|fault| self.fail(frame, fault))?;
        let own_cells = self.share_cells(frame, &strategy.in_place).map_err(|fault| self.fail(frame, fault))?;
        let Strategy { workers, threads_each, batches, .. } = strategy;
        let by_columns = self.lay_out(frame, &strategy.by_columns).map_err(|fault| self.fail(frame, fault))?;
        let (started, inherited) = (host.now(), self.inherited_cells(parfor).cloned());
        let shared = Shared {
            parent: self,
            frame: *frame,
            parfor,
            iterations,
            callers: self.callers().collect(),
            threads_each,
            in_place: inherited.chain(own_cells.iter().cloned()).collect(),
            by_columns,
            schedule: Schedule::new(iterations.count, workers, batches),
            ledger: Ledger::new(self.sink()),
            sums: parfor.options.results.iter().map(|_| SumTree::default()).collect(),
            busy_workers: AtomicUsize::new(0),
        };
        match workers {
            ..=1 => worker::work(&shared),
            // Exactly this many jobs, whoever steals them. This thread is one, so none waits for a free thread.
            _ => rayon::in_place_scope(|scope| {
                (1..workers).for_each(|_| scope.spawn(|_| worker::work(&shared)));
                worker::work(&shared);
            }),
        }
        let Shared { ledger, sums, busy_workers, in_place, .. } = shared;
        parfor.profile.count(iterations.count, busy_workers.load(Relaxed));
        if strategy.was_thought_tiny {
            parfor.model.check_against(host.now().saturating_sub(started));
        }
        let changes = ledger.close()?;
        drop(in_place);
        let results = self
            .restore_cells(frame, own_cells)
            .and_then(|()| self.merge(frame, &parfor.options.results, changes, sums));
        results.map_err(|fault| self.fail(frame, fault))
    }

    /// A column that widened during the loop would show an iteration which others had run before it.
    fn widen_frames(&mut self, frame: &Frame<'r, '_>, parfor: &Parfor) -> Result<()> {
        for (variable, _) in &parfor.options.results {
            if let Value::Frame(table) = &mut self.slots[frame.base + variable.index()] {
                *table = Arc::new(table.map_columns(|_, column| column.widened_to(CellType::Float64))?);
            }
        }
        Ok(())
    }

    fn check_parfor_depth(&self) -> Result<()> {
        let too_deep = || {
            fault!("parfor loops are nested more than {MAX_DEPTH} deep")
                .hint("use `for` in a function that recurses this far")
        };
        if self.worker.spans.len() < MAX_DEPTH { Ok(()) } else { Err(too_deep()) }
    }
}
