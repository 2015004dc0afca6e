//! Rebuilds a DAG node by node, offering each to the rules, and gives rules their vocabulary.

use super::formulas::{aggregate, word};
use super::{Phase, Rule, rules};
use crate::analysis::sizes::infer;
use crate::data::Scalar;
use crate::ir::{Dag, Function, Node, NodeId, Op, Origin, VarId, each_block, each_block_mut};
use crate::ops::{self, Info, Shape};
use crate::optimize::passes::Context;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

pub struct Rewriter<'a, 'c> {
    dag: Dag,
    uses: Vec<u32>,
    /// The nodes that a rule has made unnecessary.
    replaced: Vec<bool>,
    /// The nodes before this position come before a visible effect.
    since_effect: usize,
    /// Of the node on offer.
    origin: Origin,
    pub only_feeds_a_product: bool,
    /// Its one user may take it into a formula.
    pub only_feeds_a_formula: bool,
    /// The variables that only ever hold one `matrix(value, rows, cols)`.
    fills: &'a FxHashMap<VarId, f64>,
    context: &'a mut Context<'c>,
    detail: Option<String>,
}

type RulesByRoot = FxHashMap<&'static str, Vec<&'static Rule>>;

static BY_ROOT: LazyLock<[RulesByRoot; 2]> = LazyLock::new(|| {
    [Phase::Simplify, Phase::Fuse].map(|phase| {
        let tried_at = |name| rules(phase).filter(|rule| rule.roots.is_empty() || rule.roots.contains(&name)).collect();
        ops::all().iter().map(|primitive| (primitive.name, tried_at(primitive.name))).collect()
    })
});

pub fn run(phase: Phase, function: &mut Function, context: &mut Context<'_>) -> bool {
    let (by_root, fills, mut changed) = (&BY_ROOT[phase as usize], fills(function), false);
    each_block_mut(&mut function.body, &mut |block| {
        let has_candidates = block.dag.nodes.iter().any(|node| {
            !node.info.is_scalar() && !node.op.is_leaf() || node.op.read().is_some() && !node.info.is_scalar()
        });
        if let Some(rewritten) = has_candidates.then(|| rewrite(&block.dag, by_root, &fills, context)).flatten() {
            let original = std::mem::replace(&mut block.dag, rewritten);
            block.unfused = (phase == Phase::Fuse).then(|| Box::new(original));
            changed = true;
        }
    });
    changed
}

fn fill_of(dag: &Dag, node: &Node) -> Option<f64> {
    node.is("matrix").then(|| dag.nodes[node.inputs[0]].info.double()).flatten()
}

fn fills(function: &Function) -> FxHashMap<VarId, f64> {
    let mut fills: FxHashMap<VarId, Option<f64>> =
        function.parameters.iter().map(|port| (port.variable, None)).collect();
    for block in each_block(&function.body) {
        let counter = block.own_writes().skip(block.dag.writes.len()).map(|variable| (variable, None));
        for (variable, fill) in block
            .dag
            .writes
            .iter()
            .map(|&(variable, value)| (variable, fill_of(&block.dag, &block.dag.nodes[value])))
            .chain(counter)
        {
            fills.entry(variable).and_modify(|known| *known = None).or_insert(fill);
        }
    }
    fills.into_iter().filter_map(|(variable, fill)| Some((variable, fill?))).collect()
}

#[inline(never)]
fn rewrite(old: &Dag, by_root: &RulesByRoot, fills: &FxHashMap<VarId, f64>, context: &mut Context<'_>) -> Option<Dag> {
    let (dag, origin) = (
        Dag { nodes: Vec::with_capacity(old.nodes.len()), writes: old.writes.clone(), outputs: old.outputs.clone() },
        old.nodes.first()?.origin.clone(),
    );
    let mut rewriter = Rewriter {
        dag,
        uses: Vec::new(),
        replaced: Vec::new(),
        since_effect: 0,
        origin,
        only_feeds_a_product: false,
        only_feeds_a_formula: false,
        fills,
        context,
        detail: None,
    };
    let (counts, mut moved, mut feeds_product) = (old.use_counts(), Vec::<NodeId>::new(), vec![false; old.nodes.len()]);
    old.nodes
        .iter()
        .filter(|node| node.is("%*%"))
        .flat_map(|node| &node.inputs)
        .for_each(|input| feeds_product[input.index()] = true);
    let mut feeds_formula = vec![false; old.nodes.len()];
    for node in &old.nodes {
        let is_given = |input: NodeId| old.nodes[input].info.is_given();
        let (is_cellwise, is_aggregate) = (word(node, is_given).is_some(), aggregate(node, is_given).is_some());
        let is_chain = node.is("%*%") && old.nodes[node.inputs[0]].is("t") && node.info.cols() == Some(1);
        for &input in &node.inputs {
            feeds_formula[input.index()] |= is_aggregate
                || is_chain
                || is_cellwise && old.nodes[input].info.shape().dims() == node.info.shape().dims();
        }
    }
    for (position, node) in old.nodes.iter().enumerate() {
        let id = rewriter.push(
            Node { inputs: node.inputs.iter().map(|input| moved[input.index()]).collect(), ..node.clone() },
            counts[position],
        );
        rewriter.only_feeds_a_product = feeds_product[position] && counts[position] == 1;
        rewriter.only_feeds_a_formula = feeds_formula[position] && counts[position] == 1;
        // A node of which nothing is known may be going to fail, and is left to do so.
        let candidates = if let Op::Primitive(primitive) = node.op
            && node.info != Info::Any
        {
            by_root.get(primitive.name)
        } else {
            None
        };
        moved.push(candidates.and_then(|rules| rewriter.offer(id, rules)).unwrap_or(id));
        if rewriter.context.effects.of_node(old, node).are_visible() {
            rewriter.since_effect = rewriter.dag.nodes.len();
        }
    }
    let Rewriter { mut dag, replaced, .. } = rewriter;
    replaced.contains(&true).then(|| {
        dag.redirect_roots(|root| moved[root.index()]);
        dag.sweep(|_, id| !replaced[id.index()]);
        dag
    })
}

impl Rewriter<'_, '_> {
    fn push(&mut self, node: Node, uses: u32) -> NodeId {
        self.uses.push(uses);
        self.replaced.push(false);
        self.dag.push(node)
    }

    #[inline(never)]
    fn offer(&mut self, root: NodeId, rules: &[&Rule]) -> Option<NodeId> {
        let (rule, new) = rules.iter().find_map(|rule| {
            (!self.context.disabled.contains(rule.name)).then_some(())?;
            (self.origin, self.context.log.pass) = (self.dag.nodes[root].origin.clone(), rule.name);
            Some((rule, (rule.apply)(self, root)?))
        })?;
        let what = self.detail.take().unwrap_or_else(|| format!("rewrote `{}`", self.dag.nodes[root].op.name()));
        self.context.log.applied(&self.origin, what, rule.doc.trim_end_matches('.'));
        self.uses[new.index()] += std::mem::take(&mut self.uses[root.index()]);
        // What only the root needed goes with it.
        let mut unused = vec![root];
        while let Some(id) = unused.pop() {
            if !self.context.effects.of_node(&self.dag, &self.dag.nodes[id]).are_visible() {
                self.replaced[id.index()] = true;
                for input in &self.dag.nodes[id].inputs {
                    self.uses[input.index()] -= 1;
                    unused.extend((self.uses[input.index()] == 0).then_some(*input));
                }
            }
        }
        Some(new)
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.dag.nodes[id]
    }

    pub fn name(&self, id: NodeId) -> &'static str {
        self.node(id).op.name()
    }

    pub fn info(&self, id: NodeId) -> &Info {
        &self.node(id).info
    }

    pub fn input_infos(&self, node: &Node) -> smallvec::SmallVec<[&Info; 8]> {
        self.dag.input_infos(node)
    }

    /// The rows and columns of a matrix, if both are known.
    pub fn dims(&self, id: NodeId) -> Option<(u64, u64)> {
        if let Info::Matrix(Shape { rows, cols, .. }) = *self.info(id) { rows.zip(cols) } else { None }
    }

    /// The one value in every cell of a matrix.
    pub fn fill(&self, id: NodeId) -> Option<f64> {
        match self.node(id).op {
            _ if self.info(id).is_matrix() && self.info(id).shape().is_all_zero() => Some(0.0),
            Op::Read { variable, checked: false } => self.fills.get(&variable).copied(),
            _ => fill_of(&self.dag, self.node(id)),
        }
    }

    pub fn inputs<const N: usize>(&self, id: NodeId) -> Option<[NodeId; N]> {
        self.node(id).inputs[..].try_into().ok()
    }

    /// The inputs of a node that is this primitive.
    pub fn matches<const N: usize>(&self, id: NodeId, primitive: &str) -> Option<[NodeId; N]> {
        self.inputs(id).filter(|_| self.node(id).is(primitive) && *self.info(id) != Info::Any)
    }

    /// Whether the root may do this node's work: nothing else needs it, and no error of its would move past an effect.
    pub fn can_absorb(&self, id: NodeId) -> bool {
        let (node, is_recent) = (self.node(id), id.index() >= self.since_effect);
        self.uses[id.index()] == 1
            && node.info != Info::Any
            && (is_recent
                || node.op.primitive().is_some_and(|primitive| primitive.cannot_fail(&self.dag.input_infos(node))))
    }

    /// `matches`, for a node that the root can absorb.
    pub fn matches_unshared<const N: usize>(&self, id: NodeId, primitive: &str) -> Option<[NodeId; N]> {
        self.matches(id, primitive).filter(|_| self.can_absorb(id))
    }

    /// The matrix of which this is the transpose.
    pub fn transposed(&self, id: NodeId) -> Option<NodeId> {
        self.matches(id, "t").map(|[operand]| operand).filter(|&operand| self.info(operand).is_matrix())
    }

    /// Leaves out the primitive's remaining arguments.
    pub fn add(&mut self, primitive: &str, inputs: &[NodeId]) -> NodeId {
        let (primitive, mut inputs) = (ops::get(primitive), smallvec::SmallVec::from_slice(inputs));
        for parameter in primitive.parameters.iter().skip(inputs.len()) {
            match &parameter.presence {
                ops::Presence::Default(value) => inputs.push(self.literal(value.clone())),
                ops::Presence::Optional => inputs.push(self.absent()),
                _ => {}
            }
        }
        inputs.iter().for_each(|input: &NodeId| self.uses[input.index()] += 1);
        let mut node = Node { op: Op::Primitive(primitive), inputs, origin: self.origin.clone(), info: Info::Any };
        let info = infer(&node.op, &self.dag.input_infos(&node));
        node.info = info;
        self.push(node, 0)
    }

    /// A transpose of a transpose is the matrix itself.
    pub fn transpose(&mut self, id: NodeId) -> NodeId {
        self.transposed(id).unwrap_or_else(|| self.add("t", &[id]))
    }

    fn leaf(&mut self, op: Op) -> NodeId {
        self.push(Node { info: infer(&op, &[]), op, inputs: Default::default(), origin: self.origin.clone() }, 0)
    }

    pub fn literal(&mut self, value: impl Into<Scalar>) -> NodeId {
        self.leaf(Op::Literal(value.into()))
    }

    pub fn absent(&mut self) -> NodeId {
        self.leaf(Op::Absent)
    }

    pub fn zeros(&mut self, (rows, cols): (u64, u64)) -> NodeId {
        let arguments = [self.literal(0.0), self.literal(rows as i64), self.literal(cols as i64)];
        self.add("matrix", &arguments)
    }

    /// Gives the new nodes the place of an absorbed one, whose errors they will raise.
    pub fn take_place_of(&mut self, id: NodeId) {
        self.origin = self.node(id).origin.clone();
    }

    /// Replaces the plain account of the rewrite in its decision.
    pub fn say(&mut self, what: impl std::fmt::Display) {
        self.detail = self.context.log.is_wanted().then(|| what.to_string());
    }

    /// Notes that the pattern is there but the rule does not apply.
    pub fn decline<T>(&mut self, what: impl std::fmt::Display, why: impl std::fmt::Display) -> Option<T> {
        self.context.log.declined(&self.origin, what, why);
        None
    }

    /// The dimensions of all these matrices, or a note that the rule has to wait for them.
    pub fn known_dims<const N: usize>(&mut self, ids: [NodeId; N], what: &str) -> Option<[(u64, u64); N]> {
        match ids.map(|id| self.dims(id)) {
            dims if dims.contains(&None) => self.decline(what, "the sizes are not known yet"),
            dims => Some(dims.map(Option::unwrap_or_default)),
        }
    }
}
