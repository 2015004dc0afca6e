//! Straight-line code as a graph of operators.

use super::{External, FunctionId, Origin, VarId, index_type};
use crate::data::Scalar;
use crate::ops::{self, Info, Primitive};
use smallvec::SmallVec;

index_type!(NodeId, Node);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Literal(Scalar),
    /// An optional argument that was left out.
    Absent,
    /// The variable's value on entry to the DAG. It is `checked` where the variable may be unset.
    Read {
        variable: VarId,
        checked: bool,
    },
    IsSet(VarId),
    Primitive(&'static Primitive),
    /// `assign` to a result of the enclosing parfor, which merges such writes.
    Patch(VarId),
    /// `index` or `cell` of such a result, whose cells the workers may hold elsewhere.
    Peek {
        variable: VarId,
        cell: bool,
    },
    Call(FunctionId),
    /// Calls the function that the first input names.
    Eval {
        as_list: bool,
    },
    External(External),
    /// One value of an input that has several.
    Result(usize),
}

impl Op {
    pub fn primitive(&self) -> Option<&'static Primitive> {
        match self {
            Op::Primitive(primitive) => Some(primitive),
            Op::Patch(_) => Some(ops::get("assign")),
            Op::Peek { cell, .. } => Some(ops::get(if *cell { "cell" } else { "index" })),
            _ => None,
        }
    }

    /// For messages.
    pub fn name(&self) -> &'static str {
        match self {
            Op::Literal(_) | Op::Absent => "constant",
            Op::Read { .. } => "variable",
            Op::IsSet(_) => "exists",
            Op::Primitive(primitive) => primitive.name,
            Op::Patch(_) => "patch",
            Op::Peek { .. } => "peek",
            Op::Call(_) | Op::External(_) => "call",
            Op::Eval { as_list: false } => "eval",
            Op::Eval { as_list: true } => "evalList",
            Op::Result(_) => "result",
        }
    }

    pub fn read(&self) -> Option<VarId> {
        if let Op::Read { variable, .. } = self { Some(*variable) } else { None }
    }

    /// Whether it only names a value, and computes nothing.
    pub fn is_leaf(&self) -> bool {
        matches!(self, Op::Literal(_) | Op::Absent | Op::Read { .. })
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub inputs: SmallVec<[NodeId; 4]>,
    pub origin: Origin,
    pub info: Info,
}

impl Node {
    pub fn is(&self, primitive: &str) -> bool {
        matches!(self.op, Op::Primitive(own) if own.name == primitive)
    }

    /// The variable whose value or presence this node looks at.
    pub fn variable_read(&self) -> Option<VarId> {
        if let Op::Read { variable, .. } | Op::IsSet(variable) = self.op { Some(variable) } else { None }
    }
}

/// Nodes run in the order of the list, inputs first. The variables are written after all of them.
#[derive(Clone, Debug, Default)]
pub struct Dag {
    pub nodes: Vec<Node>,
    pub writes: Vec<(VarId, NodeId)>,
    /// What the block's control flow uses: a condition, or a loop's bounds.
    pub outputs: SmallVec<[NodeId; 2]>,
}

impl Dag {
    pub fn push(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId::new(self.nodes.len() - 1)
    }

    pub fn push_literal(&mut self, value: Scalar, origin: &Origin) -> NodeId {
        self.push(Node {
            info: Info::Constant(value.clone()),
            op: Op::Literal(value),
            inputs: SmallVec::new(),
            origin: origin.clone(),
        })
    }

    /// The scalar variables whose values would give some new matrix its size.
    pub fn sizing_scalars(&self) -> Vec<VarId> {
        let mut wanted = vec![false; self.nodes.len()];
        for (id, node) in self.ids().zip(&self.nodes).rev() {
            let sized_by = match node.op.name() {
                _ if !node.info.lacks_sizes() => {
                    0..node.inputs.len() * usize::from(wanted[id.index()] && node.info.is_scalar())
                }
                "rand" => 0..2,
                "seq" => 0..3,
                "matrix" => 1..3,
                "sample" => 1..2,
                "table" => 3..5,
                _ => 0..0,
            };
            node.inputs[sized_by].iter().for_each(|input| wanted[input.index()] = true);
        }
        self.nodes
            .iter()
            .zip(wanted)
            .filter(|(node, wanted)| *wanted && matches!(node.info, Info::Scalar(_)))
            .filter_map(|(node, _)| node.op.read())
            .collect()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator + use<> {
        (0..self.nodes.len()).map(NodeId::new)
    }

    pub fn input_infos(&self, node: &Node) -> SmallVec<[&Info; 8]> {
        node.inputs.iter().map(|&input| &self.nodes[input].info).collect()
    }

    pub fn output(&self, position: usize) -> &Node {
        &self.nodes[self.outputs[position]]
    }

    /// The nodes whose values leave the DAG.
    pub fn roots(&self) -> impl Iterator<Item = NodeId> {
        self.writes.iter().map(|write| write.1).chain(self.outputs.iter().copied())
    }

    pub fn redirect_roots(&mut self, new: impl Fn(NodeId) -> NodeId) {
        self.writes.iter_mut().map(|write| &mut write.1).chain(&mut self.outputs).for_each(|root| *root = new(*root));
    }

    /// For each node, how many inputs and roots name it.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.nodes.len()];
        self.nodes
            .iter()
            .flat_map(|node| node.inputs.iter().copied())
            .chain(self.roots())
            .for_each(|used| counts[used.index()] += 1);
        counts
    }

    /// Removes the nodes that neither a root nor a node that `must_stay` needs. Gives those removed.
    pub fn sweep(&mut self, must_stay: impl Fn(&Dag, NodeId) -> bool) -> Vec<Node> {
        let mut needed = vec![false; self.nodes.len()];
        self.roots().for_each(|root| needed[root.index()] = true);
        for id in self.ids().rev() {
            if needed[id.index()] || must_stay(self, id) {
                std::iter::once(&id).chain(&self.nodes[id].inputs).for_each(|used| needed[used.index()] = true);
            }
        }
        if !needed.contains(&false) {
            return Vec::new();
        }
        let renumbered: Vec<NodeId> = needed
            .iter()
            .scan(0, |next, &kept| Some(NodeId::new(std::mem::replace(next, *next + usize::from(kept)))))
            .collect();
        let mut flags = needed.into_iter();
        let removed = self.nodes.extract_if(.., |_| flags.next() == Some(false)).collect();
        self.nodes.iter_mut().flat_map(|node| &mut node.inputs).for_each(|input| *input = renumbered[input.index()]);
        self.redirect_roots(|root| renumbered[root.index()]);
        removed
    }
}
