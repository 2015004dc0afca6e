//! Marks the code that is worth compiling again once its sizes are known. `runtime::recompile` does so.

use crate::ir::{
    Block, Control, Dag, Function, Moment, Node, NodeId, Op, Origin, RegionKind, VarId, Variable, each_block,
    each_block_mut, written_in,
};
use crate::optimize::passes::{Context, Pass, Run};
use rustc_hash::FxHashMap;

pub const SPLIT_BLOCKS: Pass = Pass {
    name: "split-blocks",
    doc: "Ends a block after an operator whose size only the run reveals, so that the rest can be recompiled.",
    run: Run::Function(|function, context| split_all(&mut function.body, &mut function.variables, context)),
};

pub const RECOMPILE_BLOCKS: Pass = Pass {
    name: "recompile-blocks",
    doc: "Recompiles a block or a condition that reads matrices of unknown size, when it is reached.",
    run: Run::Function(mark_blocks),
};

pub const RECOMPILE_ON_ENTRY: Pass = Pass {
    name: "recompile-on-entry",
    doc: "Recompiles a whole function or loop once on entry, where sizes that stay fixed inside it are unknown.",
    run: Run::Function(mark_entries),
};

fn computes_on_matrices(dag: &Dag, node: &Node) -> bool {
    matches!(node.op, Op::Primitive(_)) && node.inputs.iter().any(|&input| dag.nodes[input].info.is_matrix())
}

/// One operator alone leaves nothing to rewrite, unless it is a product.
fn could_gain<'a>(dag: &'a Dag, nodes: impl Iterator<Item = &'a Node>) -> bool {
    let weight = |node: &Node| {
        if node.is("%*%") {
            2
        } else {
            usize::from(
                computes_on_matrices(dag, node) && !node.is("index") && !node.is("assign") && !node.is("as.scalar"),
            )
        }
    };
    nodes.map(weight).sum::<usize>() >= 2
}

fn waits_for_sizes(dag: &Dag) -> bool {
    could_gain(
        dag,
        dag.nodes.iter().filter(|node| node.inputs.iter().any(|&input| dag.nodes[input].info.lacks_sizes())),
    )
}

/// The variables read here whose sizes, or whose values as sizes, are unknown.
fn unknown_inputs(dag: &Dag) -> impl Iterator<Item = VarId> {
    dag.nodes
        .iter()
        .filter(|node| node.info.lacks_sizes())
        .filter_map(|node| node.op.read())
        .chain(dag.sizing_scalars())
}

fn names(variables: &[Variable], mut listed: Vec<VarId>) -> String {
    crate::sorting::sort(&mut listed);
    listed.dedup();
    listed.iter().map(|variable| format!("`{}`", variables[variable.index()].name)).collect::<Vec<_>>().join(", ")
}

fn mark_blocks(function: &mut Function, context: &mut Context<'_>) -> bool {
    // The first block of a recompiled block already knows all that its inputs can tell.
    let (mut is_settled, mut changed) =
        (matches!(context.region, Some(RegionKind::Block | RegionKind::Condition)), false);
    each_block_mut(&mut function.body, &mut |block| {
        let unknown: Vec<VarId> = unknown_inputs(&block.dag).collect();
        if !std::mem::take(&mut is_settled)
            && !matches!(block.control, Control::For(_))
            && !unknown.is_empty()
            && waits_for_sizes(&block.dag)
        {
            let (noun, unknown) =
                (if block.is_plain() { "block" } else { "condition" }, names(&function.variables, unknown));
            context.log.applied(
                &block.origin,
                format_args!("will recompile this {noun}"),
                format_args!("its sizes depend on {unknown}"),
            );
            (block.recompile_dag, changed) = (true, true);
        }
    });
    changed
}

/// The unknowns that the blocks read but never change, if knowing them could help.
fn fixed_unknowns(blocks: &[Block]) -> Vec<VarId> {
    if !each_block(blocks).any(|block| waits_for_sizes(&block.dag)) {
        return Vec::new();
    }
    let changing = written_in(blocks);
    each_block(blocks)
        .flat_map(|block| unknown_inputs(&block.dag))
        .filter(|variable| changing.binary_search(variable).is_err())
        .collect()
}

fn mark_entries(function: &mut Function, context: &mut Context<'_>) -> bool {
    let (mut is_settled, mut changed) = (context.region == Some(RegionKind::Loop), false);
    if context.region.is_none()
        && each_block(&function.body).nth(1).is_some()
        && each_block(&function.body).any(|block| waits_for_sizes(&block.dag))
    {
        let unknown: Vec<VarId> =
            function.parameters.iter().filter(|port| port.info.lacks_sizes()).map(|port| port.variable).collect();
        if !unknown.is_empty() {
            let why = format!("its sizes depend on {}", names(&function.variables, unknown));
            context.log.applied(
                &Origin::at(function.span),
                format_args!("will recompile `{}` on entry", function.name),
                why,
            );
            (function.recompile_on_entry, changed) = (true, true);
        }
    }
    each_block_mut(&mut function.body, &mut |block| {
        let unknown = if block.is_loop() && !std::mem::take(&mut is_settled) {
            fixed_unknowns(std::slice::from_ref(block))
        } else {
            Vec::new()
        };
        if !unknown.is_empty() {
            let why = format!("its sizes depend on {}, which it does not change", names(&function.variables, unknown));
            context.log.applied(&block.origin, format_args!("will recompile this `{}` on entry", block.keyword()), why);
            (block.recompile_on_entry, changed) = (true, true);
        }
    });
    changed
}

fn split_all(blocks: &mut Vec<Block>, variables: &mut Vec<Variable>, context: &mut Context<'_>) -> bool {
    let mut changed = false;
    for mut block in std::mem::take(blocks) {
        block.bodies_mut().for_each(|body| changed |= split_all(body, variables, context));
        let cuts = if block.is_plain() { cuts(&block) } else { Vec::new() };
        for &(id, start) in &cuts {
            let node = &block.dag.nodes[id];
            let (side, why) = match start > id.index() {
                true => ("after", "only the run reveals its size, which later operators need"),
                false => ("before", "it waits for a task, whose sizes are known only then"),
            };
            context.log.applied(&node.origin, format_args!("ended the block {side} `{}`", node.op.name()), why);
            changed = true;
        }
        match cuts.is_empty() {
            true => blocks.push(block),
            false => blocks.extend(split(block, &cuts.iter().map(|cut| cut.1).collect::<Vec<_>>(), variables)),
        }
    }
    changed
}

/// Each node that reveals a size or waits for one, with the position at which the next block starts.
fn cuts(block: &Block) -> Vec<(NodeId, usize)> {
    let dag = &block.dag;
    let reveals = |node: &Node| {
        // How many non-zeros are sampled changes no plan.
        !node.op.is_leaf()
            && node.info.lacks_sizes()
            && !node.is("cellsAt")
            && !node.is("productAt")
            && dag.input_infos(node).into_iter().all(|input| !input.lacks_sizes())
    };
    // The latest revealing node that each node depends on, and the nodes that depend on each.
    let (mut source, mut dependents) =
        (Vec::<Option<NodeId>>::new(), std::collections::BTreeMap::<NodeId, Vec<&Node>>::new());
    for (id, node) in dag.ids().zip(&dag.nodes) {
        let inherited = node
            .inputs
            .iter()
            .filter(|&&input| dag.nodes[input].info.lacks_sizes())
            .filter_map(|input| source[input.index()])
            .max();
        inherited.into_iter().for_each(|source| dependents.entry(source).or_default().push(node));
        source.push(if reveals(node) { Some(id) } else { inherited });
    }
    // Several values cannot be carried in one variable, so no cut may part them from their `Result` nodes.
    let mut straddled = vec![false; dag.nodes.len() + 1];
    for (id, node) in dag.ids().zip(&dag.nodes).filter(|(_, node)| matches!(node.op, Op::Result(_))) {
        straddled[node.inputs[0].index() + 1..=id.index()].fill(true);
    }
    let end = |id: NodeId| (id.index() + 1..dag.nodes.len()).find(|&at| !straddled[at]);
    let mut cuts: Vec<_> = dependents
        .into_iter()
        .filter(|(_, nodes)| could_gain(dag, nodes.iter().copied()))
        .filter_map(|(id, _)| Some((id, end(id)?)))
        .collect();
    // A recompiled block waits for all its inputs at its start.
    let stalled =
        block.stalls.iter().filter_map(|stall| if let Moment::Before(id) = stall.moment { Some(id) } else { None });
    let first_operator = dag.nodes.iter().position(|node| !node.op.is_leaf()).filter(|_| waits_for_sizes(dag));
    cuts.extend(
        stalled
            .filter(|id| first_operator.is_some_and(|first| first < id.index()) && !straddled[id.index()])
            .map(|id| (id, id.index())),
    );
    crate::sorting::sort_by_key(&mut cuts, |cut| cut.1);
    cuts.dedup_by_key(|cut| cut.1);
    cuts
}

/// The variables are all written by the last piece, so that every piece reads them as they were.
fn split(block: Block, starts: &[usize], variables: &mut Vec<Variable>) -> Vec<Block> {
    let mut splitter = Splitter {
        whole: &block.dag,
        pieces: vec![Dag::default()],
        homes: Vec::new(),
        carriers: FxHashMap::default(),
        here: FxHashMap::default(),
        variables,
    };
    for (id, node) in block.dag.ids().zip(&block.dag.nodes) {
        if starts.binary_search(&id.index()).is_ok() {
            splitter.pieces.push(Dag::default());
            splitter.here.clear();
        }
        let node = Node { inputs: node.inputs.iter().map(|&input| splitter.fetch(input)).collect(), ..node.clone() };
        let placed = splitter.last().push(node);
        splitter.homes.push((splitter.pieces.len() - 1, placed));
    }
    let writes = block.dag.writes.iter().map(|&(variable, value)| (variable, splitter.fetch(value))).collect();
    splitter.last().writes = writes;
    let piece = |(position, mut dag): (usize, Dag)| {
        dag.sweep(|dag, id| !matches!(dag.nodes[id].op, Op::Literal(_) | Op::Absent | Op::Read { checked: false, .. }));
        let first = dag.nodes.iter().find(|node| !node.op.is_leaf()).filter(|_| position > 0);
        Block::new(
            first.map_or(block.origin.clone(), |first| Origin::at(first.origin.outermost())),
            dag,
            Control::Plain,
        )
    };
    splitter.pieces.into_iter().enumerate().map(piece).collect()
}

struct Splitter<'a> {
    whole: &'a Dag,
    pieces: Vec<Dag>,
    /// For each node so far, its piece and its place there.
    homes: Vec<(usize, NodeId)>,
    carriers: FxHashMap<NodeId, VarId>,
    /// The nodes of earlier pieces that the last one has fetched.
    here: FxHashMap<NodeId, NodeId>,
    variables: &'a mut Vec<Variable>,
}

impl Splitter<'_> {
    fn last(&mut self) -> &mut Dag {
        self.pieces.last_mut().expect("there is always one")
    }

    fn fetch(&mut self, id: NodeId) -> NodeId {
        let (piece, placed) = self.homes[id.index()];
        if let Some(local) = (piece + 1 == self.pieces.len()).then_some(placed).or(self.here.get(&id).copied()) {
            return local;
        }
        let mut node = self.whole.nodes[id].clone();
        if !node.op.is_leaf() {
            let variable = *self.carriers.entry(id).or_insert_with(|| {
                let variable = Variable::temporary(self.variables);
                self.pieces[piece].writes.push((variable, placed));
                variable
            });
            node = Node { op: Op::Read { variable, checked: false }, inputs: Default::default(), ..node };
        }
        let local = self.last().push(node);
        self.here.insert(id, local);
        local
    }
}
