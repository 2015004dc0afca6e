//! The `Context` of one operator as it runs.

use super::machine::Machine;
use super::output::Output;
use crate::data::Fault;
use crate::formats::Files;
use crate::host::Bytes;
use crate::ir::Origin;
use crate::ops::Context;
use crate::syntax::Problem;
use std::cell::OnceCell;
use std::io;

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

impl Files for Site<'_, '_> {
    fn read(&self, path: &str) -> io::Result<Bytes> {
        self.machine.sink().pending_file(path).map_or_else(|| self.machine.run.compiler.host.read(path), Ok)
    }

    fn list(&self, path: &str) -> Option<Vec<String>> {
        self.machine.run.compiler.host.list(path)
    }
}

impl Context for Site<'_, '_> {
    fn files(&self) -> &dyn Files {
        self
    }

    fn write(&self, path: String, bytes: Vec<u8>) {
        self.emit(Output::File { path, bytes: bytes.into(), place: self.machine.problem(self.origin, Fault::new("")) });
    }

    fn print(&self, text: String) {
        self.emit(Output::Text(text));
    }

    fn warn(&self, warning: Fault) {
        self.emit(Output::Warning(self.machine.problem(self.origin, warning).into_warning()));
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
