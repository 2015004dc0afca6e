//! How a parfor's body changes a variable that outlives its iterations.

use crate::ir::{Block, Control, Dag, Merge, Node, NodeId, Op, VarId, each_block, each_block_mut};
use crate::syntax::Problem;

fn is_update(node: &Node, primitive: &str) -> bool {
    node.op.primitive().is_some_and(|own| own.name == primitive)
}

/// The nodes that lead from reading `variable` to writing it, read first, if each is a `primitive` of the one before.
pub fn chain(dag: &Dag, variable: VarId, primitive: &str) -> Option<Vec<NodeId>> {
    let mut chain = vec![dag.writes.iter().find(|write| write.0 == variable)?.1];
    while let node = &dag.nodes[chain[chain.len() - 1]]
        && is_update(node, primitive)
    {
        chain.push(node.inputs[0]);
    }
    chain.reverse();
    (dag.nodes[chain[0]].op.read() == Some(variable)).then_some(chain)
}

/// Sizes do not change under updates, so asking for one reads no cell.
pub fn only_measures(node: &Node) -> bool {
    node.is("nrow") || node.is("ncol") || node.is("length")
}

/// The nodes of a DAG that hold the variable's value at some point: its reads, and its updates.
pub fn versions(dag: &Dag, variable: VarId, primitive: &str) -> Vec<NodeId> {
    let reads = dag.ids().filter(|&id| dag.nodes[id].op.read() == Some(variable));
    reads.chain(chain(dag, variable, primitive).into_iter().flatten().skip(1)).collect()
}

/// Where the cells of the variable are looked at, other than to update them.
fn first_read(body: &[Block], variable: VarId, primitive: &str) -> Option<crate::syntax::Span> {
    each_block(body).find_map(|block| {
        let (dag, versions) = (&block.dag, versions(&block.dag, variable, primitive));
        let reads = |&id: &NodeId| {
            let looked_at =
                &dag.nodes[id].inputs[usize::from(versions.contains(&id)).min(dag.nodes[id].inputs.len())..];
            !only_measures(&dag.nodes[id]) && looked_at.iter().any(|input| versions.contains(input))
        };
        let copied = dag
            .writes
            .iter()
            .filter(|write| write.0 != variable)
            .map(|write| write.1)
            .chain(dag.outputs.iter().copied())
            .find(|root| versions.contains(root));
        dag.ids().find(reads).or(copied).map(|id| dag.nodes[id].origin.span)
    })
}

pub fn writers(body: &[Block], variable: VarId) -> impl Iterator<Item = &Dag> {
    each_block(body).map(|block| &block.dag).filter(move |dag| dag.writes.iter().any(|write| write.0 == variable))
}

pub fn merge_of(variable: VarId, body: &[Block]) -> Merge {
    if writers(body, variable).all(|dag| chain(dag, variable, "assign").is_some()) {
        Merge::Patches { read: first_read(body, variable, "assign").is_some() }
    } else if writers(body, variable)
        .all(|dag| chain(dag, variable, "+=").is_some_and(|chain| !dag.nodes[chain[0]].info.is_scalar()))
    {
        Merge::Sum { read: first_read(body, variable, "+=").is_some() }
    } else {
        Merge::Compare
    }
}

/// An inner parfor marks its own writes, and passes them on when it ends.
pub fn mark_patches(body: &mut [Block], results: &[(VarId, Merge)]) {
    for block in body.iter_mut().filter(|block| block.parallel().is_none()) {
        for &(variable, _) in results.iter().filter(|result| matches!(result.1, Merge::Patches { .. })) {
            chain(&block.dag, variable, "assign")
                .into_iter()
                .flatten()
                .skip(1)
                .for_each(|id| block.dag.nodes[id].op = Op::Patch(variable));
        }
        block.bodies_mut().for_each(|body| mark_patches(body, results));
    }
}

/// Where a proved parfor reads a matrix result only by indexing, its workers can share one copy of it.
pub fn mark_peeks(parfor: &mut Block) {
    let is_proved =
        each_block(std::slice::from_ref(parfor)).filter_map(Block::parallel).all(|parallel| parallel.checked);
    let Control::For(header) = &mut parfor.control else { return };
    let Some(parallel) = header.parallel.as_mut().filter(|_| is_proved) else { return };
    for &(variable, _) in parallel.results.iter().filter(|result| result.1 == Merge::Patches { read: true }) {
        if each_block(&header.body).all(|block| only_indexes(&block.dag, variable)) {
            each_block_mut(&mut header.body, &mut |block| peek_in(&mut block.dag, variable));
            parallel.peeked.push(variable);
        }
    }
}

fn holds(node: &Node, variable: VarId) -> bool {
    node.op.read() == Some(variable) || node.op == Op::Patch(variable)
}

/// Each time in its latest state: an alias from before a patch would see that patch.
fn only_indexes(dag: &Dag, variable: VarId) -> bool {
    let mut latest_patch = None;
    let uses_are_plain = dag.ids().zip(&dag.nodes).all(|(id, node)| {
        let is_plain = |(position, &input): (usize, &NodeId)| {
            let is_latest =
                position == 0 && latest_patch.is_none_or(|latest| latest == input) && dag.nodes[input].info.is_matrix();
            let indexes = node.is("index") || matches!(node.op, Op::Peek { .. }) || holds(node, variable);
            !holds(&dag.nodes[input], variable) || only_measures(node) || is_latest && indexes
        };
        let are_plain = node.inputs.iter().enumerate().all(is_plain);
        latest_patch = (node.op == Op::Patch(variable)).then_some(id).or(latest_patch);
        are_plain
    });
    let mut copies =
        dag.writes.iter().filter(|write| write.0 != variable).map(|write| write.1).chain(dag.outputs.iter().copied());
    uses_are_plain && !copies.any(|root| holds(&dag.nodes[root], variable))
}

fn peek_in(dag: &mut Dag, variable: VarId) {
    let (uses, mut absorbed) = (dag.use_counts(), Vec::new());
    for id in dag.ids() {
        let node = &dag.nodes[id];
        let Some(&first) = node.inputs.first() else { continue };
        let source = &dag.nodes[first];
        if node.is("index") && holds(source, variable) {
            dag.nodes[id].op = Op::Peek { variable, cell: false };
        } else if node.is("as.scalar")
            && source.op == (Op::Peek { variable, cell: false })
            && uses[first.index()] == 1
            && id.index() == first.index() + 1
            && let [x, row, last_row, column, last_column] = source.inputs[..]
            && [row, last_row, last_column].map(|bound| dag.nodes[bound].info.is_given()) == [true, false, false]
        {
            let (inputs, origin, info) = ([x, row, column][..].into(), source.origin.clone(), node.info.clone());
            dag.nodes[id] = Node { op: Op::Peek { variable, cell: true }, inputs, origin, info };
            absorbed.push(first);
        }
    }
    dag.sweep(|_, id| absorbed.binary_search(&id).is_err());
}

/// For a variable that iterations replace as a whole.
pub fn refusal(parfor: &Block, variable: VarId, name: &str, carried: bool) -> Problem {
    let body = parfor.bodies().next().expect("a loop has a body");
    let whole = writers(body, variable)
        .find(|dag| chain(dag, variable, "assign").is_none())
        .expect("or it would be merged by patches");
    let written = &whole.nodes[whole.writes.iter().find(|write| write.0 == variable).expect("it is a writer").1];
    let problem = Problem::error(
        written.origin.span,
        format!("iterations of this parfor depend on each other: each assigns all of `{name}`"),
    );
    let problem = problem.label(written.origin.span, format!("every iteration sets `{name}` to this"));
    let problem = match first_read(body, variable, "+=").filter(|_| carried) {
        Some(read) if read != written.origin.span => problem.label(read, "and the next one reads it here"),
        _ if carried => problem,
        _ => problem.label(parfor.origin.span, format!("`{name}` is used after this loop")),
    };
    problem.hint(match written.info.is_scalar() {
        true => "store each iteration's value in its own cell of a matrix, and aggregate after the loop",
        false => {
            "make the matrix before the loop and let each iteration fill its own rows, or add to it with `+=` alone"
        }
    })
}
