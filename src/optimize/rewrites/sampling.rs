//! The losses and updates of matrix factorization, computed only where a sparse matrix has non-zeros.
//!
//! In `W * f(X, U %*% t(V))` with `f` any cell-wise formula, each matrix is replaced by a column of its
//! cells at `W`'s non-zeros. The formula then runs on those columns, and the result is scattered back.
//! A quotient is different, since `0 / 0` is NaN: its operator looks at the factors before it skips a cell.

use super::{Rewriter, Rule};
use crate::data::ScalarType;
use crate::ir::NodeId;
use crate::ops::Role;

pub const RULES: &[Rule] = &[Rule {
    name: "sample-products",
    doc: "`W * (X - U %*% t(V))^2`, `X / (U %*% t(V))`, `W * exp(X)` and the like are computed only at the non-zeros.",
    roots: &["*", "/"],
    apply: sample,
}];

const MAX_DEPTH: usize = 8;

enum Part {
    Scalar,
    Matrix,
    Product([NodeId; 2]),
    Formula,
}

fn part(dag: &Rewriter<'_, '_>, id: NodeId, dims: Option<(u64, u64)>, depth: usize) -> Part {
    let node = dag.node(id);
    let is_cellwise = node.is("log")
        || node.op.primitive().is_some_and(|primitive| matches!(primitive.role, Role::Unary(_) | Role::Binary(_)));
    match dag.matches_unshared(id, "%*%") {
        _ if !node.info.is_matrix() => Part::Scalar,
        _ if dag.dims(id) != dims => Part::Matrix,
        Some(operands) => Part::Product(operands),
        None if is_cellwise && depth < MAX_DEPTH && dag.can_absorb(id) => Part::Formula,
        None => Part::Matrix,
    }
}

/// The number of products in the formula, or `None` if the size of some operand is unknown.
fn products(dag: &Rewriter<'_, '_>, id: NodeId, dims: (u64, u64), depth: usize) -> Option<usize> {
    match part(dag, id, Some(dims), depth) {
        Part::Scalar => (dag.info(id).is_scalar() || !dag.info(id).is_given()).then_some(0),
        Part::Matrix => dag.dims(id).map(|_| 0),
        Part::Product(_) => Some(1),
        Part::Formula => dag.node(id).inputs.iter().map(|&input| products(dag, input, dims, depth + 1)).sum(),
    }
}

fn at_nonzeros(dag: &mut Rewriter<'_, '_>, id: NodeId, pattern: NodeId, depth: usize) -> NodeId {
    match part(dag, id, dag.dims(pattern), depth) {
        Part::Scalar => id,
        Part::Matrix => dag.add("cellsAt", &[pattern, id]),
        Part::Product([left, right]) => {
            let right = dag.transpose(right);
            dag.add("productAt", &[pattern, left, right])
        }
        Part::Formula => {
            let inputs: Vec<NodeId> = dag
                .node(id)
                .inputs
                .clone()
                .into_iter()
                .map(|input| at_nonzeros(dag, input, pattern, depth + 1))
                .collect();
            dag.add(dag.name(id), &inputs)
        }
    }
}

fn sample(dag: &mut Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let [a, b] = dag.inputs(root)?;
    let (pattern, sampled) = match dag.name(root) {
        "/" => (a, sample_quotient(dag, root, a, b)?),
        _ => [(a, b), (b, a)]
            .into_iter()
            .find_map(|(pattern, formula)| Some((pattern, sample_product(dag, root, pattern, formula)?)))?,
    };
    let percent = 100.0 * dag.info(pattern).shape().density();
    let condition = if dag.name(root) == "/" { ", whenever the factors show the divisor to be positive" } else { "" };
    dag.say(format_args!("computes only the {percent:.2}% of cells that are not zero{condition}"));
    Some(sampled)
}

/// The size of a sparse operand that is as large as the result.
fn pattern_dims(dag: &Rewriter<'_, '_>, root: NodeId, pattern: NodeId) -> Option<(u64, u64)> {
    dag.dims(pattern).filter(|&dims| dag.info(pattern).shape().is_sparse() && dag.dims(root) == Some(dims))
}

fn sample_product(dag: &mut Rewriter<'_, '_>, root: NodeId, pattern: NodeId, formula: NodeId) -> Option<NodeId> {
    let dims = pattern_dims(dag, root, pattern)?;
    let is_dense_work =
        !dag.info(formula).shape().is_sparse() && matches!(part(dag, formula, Some(dims), 0), Part::Formula);
    if products(dag, formula, dims, 0)? == 0 && !is_dense_work {
        return None;
    }
    let operands = [dag.add("cellsAt", &[pattern, pattern]), at_nonzeros(dag, formula, pattern, 0)];
    let values = dag.add("*", &operands);
    Some(dag.add("scatter", &[pattern, values]))
}

/// The divisor is a product, with or without a scalar added to it.
fn sample_quotient(dag: &mut Rewriter<'_, '_>, root: NodeId, dividend: NodeId, divisor: NodeId) -> Option<NodeId> {
    let dims = pattern_dims(dag, root, dividend)?;
    let is_number = |id| dag.info(id).is_scalar() && dag.info(id).scalar_type() != Some(ScalarType::Text);
    let (product, offset) = match dag.matches_unshared(divisor, "+") {
        Some([product, offset]) if is_number(offset) => (product, Some(offset)),
        Some([offset, product]) if is_number(offset) => (product, Some(offset)),
        _ => (divisor, None),
    };
    let Part::Product([left, right]) = part(dag, product, Some(dims), 0) else { return None };

    let right = dag.transpose(right);
    let offset = offset.unwrap_or_else(|| dag.literal(0.0));
    Some(dag.add("quotientAt", &[dividend, left, right, offset]))
}
