//! Joins neighbouring plain blocks, so that the other passes see them as one DAG.

use crate::ir::{Block, Dag, Function, NodeId, Op, VarId};
use crate::optimize::passes::{Context, Pass, Run};
use rustc_hash::FxHashMap;

pub const PASS: Pass = Pass {
    name: "merge-blocks",
    doc: "Joins blocks that no control flow separates any more.",
    run: Run::Function(run),
};

fn run(function: &mut Function, context: &mut Context<'_>) -> bool {
    merge(&mut function.body, context)
}

fn merge(blocks: &mut Vec<Block>, context: &mut Context<'_>) -> bool {
    // For the last block kept: where each variable's write is in its list.
    let (mut changed, mut written) = (false, None);
    for mut block in std::mem::take(blocks) {
        match blocks.last_mut().filter(|last| last.is_plain() && block.is_plain()) {
            Some(last) => {
                context.log.applied(
                    &block.origin,
                    "joined this block to the one before",
                    "no branch or loop lies between them",
                );
                let written = written.get_or_insert_with(|| {
                    last.dag.writes.iter().enumerate().map(|(at, write)| (write.0, at)).collect()
                });
                append(&mut last.dag, written, block.dag);
                if block.origin.span.file == last.origin.span.file {
                    last.origin.span.end = last.origin.span.end.max(block.origin.span.end);
                }
                changed = true;
            }
            None => {
                block.bodies_mut().for_each(|body| changed |= merge(body, context));
                blocks.push(block);
                written = None;
            }
        }
    }
    changed
}

fn append(first: &mut Dag, written: &mut FxHashMap<VarId, usize>, second: Dag) {
    let mut moved = Vec::<NodeId>::with_capacity(second.nodes.len());
    for mut node in second.nodes {
        node.inputs.iter_mut().for_each(|input| *input = moved[input.index()]);
        let earlier = node.variable_read().and_then(|variable| written.get(&variable)).map(|&at| first.writes[at].1);
        moved.push(match (earlier, &node.op) {
            (Some(value), Op::Read { .. }) => value,
            (Some(_), _) => first.push_literal(true.into(), &node.origin),
            (None, _) => first.push(node),
        });
    }
    for (variable, value) in second.writes {
        let at = *written.entry(variable).or_insert(first.writes.len());
        first.writes.splice(at..(at + 1).min(first.writes.len()), [(variable, moved[value.index()])]);
    }
}
