//! Finds the costly `for` loops of the user's that could be `parfor` loops.

use crate::analysis::check::check;
use crate::compiler::Compiler;
use crate::cost::FunctionCost;
use crate::diagnostic::Place;
use crate::ir::{Block, Control, Parallel, Program, each_block, each_block_mut, written_in};
use crate::syntax::Span;
use serde::Serialize;

const COSTLY_SECONDS: f64 = 0.05;
/// How deep to look inside loops that have to stay as they are. Each level checks the program again.
const MAX_DEPTH: usize = 3;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Hint {
    pub place: Place,
    pub message: &'static str,
}

pub fn parfor_hints(compiler: &Compiler<'_>, program: &Program, costs: &[FunctionCost]) -> Vec<Hint> {
    let blocks =
        program.functions.iter().zip(costs).flat_map(|(function, cost)| each_block(&function.body).zip(&cost.blocks));
    let costly = blocks.filter(|(block, cost)| block.keyword() == "for" && cost.total.seconds > COSTLY_SECONDS);
    let mut untried: Vec<Span> =
        costly.map(|(block, _)| block.origin.span).filter(|&span| !compiler.sources.in_library(span)).collect();
    let mut proved = Vec::new();
    for _ in 0..MAX_DEPTH {
        if !untried.is_empty() {
            try_outermost(compiler, &mut untried, &mut proved);
        }
    }
    let message = "the iterations of this loop are independent, so `parfor` could run them on all cores";
    proved.into_iter().map(|span| Hint { place: Place::new(span, &compiler.sources), message }).collect()
}

/// Proofs are made on the program as written, so it is resolved again with those loops as parfors.
fn try_outermost(compiler: &Compiler<'_>, untried: &mut Vec<Span>, proved: &mut Vec<Span>) {
    let (mut program, mut tried) =
        (crate::resolve::main_program(&compiler.sources, &compiler.options.bindings).0, Vec::new());
    program.functions.iter_mut().for_each(|function| make_parallel(&mut function.body, untried, proved, &mut tried));
    check(&mut program, compiler.host, false, &|span| compiler.sources.in_library(span));
    untried.retain(|span| !tried.is_empty() && !tried.contains(span));
    for function in &mut program.functions {
        each_block_mut(&mut function.body, &mut |block| {
            proved.extend(Some(block.origin.span).filter(|span| tried.contains(span) && means_the_same(block)))
        });
    }
}

fn make_parallel(blocks: &mut [Block], untried: &[Span], proved: &[Span], tried: &mut Vec<Span>) {
    for block in blocks.iter_mut().filter(|block| block.parallel().is_none() && !proved.contains(&block.origin.span)) {
        match &mut block.control {
            Control::For(header) if untried.contains(&block.origin.span) => {
                header.parallel = Some(Parallel { checked: true, ..Parallel::default() });
                tried.push(block.origin.span);
            }
            _ => block.bodies_mut().for_each(|body| make_parallel(body, untried, proved, tried)),
        }
    }
}

/// What only a parfor's iterations set is gone after it.
fn means_the_same(block: &Block) -> bool {
    let mut used_later =
        written_in(std::slice::from_ref(block)).into_iter().filter(|variable| block.live.after[variable.index()]);
    block.parallel().is_some_and(|parallel| {
        parallel.checked
            && !parallel.shares_files
            && used_later.all(|variable| parallel.results.iter().any(|result| result.0 == variable))
    })
}
