//! Removes the assignments that nothing reads, and the operators that only they needed.

use super::{Log, Pass};
use crate::analysis::effects::FunctionEffects;
use crate::analysis::liveness;
use crate::ir::{Dag, Function, each_block_mut};

pub const PASS: Pass =
    Pass { name: "remove-dead-code", doc: "Removes what neither has an effect nor leads to one.", run };

fn run(function: &mut Function, effects: &FunctionEffects, log: &mut Log<'_>) -> bool {
    let mut changed = false;
    let mut sweep = |dag: &mut Dag| {
        let removed = dag.sweep(|dag, id| effects.of_node(dag, &dag.nodes[id]).are_visible());
        let mut computing = removed.iter().filter(|node| !node.op.is_leaf() && !node.info.is_scalar());
        computing.by_ref().for_each(|node| {
            log.applied(&node.origin, format!("removed `{}`", node.op.name()), "nothing uses its result")
        });
        changed |= removed.iter().any(|node| node.op.read().is_some() || !node.op.is_leaf());
    };
    each_block_mut(&mut function.body, &mut |block| sweep(&mut block.dag));
    let mut live = liveness::at_return(function);
    liveness::annotate_blocks(&mut function.body, &mut live, &mut |dag, live| {
        let before = dag.writes.len();
        dag.writes.retain(|write| live.contains(write.0.index()));
        if dag.writes.len() < before {
            sweep(dag);
        }
    });
    changed
}
