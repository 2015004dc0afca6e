//! The two ways into the optimizer: a whole script, and a function that `eval` names.

use super::Record;
use super::driver::optimize;
use crate::analysis::effects::FunctionEffects;
use crate::analysis::inputs::Inputs;
use crate::compiler::Compiler;
use crate::ir::{Declared, MAIN, Port, Program, VarId};
use crate::ops::Info;
use crate::resolve::{Callee, Supplied};
use crate::syntax::Problem;

pub struct Optimized {
    /// Empty unless the options ask for an outline.
    pub known: super::KnownValues,
    pub program: Program,
    pub effects: FunctionEffects,
    pub record: Record,
}

/// The program, unless there are errors among the problems.
pub(crate) fn main_program(compiler: &Compiler<'_>) -> (Option<Optimized>, Vec<Problem>) {
    let (mut checked, problems) = compiler.checked_main();
    // After the checks, to which a variable that is kept would seem to be used.
    if let Some((program, _)) = checked.as_mut().filter(|_| compiler.options.keep_variables) {
        let main = &mut program.functions[MAIN];
        let named = (0..main.variables.len()).map(VarId::new).filter(|&variable| !main.variables[variable].temporary);
        main.results = named.map(|variable| Port::new(variable, Declared::ANY, main.span, Info::Any)).collect();
    }
    (
        checked.map(|(program, inputs)| optimize(program, compiler, &inputs, !compiler.options.skip_explanations)),
        problems,
    )
}

pub(crate) fn entry_program(
    compiler: &Compiler<'_>,
    callee: Callee<'_>,
    supplied: &Supplied,
) -> Result<Optimized, Problem> {
    Ok(optimize(compiler.checked_entry(callee, supplied)?, compiler, &Inputs::unknown(compiler.host), false))
}
