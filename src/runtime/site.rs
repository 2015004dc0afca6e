//! The `Context` of one operator as it runs.

use super::machine::Machine;
use super::output::Output;
use crate::data::Fault;
use crate::formats::{Files, Remarks, Written};
use crate::ir::Origin;
use crate::ops::Context;
use crate::syntax::Problem;
use std::cell::OnceCell;

pub struct Site<'a, 'r> {
    pub machine: &'a Machine<'r>,
    pub origin: &'a Origin,
    /// The first output that could not be delivered.
    pub failure: OnceCell<Problem>,
}

impl Site<'_, '_> {
    fn emit(&self, output: Output) {
        if self.failure.get().is_none()
            && let Err(problem) = self.machine.sink().emit(output)
        {
            self.failure.get_or_init(|| problem);
        }
    }
}

impl Context for Site<'_, '_> {
    /// A read waits until earlier writes have reached the host, so the host alone knows what a path holds.
    fn files(&self) -> &dyn Files {
        &self.machine.run.compiler.host
    }

    fn write(&self, written: Written) {
        self.emit(Output::Files { written, place: self.machine.problem(self.origin, Fault::new("")) });
    }

    fn print(&self, text: String) {
        self.emit(Output::Text(text));
    }

    fn warn(&self, warning: Fault) {
        let remark = self.machine.problem(self.origin, warning).into_warning();
        self.emit(Output::Remark { remark, subject: String::new() });
    }

    fn remark_on(&self, path: &str, Remarks { notes, warnings }: Remarks) {
        let placed = |fault: Fault| self.machine.problem(self.origin, fault.within(path));
        let notes = notes.into_iter().map(|note| placed(note).into_note());
        let warnings = warnings.into_iter().map(|warning| placed(warning).into_warning());
        for remark in notes.chain(warnings) {
            self.emit(Output::Remark { remark, subject: path.to_string() });
        }
    }

    fn now(&self) -> u64 {
        self.machine.run.compiler.host.now()
    }

    /// From the run's seed, the place in the source with the calls that led to it, and the loop counts.
    fn fresh_seed(&self) -> i64 {
        let sources = &self.machine.run.compiler.sources;
        let places = self.origin.chain().chain(self.machine.callers()).flat_map(|span| {
            // A file's number depends on when `eval` loaded it, and an offset on comments and `task` lines.
            let script = sources.get(span.file);
            let calls_before = script.tree.call_starts.partition_point(|&start| start < span.start);
            // The main script is the same one however its path was typed.
            let name = if script.id == sources.main().id { "main.dml" } else { &script.file.name };
            [u64::from(crate::data::text::java_hash(name) as u32), calls_before as u64]
        });
        let counts = self.machine.loops.iter().map(|state| state.started);
        (places.chain(counts).fold(mix(self.machine.run.seed), |hash, word| mix(hash ^ word)) >> 1) as i64
    }
}

/// The finalizer of SplitMix64.
fn mix(word: u64) -> u64 {
    let word = word.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let word = (word ^ word >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let word = (word ^ word >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    word ^ word >> 31
}
