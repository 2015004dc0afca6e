//! Fusion: a tree of cell-wise operators becomes one operator, which makes no matrix in between.

use super::{Rewriter, Rule};
use crate::cost::Rates;
use crate::data::kernels::formula::MAX_INPUTS;
use crate::ir::{Node, NodeId};
use crate::ops::{self, Info, Role, Work, fused_aggregate};

pub const RULES: &[Rule] = &[
    Rule {
        name: "fuse-cellwise",
        doc: "Cell-wise operators, and an aggregate of them, take one pass over memory together.",
        roots: &[],
        apply: cellwise,
    },
    Rule {
        name: "fuse-rowwise",
        doc: "`t(X) %*% f(X %*% v)` takes one pass over `X`, for any cell-wise `f`.",
        roots: &["%*%"],
        apply: rowwise,
    },
];

/// What it takes to read a formula and lay out its steps, each time it runs.
const SETUP_NANOS: f64 = 1500.0;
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
    operators: Vec<NodeId>,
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
        (dag.dims(id) == Some(dims) && self.operators.len() < MAX_OPERATORS && operands.iter().all(is_plain))
            .then_some(())?;
        self.operators.push(id);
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

    fn add(self, dag: &mut Rewriter<'_, '_>, primitive: &str, first: &[NodeId], remark: &str) -> NodeId {
        let text = self.words.join(" ");
        dag.say(format_args!("fused {} operators as `{text}`{remark}", self.operators.len()));
        let text = dag.literal(text.as_str());
        dag.add(primitive, &[&[text], first, &self.inputs].concat())
    }
}

fn letter(position: usize) -> String {
    char::from(b'a' + position as u8).to_string()
}

/// The operator that would take this aggregate of a formula.
pub fn aggregate(node: &Node, is_given: impl Fn(NodeId) -> bool) -> Option<&'static str> {
    fused_aggregate(node.op.name()).filter(|_| !node.inputs[1..].iter().any(|&input| is_given(input)))
}

fn cellwise(dag: &mut Rewriter<'_, '_>, root: NodeId) -> Option<NodeId> {
    let aggregate = aggregate(dag.node(root), |input| dag.info(input).is_given());
    let top = match aggregate {
        Some(_) => Some(dag.node(root).inputs[0]).filter(|&top| dag.can_absorb(top)),
        None => (!dag.only_feeds_a_formula).then_some(root),
    }?;
    let (tree, primitive) = (Tree::of(dag, top)?, aggregate.unwrap_or("fused"));
    // A plain product under a sum has an operator of its own.
    let is_product =
        dag.name(top) == "*" || dag.name(top) == "^" && dag.info(dag.node(top).inputs[1]).double() == Some(2.0);
    if tree.operators.len() == 1 && (aggregate.is_none() || dag.name(root) == "sum" && is_product) {
        return None;
    }
    let apart = tree.operators.iter().copied().chain(aggregate.map(|_| root));
    let apart = apart
        .map(|id| dag.node(id))
        .map(|node| Some(nanos(node.op.primitive()?.work(&dag.input_infos(node), &node.info)?)));
    let text = Info::Constant(tree.words.join(" ").into());
    let inputs: Vec<&Info> = [&text].into_iter().chain(tree.inputs.iter().map(|&input| dag.info(input))).collect();
    let (apart, together) = (apart.sum::<Option<f64>>()?, nanos(ops::get(primitive).work(&inputs, dag.info(root))?));
    (together + SETUP_NANOS < apart).then(|| {
        let saving =
            format!(", which saves about {:.0}% of their time", 100.0 * (1.0 - (together + SETUP_NANOS) / apart));
        tree.add(dag, primitive, &[], &saving)
    })
}

fn nanos(work: Work) -> f64 {
    work.units * Rates::FIXED.unit_nanos[work.rate as usize]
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
    Some(tree.add(dag, "fusedChain", &[x], ""))
}
