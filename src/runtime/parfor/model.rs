//! What one iteration of a parfor costs, for the values that reach the loop.

use crate::analysis::columns::takes_columns;
use crate::analysis::inputs::Inputs;
use crate::analysis::sizes::{self, KnownResults};
use crate::analysis::{effects::Effects, liveness};
use crate::cost::{Estimate, Rates, bytes, estimate_function};
use crate::ir::{Block, Loop, VarId, written_in};
use crate::ops::Info;
use crate::runtime::code::Slot;
use crate::runtime::machine::{Frame, Machine};
use crate::runtime::region::{Region, Signature};
use std::sync::Mutex;

/// A run that was thought tiny and took this long was estimated from scalars that have since changed.
const SURPRISE_NANOS: u64 = 1_000_000;

pub struct Model {
    body: Region,
    counter: VarId,
    pub column_reads: Vec<ColumnReads>,
    latest: Mutex<Option<(Signature, IterationCost)>>,
}

/// An input from which the body takes whole columns.
#[derive(Clone, Copy)]
pub struct ColumnReads {
    pub slot: Slot,
    pub per_iteration: f64,
    /// Nothing else reads its cells, so its rows need not be kept.
    pub are_its_only_use: bool,
}

#[derive(Clone, Copy)]
pub struct IterationCost {
    /// Its bytes are what a worker holds besides the inputs.
    pub own: Estimate,
    pub input_bytes: f64,
    pub emits: bool,
}

fn count_column_reads(blocks: &[Block], weight: f64, found: &mut Vec<(Slot, f64)>) {
    for block in blocks {
        for node in block.dag.nodes.iter().filter(|node| takes_columns(&block.dag, node)) {
            let [source, last_column] = [0, 4].map(|at| &block.dag.nodes[node.inputs[at]]);
            let is_one_column = !last_column.info.is_given();
            let Some(slot) = source.op.read().filter(|_| is_one_column).map(|variable| variable.index() as Slot) else {
                continue;
            };
            match found.iter_mut().find(|known| known.0 == slot) {
                Some(known) => known.1 += weight,
                None => found.push((slot, weight)),
            }
        }
        block.bodies().for_each(|body| {
            count_column_reads(body, if block.is_loop() { weight * crate::cost::ASSUMED_COUNT } else { weight }, found)
        });
    }
}

impl Model {
    pub fn new(body: Region, header: &Loop, mut is_used_by_columns: impl FnMut(Slot) -> bool) -> Model {
        let (mut column_reads, written) = (Vec::new(), written_in(&header.body));
        count_column_reads(&header.body, 1.0, &mut column_reads);
        column_reads.retain(|read| !written.contains(&VarId::new(read.0 as usize)));
        let column_reads = column_reads
            .into_iter()
            .map(|(slot, per_iteration)| ColumnReads {
                slot,
                per_iteration,
                are_its_only_use: is_used_by_columns(slot),
            })
            .collect();
        Model { body, counter: header.variable, column_reads, latest: Mutex::default() }
    }

    /// Estimates again only when sizes have changed, since a loop may be entered very often.
    pub fn cost<'r>(&self, machine: &Machine<'r>, frame: &Frame<'r, '_>) -> IterationCost {
        let slots = &machine.slots[frame.base..];
        let sizes: Signature = self.body.signature(slots, false);
        if let Some((_, cost)) = self.latest.lock().unwrap().as_ref().filter(|latest| latest.0 == sizes) {
            return *cost;
        }
        let mut signature = self.body.signature(slots, true);
        signature
            .iter_mut()
            .zip(&self.body.inputs)
            .filter(|(_, input)| input.0 == self.counter)
            .for_each(|(info, _)| *info = Info::Scalar(None));
        let (within, mut function) =
            (&frame.unit.optimized, self.body.as_function(frame.unit.function(frame.function), &signature));
        sizes::propagate(
            &mut function,
            &mut KnownResults::new(&within.program, &Inputs::unknown(machine.run.compiler.host)),
        );
        liveness::annotate(&mut function);
        let (total, input_bytes) = (
            estimate_function(&function, frame.unit.estimates(), &Rates::FIXED).total,
            signature.iter().map(bytes).sum::<f64>(),
        );
        let emits = within.effects.of_blocks(&function.body).any_of(Effects::PRINTS | Effects::WRITES | Effects::EVAL);
        let cost = IterationCost {
            own: Estimate { bytes: (total.bytes - input_bytes).max(0.0), ..total },
            input_bytes,
            emits,
        };
        *self.latest.lock().unwrap() = Some((sizes, cost));
        cost
    }

    pub fn check_against(&self, nanos: u64) {
        if nanos > SURPRISE_NANOS {
            *self.latest.lock().unwrap() = None;
        }
    }
}
