//! Common subexpressions: within a block, computes each pure operator on the same inputs once.

use crate::ir::{Dag, Function, NodeId, each_block_mut};
use crate::optimize::passes::{Context, Pass, Run};
use rustc_hash::FxHashMap;

pub const PASS: Pass =
    Pass { name: "share-subexpressions", doc: "Computes a repeated expression once.", run: Run::Function(run) };

fn run(function: &mut Function, context: &mut Context<'_>) -> bool {
    let mut changed = false;
    each_block_mut(&mut function.body, &mut |block| changed |= share(&mut block.dag, context));
    changed
}

#[inline(never)]
fn share(dag: &mut Dag, context: &mut Context<'_>) -> bool {
    let (mut first_of, mut kept, mut changed) =
        (FxHashMap::default(), Vec::<NodeId>::with_capacity(dag.nodes.len()), false);
    for id in dag.ids() {
        dag.nodes[id].inputs.iter_mut().for_each(|input| *input = kept[input.index()]);
        let node = &dag.nodes[id];
        let first = if context.effects.of_node(dag, node).is_pure() {
            *first_of.entry((node.op.clone(), node.inputs.clone())).or_insert(id)
        } else {
            id
        };
        if first != id && !node.op.is_leaf() {
            changed = true;
            context.log.applied(
                &node.origin,
                format_args!("reused an earlier `{}`", node.op.name()),
                "it has the same inputs, and no effects",
            );
        }
        kept.push(first);
    }
    dag.redirect_roots(|root| kept[root.index()]);
    dag.sweep(|_, id| kept[id.index()] == id);
    changed
}
