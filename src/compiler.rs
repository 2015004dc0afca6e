//! The way from text to an optimized program: resolve, check, optimize.

use crate::Options;
use crate::analysis::check::check;
use crate::host::Host;
use crate::ir::Program;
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

#[derive(Clone)]
pub struct Optimized {
    pub program: Program,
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
        self.finish(resolve::main_program(&self.sources, &self.options.bindings), true)
    }

    pub fn entry_program(&self, callee: Callee<'_>, supplied: &Supplied) -> Result<Optimized, Problem> {
        // By now the run may have written files, so their sizes are not looked up.
        let (program, problems) =
            self.finish(resolve::entry_program(&self.sources, &self.options.bindings, callee, supplied), false);
        program.ok_or_else(|| problems.into_iter().find(Problem::is_error).expect("or there would be a program"))
    }

    fn finish(
        &self,
        (mut program, mut problems): (Program, Vec<Problem>),
        trust_files: bool,
    ) -> (Option<Optimized>, Vec<Problem>) {
        let mut optimized = None;
        if !problems.iter().any(Problem::is_error) {
            let (inputs, found) = check(&mut program, self.host, trust_files, &|span| self.sources.in_library(span));
            problems.extend(found);
            if !problems.iter().any(Problem::is_error) {
                let record = optimize::optimize(&mut program, self, &inputs);
                optimized = Some(Optimized { program, record });
            }
        }
        problems.sort_by_key(|problem| (!problem.is_error(), self.sources.in_library(problem.span), problem.span));
        problems.dedup();
        problems.truncate(MAX_PROBLEMS);
        (optimized, problems)
    }
}
