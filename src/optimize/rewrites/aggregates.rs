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
        doc: "`sum(rowSums(X))` is `sum(X)`, and so for columns, `min` and `max`.",
        roots: &["sum", "min", "max"],
        apply: of_aggregate,
    },
    Rule {
        name: "aggregate-past-scaling",
        doc: "`sum(X * c)` is `sum(X) * c`, and so for rows, columns and `/`.",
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
    let parts = match name {
        "sum" => ["rowSums", "colSums"],
        "min" => ["rowMins", "colMins"],
        _ => ["rowMaxs", "colMaxs"],
    };
    let [x] = parts.iter().find_map(|part| dag.matches_unshared(inner, part))?;
    // The extreme of an empty row is 0, and that of an empty matrix infinite.
    let applies = dag.info(x).is_matrix() && (name == "sum" || dag.info(x).shape().cells() > Some(0));
    applies.then(|| dag.add(name, &[x]))
}

fn past_scaling(dag: &mut Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let scaled = operand(dag, root)?;
    let (operator, [x, factor]) = match (dag.matches_unshared(scaled, "*"), dag.matches_unshared(scaled, "/")) {
        (Some([factor, x]), _) if dag.is_modest(factor) => ("*", [x, factor]),
        (Some(operands), _) => ("*", operands),
        (_, operands) => ("/", operands?),
    };
    (dag.is_modest(factor) && dag.info(x).is_matrix()).then(|| {
        let (sum, zero) = (
            dag.add(dag.name(root), &[x]),
            (dag.name(root) == "sum" && dag.info(factor).double() < Some(0.0)).then(|| dag.literal(0.0)),
        );
        let scaled = dag.add(operator, &[sum, factor]);
        // A sum is never a negative zero, which adding zero undoes.
        zero.map_or(scaled, |zero| dag.add("+", &[scaled, zero]))
    })
}
