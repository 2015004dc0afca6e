//! Patterns that one special operator computes without the matrices in between.

use super::{Rewriter, Rule};
use crate::ir::NodeId;

/// Tried before the general formulas.
pub const CHAINS: &[Rule] = &[Rule {
    name: "fuse-product-chain",
    doc: "`t(X) %*% (w * (X %*% v))` takes one pass over `X`, with or without `w`.",
    roots: &["%*%"],
    apply: product_chain,
}];

pub const RULES: &[Rule] = &[
    Rule {
        name: "fuse-gram",
        doc: "`t(X) %*% X` is symmetric, so about half of it is computed.",
        roots: &["%*%"],
        apply: gram,
    },
    Rule {
        name: "fold-transposes",
        doc: "A product reads its operand transposed, without a copy.",
        roots: &["%*%"],
        apply: fold_transpose,
    },
    Rule {
        name: "fuse-sum-of-products",
        doc: "`sum(X * Y)` and `sum(X ^ 2)` need no matrix in between.",
        roots: &["sum"],
        apply: sum_of_products,
    },
    Rule {
        name: "read-cell",
        doc: "`as.scalar(X[i, j])` reads one cell, without making a matrix of it.",
        roots: &["as.scalar"],
        apply: cell,
    },
];

fn product_chain(dag: &mut Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let [transposed, right] = dag.inputs(root)?;
    let x = dag.transposed(transposed)?;
    let vector_of = |id| {
        dag.matches_unshared(id, "%*%").filter(|&[own, v]| own == x && dag.info(v).cols() == Some(1)).map(|[_, v]| v)
    };
    if let Some(v) = vector_of(right) {
        return Some(dag.add("productChain", &[x, v]));
    }
    let [a, b] = dag.matches_unshared(right, "*")?;
    let (v, weights) = vector_of(b).map(|v| (v, a)).or(vector_of(a).map(|v| (v, b)))?;
    // Only the right operand of `*` can be repeated, so weights on the left need no known length.
    let (rows, own) = (dag.dims(x)?.0, dag.info(weights));
    let fits = own.rows() == Some(rows) || own.rows().is_none() && weights == a && rows > 1;
    (own.is_matrix() && own.cols() == Some(1) && fits).then(|| dag.add("productChain", &[x, v, weights]))
}

fn gram(dag: &mut Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let [a, b] = dag.inputs(root)?;
    (dag.transposed(a) == Some(b)).then(|| dag.add("gram", &[b]))
}

fn fold_transpose(dag: &mut Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let [a, b] = dag.inputs(root)?;
    match (dag.transposed(a), dag.transposed(b)) {
        (Some(a), _) => Some(dag.add("crossprod", &[a, b])),
        (_, b) => Some(dag.add("tcrossprod", &[a, b?])),
    }
}

fn sum_of_products(dag: &mut Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let [cells] = dag.inputs(root)?;
    let squared = || {
        dag.matches_unshared(cells, "^")
            .filter(|&[_, power]| dag.info(power).double() == Some(2.0))
            .map(|[x, _]| [x, x])
    };
    let operands = dag.matches_unshared(cells, "*").or_else(squared)?;
    operands.iter().all(|&operand| dag.info(operand).is_matrix()).then(|| dag.add("sumOfProducts", &operands))
}

fn cell(dag: &mut Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let [slice] = dag.inputs(root)?;
    let [x, row, last_row, column, last_column] = dag.matches_unshared(slice, "index")?;
    let is_single = dag.info(row).is_scalar() && !dag.info(last_row).is_given() && !dag.info(last_column).is_given();
    (is_single && dag.info(x).is_matrix()).then(|| {
        dag.take_place_of(slice);
        dag.add("cell", &[x, row, column])
    })
}
