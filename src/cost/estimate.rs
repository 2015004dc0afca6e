//! Adds up the operators' costs over blocks, loops and calls.

use super::Rates;
use crate::analysis::call_graph::{CallGraph, Recursion};
use crate::analysis::sizes::infer;
use crate::ir::{Block, Control, Dag, Function, Iterations, Node, Op, Program, VarId, Variable};
use crate::ops::{Info, Role};
use rustc_hash::FxHashMap;

/// For a loop whose bounds are unknown, and for recursion.
pub const ASSUMED_COUNT: f64 = 10.0;
const FRAME_CELL_BYTES: f64 = 40.0;
/// What compiling and calibrating leave behind in one piece.
const TOUCHED_AT_START: f64 = 38e6;
/// An operator starts at half speed, for about this long: its data is not cached, and a browser has yet to optimize its code.
const COLD_SECONDS: f64 = 6e-4;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    /// For one execution.
    pub seconds: f64,
    /// What the first execution takes besides, to warm up and to touch memory that the run has not used before.
    pub fresh_seconds: f64,
    /// The most that is held at once. For an operator: its inputs and its result.
    pub bytes: f64,
    /// Whether it rests on a guess: an unknown size, trip count or branch, or a call that cannot be followed.
    pub assumed: bool,
}

#[derive(Default)]
pub struct BlockCost {
    /// With its bodies, over all iterations.
    pub total: Estimate,
    pub nodes: Vec<Estimate>,
    pub assumptions: Vec<String>,
}

#[derive(Default)]
pub struct FunctionCost {
    pub total: Estimate,
    /// In the order of `each_block`.
    pub blocks: Vec<BlockCost>,
    pub assumptions: Vec<String>,
}

/// For each function. Needs sizes and liveness.
pub fn estimate_program(program: &Program, rates: &Rates) -> Vec<FunctionCost> {
    let (graph, mut totals) = (CallGraph::new(program), vec![None; program.functions.len()]);
    let mut costs: Vec<FunctionCost> = program.ids().map(|_| FunctionCost::default()).collect();
    for &id in graph.bottom_up() {
        let mut cost = estimate_function(&program.functions[id], &totals, rates);
        if graph.recursion(id) != Recursion::None {
            cost.total = Estimate { seconds: cost.total.seconds * ASSUMED_COUNT, assumed: true, ..cost.total };
            cost.assumptions.push(format!("its recursion is assumed to make {ASSUMED_COUNT} calls"));
        }
        (totals[id.index()], costs[id.index()]) = (Some(cost.total), cost);
    }
    costs
}

/// `callees` holds the total of each function that has been estimated.
pub fn estimate_function(function: &Function, callees: &[Option<Estimate>], rates: &Rates) -> FunctionCost {
    let mut walk = Walk {
        rates,
        callees,
        threads: rates.threads,
        touched: 0.0,
        held: vec![0.0; function.variables.len()],
        typical: FxHashMap::default(),
        variables: &function.variables,
        blocks: Vec::new(),
    };
    function.parameters.iter().for_each(|port| walk.held[port.variable.index()] = bytes(&port.info));
    walk.touched = walk.held.iter().sum::<f64>().max(TOUCHED_AT_START);
    FunctionCost { total: walk.blocks(&function.body), blocks: walk.blocks, assumptions: Vec::new() }
}

pub fn bytes(info: &Info) -> f64 {
    match info {
        Info::Results(results) => results.iter().map(bytes).sum(),
        Info::Frame(_) => FRAME_CELL_BYTES * info.stored_cells().unwrap_or(0.0),
        _ => info.stored_cells().unwrap_or(0.0) * if info.shape().is_sparse() { 12.0 } else { 8.0 },
    }
}

impl Estimate {
    fn then(self, next: Estimate) -> Estimate {
        Estimate {
            seconds: self.seconds + next.seconds,
            fresh_seconds: self.fresh_seconds + next.fresh_seconds,
            bytes: self.bytes.max(next.bytes),
            assumed: self.assumed || next.assumed,
        }
    }

    fn times(self, count: f64) -> Estimate {
        Estimate { seconds: self.seconds * count, ..self }
    }
}

struct Walk<'a> {
    rates: &'a Rates,
    callees: &'a [Option<Estimate>],
    /// Those left for each operator, once an enclosing parfor has taken its share.
    threads: usize,
    /// The bytes that each variable was last seen to hold.
    held: Vec<f64>,
    /// The most that has been held so far.
    touched: f64,
    /// The middle value of each enclosing loop's counter, and what follows for the carriers between split blocks.
    typical: FxHashMap<VarId, Info>,
    variables: &'a [Variable],
    blocks: Vec<BlockCost>,
}

impl Walk<'_> {
    fn blocks(&mut self, blocks: &[Block]) -> Estimate {
        blocks.iter().fold(Estimate::default(), |total, block| total.then(self.block(block)))
    }

    fn block(&mut self, block: &Block) -> Estimate {
        let (position, live) = (self.blocks.len(), block.live.before.ones().map(|variable| self.held[variable]).sum());
        let typical = self.typical_dag(&block.dag);
        let (own, nodes) = self.dag(typical.as_ref().unwrap_or(&block.dag), live);
        let mut assumptions = Vec::from_iter(
            own.assumed
                .then(|| "operators of unknown size, and calls that cannot be followed, count as tiny".to_string()),
        );
        self.blocks.push(BlockCost::default());
        let step = Estimate { seconds: self.rates.scalar_nanos / 1e9, ..Estimate::default() };
        let mut total = match &block.control {
            Control::Plain => own,
            Control::Task(task) => {
                assumptions.push("counted as if nothing ran beside it".to_string());
                self.blocks(&task.body)
            }
            Control::If { then, otherwise } => {
                let share = block.known_condition().map_or(0.5, f64::from);
                assumptions.extend((share == 0.5).then(|| "each arm is assumed to run half the time".to_string()));
                own.then(step).then(self.blocks(then).times(share)).then(self.blocks(otherwise).times(1.0 - share))
            }
            Control::While { body } => {
                assumptions.push(format!("assumed to run {ASSUMED_COUNT} times"));
                own.then(step).then(self.blocks(body)).times(ASSUMED_COUNT)
            }
            Control::For(header) => {
                let (iterations, exact) = self.iterations(&block.dag);
                let count = iterations.map_or(ASSUMED_COUNT, |iterations| iterations.count as f64);
                assumptions.extend((!exact).then(|| {
                    format!(
                        "assumed to run {count} times{}",
                        if iterations.is_some() { ", as in the middle of the loops around it" } else { "" }
                    )
                }));
                self.typical.extend(
                    iterations
                        .map(|iterations| (header.variable, Info::Constant(iterations.value(iterations.count / 2)))),
                );
                let (threads, workers) = (
                    self.threads,
                    if header.parallel.is_some() { (self.threads as f64).min(count).max(1.0) } else { 1.0 },
                );
                self.threads /= workers as usize;
                let body = self.blocks(&header.body).then(step);
                self.threads = threads;
                self.typical.remove(&header.variable);
                own.then(Estimate {
                    bytes: live + (body.bytes - live).max(0.0) * workers,
                    ..body.times(count / workers)
                })
            }
        };
        total.assumed |= !assumptions.is_empty();
        self.blocks[position] = BlockCost { total, nodes, assumptions };
        total
    }

    /// What is known of each node in the middle of the enclosing loops.
    #[inline(never)]
    fn typical_infos(&self, dag: &Dag) -> Vec<Info> {
        let mut infos = Vec::<Info>::new();
        for node in &dag.nodes {
            infos.push(match node.op.read().and_then(|variable| self.typical.get(&variable)) {
                Some(info) => node.info.refined(info),
                None => node.info.refined(&infer(
                    &node.op,
                    &node.inputs.iter().map(|input| &infos[input.index()]).collect::<Vec<_>>(),
                )),
            });
        }
        infos
    }

    /// For a DAG whose sizes may follow from the counters, as those of a batch of rows do.
    fn typical_dag(&mut self, dag: &Dag) -> Option<Dag> {
        (!self.typical.is_empty() && dag.nodes.iter().any(|node| node.info.lacks_sizes())).then(|| {
            let mut typical = dag.clone();
            typical.nodes.iter_mut().zip(self.typical_infos(dag)).for_each(|(node, info)| node.info = info);
            let carried = dag.writes.iter().filter(|write| self.variables[write.0.index()].temporary);
            self.typical.extend(carried.map(|&(variable, value)| (variable, typical.nodes[value].info.clone())));
            typical
        })
    }

    /// And whether they are exact, and not taken at the middle of an outer loop.
    fn iterations(&self, header: &Dag) -> (Option<Iterations>, bool) {
        let infos = self.typical_infos(header);
        let [from, to, step] = [0, 1, 2].map(|at| &infos[header.outputs[at].index()]);
        let bounds = from.constant().zip(to.constant()).filter(|_| !step.is_given() || step.constant().is_some());
        (
            bounds.and_then(|(from, to)| Iterations::new(from, to, step.constant()).ok()),
            crate::analysis::sizes::trip_count(header).is_some(),
        )
    }

    #[inline(never)]
    fn dag(&mut self, dag: &Dag, live: f64) -> (Estimate, Vec<Estimate>) {
        let (mut uses, mut held, mut total) = (dag.use_counts(), live, Estimate { bytes: live, ..Estimate::default() });
        let mut nodes = Vec::with_capacity(dag.nodes.len());
        for node in &dag.nodes {
            let (own, inputs) =
                (self.node(dag, node), node.inputs.iter().map(|&input| bytes(&dag.nodes[input].info)).sum::<f64>());
            let allocated = |node: &Node| {
                if node.op.is_leaf() || node.is("assign") || matches!(node.op, Op::Result(_) | Op::Patch(_)) {
                    0.0
                } else {
                    bytes(&node.info)
                }
            };
            let is_cellwise =
                node.op.primitive().is_some_and(|primitive| matches!(primitive.role, Role::Unary(_) | Role::Binary(_)));
            let overwrites = (is_cellwise || node.is("fused"))
                && node
                    .inputs
                    .iter()
                    .any(|&input| uses[input.index()] == 1 && allocated(&dag.nodes[input]) == allocated(node));
            let added = (own.bytes - inputs).max(if overwrites { 0.0 } else { allocated(node) });
            // A matrix is one piece, so one that does not fit is new as a whole.
            let fresh = if held + added > self.touched { added } else { 0.0 };
            let (spilling, cold) = match node.op.primitive() {
                Some(_) => (self.rates.spilling_nanos(added) / 1e9, own.seconds.min(COLD_SECONDS)),
                None => (0.0, 0.0),
            };
            let touching = (fresh * self.rates.fresh_byte_nanos / 1e9 - spilling).max(0.0);
            let own = Estimate { seconds: own.seconds + spilling, fresh_seconds: touching + cold, ..own };
            (total, self.touched) = (total.then(Estimate { bytes: held + added, ..own }), self.touched + fresh);
            held += allocated(node);
            for &input in &node.inputs {
                uses[input.index()] -= 1;
                held -= if uses[input.index()] == 0 { allocated(&dag.nodes[input]) } else { 0.0 };
            }
            nodes.push(Estimate { bytes: own.bytes.max(inputs + allocated(node)), ..own });
        }
        dag.writes.iter().for_each(|&(variable, value)| self.held[variable.index()] = bytes(&dag.nodes[value].info));
        (total, nodes)
    }

    #[inline(never)]
    fn node(&self, dag: &Dag, node: &Node) -> Estimate {
        let (inputs, taking) = (dag.input_infos(node), |nanos: f64, assumed| Estimate {
            seconds: nanos / 1e9,
            assumed,
            ..Estimate::default()
        });
        let is_scalar = |info: &&Info| info.is_scalar() || !info.is_given();
        match (&node.op, node.op.primitive()) {
            (_, Some(primitive))
                if primitive.role != Role::General
                    && (primitive.name == "cell"
                        || inputs.iter().skip(usize::from(primitive.name == "assign")).all(is_scalar)) =>
            {
                let reaches_a_cell = matches!(primitive.role, Role::ReadCell | Role::Assign);
                taking(self.rates.scalar_nanos * if reaches_a_cell { 2.5 } else { 1.0 }, false)
            }
            (_, Some(_)) if node.info.is_scalar() && inputs.iter().all(is_scalar) => {
                taking(self.rates.operator_nanos / 3.0, false)
            }
            (_, Some(primitive)) => {
                primitive.work(&inputs, &node.info).map_or(taking(self.rates.operator_nanos, true), |work| {
                    taking(self.rates.nanos(work, self.threads), false)
                })
            }
            (Op::Call(callee), _) if let Some(Some(body)) = self.callees.get(callee.index()) => body
                .times(self.rates.threads as f64 / self.threads as f64)
                .then(taking(self.rates.operator_nanos / 2.0, false)),
            (Op::Call(_) | Op::Eval { .. } | Op::External(_), _) => taking(self.rates.operator_nanos, true),
            _ => Estimate::default(),
        }
    }
}
