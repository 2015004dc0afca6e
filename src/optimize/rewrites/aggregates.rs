//! Moves aggregates toward the data, past operators whose whole result is then not needed.

use super::{Rewriter, Rule};
use crate::ir::NodeId;

pub const RULES: &[Rule] = &[
    Rule {
        name: "aggregate-past-transpose",
        doc: "An aggregate of `t(X)` can be taken of `X`.",
        roots: &[
            "sum", "mean", "min", "max", "rowSums", "colSums", "rowMeans", "colMeans", "rowMins", "colMins", "rowMaxs",
            "colMaxs",
        ],
        apply: past_transpose,
    },
    Rule {
        name: "aggregate-of-aggregate",
        doc: "`max(rowMaxs(X))` is `max(X)`, and so for columns and `min`.",
        roots: &["min", "max"],
        apply: of_aggregate,
    },
    Rule {
        name: "aggregate-past-scaling",
        doc: "`sum(-X)` is `-sum(X)`, and so for rows and columns.",
        roots: &["sum", "rowSums", "colSums"],
        apply: past_scaling,
    },
];

/// The one matrix of an aggregate that has no further arguments.
fn operand(dag: &Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let (&first, rest) = dag.node(root).inputs.split_first()?;
    rest.iter().all(|&other| !dag.info(other).is_given()).then_some(first)
}

fn past_transpose(dag: &mut Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let (x, name) = (dag.transposed(operand(dag, root)?)?, dag.name(root));
    let Some(turned) = name
        .strip_prefix("row")
        .map(|rest| format!("col{rest}"))
        .or(name.strip_prefix("col").map(|rest| format!("row{rest}")))
    else {
        return Some(dag.add(name, &[x]));
    };
    let aggregated = dag.add(&turned, &[x]);
    Some(dag.transpose(aggregated))
}

fn of_aggregate(dag: &mut Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let (inner, name) = (operand(dag, root)?, dag.name(root));
    let parts = if name == "min" { ["rowMins", "colMins"] } else { ["rowMaxs", "colMaxs"] };
    let [x] = parts.iter().find_map(|part| dag.matches_unshared(inner, part))?;
    // The extreme of an empty row is 0, and that of an empty matrix infinite.
    let applies = dag.info(x).is_matrix() && dag.info(x).shape().cells() > Some(0);
    applies.then(|| dag.add(name, &[x]))
}

/// Only a sign may pass a sum. Any other factor may be what keeps the sum from overflowing.
fn past_scaling(dag: &mut Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let [x] = dag.matches_unshared(operand(dag, root)?, "negate")?;
    if !dag.info(x).is_matrix() {
        return None;
    }
    let sum = dag.add(dag.name(root), &[x]);
    // A sum is never a negative zero, which negating would make of it.
    let zero = dag.literal(0.0);
    Some(dag.add("-", &[zero, sum]))
}
