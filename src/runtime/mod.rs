//! Runs a program: lowers it to instructions over numbered slots, and steps through them.

mod calls;
mod code;
mod direct;
mod layout;
mod lower;
mod machine;
mod output;
mod parfor;
mod profile;
mod recompile;
mod region;
mod site;
mod slots;
mod tasks;
mod timeline;
mod unit;

pub use code::{text as instructions_text, text_of as instructions_of};
pub use parfor::Choice;
pub use profile::{OperatorProfile, ParforProfile, Profile, Recompilation};
pub use timeline::Event;
pub use unit::Unit;

use crate::compiler::Compiler;
use crate::data::Value;
use crate::optimize::Optimized;
use crate::syntax::Problem;
use elsa::sync::FrozenMap;
use machine::Machine;
use output::{HostSink, Listener};
use profile::Recorder;
use std::sync::{Arc, Mutex};

/// Why a run ended early.
#[derive(Debug)]
pub enum Halt {
    Failed(Problem),
    Cancelled,
}

impl From<Problem> for Halt {
    fn from(problem: Problem) -> Halt {
        Halt::Failed(problem)
    }
}

pub struct Finished {
    pub halt: Option<Halt>,
    /// Warnings and notes.
    pub remarks: Vec<Problem>,
    pub profile: Profile,
    pub variables: Vec<(Arc<str>, Value)>,
}

/// What the machines of one run share.
struct Run<'c> {
    compiler: &'c Compiler<'c>,
    seed: u64,
    recorder: Recorder,
    /// The main program's results.
    kept: Mutex<Vec<(Arc<str>, Value)>>,
    /// What `eval` has compiled so far.
    evaluated: FrozenMap<calls::EvalKey, Box<Result<Unit, Problem>>>,
}

/// Call it from inside the thread pool: each call into the pool from outside is slow.
pub fn run(compiler: &Compiler<'_>, program: Arc<Optimized>, listener: Listener<'_>) -> Finished {
    let (host, unit) = (compiler.host, Unit::new(program));
    let seed = compiler.options.seed.unwrap_or_else(|| host.entropy());
    let (run, sink, started) = (
        Run { compiler, seed, recorder: Recorder::default(), kept: Mutex::default(), evaluated: FrozenMap::new() },
        HostSink::new(host, listener),
        host.now(),
    );
    let mut machine = Machine::new(&run, &sink);
    let start = machine.enter_main(&unit);
    let halt = match compiler.sources.have_tasks() && rayon::current_num_threads() > 1 {
        true => tasks::run(machine, start),
        false => { machine }.execute(start).err(),
    };
    Finished {
        halt,
        remarks: sink.into_remarks(),
        variables: std::mem::take(&mut run.kept.lock().unwrap()),
        profile: run.recorder.profile(&compiler.sources, started..host.now()),
    }
}
