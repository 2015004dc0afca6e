//! Propagates sizes and constants through one function: a meet at branches, a fixpoint at loops.
//!
//! This is the only such propagation. The first compilation, inter-procedural analysis and
//! recompilation differ only in what they know on entry, and in their `Environment`.

use crate::data::{Kind, ScalarType};
use crate::ir::{Block, Control, Dag, Function, FunctionId, Loop, Op, Program, VarId};
use crate::ops::{self, Info};
use crate::syntax::Span;
use rustc_hash::FxHashMap;

/// What lies outside the function.
pub trait Environment {
    fn call(&mut self, callee: FunctionId, arguments: &[&Info]) -> Info;

    /// What a `read` with these arguments will give, if its file can be trusted.
    fn read(&mut self, _arguments: &[&Info]) -> Option<Info> {
        None
    }
}

/// Takes each function at its word: what its results are known to be, whatever the arguments.
pub struct KnownResults<'a> {
    results: Vec<Info>,
    inputs: &'a super::inputs::Inputs<'a>,
}

impl<'a> KnownResults<'a> {
    pub fn new(program: &Program, inputs: &'a super::inputs::Inputs<'a>) -> KnownResults<'a> {
        KnownResults { results: program.functions.iter().map(Function::result_info).collect(), inputs }
    }
}

impl Environment for KnownResults<'_> {
    fn call(&mut self, callee: FunctionId, _: &[&Info]) -> Info {
        self.results[callee.index()].clone()
    }

    fn read(&mut self, arguments: &[&Info]) -> Option<Info> {
        self.inputs.describe(arguments)
    }
}

/// A variable that is a scalar on one path through a branch or loop, and a matrix on another.
pub struct KindChange {
    pub variable: VarId,
    pub span: Span,
}

/// Starts from the parameters' `info`, and fills in that of the nodes and of the results.
pub fn propagate(function: &mut Function, environment: &mut dyn Environment) -> Vec<KindChange> {
    let mut variables = vec![Known::UNSET; function.variables.len()];
    function.parameters.iter().for_each(|port| variables[port.variable.index()] = Known::set(port.info.clone()));
    let mut run = Propagation {
        environment,
        variables,
        trail: Vec::new(),
        headers: FxHashMap::default(),
        kind_changes: Vec::new(),
    };
    run.blocks(&mut function.body);
    for port in &mut function.results {
        let known = &run.variables[port.variable.index()];
        let found = known.info.as_ref().unwrap_or(&Info::Any);
        let info = port.declared.as_result(found);
        port.passes_check = !known.maybe_unset && port.declared.admits(found);
        // A constant would let the call, and with it the check, be folded away.
        port.info = if known.maybe_unset { info.without_value() } else { info };
    }
    run.kind_changes
}

#[derive(Clone, PartialEq)]
struct Known {
    /// `None` if no path has set the variable.
    info: Option<Info>,
    maybe_unset: bool,
}

impl Known {
    const UNSET: Known = Known { info: None, maybe_unset: true };

    fn set(info: Info) -> Known {
        Known { info: Some(info), maybe_unset: false }
    }

    fn meet(&self, other: &Known) -> Known {
        let both = self.info.as_ref().zip(other.info.as_ref()).map(|(a, b)| a.meet(b));
        Known {
            info: both.or_else(|| self.info.clone().or(other.info.clone())),
            maybe_unset: self.maybe_unset || other.maybe_unset,
        }
    }
}

type Changes = FxHashMap<VarId, Known>;

struct Propagation<'a> {
    environment: &'a mut dyn Environment,
    variables: Vec<Known>,
    /// Each overwritten state, so that a branch costs what it changes and not a copy of everything.
    trail: Vec<(VarId, Known)>,
    /// Where each loop's fixpoint ended. Resuming from there keeps nested loops from taking exponential time.
    headers: FxHashMap<*const Block, Changes>,
    kind_changes: Vec<KindChange>,
}

impl Propagation<'_> {
    fn set(&mut self, variable: VarId, known: Known) {
        self.trail.push((variable, std::mem::replace(&mut self.variables[variable.index()], known)));
    }

    /// Runs `walk`, undoes it, and gives the final state of what it set.
    fn tentatively(&mut self, walk: impl FnOnce(&mut Self)) -> Changes {
        let (mark, mut changes) = (self.trail.len(), Changes::default());
        walk(self);
        for (variable, earlier) in self.trail.drain(mark..).rev() {
            let later = std::mem::replace(&mut self.variables[variable.index()], earlier);
            changes.entry(variable).or_insert(later);
        }
        changes
    }

    /// Allows for a path on which the variable is `other`. Says whether that loses anything.
    fn admit(&mut self, variable: VarId, other: &Known, span: Span) -> bool {
        let known = &self.variables[variable.index()];
        let kinds = [known, other].map(|known| known.info.as_ref().and_then(Info::kind));
        if kinds.contains(&Some(Kind::Scalar)) && kinds.contains(&Some(Kind::Matrix)) {
            self.kind_changes.push(KindChange { variable, span });
        }
        let met = known.meet(other);
        let changed = met != *known;
        if changed {
            self.set(variable, met);
        }
        changed
    }

    fn blocks(&mut self, blocks: &mut [Block]) {
        blocks.iter_mut().for_each(|block| self.block(block));
    }

    fn block(&mut self, block: &mut Block) {
        self.dag(&mut block.dag);
        let (condition, span) = (block.known_condition(), block.origin.span);
        match (&mut block.control, condition) {
            (Control::Plain, _) | (Control::While { .. }, Some(false)) => {}
            (Control::If { then, otherwise }, Some(holds)) => self.blocks(if holds { then } else { otherwise }),
            (Control::If { then, otherwise }, None) => {
                let mut changes = self.tentatively(|run| run.blocks(then));
                for (variable, known) in self.tentatively(|run| run.blocks(otherwise)) {
                    changes.entry(variable).or_insert_with(|| self.variables[variable.index()].clone());
                    self.set(variable, known);
                }
                changes.iter().for_each(|(&variable, known)| _ = self.admit(variable, known, span));
            }
            (Control::Task(task), _) => self.blocks(&mut task.body),
            _ => self.fixpoint(block),
        }
    }

    fn fixpoint(&mut self, block: &mut Block) {
        let (key, span) = (std::ptr::from_ref(block), block.origin.span);
        let mut after_body = self.headers.remove(&key).unwrap_or_default();
        for round in 0.. {
            let widened = after_body.iter().filter(|&(&variable, known)| self.admit(variable, known, span)).count();
            if round > 0 && widened == 0 {
                break;
            }
            after_body = self.tentatively(|run| match &mut block.control {
                Control::While { body } => {
                    run.dag(&mut block.dag);
                    run.blocks(body);
                }
                Control::For(header) => {
                    run.set(header.variable, Known::set(counter(&block.dag)));
                    run.blocks(&mut header.body);
                }
                _ => unreachable!("only loops have fixpoints"),
            });
        }
        self.headers.insert(
            key,
            after_body.keys().map(|&variable| (variable, self.variables[variable.index()].clone())).collect(),
        );
        if let Control::For(header) = &block.control {
            self.leave(header, &block.dag, after_body);
        }
    }

    fn leave(&mut self, header: &Loop, bounds: &Dag, after_body: Changes) {
        match &header.parallel {
            None if trip_count(bounds).map_or(!bounds.output(2).info.is_given(), |count| count > 0) => {
                after_body.into_iter().for_each(|(variable, known)| self.set(variable, known));
            }
            None => {}
            // A merged result is no single iteration's value: only its dimensions carry over.
            Some(_) => {
                for variable in after_body.into_keys() {
                    if let Known { info: Some(Info::Matrix(shape)), maybe_unset } = self.variables[variable.index()] {
                        self.set(variable, Known { info: Some(shape.dims().into()), maybe_unset });
                    }
                }
            }
        }
    }

    fn dag(&mut self, dag: &mut Dag) {
        for id in dag.ids() {
            if let Op::Read { variable, checked } = &mut dag.nodes[id].op {
                *checked = self.variables[variable.index()].maybe_unset;
            }
            let node = &dag.nodes[id];
            let info = self.node(&node.op, &dag.input_infos(node));
            dag.nodes[id].info = info;
        }
        dag.writes.iter().for_each(|&(variable, value)| self.set(variable, Known::set(dag.nodes[value].info.clone())));
    }

    fn node(&mut self, op: &Op, inputs: &[&Info]) -> Info {
        match op {
            // A constant would let the read, and with it the check, be folded away.
            Op::Read { variable, checked: true } => {
                self.variables[variable.index()].info.as_ref().map_or(Info::Any, Info::without_value)
            }
            Op::Read { variable, .. } => self.variables[variable.index()].info.clone().unwrap_or_default(),
            Op::IsSet(variable) => match &self.variables[variable.index()] {
                Known { info: Some(_), maybe_unset: true } => Info::BOOLEAN,
                known => Info::Constant((!known.maybe_unset).into()),
            },
            Op::Call(callee) => self.environment.call(*callee, inputs),
            Op::Primitive(primitive) if primitive.name == "read" => {
                self.environment.read(inputs).unwrap_or_else(|| infer(op, inputs))
            }
            _ => infer(op, inputs),
        }
    }
}

/// What follows from a node's inputs alone. Of a node that is going to fail, nothing is known.
pub fn infer(op: &Op, inputs: &[&Info]) -> Info {
    match op {
        Op::Literal(scalar) => Info::Constant(scalar.clone()),
        Op::Absent => Info::Absent,
        Op::Primitive(primitive) => primitive.infer(inputs).unwrap_or_default(),
        Op::Patch(_) => infer(&Op::Primitive(ops::get("assign")), inputs),
        // Its input may be only a stand-in, without cells.
        Op::Peek { .. } => {
            match op.primitive().and_then(|primitive| primitive.infer(inputs).ok()).unwrap_or_default() {
                Info::Matrix(shape) => shape.dims().into(),
                other => other,
            }
        }
        Op::Eval { as_list } => {
            if *as_list {
                Info::LIST
            } else {
                Info::MATRIX
            }
        }
        Op::External(external) => Info::of_results(external.result_infos(inputs)),
        Op::Result(position) => inputs[0].result(*position),
        Op::Read { .. } | Op::IsSet(_) | Op::Call(_) => Info::Any,
    }
}

/// A counter is an integer unless its step has a fraction.
fn counter(bounds: &Dag) -> Info {
    let step = &bounds.output(2).info;
    match step.double() {
        Some(step) if step.fract() != 0.0 => Info::DOUBLE,
        None if step.is_given() && step.scalar_type() != Some(ScalarType::Integer) => Info::Scalar(None),
        _ => Info::INTEGER,
    }
}

/// How often a `for` with this header runs, where its bounds are known.
pub fn trip_count(bounds: &Dag) -> Option<u64> {
    let [from, to, step] = [0, 1, 2].map(|at| &bounds.output(at).info);
    let step = if step.is_given() { Some(step.constant()?) } else { None };
    crate::ir::Iterations::new(from.constant()?, to.constant()?, step).ok().map(|iterations| iterations.count)
}
