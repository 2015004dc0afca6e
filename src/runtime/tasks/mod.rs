//! Runs tasks beside their parents.
//!
//! A task that leaves its parent gets a machine of its own, a strand, and the parent gets promises
//! in place of the task's results. A task that stays runs in place, as plain code. Which of the two
//! happens never shows in an answer. `scheduler` shares the threads out, and `segment` orders the output.

mod scheduler;
mod segment;

pub use scheduler::run;

use super::code::{Operand, Slot, Task};
use super::machine::{Frame, Machine};
use crate::data::{Promise, Value};
use crate::ir::Turn;
use crate::syntax::Span;
use scheduler::Load;
use segment::Segment;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A strand copies its callers, for traces and seeds.
const MAX_CALL_DEPTH: usize = 1000;
/// Handing a task to another thread takes a good part of this.
const TINY_NANOS: u64 = 15_000;
/// A task is judged by this many runs, and a tiny one is then tried again once in so many.
const TRIAL_RUNS: u64 = 16;
const RETRIAL_INTERVAL: u32 = 256;

/// What a parked machine needs before it can go on.
pub enum Wait {
    Thread,
    Value(Promise),
    Turn(Turn),
}

pub struct Strand<'r> {
    pub segment: Arc<Segment<'r>>,
    load: Arc<Load>,
    /// `None` for the main program.
    name: Option<Arc<str>>,
    span: Span,
    durations: Option<Durations>,
    outputs: Vec<(Slot, Promise)>,
    /// How many tasks enclose the running code, and how many of those are running in place.
    nesting: u32,
    in_place: u32,
    tiny_tasks: u32,
    /// The polls left until its thread is offered to an earlier strand.
    slice: u32,
}

impl<'r> Strand<'r> {
    fn new(segment: Arc<Segment<'r>>, load: Arc<Load>, span: Span) -> Strand<'r> {
        let (name, durations, outputs, nesting, in_place, tiny_tasks, slice) = Default::default();
        Strand { segment, load, name, span, durations, outputs, nesting, in_place, tiny_tasks, slice }
    }
}

/// A new strand, which starts at `position` in its parent's code.
pub struct Spawn<'r> {
    machine: Machine<'r>,
    position: usize,
    writes_files: bool,
}

/// How long a leaf task has lately taken: a moving average, and the number of runs.
#[derive(Clone, Default)]
pub struct Durations(Arc<[AtomicU64; 2]>);

impl Durations {
    fn record(&self, nanos: u64) {
        let [average, runs] = &*self.0;
        let weight = runs.fetch_add(1, Relaxed).min(TRIAL_RUNS);
        average.store((average.load(Relaxed) * weight + nanos) / (weight + 1), Relaxed);
    }

    /// Zero means a clock too coarse to tell.
    fn are_tiny(&self) -> bool {
        let [average, runs] = &*self.0;
        runs.load(Relaxed) >= TRIAL_RUNS && (1..TINY_NANOS).contains(&average.load(Relaxed))
    }
}

/// Replaces a promise that has been kept by its value. Gives the promise that is still open, if any.
#[inline]
pub fn settle(value: &mut Value) -> Option<&Promise> {
    while let Value::Pending(promise) = value {
        // The last holder takes the value, so that it can be updated in place.
        let Some(kept) = Arc::get_mut(promise).and_then(|only| only.take()).or_else(|| promise.get().cloned()) else {
            break;
        };
        *value = kept;
    }
    if let Value::Pending(promise) = value { Some(promise) } else { None }
}

impl Strand<'_> {
    pub fn uses_up_its_slice(&mut self) -> bool {
        self.slice = self.slice.saturating_sub(1);
        self.slice == 0
    }

    fn is_worth_spawning(&mut self, task: &Task, would_stall: bool) -> bool {
        let load = &self.load;
        if task.is_leaf {
            let is_tiny = !would_stall && task.durations.are_tiny();
            self.tiny_tasks = self.tiny_tasks.wrapping_add(is_tiny.into());
            return load.has_room_for_a_leaf() && (!is_tiny || self.tiny_tasks.is_multiple_of(RETRIAL_INTERVAL));
        }
        // The top of a recursion makes enough tasks for all threads. Below it, only an idle one justifies more.
        (self.nesting < load.threads.ilog2() + 4 || would_stall || load.has_an_idle_thread()) && load.has_room()
    }
}

impl<'r> Machine<'r> {
    /// `None` where the task is to run in place.
    pub fn begin_task(&mut self, frame: &Frame<'r, '_>, task: &Task) -> Option<Box<Spawn<'r>>> {
        let is_shallow = self.call_depth() < MAX_CALL_DEPTH;
        let (strand, slots) = (self.strand.as_mut()?, &mut self.slots[frame.base..]);
        let would_stall = task.read.iter().any(|&slot| settle(&mut slots[slot as usize]).is_some());
        if is_shallow && strand.is_worth_spawning(task, would_stall) {
            return self.spawn(frame, task);
        }
        (strand.nesting, strand.in_place) = (strand.nesting + 1, strand.in_place + 1);
        None
    }

    #[cold]
    fn spawn(&mut self, frame: &Frame<'r, '_>, task: &Task) -> Option<Box<Spawn<'r>>> {
        let mut machine = Machine::new(self.run, self.outer_sink);
        machine.slots.resize(frame.code.slot_count, Value::Unset);
        for &operand in &task.inherited {
            if let Operand::Shared(slot) | Operand::Take(slot) = operand {
                // So that passing a variable through many tasks builds no chain of promises.
                settle(&mut self.slots[frame.base + slot as usize]);
                machine.slots[slot as usize] = self.fetch(frame, operand);
            }
        }
        let outputs: Vec<(Slot, Promise)> = task.outputs.iter().map(|&slot| (slot, Promise::default())).collect();
        outputs.iter().for_each(|(slot, promise)| self.set(frame, *slot, Value::Pending(promise.clone())));
        (machine.loops, machine.outer_callers) = (self.loops.clone(), self.callers().collect());
        // The task's output follows what its parent has emitted so far, and precedes the rest.
        let parent = self.strand.as_mut()?;
        let segment = std::mem::replace(&mut parent.segment, Segment::new(self.outer_sink));
        machine.strand = Some(Strand {
            name: Some(task.name.clone()),
            durations: task.is_leaf.then(|| task.durations.clone()),
            outputs,
            nesting: parent.nesting + 1,
            ..Strand::new(segment, parent.load.clone(), frame.origin().span)
        });

        Some(Box::new(Spawn { machine, position: frame.position, writes_files: task.writes_files }))
    }

    /// Says whether the task was this machine's whole job.
    pub fn end_task(&mut self) -> bool {
        let Some(strand) = &mut self.strand else { return false };
        if strand.in_place > 0 {
            (strand.nesting, strand.in_place) = (strand.nesting - 1, strand.in_place - 1);
            return false;
        }
        for (slot, promise) in strand.outputs.drain(..) {
            promise.get_or_init(|| std::mem::take(&mut self.slots[slot as usize]));
        }
        true
    }
}
