//! Replaces each node whose value is known by that value.

use super::{Log, Pass};
use crate::analysis::effects::FunctionEffects;
use crate::ir::{Function, Op, each_block_mut};

pub const PASS: Pass = Pass { name: "fold-constants", doc: "Replaces what is known before the run by its value.", run };

fn run(function: &mut Function, effects: &FunctionEffects, log: &mut Log<'_>) -> bool {
    let mut changed = false;
    each_block_mut(&mut function.body, &mut |block| {
        for id in block.dag.ids() {
            let node = &block.dag.nodes[id];
            let is_folded = matches!(node.op, Op::Literal(_));
            let Some(value) = node
                .info
                .constant()
                .filter(|_| !is_folded && !effects.of_node(&block.dag, node).are_visible())
                .cloned()
            else {
                continue;
            };
            if let Some(primitive) = node.op.primitive() {
                let why = if node.inputs.iter().any(|&input| block.dag.nodes[input].info.shape() != Default::default())
                {
                    "the size is known"
                } else {
                    "its inputs are constants"
                };
                log.applied(&node.origin, format!("folded `{}` to {}", primitive.name, value.literal()), why);
            }
            let node = &mut block.dag.nodes[id];
            (node.op, node.inputs, changed) = (Op::Literal(value), Default::default(), true);
        }
    });
    changed
}
