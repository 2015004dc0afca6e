//! The way from text to an optimized program: resolve, check, optimize.

use crate::Options;
use crate::analysis::check::check;
use crate::analysis::effects::FunctionEffects;
use crate::analysis::inputs::Inputs;
use crate::host::Host;
use crate::ir::{Declared, MAIN, Port, Program, VarId};
use crate::ops::Info;
use crate::optimize::{self, Record};
use crate::resolve::{self, Callee, Sources, Supplied};
use crate::syntax::{Problem, Span};

/// Beyond a few, errors are mostly echoes of the first.
const MAX_PROBLEMS: usize = 50;

/// Lives as long as the run, since `eval` compiles more.
pub struct Compiler<'h> {
    pub host: &'h dyn Host,
    pub options: &'h Options,
    pub sources: Sources<'h>,
}

pub struct Optimized {
    pub program: Program,
    pub effects: FunctionEffects,
    pub record: Record,
}

impl<'h> Compiler<'h> {
    pub fn new(name: &str, text: &str, options: &'h Options, host: &'h dyn Host) -> Compiler<'h> {
        Compiler { host, options, sources: Sources::new(name, text, host) }
    }

    pub fn start(&self) -> Span {
        Span::new(self.sources.main().id, 0, 0)
    }

    /// The program, unless there are errors among the problems.
    pub fn main_program(&self) -> (Option<Optimized>, Vec<Problem>) {
        let (mut checked, problems) = self.checked(resolve::main_program(&self.sources, &self.options.bindings), true);
        // After the checks, to which a variable that is kept would seem to be used.
        if let Some((program, _)) = checked.as_mut().filter(|_| self.options.keep_variables) {
            let main = &mut program.functions[MAIN];
            let named =
                (0..main.variables.len()).map(VarId::new).filter(|&variable| !main.variables[variable].temporary);
            main.results = named.map(|variable| Port::new(variable, Declared::ANY, main.span, Info::Any)).collect();
        }
        (
            checked
                .map(|(program, inputs)| optimize::optimize(program, self, &inputs, !self.options.skip_explanations)),
            problems,
        )
    }

    /// The program before any optimization, with its sizes.
    pub fn resolved(&self) -> Option<Program> {
        self.checked(resolve::main_program(&self.sources, &self.options.bindings), true).0.map(|checked| checked.0)
    }

    /// A program whose main function calls `callee`, for `eval`. It is not optimized yet.
    pub fn checked_entry(&self, callee: Callee<'_>, supplied: &Supplied) -> Result<Program, Problem> {
        // By now the run may have written files, so their sizes are not looked up.
        let (checked, problems) =
            self.checked(resolve::entry_program(&self.sources, &self.options.bindings, callee, supplied), false);
        checked
            .map(|checked| checked.0)
            .ok_or_else(|| problems.into_iter().find(Problem::is_error).expect("or there would be a program"))
    }

    pub fn entry_program(&self, callee: Callee<'_>, supplied: &Supplied) -> Result<Optimized, Problem> {
        Ok(optimize::optimize(self.checked_entry(callee, supplied)?, self, &Inputs::unknown(self.host), false))
    }

    fn checked(
        &self,
        (mut program, mut problems): (Program, Vec<Problem>),
        trust_files: bool,
    ) -> (Option<(Program, Inputs<'h>)>, Vec<Problem>) {
        let mut inputs = None;
        if !problems.iter().any(Problem::is_error) {
            let (described, found) = check(&mut program, self.host, trust_files, &|span| self.sources.in_library(span));
            problems.extend(found);
            inputs = Some(described).filter(|_| !problems.iter().any(Problem::is_error));
        }
        crate::sorting::sort_by_key(&mut problems, |problem| {
            (!problem.is_error(), self.sources.in_library(problem.span), problem.span)
        });
        problems.dedup();
        problems.truncate(MAX_PROBLEMS);
        (inputs.map(|inputs| (program, inputs)), problems)
    }
}
