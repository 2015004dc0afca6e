//! Operators that do nothing, or whose result is known.

use super::{Rewriter, Rule};
use crate::ir::NodeId;

pub const RULES: &[Rule] = &[
    Rule {
        name: "remove-identities",
        doc: "`X + 0`, `X * 1`, `t(t(X))` and the like are `X`.",
        roots: &["+", "-", "*", "/", "^", "t", "negate", "rev", "as.matrix", "evalResult"],
        apply: identity,
    },
    Rule {
        name: "zero-operands",
        doc: "An operand that is all zeros settles the result.",
        roots: &["+", "+=", "-", "*", "%*%", "sum", "t", "rowSums", "colSums"],
        apply: zero_operand,
    },
    Rule {
        name: "remove-constant-operands",
        doc: "A matrix of one value acts as that scalar, so `X * ones` is `X`.",
        roots: &["+", "-", "*", "/"],
        apply: constant_operand,
    },
    Rule {
        name: "flatten-binds",
        doc: "Nested `cbind` or `rbind` copy their parts once, as one call.",
        roots: &["cbind", "rbind"],
        apply: flatten_binds,
    },
];

/// For matrices only: on a scalar, `x + 0` may change the type, or the sign of a zero.
fn identity(dag: &mut Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let (name, is) = (dag.name(root), |id: NodeId, value: f64| {
        dag.info(id).text().is_none() && dag.info(id).double() == Some(value)
    });
    let kept = match (name, &dag.node(root).inputs[..]) {
        ("+" | "-", &[x, zero]) | ("+", &[zero, x]) if is(zero, 0.0) => x,
        ("*" | "/" | "^", &[x, one]) | ("*", &[one, x]) if is(one, 1.0) => x,
        ("t" | "negate" | "rev", &[inner]) => dag.matches::<1>(inner, name)?[0],
        ("as.matrix" | "evalResult", &[x]) => x,
        _ => return None,
    };
    dag.info(kept).is_matrix().then_some(kept)
}

fn zero_operand(dag: &mut Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let inputs = dag.node(root).inputs.clone();
    let zeros: Vec<bool> = inputs.iter().map(|&input| dag.fill(input) == Some(0.0)).collect();
    // Known sizes show that the operator would not have failed.
    if !zeros.contains(&true) || inputs.iter().any(|&input| dag.dims(input).is_none()) {
        return None;
    }
    match (dag.name(root), &zeros[..]) {
        ("sum", _) => Some(dag.literal(0.0)),
        ("+" | "+=" | "-", [_, true]) if dag.dims(inputs[0]) == dag.dims(root) => Some(inputs[0]),
        ("+" | "+=", [true, _]) if dag.dims(inputs[1]) == dag.dims(root) => Some(inputs[1]),
        ("+" | "+=" | "-", _) => None,
        _ => Some(dag.zeros(dag.dims(root)?)),
    }
}

fn constant_operand(dag: &mut Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let [a, b] = dag.inputs(root)?;
    let (position, value) =
        [b, a].into_iter().zip([1, 0]).find_map(|(operand, position)| Some((position, dag.fill(operand)?)))?;
    let (mut operands, name) = ([a, b], dag.name(root));
    // Zero times an infinity depends on how the product is formed.
    if !value.is_finite()
        || value == 0.0
        || dag.dims(operands[position]).is_none()
        || dag.dims(operands[1 - position])? != dag.dims(root)?
    {
        return None;
    }
    operands[position] = dag.literal(value);
    Some(dag.add(name, &operands))
}

fn flatten_binds(dag: &mut Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let (name, parts) = (dag.name(root), &dag.node(root).inputs);
    let nested = |&part: &NodeId| dag.node(part).is(name) && dag.can_absorb(part);
    let flat: Vec<NodeId> = parts
        .iter()
        .flat_map(|part| if nested(part) { &dag.node(*part).inputs[..] } else { std::slice::from_ref(part) })
        .copied()
        .collect();
    let applies = parts.iter().any(nested) && flat.iter().all(|&part| dag.info(part).is_matrix());
    applies.then(|| dag.add(name, &flat))
}
