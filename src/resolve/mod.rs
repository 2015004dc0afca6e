//! From trees to the IR: loads sourced files and the library, looks up names and binds arguments.
//! Knows nothing of sizes across blocks, which is for `analysis`.

mod arguments;
mod builder;
mod calls;
mod expressions;
mod foreign;
mod functions;
mod library;
mod loops;
mod portability;
mod sources;
mod statements;

pub use functions::{Callee, Supplied};
pub use library::{builtin_names, is_replaced, library_files, library_text};
pub use sources::{Script, Sources};

use crate::data::Scalar;
use crate::ir::{ExternalFunction, Function, FunctionId, MAIN, Program};
use crate::syntax::{FileId, Problem, Span};
use builder::Builder;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::Arc;

/// What a script gets from outside.
#[derive(Clone, Default)]
pub struct Bindings {
    /// The values of `$name` and `$1`, without the dollar sign.
    pub arguments: BTreeMap<String, Scalar>,
    /// By `classname`.
    pub externals: BTreeMap<String, Arc<ExternalFunction>>,
}

/// Resolves the main script, every function in the user's files, and what they reach of the library.
pub fn main_program<'s>(sources: &'s Sources<'s>, bindings: &'s Bindings) -> (Program, Vec<Problem>) {
    let (scripts, problems) = sources.load_imports_of_main();
    if problems.iter().any(Problem::is_error) {
        return (Program::default(), problems);
    }
    let main = sources.main();
    let mut resolver = Resolver::new(sources, bindings, "main", Span::new(main.id, 0, 0));
    resolver.problems = problems;
    for script in scripts {
        resolver.declare_all(script);
    }
    let mut builder = Builder::new(&mut resolver, MAIN, main);
    builder.statements(&main.tree.statements);
    builder.finish();
    resolver.finish()
}

/// A program whose main function takes the supplied arguments, calls `callee` and gives its results.
pub fn entry_program<'s>(
    sources: &'s Sources<'s>,
    bindings: &'s Bindings,
    callee: Callee<'s>,
    supplied: &Supplied,
) -> (Program, Vec<Problem>) {
    let name = format!("eval:{}", callee.tree().name.text);
    let mut resolver = Resolver::new(sources, bindings, &name, callee.tree().name.span.start_only());
    let mut builder = Builder::new(&mut resolver, MAIN, callee.script);
    builder.forward_to(callee, supplied);
    builder.finish();
    resolver.finish()
}

struct Resolver<'s> {
    sources: &'s Sources<'s>,
    bindings: &'s Bindings,
    program: Program,
    declared: FxHashMap<(FileId, usize), FunctionId>,
    /// How many functions have each name: two files may have the same stem.
    names: FxHashMap<String, usize>,
    /// Declared, with their bodies still to build.
    pending: Vec<(FunctionId, Callee<'s>)>,
    problems: Vec<Problem>,
}

impl<'s> Resolver<'s> {
    fn new(sources: &'s Sources<'s>, bindings: &'s Bindings, name: &str, span: Span) -> Resolver<'s> {
        let main = Function::new(name.into(), span);
        Resolver {
            sources,
            bindings,
            program: Program { functions: vec![main] },
            declared: FxHashMap::default(),
            names: FxHashMap::default(),
            pending: Vec::new(),
            problems: Vec::new(),
        }
    }

    fn finish(mut self) -> (Program, Vec<Problem>) {
        while let Some((id, callee)) = self.pending.pop() {
            let mut builder = Builder::new(&mut self, id, callee.script);
            builder.function_body(callee.tree());
            builder.finish();
        }
        (self.program, self.problems)
    }
}
