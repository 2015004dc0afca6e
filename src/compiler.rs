//! The way from text to a checked program, which is where the optimizer starts.

use crate::Options;
use crate::analysis::check::check;
use crate::analysis::inputs::Inputs;
use crate::data::memory;
use crate::host::Host;
use crate::ir::Program;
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

impl<'h> Compiler<'h> {
    pub fn new(name: &str, text: &str, options: &'h Options, host: &'h dyn Host) -> Compiler<'h> {
        Compiler { host, options, sources: Sources::new(name, text, host) }
    }

    pub fn start(&self) -> Span {
        Span::new(self.sources.main().id, 0, 0)
    }

    /// The main program with its sizes, unless there are errors among the problems.
    pub fn checked_main(&self) -> (Option<(Program, Inputs<'h>)>, Vec<Problem>) {
        self.checked(resolve::main_program(&self.sources, &self.options.bindings), true)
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

/// No input should cause a panic. If one does, the embedding program still gets an answer.
pub fn guarded<T>(compiler: &Compiler<'_>, task: impl FnOnce() -> T) -> Result<T, Problem> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(task)).map_err(|panic| {
        if let Some(&memory::Exhausted(size)) = panic.downcast_ref() {
            return Problem::error(compiler.start(), memory::exhausted(size).to_string());
        }
        let cause = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied())
            .unwrap_or("no message");
        Problem::error(compiler.start(), format!("internal error: {cause}"))
            .hint("this is a fault in Hopscotch, not in the script")
    })
}
