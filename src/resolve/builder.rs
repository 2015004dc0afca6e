//! Builds one function's blocks, and keeps track of its variables.

use super::{Resolver, Script};
use crate::data::Scalar;
use crate::ir::{Block, Control, Dag, Function, FunctionId, Node, NodeId, Op, Origin, VarId};
use crate::ops::{self, Info};
use crate::syntax::{Problem, Span};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// A value built so far. A lazy `ifelse` can end a block in the middle of an expression, so it
/// also says which block of the current sequence holds the node.
#[derive(Clone, Copy)]
pub struct Handle {
    block: usize,
    node: NodeId,
}

/// The blocks of one body, and the open DAG after them.
#[derive(Default)]
pub struct Sequence {
    pub blocks: Vec<Block>,
    dag: Dag,
    span: Option<Span>,
    /// The node that holds each variable's value in the open DAG.
    current: FxHashMap<VarId, NodeId>,
    written: Vec<VarId>,
}

pub struct Builder<'r, 's> {
    pub resolver: &'r mut Resolver<'s>,
    id: FunctionId,
    /// The file whose functions are in view.
    pub script: &'s Script,
    /// While a default argument is built: the call, and the arguments that the default may name.
    pub default_of: Option<(Arc<Origin>, FxHashMap<&'s str, Handle>)>,
    pub scope: FxHashMap<Arc<str>, VarId>,
    /// The kind that each variable defined so far was last given. It decides which constructs are
    /// accepted, never a result: `analysis::sizes` works out what really holds.
    pub kinds: FxHashMap<VarId, Info>,
    earlier_kinds: Vec<(VarId, Info)>,
    /// The variables that were last given a frame's cell.
    frame_cells: FxHashSet<VarId>,
    pub sequence: Sequence,
}

impl<'r, 's> Builder<'r, 's> {
    pub fn new(resolver: &'r mut Resolver<'s>, id: FunctionId, script: &'s Script) -> Builder<'r, 's> {
        let function = &resolver.program.functions[id];
        let scope = function
            .variables
            .iter()
            .enumerate()
            .map(|(at, variable)| (variable.name.clone(), VarId::new(at)))
            .collect();
        let kinds = function.parameters.iter().map(|port| (port.variable, port.info.clone())).collect();
        Builder {
            resolver,
            id,
            script,
            default_of: None,
            scope,
            kinds,
            earlier_kinds: Vec::new(),
            frame_cells: FxHashSet::default(),
            sequence: Sequence::default(),
        }
    }

    pub fn finish(mut self) {
        self.close_block();
        self.function().body = std::mem::take(&mut self.sequence.blocks);
    }

    pub fn function(&mut self) -> &mut Function {
        &mut self.resolver.program.functions[self.id]
    }

    pub fn in_main(&self) -> bool {
        self.id == crate::ir::MAIN
    }

    pub fn origin(&self, span: Span) -> Origin {
        Origin { span, caller: self.default_of.as_ref().map(|(call, _)| call.clone()) }
    }

    pub fn report(&mut self, problem: Problem) {
        self.resolver.problems.push(problem);
    }

    /// Reports the problem, and gives a stand-in so that building can go on and find further ones.
    pub fn failed(&mut self, problem: Problem) -> Handle {
        let span = problem.span;
        self.report(problem);
        self.push(Node { op: Op::Absent, inputs: Default::default(), origin: Origin::at(span), info: Info::Any })
    }

    pub fn variable(&mut self, name: &str) -> VarId {
        self.scope.get(name).copied().unwrap_or_else(|| {
            let (name, function) = (Arc::<str>::from(name), self.function());
            let variable = function.add_variable(name.clone(), false);
            self.scope.insert(name, variable);
            variable
        })
    }

    pub fn temporary(&mut self) -> VarId {
        crate::ir::Variable::temporary(&mut self.function().variables)
    }

    pub fn node(&self, value: Handle) -> &Node {
        &self.sequence.blocks.get(value.block).map_or(&self.sequence.dag, |block| &block.dag).nodes[value.node]
    }

    pub fn info(&self, value: Handle) -> &Info {
        &self.node(value).info
    }

    fn push(&mut self, node: Node) -> Handle {
        Handle { block: self.sequence.blocks.len(), node: self.sequence.dag.push(node) }
    }

    /// The value as a node of the open DAG, carried over in a temporary if it is from an earlier one.
    fn localize(&mut self, value: Handle) -> NodeId {
        if value.block == self.sequence.blocks.len() {
            return value.node;
        }
        let earlier = self.node(value).clone();
        if let Op::Literal(_) | Op::Absent = earlier.op {
            return self.push(earlier).node;
        }
        let carrier = self.temporary();
        self.sequence.blocks[value.block].dag.writes.push((carrier, value.node));
        self.kinds.insert(carrier, earlier.info.without_sizes());
        self.read(carrier, earlier.origin.span).node
    }

    pub fn add(&mut self, op: Op, inputs: &[Handle], span: Span) -> Handle {
        let inputs = inputs.iter().map(|&input| self.localize(input)).collect();
        let mut node = Node { op, inputs, origin: self.origin(span), info: Info::Any };
        let infos = self.sequence.dag.input_infos(&node);
        let info = match &node.op {
            Op::Literal(scalar) => Info::Constant(scalar.clone()),
            Op::Absent => Info::Absent,
            Op::Read { variable, .. } => self.kinds.get(variable).cloned().unwrap_or_default(),
            Op::IsSet(_) => Info::BOOLEAN,
            Op::Primitive(primitive) => primitive.check(&infos).unwrap_or_default(),
            Op::Call(callee) => self.resolver.program.functions[*callee].result_info(),
            Op::Eval { as_list, .. } => {
                if *as_list {
                    Info::LIST
                } else {
                    Info::MATRIX
                }
            }
            Op::Result(position) => infos[0].result(*position),
            Op::Patch(_) | Op::Peek { .. } | Op::External(_) => Info::Any,
        };
        drop(infos);
        node.info = info;
        self.push(node)
    }

    pub fn primitive(&mut self, name: &str, inputs: &[Handle], span: Span) -> Handle {
        self.add(Op::Primitive(ops::get(name)), inputs, span)
    }

    pub fn literal(&mut self, scalar: impl Into<Scalar>, span: Span) -> Handle {
        self.add(Op::Literal(scalar.into()), &[], span)
    }

    pub fn absent(&mut self, span: Span) -> Handle {
        self.add(Op::Absent, &[], span)
    }

    /// The first `count` values of a call.
    pub fn results_of(&mut self, call: Handle, count: usize, span: Span) -> Vec<Handle> {
        let several = self.resolver.program.result_count(&self.node(call).op) > 1;
        (0..count).map(|position| if several { self.add(Op::Result(position), &[call], span) } else { call }).collect()
    }

    /// The variable's value, if the open DAG has read or written it.
    pub fn held(&self, variable: VarId) -> Option<Handle> {
        self.sequence.current.get(&variable).map(|&node| Handle { block: self.sequence.blocks.len(), node })
    }

    pub fn read(&mut self, variable: VarId, span: Span) -> Handle {
        self.held(variable).unwrap_or_else(|| {
            let value = self.add(Op::Read { variable, checked: true }, &[], span);
            self.sequence.current.insert(variable, value.node);
            value
        })
    }

    pub fn is_frame_cell(&self, value: Handle) -> bool {
        let node = self.node(value);
        let from_frame = || matches!(self.info(Handle { node: node.inputs[0], ..value }), Info::Frame(_));
        node.op
            .read()
            .map_or_else(|| node.is("as.scalar") && from_frame(), |variable| self.frame_cells.contains(&variable))
    }

    pub fn write(&mut self, variable: VarId, value: Handle) {
        _ = if self.is_frame_cell(value) {
            self.frame_cells.insert(variable)
        } else {
            self.frame_cells.remove(&variable)
        };
        let (kind, node) = (self.info(value).without_sizes(), self.localize(value));
        self.earlier_kinds.extend(self.kinds.insert(variable, kind).map(|earlier| (variable, earlier)));
        self.sequence.current.insert(variable, node);
        self.sequence.written.push(variable);
    }

    /// Counts a statement as part of the open block.
    pub fn cover(&mut self, span: Span) {
        self.sequence.span =
            Some(self.sequence.span.filter(|first| first.file == span.file).map_or(span, |first| first.to(span)));
    }

    fn take_dag(&mut self) -> (Dag, Option<Span>) {
        let Sequence { blocks, mut dag, span, current, written } = std::mem::take(&mut self.sequence);
        self.sequence.blocks = blocks;
        let mut seen = FxHashSet::default();
        dag.writes.extend(
            written
                .into_iter()
                .filter(|&variable| seen.insert(variable))
                .map(|variable| (variable, current[&variable])),
        );
        (dag, span)
    }

    pub fn close_block(&mut self) {
        let (dag, span) = self.take_dag();
        if let Some(first) = dag.nodes.first() {
            self.sequence.blocks.push(Block::new(
                Origin::at(span.unwrap_or(first.origin.outermost())),
                dag,
                Control::Plain,
            ));
        }
    }

    /// Ends the open DAG as the header of a branch or loop. It must have written nothing.
    pub fn take_header(&mut self, outputs: &[Handle]) -> Dag {
        let outputs = outputs.iter().map(|&output| self.localize(output)).collect();
        Dag { outputs, ..self.take_dag().0 }
    }

    pub fn push_control(&mut self, span: Span, header: Dag, control: Control) {
        self.sequence.blocks.push(Block::new(self.origin(span), header, control));
    }

    /// Builds a body that always runs.
    pub fn body<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> (Vec<Block>, T) {
        let outer = std::mem::take(&mut self.sequence);
        let outcome = build(self);
        self.close_block();
        (std::mem::replace(&mut self.sequence, outer).blocks, outcome)
    }

    /// Builds a body that may or may not run.
    pub fn nested<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> (Vec<Block>, T) {
        let mark = self.earlier_kinds.len();
        let built = self.body(build);
        for (variable, earlier) in &self.earlier_kinds[mark..] {
            let now = self.kinds.get_mut(variable).filter(|now| now.is_scalar() && earlier.is_scalar());
            now.into_iter().for_each(|now| *now = now.meet(earlier));
        }
        built
    }
}
