//! The variables that a loop uses only by whole columns, so that they may be stored by columns meanwhile.

use crate::ir::{Block, Dag, Node, VarId, each_block};
use fixedbitset::FixedBitSet;

/// Whether a node takes whole columns of its first input.
pub fn takes_columns(dag: &Dag, node: &Node) -> bool {
    let is_given = |position: usize| dag.nodes[node.inputs[position]].info.is_given();
    node.is("index") && !is_given(1) && is_given(3)
}

/// Those whose columns it takes or adds to, and of which it otherwise asks only the size.
pub fn used_by_columns(repeated: &Block, variable_count: usize) -> FixedBitSet {
    let [mut by_columns, mut otherwise] = [(); 2].map(|()| FixedBitSet::with_capacity(variable_count));
    for block in each_block(std::slice::from_ref(repeated)) {
        // For each node, the variable whose value it is, perhaps with more columns.
        let (dag, mut holders) = (&block.dag, Vec::<Option<VarId>>::new());
        for node in &dag.nodes {
            let mut inputs = node.inputs.iter().map(|input| holders[input.index()]);
            let first = inputs.next().flatten();
            otherwise.extend(inputs.flatten().map(VarId::index));
            if node.is("cbind") || takes_columns(dag, node) {
                by_columns.extend(first.map(VarId::index));
            } else if !matches!(node.op.name(), "nrow" | "ncol" | "length") {
                otherwise.extend(first.map(VarId::index));
            }
            holders.push(if node.is("cbind") { first } else { node.op.read() });
        }
        let copied =
            dag.writes.iter().filter_map(|&(target, value)| holders[value.index()].filter(|&own| own != target));
        otherwise.extend(copied.map(VarId::index));
    }
    by_columns.difference_with(&otherwise);
    by_columns
}
