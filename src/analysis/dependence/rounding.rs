//! Arithmetic on doubles rounds, and the polynomials of a proof do not: `i + 1e17 - 1e17` is not `i`.
//!
//! A proof may count on such an operator only if the operator then checks, each time it runs, that it rounded nothing.

use super::results;
use crate::ir::{Block, Control, Dag, Node, NodeId, Op, VarId, each_block, each_block_mut};
use crate::ops;
use crate::syntax::Span;
use rustc_hash::FxHashSet;

/// Each operator, and its form that refuses to round.
const EXACT_FORMS: [(&str, &str); 5] =
    [("+", "exact+"), ("+=", "exact+"), ("-", "exact-"), ("*", "exact*"), ("/", "exact/")];

/// The other operators through which a proof follows a subscript.
const FOLLOWED: [&str; 5] = ["negate", "as.double", "widen", "min", "max"];

/// The symbol of `+`, `-`, `*` or `/`, in either form.
pub fn arithmetic_symbol(node: &Node) -> Option<&'static str> {
    let name = node.op.primitive()?.name;
    let (_, exact) = EXACT_FORMS.iter().find(|(plain, exact)| name == *plain || name == *exact)?;
    exact.strip_prefix("exact")
}

/// Tells apart the operators of one loop. Two in one place are copies of one another.
pub type Place = (Span, &'static str);

pub fn place_of(node: &Node) -> Place {
    (node.origin.span, node.op.name())
}

/// The arithmetic from which the subscripts of the shared variables are computed.
pub fn arithmetic_in_subscripts(parfor: &Block, shared: &[VarId]) -> FxHashSet<Place> {
    let mut search = Search::default();
    loop {
        let known_variables = search.variables.len();
        for block in each_block(std::slice::from_ref(parfor)) {
            let dag = &block.dag;
            let mut wanted = subscripts(dag, shared);
            wanted.extend(dag.writes.iter().filter(|write| search.variables.contains(&write.0)).map(|write| write.1));
            if let Control::For(header) = &block.control
                && search.variables.contains(&header.variable)
            {
                wanted.extend(&dag.outputs);
            }
            search.follow(dag, wanted);
        }
        if search.variables.len() == known_variables {
            return search.places;
        }
    }
}

fn subscripts(dag: &Dag, shared: &[VarId]) -> Vec<NodeId> {
    let versions: Vec<NodeId> =
        shared.iter().flat_map(|&variable| results::versions(dag, variable, "assign")).collect();
    let mut subscripts = Vec::new();
    for node in dag.nodes.iter().filter(|node| node.inputs.first().is_some_and(|whole| versions.contains(whole))) {
        match node.op.primitive().map(|primitive| primitive.name) {
            Some("index") => subscripts.extend(&node.inputs[1..]),
            Some("assign") => subscripts.extend(&node.inputs[2..]),
            _ => {}
        }
    }
    subscripts
}

#[derive(Default)]
struct Search {
    variables: FxHashSet<VarId>,
    places: FxHashSet<Place>,
}

impl Search {
    fn follow(&mut self, dag: &Dag, mut pending: Vec<NodeId>) {
        let mut seen = vec![false; dag.nodes.len()];
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut seen[id.index()], true) {
                continue;
            }
            let node = &dag.nodes[id];
            self.variables.extend(node.op.read());
            if arithmetic_symbol(node).is_some() {
                self.places.insert(place_of(node));
                pending.extend(&node.inputs);
            } else if FOLLOWED.iter().any(|name| node.is(name)) {
                pending.extend(&node.inputs);
            }
        }
    }
}

/// Has the operators in these places check that they round nothing.
pub fn require_exactness(parfor: &mut Block, places: &FxHashSet<Place>) {
    each_block_mut(std::slice::from_mut(parfor), &mut |block| {
        for node in block.dag.nodes.iter_mut().filter(|node| places.contains(&place_of(node))) {
            if let Some((_, exact)) = EXACT_FORMS.iter().find(|(plain, _)| node.is(plain)) {
                node.op = Op::Primitive(ops::get(exact));
            }
        }
    });
}
