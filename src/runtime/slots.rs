//! Lowers one DAG: gives each value a slot, and each last use a move.

use super::code::{Application, Instruction, Operand, Operator, Slot};
use super::lower::Lowering;
use crate::analysis::columns::takes_columns;
use crate::data::Value;
use crate::ir::{Block, Dag, Moment, Need, Node, NodeId, Op, Origin, Stall, VarId};
use crate::ops::{Info, Role};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Where a node's value is.
#[derive(Clone, Copy)]
enum Home {
    Constant(u32),
    /// A variable's value on entry to the DAG.
    Entry(VarId),
    /// Written straight to the variable that it ends up in.
    Final(VarId),
    Temporary(Slot),
    Nowhere,
}

struct Allocation<'a, 'l> {
    lowering: &'a mut Lowering<'l>,
    dag: &'a Dag,
    stalls: &'a [Stall],
    live: &'a FixedBitSet,
    /// The writes whose variables are live, and are still to be made.
    writes: BTreeMap<VarId, NodeId>,
    /// For each node, a variable that it ends up in.
    targets: FxHashMap<NodeId, VarId>,
    homes: Vec<Home>,
    uses_left: Vec<u32>,
    entry_uses_left: FxHashMap<VarId, u32>,
    free: Vec<Slot>,
    next_slot: Slot,
}

/// Gives the operands of the DAG's outputs.
pub fn lower_dag(lowering: &mut Lowering<'_>, block: &Block) -> Vec<Operand> {
    let (dag, live) = (&block.dag, &block.live.after_dag);
    let changes = |&&(variable, value): &&(VarId, NodeId)| {
        live.contains(variable.index()) && dag.nodes[value].op.read() != Some(variable)
    };
    let (writes, mut uses_left): (BTreeMap<_, _>, _) =
        (dag.writes.iter().filter(changes).copied().collect(), dag.use_counts());
    dag.writes.iter().filter(|write| !changes(write)).for_each(|write| uses_left[write.1.index()] -= 1);
    let mut entry_uses_left = FxHashMap::default();
    for (node, uses) in dag.nodes.iter().zip(&uses_left) {
        // The node itself counts too, since its check must see the old value.
        node.variable_read().into_iter().for_each(|variable| {
            *entry_uses_left.entry(variable).or_default() += 1 + if node.op.is_leaf() { *uses } else { 0 }
        });
    }
    let (homes, next_slot) = (vec![Home::Nowhere; dag.nodes.len()], lowering.function.variables.len() as Slot);
    let mut allocation = Allocation {
        lowering,
        dag,
        stalls: &block.stalls,
        live,
        targets: writes.iter().map(|(&variable, &value)| (value, variable)).collect(),
        writes,
        homes,
        uses_left,
        entry_uses_left,
        free: Vec::new(),
        next_slot,
    };
    dag.ids().for_each(|id| allocation.node(id));
    allocation.stalls(Moment::AfterDag, &block.origin);
    allocation.finish()
}

fn slot(variable: VarId) -> Slot {
    variable.index() as Slot
}

impl Allocation<'_, '_> {
    fn temporary(&mut self) -> Slot {
        self.free.pop().unwrap_or_else(|| {
            self.next_slot += 1;
            self.lowering.code.slot_count = self.lowering.code.slot_count.max(self.next_slot as usize);
            self.next_slot - 1
        })
    }

    /// Counts one use of a variable's old value, and says whether that was the last ever.
    fn ends_entry_value(&mut self, variable: VarId) -> bool {
        let left = self.entry_uses_left.get_mut(&variable).expect("every read was counted");
        *left -= 1;
        *left == 0 && (!self.live.contains(variable.index()) || self.writes.contains_key(&variable))
    }

    #[inline(never)]
    fn operand(&mut self, id: NodeId) -> Operand {
        self.uses_left[id.index()] -= 1;
        let home = self.homes[id.index()];
        match home {
            Home::Constant(at) => Operand::Constant(at),
            Home::Entry(variable) if self.ends_entry_value(variable) => Operand::Take(slot(variable)),
            Home::Entry(variable) | Home::Final(variable) => Operand::Shared(slot(variable)),
            Home::Temporary(slot) if self.uses_left[id.index()] == 0 => {
                self.free.push(slot);
                Operand::Take(slot)
            }
            Home::Temporary(slot) => Operand::Shared(slot),
            Home::Nowhere => unreachable!("a used value has a home"),
        }
    }

    /// Call it after the node's operands: it may reuse their slots.
    #[inline(never)]
    fn place(&mut self, id: NodeId) -> Option<Slot> {
        if self.uses_left[id.index()] == 0 {
            return None;
        }
        let is_free = |variable: &VarId| self.entry_uses_left.get(variable).is_none_or(|&left| left == 0);
        let (home, slot) = match self.targets.get(&id).copied().filter(is_free) {
            Some(variable) => {
                self.writes.remove(&variable);
                (Home::Final(variable), slot(variable))
            }
            None => {
                let slot = self.temporary();
                (Home::Temporary(slot), slot)
            }
        };
        self.homes[id.index()] = home;
        Some(slot)
    }

    fn application<T>(&mut self, id: NodeId, target: T) -> Box<Application<T>> {
        let (dag, node) = (self.dag, &self.dag.nodes[id]);
        let inputs = node.inputs.iter().map(|&input| self.operand(input)).collect();
        let outputs = match self.lowering.program.result_count(&node.op) {
            1 => [self.place(id)].into(),
            count => {
                let mut outputs = vec![None; count];
                let users = dag.ids().skip(id.index()).filter(|&user| dag.nodes[user].inputs.first() == Some(&id));
                for user in users.take(self.uses_left[id.index()] as usize) {
                    let Op::Result(position) = dag.nodes[user].op else {
                        unreachable!("only `Result` uses several values")
                    };
                    outputs[position] = self.place(user);
                }
                outputs.into()
            }
        };
        Box::new(Application { target, inputs, outputs })
    }

    fn stalls(&mut self, moment: Moment, origin: &Origin) {
        for stall in self.stalls.iter().filter(|stall| stall.moment == moment) {
            let instruction = match (stall.need, moment) {
                (Need::Value(id), _) => match self.homes[id.index()] {
                    Home::Final(variable) => Instruction::Await(slot(variable)),
                    Home::Temporary(slot) => Instruction::Await(slot),
                    _ => unreachable!("a call's used result is in a slot"),
                },
                (_, Moment::AfterDag) => continue,
                (Need::Variable(variable), _) => Instruction::Await(slot(variable)),
                (Need::Turn(turn), _) => Instruction::AwaitTurn(turn),
            };
            self.lowering.emit(instruction, origin);
        }
    }

    #[inline(never)]
    fn node(&mut self, id: NodeId) {
        let node = &self.dag.nodes[id];
        self.stalls(Moment::Before(id), &node.origin);
        let instruction = match &node.op {
            Op::Result(_) => return,
            Op::Absent => return self.homes[id.index()] = Home::Constant(self.lowering.constant(Value::Unset)),
            Op::Literal(scalar) => {
                return self.homes[id.index()] = Home::Constant(self.lowering.constant(Value::Scalar(scalar.clone())));
            }
            &Op::Read { variable, checked } => {
                self.homes[id.index()] = Home::Entry(variable);
                if checked {
                    self.lowering.emit(Instruction::Require(slot(variable)), &node.origin);
                }
                if !self.ends_entry_value(variable) {
                    return;
                }
                Instruction::Clear(slot(variable))
            }
            &Op::IsSet(variable) => {
                self.ends_entry_value(variable);
                let Some(output) = self.place(id) else { return };
                Instruction::IsSet { variable: slot(variable), output }
            }
            Op::Primitive(_) | Op::Peek { .. } => self.operator(id, node),
            Op::Patch(variable) => Instruction::Patch(self.application(id, slot(*variable))),
            Op::Call(callee) => Instruction::Call(self.application(id, *callee)),
            Op::Eval { as_list } => Instruction::Eval(self.application(id, *as_list)),
            Op::External(external) => Instruction::External(self.application(id, external.clone())),
        };
        self.lowering.emit(instruction, &node.origin);
    }

    #[inline(never)]
    fn operator(&mut self, id: NodeId, node: &Node) -> Instruction {
        let primitive = node.op.primitive().expect("the caller matched it");
        let promised = (node.is("read") && node.info != Info::Any).then(|| node.info.clone());
        let mut general = self.application(
            id,
            Operator { primitive, counter: self.lowering.recorder.counter(&node.origin, primitive.name), promised },
        );
        let is_given = |position: usize| self.dag.nodes[node.inputs[position]].info.is_given();
        match (primitive.role, &*general.inputs, &*general.outputs) {
            _ if let Op::Peek { variable, .. } = node.op => Instruction::Peek(slot(variable), general),
            _ if takes_columns(self.dag, node) => Instruction::Columns(general),
            (_, &[Operand::Take(first), ..], _) if node.is("cbind") && self.lowering.turns(first) => {
                self.lowering.emit(Instruction::StoreByColumns(first), &node.origin);
                Instruction::Apply(general)
            }
            (_, &[Operand::Shared(source), ..], [Some(_)])
                if node.is("index")
                    && is_given(1)
                    && !is_given(3)
                    && node.info.is_matrix()
                    && self.lowering.lends(source) =>
            {
                Instruction::Rows(general)
            }
            (Role::ReadCell, &[matrix @ Operand::Shared(_), row, col], &[Some(output)]) => {
                Instruction::ReadCell { inputs: [matrix, row, col], output, general }
            }
            (Role::Assign, &[Operand::Take(matrix), value, row, _, col, _], &[Some(output)])
                if self.dag.nodes[node.inputs[1]].info.is_scalar() && !is_given(3) && !is_given(5) =>
            {
                if output == matrix {
                    return Instruction::WriteCell { matrix, inputs: [value, row, col], general };
                }
                // The result's slot may be an operand's, so the matrix moves there only afterwards.
                general.outputs[0] = Some(matrix);
                self.lowering.emit(Instruction::WriteCell { matrix, inputs: [value, row, col], general }, &node.origin);
                Instruction::Move { from: Operand::Take(matrix), to: output }
            }
            _ if node.info.is_matrix() => Instruction::Apply(general),
            (Role::Choose, &[test, then, otherwise], &[Some(output)]) => {
                Instruction::Choose { inputs: [test, then, otherwise], output, general }
            }
            (Role::Unary(op), &[input], &[Some(output)]) => Instruction::Unary { op, input, output, general },
            (Role::Binary(op), &[a, b], &[Some(output)]) => Instruction::Binary { op, inputs: [a, b], output, general },
            _ => Instruction::Apply(general),
        }
    }

    /// Makes the remaining writes, all as if at once.
    #[inline(never)]
    fn finish(mut self) -> Vec<Operand> {
        let (mut moves, dag) = (Vec::new(), self.dag);
        for (variable, value) in self.writes.clone() {
            let origin = &dag.nodes[value].origin;
            let overwritten =
                matches!(self.homes[value.index()], Home::Entry(source) if self.writes.contains_key(&source));
            let mut from = self.operand(value);
            if overwritten {
                // A slot that was freed here still holds a value on its way to a variable.
                self.free.clear();
                let to = self.temporary();
                self.lowering.emit(Instruction::Move { from, to }, origin);
                from = Operand::Take(to);
            }
            moves.push((Instruction::Move { from, to: slot(variable) }, origin));
        }
        moves.into_iter().for_each(|(instruction, origin)| _ = self.lowering.emit(instruction, origin));
        dag.outputs.iter().map(|&output| self.operand(output)).collect()
    }
}
