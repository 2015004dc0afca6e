//! Fusion: a tree of cell-wise operators becomes one operator, which makes no matrix in between.

use super::{Rewriter, Rule};
use crate::data::kernels::formula::MAX_INPUTS;
use crate::ir::{Node, NodeId};
use crate::ops::{Info, Role};

pub const RULES: &[Rule] = &[
    Rule {
        name: "fuse-cellwise",
        doc: "Cell-wise operators, and a `sum` of them, take one pass over memory together.",
        roots: CELLWISE_AND_SUM,
        apply: cellwise,
    },
    Rule {
        name: "fuse-rowwise",
        doc: "`t(X) %*% f(X %*% v)` takes one pass over `X`, for any cell-wise `f`.",
        roots: &["%*%"],
        apply: rowwise,
    },
];

const CELLWISE_AND_SUM: &[&str] = &[
    "sum", "+", "-", "*", "/", "^", "%%", "<", "<=", ">", ">=", "==", "!=", "&", "|", "min", "max", "!", "negate",
    "abs", "sign", "round", "floor", "ceil", "sqrt", "exp", "log", "tanh",
];

/// A smaller matrix stays in the cache anyway.
const LEAST_CELLS: u64 = 1 << 10;
const MAX_OPERATORS: usize = MAX_INPUTS - 2;

/// The operator's word in a formula, and how many operands it has.
pub fn word(node: &Node, is_given: impl Fn(NodeId) -> bool) -> Option<(&'static str, usize)> {
    match (node.op.primitive()?.role, &node.inputs[..]) {
        _ if !node.info.is_matrix() || node.info.shape().is_sparse() => None,
        (_, &[_, base]) if node.is("log") => (!is_given(base)).then_some(("log", 1)),
        (Role::Unary(op), [_]) => Some((op.symbol(), 1)),
        (Role::Binary(op), [_, _]) if !node.is("+=") => Some((op.symbol(), 2)),
        _ => None,
    }
}

#[derive(Default)]
struct Tree {
    words: Vec<String>,
    inputs: Vec<NodeId>,
    operators: usize,
}

impl Tree {
    fn of(dag: &Rewriter<'_, '_>, top: NodeId) -> Option<Tree> {
        let mut tree = Tree::default();
        tree.operator(dag, top, dag.dims(top)?).map(|()| tree)
    }

    /// `None`, having added nothing, unless the node has the result's size and plain operands.
    fn operator(&mut self, dag: &Rewriter<'_, '_>, id: NodeId, dims: (u64, u64)) -> Option<()> {
        let (word, count) = word(dag.node(id), |input| dag.info(input).is_given())?;
        let operands = &dag.node(id).inputs[..count];
        let is_plain = |&operand: &NodeId| match dag.info(operand) {
            Info::Matrix(shape) => !shape.is_sparse() && dag.dims(operand).is_some(),
            other => other.is_scalar() && other.scalar_type() != Some(crate::data::ScalarType::Text),
        };
        (dag.dims(id) == Some(dims) && self.operators < MAX_OPERATORS && operands.iter().all(is_plain)).then_some(())?;
        self.operators += 1;
        for &operand in operands {
            if !dag.can_absorb(operand) || self.operator(dag, operand, dims).is_none() {
                let known = self.inputs.iter().position(|&input| input == operand);
                self.words.push(letter(known.unwrap_or(self.inputs.len())));
                self.inputs.extend(known.is_none().then_some(operand));
            }
        }
        self.words.push(word.to_string());
        Some(())
    }

    fn add(self, dag: &mut Rewriter<'_, '_>, primitive: &str, first: &[NodeId]) -> NodeId {
        let text = self.words.join(" ");
        dag.say(format_args!("fused {} operators as `{text}`", self.operators));
        let text = dag.literal(text.as_str());
        dag.add(primitive, &[&[text], first, &self.inputs].concat())
    }
}

fn letter(position: usize) -> String {
    char::from(b'a' + position as u8).to_string()
}

fn cellwise(dag: &mut Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let is_sum = dag.name(root) == "sum";
    let top = if is_sum {
        Some(dag.inputs::<1>(root)?[0]).filter(|&top| dag.can_absorb(top))
    } else {
        (!dag.only_feeds_a_formula).then_some(root)
    }?;
    let tree = Tree::of(dag, top).filter(|_| dag.info(top).shape().cells() >= Some(LEAST_CELLS))?;
    // A plain product under a sum has an operator of its own.
    let pays = tree.operators > 1 || is_sum && !["*", "^"].contains(&dag.name(top));
    pays.then(|| tree.add(dag, if is_sum { "fusedSum" } else { "fused" }, &[]))
}

fn rowwise(dag: &mut Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let [transposed, column] = dag.inputs(root)?;
    let x = dag.transposed(transposed).filter(|_| dag.can_absorb(column) && dag.info(column).cols() == Some(1))?;
    let mut tree = Tree::of(dag, column).filter(|_| dag.dims(x).is_some_and(|dims| dims.0.min(dims.1) > 0))?;
    let vector_of = |input: NodeId| dag.matches_unshared(input, "%*%").filter(|&[own, _]| own == x).map(|[_, v]| v);
    let (position, v) =
        tree.inputs.iter().enumerate().find_map(|(position, &input)| Some((position, vector_of(input)?)))?;
    // The product becomes `a`.
    let swapped = [letter(0), letter(position)];
    tree.words
        .iter_mut()
        .filter_map(|word| Some((swapped.iter().position(|own| own == word)?, word)))
        .for_each(|(at, word)| *word = swapped[1 - at].clone());
    tree.inputs.swap(0, position);
    tree.inputs[0] = v;
    Some(tree.add(dag, "fusedChain", &[x]))
}
