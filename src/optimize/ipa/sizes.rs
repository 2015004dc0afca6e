//! Carries sizes and constants into functions and back out.
//!
//! A call's result comes from analysing its function for just those arguments, so a function that
//! keeps its input's shape does so at every call. Then, callers first, each function is given the
//! arguments that its calls agree on, or a copy for each kind of call.

use crate::analysis::call_graph::{CallGraph, Recursion};
use crate::analysis::inputs::Inputs;
use crate::analysis::sizes::{self, Environment};
use crate::ir::{Block, Function, FunctionId, MAIN, Op, Origin, Program};
use crate::ops::Info;
use crate::optimize::driver::Optimizer;
use crate::optimize::passes::{Pass, Run};
use rustc_hash::FxHashMap;

pub const PROPAGATE_SIZES: Pass = Pass {
    name: "propagate-sizes",
    doc: "Carries dimensions and non-zero counts into functions and back out.",
    run: Run::Program(run),
};
pub const PROPAGATE_LITERALS: Pass =
    Pass { name: "propagate-literals", doc: "Carries constant scalars into functions and back out.", run: Run::Switch };
pub const SPECIALIZE: Pass = Pass {
    name: "specialize",
    doc: "Copies a function for each kind of call, where its calls disagree.",
    run: Run::Switch,
};

const MAX_COPIES: usize = 4;
/// For one function in one round. Further calls get what holds for any arguments.
const MAX_ANALYSES: usize = 24;
/// An analysis recurses over the nested blocks of every function on the way to a call.
const MAX_NESTING: usize = 150;

type Signature = Vec<Info>;

struct Analyser<'a> {
    program: &'a Program,
    graph: &'a CallGraph,
    inputs: &'a Inputs<'a>,
    with_sizes: bool,
    with_literals: bool,
    analysed: Vec<FxHashMap<Signature, Function>>,
    nesting: usize,
}

impl Analyser<'_> {
    fn passed_on(&self, info: &Info) -> Info {
        match info {
            Info::Results(results) => Info::Results(results.iter().map(|result| self.passed_on(result)).collect()),
            Info::Absent => Info::Absent,
            _ if if info.is_scalar() { self.with_literals } else { self.with_sizes } => info.clone(),
            _ => info.without_sizes(),
        }
    }

    /// What an earlier round established still holds: the function may have been changed to rely on it.
    fn signature(&self, callee: FunctionId, arguments: &[&Info]) -> Signature {
        let ports = self.program.functions[callee].parameters.iter();
        ports
            .zip(arguments)
            .map(|(port, argument)| port.info.refined(&port.declared.as_argument(&self.passed_on(argument))))
            .collect()
    }

    fn analyse(&mut self, id: FunctionId, signature: &Signature) -> Function {
        let mut function = self.program.functions[id].clone();
        function.parameters.iter_mut().zip(signature).for_each(|(port, info)| port.info = info.clone());
        let depth = 3 + depth(&function.body);
        self.nesting += depth;
        sizes::propagate(&mut function, self);
        self.nesting -= depth;
        function
    }

    fn version(&mut self, id: FunctionId, signature: &Signature) -> Function {
        self.analysed[id.index()].get(signature).cloned().unwrap_or_else(|| self.analyse(id, signature))
    }

    /// The callee and the signature of each call that can be reached, in order.
    fn calls(&self, blocks: &[Block], found: &mut Vec<(FunctionId, Signature)>) {
        for block in blocks {
            let call = |node: &crate::ir::Node| {
                if let Op::Call(callee) = node.op {
                    Some((callee, self.signature(callee, &block.dag.input_infos(node))))
                } else {
                    None
                }
            };
            found.extend(block.dag.nodes.iter().filter_map(call));
            block.possible_bodies().for_each(|body| self.calls(body, found));
        }
    }

    /// Widens the signature until it covers the function's calls of itself too.
    fn recursive_version(&mut self, id: FunctionId, mut signature: Signature) -> Function {
        loop {
            let (function, mut calls) = (self.analyse(id, &signature), Vec::new());
            self.calls(&function.body, &mut calls);
            let widened = meet(calls.iter().filter(|call| call.0 == id).map(|call| &call.1).chain([&signature]));
            if widened == signature {
                return function;
            }
            signature = widened;
        }
    }
}

impl Environment for Analyser<'_> {
    fn call(&mut self, callee: FunctionId, arguments: &[&Info]) -> Info {
        let (signature, general) = (self.signature(callee, arguments), &self.program.functions[callee]);
        if !self.analysed[callee.index()].contains_key(&signature) {
            let affordable =
                self.analysed[callee.index()].len() < MAX_ANALYSES && self.nesting + depth(&general.body) < MAX_NESTING;
            if !affordable || self.graph.recursion(callee) != Recursion::None {
                return self.passed_on(&general.result_info());
            }
            let function = self.analyse(callee, &signature);
            self.analysed[callee.index()].insert(signature.clone(), function);
        }
        self.passed_on(&self.analysed[callee.index()][&signature].result_info())
    }

    fn read(&mut self, arguments: &[&Info]) -> Option<Info> {
        self.inputs.describe(arguments)
    }
}

fn depth(blocks: &[Block]) -> usize {
    blocks.iter().flat_map(Block::bodies).map(|body| 1 + depth(body)).max().unwrap_or(0)
}

fn meet<'a>(signatures: impl Iterator<Item = &'a Signature>) -> Signature {
    signatures.cloned().reduce(|all, next| all.iter().zip(&next).map(|(a, b)| a.meet(b)).collect()).unwrap_or_default()
}

/// The versions chosen for one function. `refusal` says why it has fewer than its calls would like.
struct Choice {
    id: FunctionId,
    versions: Vec<Function>,
    wanted: Vec<Signature>,
    refusal: Option<&'static str>,
    /// For each version, its reachable calls.
    calls: Vec<Vec<(FunctionId, Signature)>>,
}

#[inline(never)]
fn choose(optimizer: &mut Optimizer<'_>) -> Vec<Choice> {
    let [with_sizes, with_literals, may_copy] =
        [&PROPAGATE_SIZES, &PROPAGATE_LITERALS, &SPECIALIZE].map(|pass| optimizer.is_on(pass));
    let (program, graph) = (&optimizer.program, CallGraph::new(&optimizer.program));
    let analysed = vec![FxHashMap::default(); program.functions.len()];
    let mut analyser =
        Analyser { program, graph: &graph, inputs: optimizer.inputs, with_sizes, with_literals, analysed, nesting: 0 };
    let (mut wanted, mut choices) = (vec![Vec::<Signature>::new(); program.functions.len()], Vec::new());
    for id in graph.reachable([MAIN]).into_iter().rev() {
        let (function, recursion, own) =
            (&program.functions[id], graph.recursion(id), std::mem::take(&mut wanted[id.index()]));
        let growth = own.len().saturating_sub(1) * function.size();
        let refusal = match own.len() {
            ..=1 => None,
            _ if recursion != Recursion::None => Some("it is recursive"),
            count if count > MAX_COPIES => Some("it is called in too many different ways"),
            _ if growth > optimizer.growth_budget => Some("the program has grown enough"),
            _ => (!may_copy).then_some("specializing is turned off"),
        };
        let versions = match recursion {
            // Some of its callers come later, so nothing new can be assumed.
            _ if id == MAIN || recursion == Recursion::Mutual => vec![analyser.analyse(id, &Vec::new())],
            _ if own.is_empty() => continue,
            Recursion::Direct => vec![analyser.recursive_version(id, meet(own.iter()))],
            _ if refusal.is_some() => vec![analyser.version(id, &meet(own.iter()))],
            _ => {
                optimizer.growth_budget -= growth;
                own.iter().map(|signature| analyser.version(id, signature)).collect()
            }
        };
        let mut calls = vec![Vec::new(); versions.len()];
        versions.iter().zip(&mut calls).for_each(|(version, calls)| analyser.calls(&version.body, calls));
        for (callee, signature) in calls.iter().flatten() {
            let known = &mut wanted[callee.index()];
            match known.len() {
                _ if known.contains(signature) => {}
                ..=MAX_COPIES => known.push(signature.clone()),
                _ => known[0] = meet([&known[0], signature].into_iter()),
            }
        }
        choices.push(Choice { id, versions, wanted: own, refusal, calls });
    }
    choices
}

fn run(optimizer: &mut Optimizer<'_>) -> bool {
    let (choices, mut changed) = (choose(optimizer), false);
    // A function keeps its first version, and the others go at the end.
    let (mut copies, mut next) = (FxHashMap::default(), optimizer.program.functions.len());
    for choice in choices.iter().filter(|choice| choice.versions.len() > 1) {
        copies.extend(
            choice.wanted[1..]
                .iter()
                .zip(next..)
                .map(|(signature, at)| ((choice.id, signature.clone()), FunctionId::new(at))),
        );
        next += choice.versions.len() - 1;
    }
    for Choice { id, versions, refusal, calls, .. } in choices {
        let (count, earlier) = (versions.len(), optimizer.program.functions[id].parameters.clone());
        for (position, (mut version, calls)) in versions.into_iter().zip(calls).enumerate() {
            redirect(&mut version.body, &mut calls.into_iter().map(|call| copies.get(&call).copied()));
            let functions = &mut optimizer.program.functions;
            let own = if position == 0 { id } else { FunctionId::new(functions.len()) };
            if position == 0 {
                changed |= !version.nodes().map(|node| &node.info).eq(functions[id].nodes().map(|node| &node.info));
                functions[id] = version;
            } else {
                optimizer.program.add_function(version);
            }
            changed |= explain(optimizer, own, &earlier, count, refusal);
        }
    }
    changed
}

/// Visits the calls in the order of `Analyser::calls`.
fn redirect(blocks: &mut [Block], targets: &mut impl Iterator<Item = Option<FunctionId>>) {
    for block in blocks {
        for node in &mut block.dag.nodes {
            if let Op::Call(callee) = &mut node.op {
                *callee = targets.next().flatten().unwrap_or(*callee);
            }
        }
        let ruled_out = block.known_condition().map(usize::from);
        block
            .bodies_mut()
            .enumerate()
            .filter(|(position, _)| Some(*position) != ruled_out)
            .for_each(|(_, body)| redirect(body, targets));
    }
}

/// Says whether the function has learnt anything.
#[inline(never)]
fn explain(
    optimizer: &mut Optimizer<'_>,
    id: FunctionId,
    earlier: &[crate::ir::Port],
    versions: usize,
    refusal: Option<&str>,
) -> bool {
    let function = &optimizer.program.functions[id];
    let (origin, name) = (Origin::at(function.span), function.name.clone());
    let learnt: Vec<_> = function
        .parameters
        .iter()
        .zip(earlier)
        .filter(|(now, before)| now.info != before.info)
        .map(|(now, _)| (function.variables[now.variable].name.clone(), now.info.clone()))
        .collect();
    for (pass, scalars) in [(&PROPAGATE_SIZES, false), (&PROPAGATE_LITERALS, true)] {
        let listed: Vec<String> = learnt
            .iter()
            .filter(|fact| {
                if scalars {
                    fact.1.constant().is_some()
                } else {
                    fact.1 != fact.1.without_sizes() && !fact.1.is_scalar()
                }
            })
            .map(|(name, info)| format!("`{name}` is {info}"))
            .collect();
        if !listed.is_empty() {
            optimizer.log(pass, id).applied(
                &origin,
                format_args!("in `{name}`, {}", listed.join("; ")),
                "every call of it agrees",
            );
        }
    }
    match refusal {
        Some(why) if optimizer.is_on(&SPECIALIZE) => optimizer.log(&SPECIALIZE, id).declined(
            &origin,
            format_args!("kept one `{name}` for calls that disagree"),
            why,
        ),
        _ if versions > 1 => optimizer.log(&SPECIALIZE, id).applied(
            &origin,
            format_args!("`{name}` is one of {versions} versions"),
            "the calls disagree on sizes or constants",
        ),
        _ => {}
    }
    !learnt.is_empty() || versions > 1
}
