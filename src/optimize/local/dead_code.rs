//! Removes the assignments that nothing reads, the operators that only they needed, and empty control flow.

use crate::analysis::liveness;
use crate::data::ScalarType;
use crate::ir::{Block, Control, Dag, Function, NodeId, Op, VarId, each_block_mut};
use crate::optimize::passes::{Context, Pass, Run};

pub const PASS: Pass = Pass {
    name: "remove-dead-code",
    doc: "Removes what neither has an effect nor leads to one.",
    run: Run::Function(run),
};

fn run(function: &mut Function, context: &mut Context<'_>) -> bool {
    let (mut changed, mut live) = (false, liveness::at_return(function));
    each_block_mut(&mut function.body, &mut |block| changed |= sweep(&mut block.dag, context));
    liveness::annotate_blocks(&mut function.body, &mut live, &mut |dag, live| {
        let (before, nodes) = (dag.writes.len(), &dag.nodes);
        let keeps_value = |&(variable, value): &(VarId, NodeId)| matches!(nodes[value].op, Op::Read { variable: read, checked: false } if read == variable);
        dag.writes.retain(|write| live.contains(write.0.index()) && !keeps_value(write));
        if dag.writes.len() < before {
            sweep(dag, context);
            changed = true;
        }
    });
    remove_empty(&mut function.body, context) | changed
}

fn sweep(dag: &mut Dag, context: &mut Context<'_>) -> bool {
    let removed = dag.sweep(|dag, id| context.effects.of_node(dag, &dag.nodes[id]).are_visible());
    for node in removed.iter().filter(|node| !node.op.is_leaf() && !node.info.is_scalar()) {
        context.log.applied(&node.origin, format_args!("removed `{}`", node.op.name()), "nothing uses its result");
    }
    removed.iter().any(|node| node.op.read().is_some() || !node.op.is_leaf())
}

/// A `while` stays even when empty: it may be meant never to end.
fn remove_empty(blocks: &mut Vec<Block>, context: &mut Context<'_>) -> bool {
    let mut changed = false;
    blocks.retain_mut(|block| {
        block.bodies_mut().for_each(|body| changed |= remove_empty(body, context));
        let is_idle = match &block.control {
            Control::Plain => return !block.dag.nodes.is_empty(),
            Control::If { .. } => block.dag.output(0).info.is_scalar(),
            Control::While { .. } => false,
            Control::Task(_) => true,
            // A bound that might be NaN, or a step that might be 0, is an error to keep.
            Control::For(header) => {
                let is_sure =
                    [0, 1].iter().all(|&at| block.dag.output(at).info.scalar_type() == Some(ScalarType::Integer))
                        && !block.dag.output(2).info.is_given();
                is_sure && !block.live.after.contains(header.variable.index())
            }
        };
        if is_idle && block.bodies().all(Vec::is_empty) {
            context.log.applied(
                &block.origin,
                format_args!("removed this `{}`", block.keyword()),
                "nothing is left inside it",
            );
            block.drop_control();
            changed = true;
        }
        true
    });
    changed
}
