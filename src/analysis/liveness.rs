//! Which variables may still be read. The machine moves a value at its last use, which is what
//! lets an update happen in place.

use crate::ir::{Block, Control, Dag, Function, Node};
use fixedbitset::FixedBitSet;

pub fn annotate(function: &mut Function) {
    let mut live = at_return(function);
    annotate_blocks(&mut function.body, &mut live, &mut |_, _| {});
}

pub fn at_return(function: &Function) -> FixedBitSet {
    let mut live = FixedBitSet::with_capacity(function.variables.len());
    function.results.iter().for_each(|port| live.insert(port.variable.index()));
    live
}

/// Walks backwards, turning what is live after the blocks into what is live before them. `prune`
/// may shrink each plain block first, given what is live after it.
pub fn annotate_blocks(blocks: &mut [Block], live: &mut FixedBitSet, prune: &mut dyn FnMut(&mut Dag, &FixedBitSet)) {
    for block in blocks.iter_mut().rev() {
        block.live.after.clone_from(live);
        match &mut block.control {
            Control::Plain => prune(&mut block.dag, live),
            Control::Task(task) => annotate_blocks(&mut task.body, live, prune),
            Control::If { then, otherwise } => {
                let mut in_otherwise = live.clone();
                annotate_blocks(then, live, prune);
                annotate_blocks(otherwise, &mut in_otherwise, prune);
                live.union_with(&in_otherwise);
            }
            _ => {
                live.union_with(&carried(block, live.len()));
                block.bodies_mut().for_each(|body| annotate_blocks(body, &mut live.clone(), prune));
            }
        }
        block.live.after_dag.clone_from(live);
        cross_dag(&block.dag, live);
        block.live.before.clone_from(live);
    }
}

fn cross_dag(dag: &Dag, live: &mut FixedBitSet) {
    dag.writes.iter().for_each(|write| live.remove(write.0.index()));
    dag.nodes.iter().filter_map(Node::variable_read).for_each(|variable| live.insert(variable.index()));
}

/// What an iteration of a loop may read before writing it.
pub fn carried(block: &Block, variables: usize) -> FixedBitSet {
    let mut live = FixedBitSet::with_capacity(variables);
    block.bodies().for_each(|body| cross_blocks(body, &mut live));
    match &block.control {
        Control::For(header) => live.remove(header.variable.index()),
        _ => cross_dag(&block.dag, &mut live),
    }
    live
}

pub fn cross_blocks(blocks: &[Block], live: &mut FixedBitSet) {
    for block in blocks.iter().rev() {
        match &block.control {
            Control::Plain => {}
            Control::Task(task) => cross_blocks(&task.body, live),
            Control::If { then, otherwise } => {
                let mut in_otherwise = live.clone();
                cross_blocks(then, live);
                cross_blocks(otherwise, &mut in_otherwise);
                live.union_with(&in_otherwise);
            }
            _ => live.union_with(&carried(block, live.len())),
        }
        cross_dag(&block.dag, live);
    }
}
