//! Moves work that is the same in every iteration to before its loop.
//!
//! Only an operator that is pure and cannot fail is moved, so no error and no draw can come of it.

use crate::analysis::sizes::trip_count;
use crate::ir::{Block, Control, Dag, Function, Node, NodeId, Op, VarId, Variable, written_in};
use crate::optimize::passes::{Context, Pass, Run};

pub const PASS: Pass = Pass {
    name: "hoist-invariants",
    doc: "Computes before a loop what no iteration changes.",
    run: Run::Function(run),
};

fn run(function: &mut Function, context: &mut Context<'_>) -> bool {
    let before = function.variables.len();
    hoist_all(&mut function.body, &mut function.variables, context);
    function.variables.len() > before
}

/// Inner loops first, so that a value can move out through several.
fn hoist_all(blocks: &mut Vec<Block>, variables: &mut Vec<Variable>, context: &mut Context<'_>) {
    for mut block in std::mem::take(blocks) {
        block.bodies_mut().for_each(|body| hoist_all(body, variables, context));
        if block.is_loop() {
            let surely_runs = matches!(block.control, Control::For(_))
                && trip_count(&block.dag).map_or(!block.dag.output(2).info.is_given(), |count| count > 0);
            let changing = written_in(std::slice::from_ref(&block));
            let mut hoister = Hoister { before: Dag::default(), changing, surely_runs, variables, context };
            if let Control::While { .. } = block.control {
                hoister.hoist_from(&mut block.dag);
            }
            // Not from inside a branch, which may never be taken.
            block.bodies_mut().flatten().for_each(|inner| hoister.hoist_from(&mut inner.dag));
            blocks.extend(
                (!hoister.before.writes.is_empty())
                    .then(|| Block::new(block.origin.clone(), hoister.before, Control::Plain)),
            );
        }
        blocks.push(block);
    }
}

struct Hoister<'a, 'c> {
    before: Dag,
    changing: Vec<VarId>,
    surely_runs: bool,
    variables: &'a mut Vec<Variable>,
    context: &'a mut Context<'c>,
}

fn reads_cells(dag: &Dag, node: &Node) -> bool {
    let has_cells = node.info.is_matrix() || dag.input_infos(node).iter().any(|input| input.is_matrix());
    has_cells && !node.op.is_leaf() && !["nrow", "ncol", "length"].iter().any(|name| node.is(name))
}

impl Hoister<'_, '_> {
    fn obstacle(&self, dag: &Dag, node: &Node) -> Option<&'static str> {
        let inputs = dag.input_infos(node);
        let largest_input = inputs
            .iter()
            .map(|input| input.stored_cells())
            .max_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal))
            .flatten();
        let is_modest = node.info.stored_cells().is_some_and(|cells| cells <= largest_input.unwrap_or(0.0).max(1e6));
        match node.op {
            _ if !self.context.effects.of_node(dag, node).is_pure() => {
                Some("it has effects, or draws new numbers each time")
            }
            Op::Primitive(primitive) if primitive.cannot_fail(&inputs) => {
                (!self.surely_runs && !is_modest).then_some("the loop may not run, and the result may be large")
            }
            _ => Some("it could fail, and must then do so in its place"),
        }
    }

    fn hoist_from(&mut self, dag: &mut Dag) {
        let mut invariant = Vec::with_capacity(dag.nodes.len());
        for node in &dag.nodes {
            invariant.push(match node.op {
                Op::Literal(_) | Op::Absent => true,
                Op::Read { variable, checked } => !checked && self.changing.binary_search(&variable).is_err(),
                Op::IsSet(_) => false,
                _ if !node.inputs.iter().all(|input| invariant[input.index()]) => false,
                _ => self.obstacle(dag, node).inspect(|why| self.decline(dag, node, why)).is_none(),
            });
        }
        // What the rest of the loop uses. A product takes its operand's transpose for free, so that stays.
        let mut wanted = vec![false; dag.nodes.len()];
        dag.roots().for_each(|root| wanted[root.index()] = true);
        for node in dag.ids().filter(|id| !invariant[id.index()]).map(|id| &dag.nodes[id]) {
            let operand = |&input: &NodeId| {
                if node.is("%*%") && dag.nodes[input].is("t") { dag.nodes[input].inputs[0] } else { input }
            };
            node.inputs.iter().map(operand).for_each(|input| wanted[input.index()] = true);
        }
        let (mut copies, used) = (vec![None; dag.nodes.len()], dag.use_counts());
        let chosen: Vec<NodeId> = dag
            .ids()
            .filter(|&id| invariant[id.index()] && wanted[id.index()] && reads_cells(dag, &dag.nodes[id]))
            .collect();
        for id in dag.ids().filter(|id| invariant[id.index()] && !chosen.is_empty()) {
            let mut copy = dag.nodes[id].clone();
            copy.inputs
                .iter_mut()
                .for_each(|input| *input = copies[input.index()].expect("its inputs are invariant too"));
            copies[id.index()] = Some(self.before.push(copy));
        }
        for &id in &chosen {
            let (node, variable) = (&mut dag.nodes[id], Variable::temporary(self.variables));
            self.context.log.applied(
                &node.origin,
                format_args!("moved `{}` before its loop", node.op.name()),
                "no iteration changes its inputs, and it cannot fail",
            );
            self.before.writes.extend(copies[id.index()].map(|copy| (variable, copy)));
            (node.op, node.inputs) = (Op::Read { variable, checked: false }, Default::default());
        }
        self.before.sweep(|_, _| false);
        dag.sweep(|_, id| !invariant[id.index()] || used[id.index()] == 0);
    }

    fn decline(&mut self, dag: &Dag, node: &Node, why: &str) {
        if reads_cells(dag, node) && node.info.is_given() {
            self.context.log.declined(&node.origin, format_args!("left `{}` in its loop", node.op.name()), why);
        }
    }
}
