//! Removes the branches and loops whose outcome is known.

use crate::analysis::sizes::trip_count;
use crate::ir::{Block, Control, Function};
use crate::optimize::passes::{Context, Pass, Run};

pub const PASS: Pass = Pass {
    name: "remove-branches",
    doc: "Keeps only the arm that a known condition takes, and drops a loop that never runs.",
    run: Run::Function(run),
};

fn run(function: &mut Function, context: &mut Context<'_>) -> bool {
    let mut kept = Vec::new();
    let changed = prune(std::mem::take(&mut function.body), &mut kept, context);
    function.body = kept;
    changed
}

fn prune(blocks: Vec<Block>, kept: &mut Vec<Block>, context: &mut Context<'_>) -> bool {
    let mut changed = false;
    for mut block in blocks {
        let condition = block.known_condition();
        let (taken, why) = match (&mut block.control, condition) {
            (Control::If { then, .. }, Some(true)) => (std::mem::take(then), "its condition always holds"),
            (Control::If { otherwise, .. }, Some(false)) => (std::mem::take(otherwise), "its condition never holds"),
            // The test of a `while` counts as its first iteration, which a draw in it would notice.
            (Control::While { .. }, Some(false)) if context.effects.of_dag(&block.dag).are_deterministic() => {
                (Vec::new(), "its condition never holds")
            }
            (Control::For(_), _) if trip_count(&block.dag) == Some(0) => (Vec::new(), "its range is empty"),
            _ => {
                block.bodies_mut().for_each(|body| changed |= prune(std::mem::take(body), body, context));
                kept.push(block);
                continue;
            }
        };
        context.log.applied(&block.origin, format_args!("removed this `{}`", block.keyword()), why);
        block.drop_control();
        kept.push(block);
        prune(taken, kept, context);
        changed = true;
    }
    changed
}
