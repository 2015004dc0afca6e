//! One worker of a parfor: a machine of its own, which runs batch after batch.

use super::changes::{PatchLog, differences};
use super::ledger::BatchSink;
use super::sums::SumTree;
use super::{Shared, WorkerState};
use crate::data::kernels::arithmetic::BinaryOp;
use crate::data::kernels::cellwise;
use crate::data::{Matrix, Result, Sparse, Value};
use crate::ir::{Merge, Parallel};
use crate::ops;
use crate::runtime::Halt;
use crate::runtime::code::Slot;
use crate::runtime::machine::{CodeRef, Frame, LoopState, Machine, Resumable};
use crate::runtime::output::Sink;
use crate::runtime::timeline::{Activity, this_worker};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

pub(super) fn work(shared: &Shared<'_, '_>) {
    let (sink, mut worker) = (BatchSink::new(&shared.ledger), None);
    let (host, timeline) = (shared.parent.run.compiler.host, &shared.parent.run.recorder.timeline);
    while let Some(batch) = shared.schedule.take() {
        sink.begin(&batch);
        let worker = worker.get_or_insert_with(|| Worker::new(shared, &sink));
        let started = (!timeline.is_full()).then(|| host.now());
        let halt = if sink.is_abandoned() { Some(Halt::Cancelled) } else { worker.run(batch.clone()).err() };
        if let Some(started) = started {
            timeline.record(
                Activity::Iterations(batch.clone()),
                this_worker(),
                started..host.now(),
                shared.frame.origin().span,
            );
        }
        let stops = halt.is_some();
        sink.finish(batch, std::mem::take(&mut worker.machine.worker.patches.changes), halt);
        if stops {
            return;
        }
    }
}

struct Worker<'w> {
    shared: &'w Shared<'w, 'w>,
    machine: Machine<'w>,
    /// For each result, what it is when an iteration starts, and this batch's sums.
    results: Vec<(Value, SumTree)>,
    /// Whether nothing has to be collected or put back between iterations.
    is_unbroken: bool,
}

impl<'w> Worker<'w> {
    fn new(shared: &'w Shared<'w, 'w>, sink: &'w dyn Sink) -> Worker<'w> {
        shared.busy_workers.fetch_add(1, Relaxed);
        let (parent, parfor, mut machine) = (shared.parent, shared.parfor, Machine::new(shared.parent.run, sink));
        machine.slots.resize(parfor.body.slot_count, Value::Unset);
        parfor.inherited.iter().for_each(|&slot| machine.slots[slot as usize] = shared.on_entry(slot as usize).clone());
        machine.loops = parent
            .loops
            .iter()
            .copied()
            .chain([LoopState { started: 0, iterations: Some(shared.iterations) }])
            .collect();
        machine.outer_callers = shared.callers.clone();
        machine.worker = WorkerState {
            spans: [&parent.worker.spans[..], &[shared.frame.origin().span]].concat(),
            threads: Some(shared.threads_each),
            unbroken_batch: None,
            patches: PatchLog { in_place: shared.in_place.clone(), ..PatchLog::default() },
            by_columns: shared.by_columns.clone(),
        };
        let mut results = Vec::new();
        for &(variable, merge) in &parfor.options.results {
            let start = match (merge, shared.on_entry(variable.index())) {
                (Merge::Sum { read: false }, Value::Matrix(total))
                    if let Ok(zeros) = Sparse::empty(total.rows(), total.cols()) =>
                {
                    Matrix::Sparse(zeros).into()
                }
                (_, value) => value.clone(),
            };
            if let (Merge::Patches { read }, None) = (merge, machine.worker.patches.cells_of(variable.index() as Slot))
            {
                machine.worker.patches.patched.push((variable.index() as Slot, read));
            }
            machine.slots[variable.index()] = start.clone();
            results.push((start, SumTree::default()));
        }
        let starts_afresh = parfor.private.iter().any(|slot| parfor.inherited.contains(slot));
        let is_unbroken =
            !starts_afresh && parfor.options.results.iter().all(|result| stays(result.1, &parfor.options));
        Worker { shared, machine, results, is_unbroken }
    }

    fn run(&mut self, batch: std::ops::Range<u64>) -> Result<(), Halt> {
        let (shared, parfor) = (self.shared, self.shared.parfor);
        let (Frame { unit, function, .. }, depth) = (shared.frame, self.machine.loops.len());
        self.machine.worker.unbroken_batch = self.is_unbroken.then_some((parfor.counter, batch.end));
        let mut iteration = batch.start;
        while iteration < batch.end {
            let logged = self.machine.worker.patches.changes.len();
            self.machine.loops[depth - 1].started = iteration + 1;
            self.machine.slots[parfor.counter as usize] = Value::Scalar(shared.iterations.value(iteration));
            self.machine.execute(Resumable {
                unit,
                function,
                code: CodeRef::Lasting(&parfor.body),
                position: 0,
                base: 0,
            })?;
            self.end_iteration(iteration, logged).map_err(|fault| self.machine.fail(&shared.frame, fault))?;
            self.machine.poll()?;
            iteration = self.machine.loops[depth - 1].started;
        }
        let mut sums = self.results.iter().zip(&shared.sums);
        sums.try_for_each(|((_, own), all)| own.drain_into(all))
            .map_err(|fault| self.machine.fail(&shared.frame, fault))
    }

    /// Collects what the iteration did, and puts back the state on entry. `logged` changes came before it.
    fn end_iteration(&mut self, iteration: u64, logged: usize) -> Result<()> {
        let (parfor, Machine { slots, worker: WorkerState { patches, .. }, .. }) =
            (self.shared.parfor, &mut self.machine);
        parfor.private.iter().for_each(|&slot| slots[slot as usize] = self.shared.on_entry(slot as usize).clone());
        for (&(variable, merge), (start, sums)) in parfor.options.results.iter().zip(&self.results) {
            let (slot, value) = (variable.index() as Slot, &mut slots[variable.index()]);
            match merge {
                _ if stays(merge, &parfor.options) => {}
                Merge::Patches { .. } => {
                    let mut regions = patches.changes[logged..]
                        .iter()
                        .filter(|change| change.slot == slot)
                        .flat_map(|change| &change.region);
                    regions.try_for_each(|region| ops::assign(value, region, &ops::slice(start, region)?))?;
                }
                Merge::Sum { .. } => {
                    sums.add_iteration(iteration, added(start, std::mem::replace(value, start.clone()))?)?
                }
                Merge::Compare => {
                    differences(slot, start, &std::mem::replace(value, start.clone()), &mut patches.changes)
                }
            }
        }
        Ok(())
    }
}

/// Where it is proved that no other iteration looks at the cells that one has written, they can stay as they are.
fn stays(merge: Merge, options: &Parallel) -> bool {
    matches!(merge, Merge::Patches { read } if !read || options.checked)
}

/// What an iteration added to `start`.
fn added(start: &Value, end: Value) -> Result<Option<Arc<Matrix>>> {
    match (start, end) {
        (Value::Matrix(start), Value::Matrix(end)) if start.stored().is_empty() => {
            Ok((!Arc::ptr_eq(start, &end)).then_some(end))
        }
        (Value::Matrix(start), Value::Matrix(end)) => {
            Ok(Some(Arc::new(cellwise::binary(BinaryOp::Subtract, end, start.clone())?)))
        }
        _ => Ok(None),
    }
}
