//! Parts of a product, and products with special matrices, without forming either.

use super::{LEAST_SAVING_TO_REGROUP, Rewriter, Rule};
use crate::ir::NodeId;

pub const RULES: &[Rule] = &[
    Rule {
        name: "trace-of-product",
        doc: "`trace(A %*% B)` is `sum(A * t(B))`: only the diagonal is needed.",
        roots: &["trace"],
        apply: diagonal_of_product,
    },
    Rule {
        name: "diagonal-of-product",
        doc: "`diag(A %*% B)` is `rowSums(A * t(B))`.",
        roots: &["diag"],
        apply: diagonal_of_product,
    },
    Rule {
        name: "sum-of-product",
        doc: "Sums of `A %*% B` can be taken of `A`'s columns or `B`'s rows first.",
        roots: &["sum", "rowSums", "colSums"],
        apply: sum_of_product,
    },
    Rule {
        name: "slice-of-product",
        doc: "`(A %*% B)[r, c]` is `A[r, ] %*% B[, c]`.",
        roots: &["index"],
        apply: slice_of_product,
    },
    Rule {
        name: "scale-after-product",
        doc: "`(-A) %*% B` can negate the product, where that is smaller.",
        roots: &["%*%"],
        apply: scale_after_product,
    },
    Rule {
        name: "diagonal-product",
        doc: "A product with `diag(v)` scales rows or columns.",
        roots: &["%*%"],
        apply: diagonal_product,
    },
    Rule {
        name: "one-hot-product",
        doc: "`table(seq(1, n), y, n, k) %*% X` picks the rows `y` of `X`.",
        roots: &["%*%"],
        apply: one_hot_product,
    },
    Rule {
        name: "one-hot-outer",
        doc: "`outer(y, t(seq(1, k)), \"==\")` has at most one 1 in a row, which needs no search.",
        roots: &["outer"],
        apply: one_hot_outer,
    },
];

fn diagonal_of_product(dag: &mut Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let [a, b] = dag.matches_unshared(dag.inputs::<1>(root)?[0], "%*%")?;
    let [(rows, _), (_, cols)] = dag.known_dims([a, b], "formed the whole product")?;
    // Of a column, `diag` makes a matrix.
    (rows == cols && rows > 1).then(|| {
        let transposed = dag.transpose(b);
        let cells = dag.add("*", &[a, transposed]);
        dag.add(if dag.name(root) == "trace" { "sum" } else { "rowSums" }, &[cells])
    })
}

fn sum_of_product(dag: &mut Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let [a, b] = dag.matches_unshared(dag.inputs::<1>(root)?[0], "%*%")?;
    let [(rows, _), (_, cols)] = dag.known_dims([a, b], "formed the whole product")?;
    let name = dag.name(root);
    let fewer_rows = name != "rowSums" && rows > 1;
    let fewer_cols = name != "colSums" && cols > 1;
    // With no rows or columns, a NaN in the other operand must not reach the sum.
    if !(fewer_rows || fewer_cols) || rows.min(cols) == 0 {
        return None;
    }
    // For each position of the inner dimension, the product takes `rows * cols` steps and the sums `rows + cols`.
    if rows as f64 * cols as f64 / ((rows + cols) as f64) < LEAST_SAVING_TO_REGROUP {
        return dag
            .decline("formed the whole product", "adding up first would save little, and would round differently");
    }

    let left = if fewer_rows { dag.add("colSums", &[a]) } else { a };
    let right = if fewer_cols { dag.add("rowSums", &[b]) } else { b };
    let product = dag.add("%*%", &[left, right]);
    Some(if name == "sum" { dag.add("sum", &[product]) } else { product })
}

fn slice_of_product(dag: &mut Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let [product, row, last_row, column, last_column] = dag.inputs(root)?;
    let [a, b] = dag.matches_unshared(product, "%*%")?;
    let (by_rows, by_columns) = (dag.info(row).is_given(), dag.info(column).is_given());
    ((by_rows || by_columns) && dag.info(a).is_matrix() && dag.info(b).is_matrix()).then(|| {
        let rows = if by_rows { dag.add("index", &[a, row, last_row]) } else { a };
        let all = dag.absent();
        let columns = if by_columns { dag.add("index", &[b, all, all, column, last_column]) } else { b };
        dag.add("%*%", &[rows, columns])
    })
}

/// Only a sign may pass a product. Any other factor may be what keeps it from overflowing.
fn scale_after_product(dag: &mut Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let mut operands = dag.inputs::<2>(root)?;
    let cells = dag.info(root).shape().cells()?;
    let is_larger = |side: &usize| dag.info(operands[*side]).stored_cells() > Some(2.0 * cells as f64);
    let negated = |side: usize| Some((side, dag.matches_unshared(operands[side], "negate")?));
    let (side, [plain]) = (0..2).filter(is_larger).find_map(negated)?;

    operands[side] = plain;
    let product = dag.add("%*%", &operands);
    Some(dag.add("negate", &[product]))
}

fn diagonal_product(dag: &mut Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let [a, b] = dag.inputs(root)?;
    let column_of = |id| {
        dag.matches_unshared(id, "diag").map(|[column]| column).filter(|&column| dag.info(column).cols() == Some(1))
    };
    let (scales_rows, column) =
        column_of(a).map(|column| (true, column)).or(column_of(b).map(|column| (false, column)))?;
    dag.known_dims([a, b], "formed the diagonal matrix")?;
    let operands = if scales_rows { [b, column] } else { [a, dag.transpose(column)] };
    Some(dag.add("*", &operands))
}

/// The `n` of `seq(1, n)`.
fn counts_to(dag: &Rewriter<'_, '_>, id: NodeId) -> Option<u64> {
    let [from, to, step] = dag.matches(id, "seq")?;
    let counts = dag.info(from).double() == Some(1.0)
        && dag.info(to).double()? >= 1.0
        && (!dag.info(step).is_given() || dag.info(step).double() == Some(1.0));
    dag.info(id).rows().filter(|_| counts)
}

fn one_hot_product(dag: &mut Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let [table, x] = dag.inputs(root)?;
    let [positions, labels, weights, ..] = dag.matches_unshared::<6>(table, "table")?;
    let (count, (rows, _)) = (counts_to(dag, positions)?, dag.dims(x).and(dag.dims(table))?);
    let is_unweighted = !dag.info(weights).is_given() || dag.info(weights).double() == Some(1.0);
    (is_unweighted && rows == count && dag.dims(labels)? == (count, 1)).then(|| dag.add("pickRows", &[labels, x]))
}

fn one_hot_outer(dag: &mut Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let [labels, row, operator] = dag.inputs(root)?;
    let count = counts_to(dag, dag.transposed(row)?)?;
    (dag.info(operator).text() == Some("==") && dag.info(labels).cols() == Some(1)).then(|| {
        let count = dag.literal(count as i64);
        dag.add("oneHot", &[labels, count])
    })
}
