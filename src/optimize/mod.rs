//! The passes and their driver. No pass changes an answer, and each can be turned off by name.

mod constants;
mod dead_code;
mod record;
mod sharing;

pub use record::{Decision, Record};

use crate::analysis::call_graph::CallGraph;
use crate::analysis::effects::FunctionEffects;
use crate::analysis::inputs::Inputs;
use crate::analysis::liveness;
use crate::compiler::Compiler;
use crate::data::{Result, did_you_mean, fault};
use crate::ir::{Function, Program};
use record::Log;

pub struct Pass {
    pub name: &'static str,
    pub doc: &'static str,
    /// Says whether it changed anything.
    run: fn(&mut Function, &FunctionEffects, &mut Log<'_>) -> bool,
}

pub const PASSES: &[Pass] = &[constants::PASS, sharing::PASS, dead_code::PASS];

/// The passes that are turned off.
#[derive(Clone, Debug, Default)]
pub struct Disabled(Vec<&'static str>);

impl Disabled {
    /// From the names of passes, or `all`.
    pub fn parse<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<Disabled> {
        let (mut disabled, known) = (Vec::new(), PASSES.iter().map(|pass| pass.name));
        for name in names.into_iter().map(str::trim).filter(|name| !name.is_empty()) {
            let before = disabled.len();
            disabled.extend(known.clone().filter(|known| *known == name || name == "all"));
            if disabled.len() == before {
                let all = || format!("the passes are {}", known.clone().collect::<Vec<_>>().join(", "));
                return Err(
                    fault!("there is no pass `{name}`").hint(did_you_mean(name, known.clone()).unwrap_or_else(all))
                );
            }
        }
        Ok(Disabled(disabled))
    }

    pub fn extend(&mut self, more: Disabled) {
        self.0.extend(more.0);
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains(&name)
    }
}

/// Leaves sizes and liveness up to date.
pub(crate) fn optimize(program: &mut Program, compiler: &Compiler<'_>, _inputs: &Inputs<'_>) -> Record {
    let (mut record, effects) = (Record::default(), FunctionEffects::new(program, &CallGraph::new(program)));
    for pass in PASSES.iter().filter(|pass| !compiler.options.disabled.contains(pass.name)) {
        for function in &mut program.functions {
            (pass.run)(function, &effects, &mut record.log(pass.name, function));
        }
        debug_assert_eq!(crate::ir::verify(program), Ok(()), "after {}", pass.name);
    }
    program.functions.iter_mut().for_each(liveness::annotate);
    record
}
