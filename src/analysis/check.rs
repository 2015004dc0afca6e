//! Finds what is wrong with a program before it runs, whichever passes are on.
//!
//! A fault is an error only in main-program code that always runs. Elsewhere the node raises it when
//! reached, since guarded code is often wrong for the shapes at hand; in a user's file it is a warning.

use super::call_graph::CallGraph;
use super::effects::FunctionEffects;
use super::inputs::Inputs;
use super::sizes::{self, KindChange, KnownResults};
use super::{dependence, liveness};
use crate::data::{Result, fault};
use crate::host::Host;
use crate::ir::{Block, Control, Dag, FunctionId, Iterations, MAIN, Node, Op, Program};
use crate::ops::Info;
use crate::syntax::{Problem, Span};

/// Also leaves sizes in the program, and each parfor's results. `host` is for looking at input files.
pub fn check<'h>(
    program: &mut Program,
    host: &'h dyn Host,
    trust_files: bool,
    in_library: &dyn Fn(Span) -> bool,
) -> (Inputs<'h>, Vec<Problem>) {
    let mut inputs = Inputs::unknown(host);
    let mut changes = propagate_all(program, &inputs, |_| true);
    let reads = |function: &crate::ir::Function| function.nodes().any(|node| node.is("read"));
    if trust_files && program.functions.iter().any(reads) {
        inputs = Inputs::of(program, host);
        changes.extend(propagate_all(program, &inputs, reads));
    }
    let mut problems = Vec::new();
    for (function, KindChange { variable, span }) in changes {
        let variable = &program.functions[function].variables[variable];
        if !variable.temporary && !in_library(span) {
            let problem = Problem::error(
                span,
                format!("`{}` is a scalar on one path through here, and a matrix on another", variable.name),
            );
            problems.push(problem.hint("convert with `as.matrix` or `as.scalar`, or use two variables"));
        }
    }

    let graph = CallGraph::new(program);
    let (effects, reachable) = (FunctionEffects::new(program, &graph), graph.reachable([MAIN]));
    let in_any_function = program.ids().skip(1).fold(Default::default(), |sum, function| sum | effects.of(function));
    for id in program.ids() {
        let mut checker = Checker { program, in_library, reachable: reachable.contains(&id), problems: &mut problems };
        checker.blocks(&program.functions[id].body, id == MAIN);
        let function = &mut program.functions[id];
        if crate::ir::each_block(&function.body).any(|block| block.parallel().is_some()) {
            liveness::annotate(function);
            problems.extend(dependence::analyze(function, &effects, in_any_function));
        }
    }
    (inputs, problems)
}

fn propagate_all(
    program: &mut Program,
    inputs: &Inputs<'_>,
    wanted: impl Fn(&crate::ir::Function) -> bool,
) -> Vec<(FunctionId, KindChange)> {
    let (mut environment, mut changes) = (KnownResults::new(program, inputs), Vec::new());
    for id in program.ids() {
        if wanted(&program.functions[id]) {
            changes.extend(
                sizes::propagate(&mut program.functions[id], &mut environment).into_iter().map(|change| (id, change)),
            );
        }
    }
    changes
}

struct Checker<'a> {
    program: &'a Program,
    in_library: &'a dyn Fn(Span) -> bool,
    reachable: bool,
    problems: &'a mut Vec<Problem>,
}

impl Checker<'_> {
    fn blocks(&mut self, blocks: &[Block], always: bool) {
        for block in blocks {
            for node in &block.dag.nodes {
                let unsupported = match &node.op {
                    Op::External(external) => external.function.is_none(),
                    op => op.primitive().is_some_and(|primitive| !primitive.supported),
                };
                if let Err(fault) = self.node(&block.dag, node)
                    && (self.reachable || !unsupported)
                {
                    self.report(
                        node.origin.problem(fault),
                        always || unsupported && !(self.in_library)(node.origin.span),
                    );
                }
            }
            if let Err(fault) = header(block) {
                self.report(block.origin.problem(fault), always);
            }
            let taken = match block.control {
                Control::If { .. } => block.known_condition().is_some(),
                ref other => matches!(other, Control::Task(_)),
            };
            block.possible_bodies().for_each(|body| self.blocks(body, always && taken));
        }
    }

    fn report(&mut self, mut problem: Problem, certain: bool) {
        if certain {
            self.problems.push(problem);
        } else if !(self.in_library)(problem.span) {
            problem.message.insert_str(0, "this fails if it is reached: ");
            self.problems.push(problem.into_warning());
        }
    }

    fn node(&self, dag: &Dag, node: &Node) -> Result<()> {
        match &node.op {
            Op::Primitive(primitive) if node.info == Info::Any => primitive.infer(&dag.input_infos(node)).map(drop),
            Op::Call(callee) => dag
                .input_infos(node)
                .iter()
                .enumerate()
                .try_for_each(|(at, info)| self.program.functions[*callee].check_argument(at, info)),
            Op::External(external) => external.registered().map(drop),
            _ => Ok(()),
        }
    }
}

fn header(block: &Block) -> Result<()> {
    let outputs: Vec<&Info> = block.dag.outputs.iter().map(|&output| &block.dag.nodes[output].info).collect();
    if let Some(wrong) = outputs.iter().find(|info| info.kind().is_some() && !info.is_scalar()) {
        let role = if let Control::For(_) = block.control { "a loop's bound" } else { "a condition" };
        return Err(fault!("{role} must be a scalar, but is {}", wrong.describe())
            .hint("take one cell with `as.scalar`, or aggregate, as in `sum(X) > 0`"));
    }
    match (&block.control, &outputs[..]) {
        (Control::For(_), [Info::Constant(from), Info::Constant(to), step, ..]) => {
            Iterations::new(from, to, step.constant()).map(drop)
        }
        _ => Ok(()),
    }
}
