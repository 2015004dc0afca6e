//! A function's blocks and their operators.

use super::PlanEstimate;
use crate::cost::{Estimate, FunctionCost};
use crate::diagnostic::Place;
use crate::ir::{Block, Control, Function, NodeId, Op, Origin, Program, text};
use crate::resolve::Sources;
use rustc_hash::FxHashMap;
use serde::Serialize;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PlanBlock {
    /// Counts the function's blocks in source order.
    pub id: usize,
    #[cfg_attr(test, ts(type = "'block' | 'if' | 'while' | 'for' | 'parfor' | 'task'"))]
    pub kind: &'static str,
    /// The position in the plan of the region that it is in.
    pub region: usize,
    pub place: Place,
    /// A plain block's operators, or those of the header.
    pub nodes: Vec<PlanNode>,
    pub notes: Vec<String>,
    /// With its bodies, over all iterations.
    pub estimate: PlanEstimate,
    pub assumptions: Vec<String>,
    pub bodies: Vec<PlanBody>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PlanBody {
    pub label: &'static str,
    pub blocks: Vec<PlanBlock>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PlanNode {
    /// Within its block.
    pub id: usize,
    #[cfg_attr(test, ts(type = "'variable' | 'constant' | 'operator' | 'call'"))]
    pub kind: &'static str,
    pub label: String,
    pub arguments: Vec<Argument>,
    /// What is known of its value: `100 x 3`, `double`...
    pub shape: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub rows: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub cols: Option<u64>,
    /// An estimate.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub nonzeros: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub estimate: Option<PlanEstimate>,
    /// The variables that it is assigned to, or its part in a header: `condition`, `from`...
    pub outputs: Vec<String>,
    /// For a call, the function's position in the plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub callee: Option<usize>,
    pub place: Place,
    /// The calls through which it was inlined, innermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(as = "Option<Vec<Place>>", optional))]
    pub trace: Vec<Place>,
    /// For a special operator, the other lines whose work it does.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(as = "Option<Vec<Place>>", optional))]
    pub absorbed: Vec<Place>,
}

/// Another node, or a constant.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Argument {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub name: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub node: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub constant: Option<String>,
}

struct Describer<'a> {
    program: &'a Program,
    function: &'a Function,
    sources: &'a Sources<'a>,
    cost: &'a FunctionCost,
    regions: &'a [usize],
    next_id: usize,
}

pub fn describe(
    program: &Program,
    function: &Function,
    cost: &FunctionCost,
    regions: &[usize],
    sources: &Sources<'_>,
) -> Vec<PlanBlock> {
    Describer { program, function, sources, cost, regions, next_id: 0 }.blocks(&function.body)
}

impl Describer<'_> {
    fn blocks(&mut self, blocks: &[Block]) -> Vec<PlanBlock> {
        blocks.iter().map(|block| self.block(block)).collect()
    }

    fn block(&mut self, block: &Block) -> PlanBlock {
        let (roles, labels): (&[&str], &[&str]) = match &block.control {
            Control::Plain => (&[], &[]),
            Control::Task(_) => (&[], &["body"]),
            Control::If { .. } => (&["condition"], &["then", "else"]),
            Control::While { .. } => (&["condition"], &["body"]),
            Control::For(_) => (&["from", "to", "step", "par", "tasksize"], &["body"]),
        };
        let (id, kind, cost) = (self.next_id, block.keyword(), &self.cost.blocks[self.next_id]);
        self.next_id += 1;
        let bodies = labels
            .iter()
            .zip(block.bodies())
            .map(|(&label, body)| PlanBody { label, blocks: self.blocks(body) })
            .collect();
        PlanBlock {
            id,
            kind,
            region: self.regions[id],
            place: Place::new(block.origin.span, self.sources),
            nodes: self.nodes(block, roles, &cost.nodes),
            estimate: cost.total.into(),
            assumptions: cost.assumptions.clone(),
            notes: self.notes(block),
            bodies,
        }
    }

    fn notes(&self, block: &Block) -> Vec<String> {
        let marks = [
            (block.recompile_on_entry, "recompiled on entry, when more sizes are known"),
            (block.recompile_dag, "recompiled when reached, with the sizes known by then"),
        ];
        let marks = marks.into_iter().filter(|mark| mark.0).map(|mark| mark.1.to_string());
        let Some(parallel) = block.parallel() else { return marks.collect() };
        let proof = if parallel.checked {
            "the iterations are proved independent"
        } else {
            "`check=0`: the iterations are taken to be independent"
        };
        let merges = parallel.results.iter().map(|&(variable, merge)| {
            format!("`{}` is merged by {}", self.function.variables[variable].name, text::merge(merge))
        });
        let ignored = parallel.ignored_options.iter().map(|option| format!("`{option}` only concerns a cluster"));
        let files = parallel.shares_files.then(|| "the body reads and writes files, so one worker runs it".to_string());
        std::iter::once(proof.to_string()).chain(merges).chain(ignored).chain(files).chain(marks).collect()
    }

    /// By the origin of each operator that is left: the places of those before fusion that only it needed.
    fn absorbed<'b>(&self, block: &'b Block) -> FxHashMap<&'b Origin, Vec<Place>> {
        let Some(unfused) = &block.unfused else { return FxHashMap::default() };
        let mut absorbed: FxHashMap<_, Vec<Place>> =
            block.dag.nodes.iter().map(|node| (&node.origin, Vec::new())).collect();
        let mut owners: Vec<Option<&Origin>> = vec![None; unfused.nodes.len()];
        for (position, node) in unfused.nodes.iter().enumerate().rev().filter(|(_, node)| !node.op.is_leaf()) {
            let is_left = absorbed.contains_key(&node.origin);
            let Some(owner) = is_left.then_some(&node.origin).or(owners[position]) else { continue };
            node.inputs.iter().for_each(|input| owners[input.index()] = Some(owner));
            let [own, owners] = [&node.origin, owner].map(|origin| Place::with_trace(origin, self.sources).0);
            let places = absorbed.entry(owner).or_default();
            if places.iter().chain([&owners]).all(|known| (&known.file, known.line) != (&own.file, own.line)) {
                places.push(own);
            }
        }
        absorbed
    }

    fn nodes(&self, block: &Block, roles: &[&str], estimates: &[Estimate]) -> Vec<PlanNode> {
        let (dag, absorbed) = (&block.dag, self.absorbed(block));
        let mut outputs = vec![Vec::new(); dag.nodes.len()];
        dag.writes.iter().for_each(|&(variable, value)| {
            outputs[value.index()].push(self.function.variables[variable].name.to_string())
        });
        dag.outputs.iter().zip(roles).for_each(|(output, role)| outputs[output.index()].push(role.to_string()));
        let argument = |(name, input): (Option<&'static str>, NodeId)| match &dag.nodes[input].op {
            Op::Literal(scalar) => Argument { name, node: None, constant: Some(scalar.literal()) },
            _ => Argument { name, node: Some(input.index()), constant: None },
        };
        let describe = |(id, outputs): (usize, Vec<String>)| {
            let node = &dag.nodes[id];
            let (kind, callee) = match node.op {
                Op::Absent => return None,
                Op::Literal(_) if outputs.is_empty() => return None,
                Op::Literal(_) => ("constant", None),
                Op::Read { .. } => ("variable", None),
                Op::Call(callee) => ("call", Some(callee.index())),
                Op::Eval { .. } | Op::External(_) => ("call", None),
                _ => ("operator", None),
            };
            let (place, trace) = Place::with_trace(&node.origin, self.sources);
            Some(PlanNode {
                id,
                kind,
                label: text::label(self.program, self.function, dag, node),
                arguments: text::arguments(dag, node).into_iter().map(argument).collect(),
                shape: if node.info.is_given() { node.info.without_value().to_string() } else { String::new() },
                rows: node.info.rows(),
                cols: node.info.cols(),
                nonzeros: node.info.shape().nonzeros,
                estimate: (!node.op.is_leaf()).then(|| estimates[id].into()),
                outputs,
                callee,
                place,
                trace,
                absorbed: absorbed.get(&node.origin).cloned().unwrap_or_default(),
            })
        };
        outputs.into_iter().enumerate().filter_map(describe).collect()
    }
}
