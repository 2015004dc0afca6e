//! Replaces each node whose value is known by that value.

use crate::ir::{Function, Op, each_block_mut};
use crate::optimize::passes::{Context, Pass, Run};

pub const PASS: Pass = Pass {
    name: "fold-constants",
    doc: "Replaces what is known before the run by its value.",
    run: Run::Function(run),
};

fn run(function: &mut Function, context: &mut Context<'_>) -> bool {
    let mut changed = false;
    each_block_mut(&mut function.body, &mut |block| {
        for id in block.dag.ids() {
            let (dag, node) = (&block.dag, &block.dag.nodes[id]);
            let foldable =
                |_: &&_| !matches!(node.op, Op::Literal(_)) && !context.effects.of_node(dag, node).are_visible();
            let Some(value) = node.info.constant().filter(foldable).cloned() else { continue };
            if !node.op.is_leaf() {
                let why = match node.op {
                    Op::Primitive(_)
                        if dag.input_infos(node).iter().all(|input| input.is_scalar() || !input.is_given()) =>
                    {
                        "its inputs are constants"
                    }
                    Op::Primitive(_) => "the size or the item is known",
                    _ => "it is the same on every path",
                };
                context.log.applied(&node.origin, format_args!("folded `{}` to {}", node.op.name(), node.info), why);
            }
            let node = &mut block.dag.nodes[id];
            (node.op, node.inputs, changed) = (Op::Literal(value), Default::default(), true);
        }
    });
    changed
}
