//! Finds where a value may still be a task's promise, and so where the program may have to wait.
//!
//! A promise can be copied, passed to a function and returned from one, as long as nothing needs to
//! check it on the way. Code that may meet one is not recompiled as a whole, since that looks at its inputs.

use super::call_graph::CallGraph;
use super::effects::{Effects, FunctionEffects};
use super::liveness;
use super::regions::Regions;
use crate::ir::{
    Block, Control, Dag, Function, FunctionId, MAIN, Moment, Need, Node, NodeId, Op, Port, Program, Stall, Turn, VarId,
    each_block, each_block_mut, written_in,
};
use fixedbitset::FixedBitSet;

/// What crosses a function's boundary.
#[derive(Clone, Default, PartialEq)]
struct Summary {
    /// Which of them may be promises.
    parameters: Vec<bool>,
    results: Vec<bool>,
    /// Whether tasks may be running.
    busy_on_entry: bool,
    busy_on_return: bool,
}

#[derive(Clone, PartialEq)]
struct State {
    pending: FixedBitSet,
    busy: bool,
}

impl State {
    fn admit(&mut self, other: &State) {
        self.pending.union_with(&other.pending);
        self.busy |= other.busy;
    }
}

/// Fills in each block's stalls, and what the runtime needs to know of each task. `evaluated` is for a program that `eval` calls.
pub fn annotate(program: &mut Program, effects: &FunctionEffects, evaluated: bool) {
    describe_tasks(program, effects);
    let blank = |function: &Function| Summary {
        parameters: vec![false; function.parameters.len()],
        results: vec![false; function.results.len()],
        ..Summary::default()
    };
    let mut summaries: Vec<Summary> = program.functions.iter().map(blank).collect();
    summaries[MAIN.index()].busy_on_entry = evaluated;
    let ports: Vec<Vec<Port>> = program.functions.iter().map(|function| function.parameters.clone()).collect();
    loop {
        let before = summaries.clone();
        let mut walk = Walk { summaries: &mut summaries, ports: &ports, effects, in_parfor: false, encounters: 0 };
        program.ids().for_each(|id| walk.function(id, &mut program.functions[id]));
        if summaries == before {
            return;
        }
    }
}

fn describe_tasks(program: &mut Program, effects: &FunctionEffects) {
    let regions = Regions::new(program, &CallGraph::new(program));
    let mut own =
        regions.all[program.functions.len()..].iter().filter(|region| region.kind == super::regions::Kind::Task);
    for function in &mut program.functions {
        each_block_mut(&mut function.body, &mut |block| {
            if let Control::Task(task) = &mut block.control {
                task.is_leaf = own.next().expect("they come in the same order").is_leaf();
                task.writes_files =
                    effects.of_blocks(&task.body).any_of(Effects::WRITES | Effects::EVAL | Effects::EXTERNAL);
            }
        });
    }
}

fn turn_for(effects: Effects) -> Option<Need> {
    match effects.any_of(Effects::CLOCK | Effects::EXTERNAL) {
        true => Some(Need::Turn(Turn::AfterAll)),
        false => effects.any_of(Effects::READS).then_some(Need::Turn(Turn::AfterWriters)),
    }
}

struct Walk<'a> {
    summaries: &'a mut [Summary],
    /// Each function's parameters.
    ports: &'a [Vec<Port>],
    effects: &'a FunctionEffects,
    /// A worker runs tasks in place, so it never meets a promise.
    in_parfor: bool,
    /// Counts the promises, tasks and stalls seen, to tell whether some code has any.
    encounters: usize,
}

impl Walk<'_> {
    fn function(&mut self, id: FunctionId, function: &mut Function) {
        let summary = &self.summaries[id.index()];
        let mut state =
            State { pending: FixedBitSet::with_capacity(function.variables.len()), busy: summary.busy_on_entry };
        function
            .parameters
            .iter()
            .zip(&summary.parameters)
            .for_each(|(port, &pending)| state.pending.set(port.variable.index(), pending));
        let encounters = self.encounters;
        self.blocks(&mut function.body, &mut state);
        function.recompile_on_entry &= self.encounters == encounters;
        let summary = &mut self.summaries[id.index()];
        summary.busy_on_return |= state.busy && self.encounters > encounters;
        for (port, escapes) in function.results.iter_mut().zip(&mut summary.results) {
            let pending = state.pending[port.variable.index()];
            port.awaited = pending && (id == MAIN || !port.passes_check);
            *escapes |= pending && !port.awaited;
        }
    }

    fn blocks(&mut self, blocks: &mut [Block], state: &mut State) {
        for block in blocks {
            let encounters = self.encounters;
            self.block(block, state);
            block.recompile_on_entry &= self.encounters == encounters;
        }
    }

    fn block(&mut self, block: &mut Block, state: &mut State) {
        if let Control::While { .. } = block.control {
            self.repeat(state, |walk, state| {
                walk.dag(block, state);
                block.bodies_mut().for_each(|body| walk.blocks(body, state));
            });
        }
        self.dag(block, state);
        match &mut block.control {
            Control::Plain | Control::While { .. } => {}
            Control::If { then, otherwise } => {
                let mut other = state.clone();
                self.blocks(then, state);
                self.blocks(otherwise, &mut other);
                state.admit(&other);
            }
            Control::For(header) if header.parallel.is_none() => self.repeat(state, |walk, state| {
                state.pending.remove(header.variable.index());
                walk.blocks(&mut header.body, state);
            }),
            Control::For(header) => {
                let read = each_block(&header.body).flat_map(|block| &block.dag.nodes).filter_map(Node::variable_read);
                self.wait_for(read.chain(written_in(&header.body)), Moment::AfterDag, state, &mut block.stalls);
                let effects = self.effects.of_blocks(&header.body);
                // Workers never wait, so a file that they write must reach the host at once if they may read it.
                let may_read_its_own_files = effects.any_of(Effects::READS) && effects.any_of(Effects::WRITES);
                let turn = match may_read_its_own_files || effects.any_of(Effects::EVAL) {
                    true => Some(Need::Turn(Turn::AfterAll)),
                    false => turn_for(effects),
                };
                self.stall(Moment::AfterDag, turn.filter(|_| state.busy), &mut block.stalls);
                let was_inside = std::mem::replace(&mut self.in_parfor, true);
                self.blocks(
                    &mut header.body,
                    &mut State { pending: FixedBitSet::with_capacity(state.pending.len()), busy: false },
                );
                self.in_parfor = was_inside;
            }
            Control::Task(task) if self.in_parfor => self.blocks(&mut task.body, state),
            Control::Task(task) => {
                let (mut inside, mut inputs) = (state.clone(), FixedBitSet::with_capacity(state.pending.len()));
                liveness::cross_blocks(&task.body, &mut inputs);
                self.wait_for(inputs.ones().map(VarId::new), Moment::AfterDag, &mut inside, &mut block.stalls);
                self.blocks(&mut task.body, &mut inside);
                state.pending.extend(written_in(&task.body).into_iter().map(VarId::index));
                (state.busy, self.encounters) = (true, self.encounters + 1);
            }
        }
    }

    /// Widens the state until it holds before every iteration.
    fn repeat(&mut self, state: &mut State, mut iteration: impl FnMut(&mut Self, &mut State)) {
        loop {
            let before = state.clone();
            iteration(self, state);
            state.admit(&before);
            if *state == before {
                return;
            }
        }
    }

    fn stall(&mut self, moment: Moment, need: Option<Need>, stalls: &mut Vec<Stall>) {
        self.encounters += usize::from(need.is_some());
        stalls.extend(need.map(|need| Stall { moment, need }));
    }

    fn wait_for(
        &mut self,
        variables: impl IntoIterator<Item = VarId>,
        moment: Moment,
        state: &mut State,
        stalls: &mut Vec<Stall>,
    ) {
        for variable in variables {
            self.stall(moment, state.pending[variable.index()].then_some(Need::Variable(variable)), stalls);
            state.pending.remove(variable.index());
        }
    }

    fn gives_promise(&self, dag: &Dag, node: &Node) -> bool {
        let (call, position) = if let Op::Result(position) = node.op {
            (&dag.nodes[node.inputs[0]], Some(position))
        } else {
            (node, None)
        };
        let Op::Call(callee) = call.op else { return false };
        let results = &self.summaries[callee.index()].results;
        !self.in_parfor && position.map_or(results[..] == [true], |position| results[position])
    }

    /// Whether the node can pass this input on without looking at it.
    fn passes_on(&self, dag: &Dag, node: &Node, position: usize) -> Option<FunctionId> {
        let Op::Call(callee) = node.op else { return None };
        let (declared, info) = (self.ports[callee.index()][position].declared, &dag.nodes[node.inputs[position]].info);
        (declared.admits(info) && declared.scalar_type.is_none_or(|wanted| info.scalar_type() == Some(wanted)))
            .then_some(callee)
    }

    fn dag(&mut self, block: &mut Block, state: &mut State) {
        let (dag, stalls) = (&block.dag, &mut block.stalls);
        let mut promised: Vec<bool> = dag.nodes.iter().map(|node| self.gives_promise(dag, node)).collect();
        stalls.clear();
        self.encounters += usize::from(promised.contains(&true));
        self.encounters +=
            dag.nodes.iter().filter_map(Node::variable_read).filter(|variable| state.pending[variable.index()]).count();
        let starts_tasks = |node: &Node| match node.op {
            Op::Call(callee) => self.summaries[callee.index()].busy_on_return,
            ref other => matches!(other, Op::Eval { .. }),
        };
        let starters: Vec<bool> = dag.nodes.iter().map(|node| starts_tasks(node) && !self.in_parfor).collect();
        self.encounters += usize::from(starters.contains(&true));
        block.recompile_dag &= !promised.contains(&true) && !starters.contains(&true);
        if block.recompile_dag {
            self.wait_for(dag.nodes.iter().filter_map(Node::variable_read), Moment::BeforeDag, state, stalls);
        }

        let need_of = |id: NodeId, state: &State, promised: &[bool]| match dag.nodes[id].op.read() {
            Some(variable) => state.pending[variable.index()].then_some(Need::Variable(variable)),
            None => promised[id.index()].then_some(Need::Value(id)),
        };
        let mut wait = |walk: &mut Self, moment, need: Option<Need>, state: &mut State, promised: &mut [bool]| {
            walk.stall(if block.recompile_dag { Moment::BeforeDag } else { moment }, need, stalls);
            match need {
                Some(Need::Variable(variable)) => state.pending.remove(variable.index()),
                Some(Need::Value(id)) => promised[id.index()] = false,
                _ => {}
            }
        };
        for (id, node) in dag.ids().zip(&dag.nodes) {
            for (position, &input) in node.inputs.iter().enumerate() {
                match (need_of(input, state, &promised), self.passes_on(dag, node, position)) {
                    (Some(_), Some(callee)) => self.summaries[callee.index()].parameters[position] = true,
                    (need, _) => wait(self, Moment::Before(id), need, state, &mut promised),
                }
            }
            let need = match node.op {
                Op::Read { variable, checked: true } | Op::IsSet(variable) => {
                    state.pending[variable.index()].then_some(Need::Variable(variable))
                }
                Op::Call(callee) => {
                    self.summaries[callee.index()].busy_on_entry |= state.busy;
                    None
                }
                _ => turn_for(self.effects.of_node(dag, node)).filter(|_| state.busy),
            };
            wait(self, Moment::Before(id), need, state, &mut promised);
            state.busy |= starters[id.index()];
        }
        for &output in &dag.outputs {
            wait(self, Moment::AfterDag, need_of(output, state, &promised), state, &mut promised);
        }
        let written: Vec<bool> = dag.writes.iter().map(|write| need_of(write.1, state, &promised).is_some()).collect();
        dag.writes.iter().zip(written).for_each(|(write, pending)| state.pending.set(write.0.index(), pending));
    }
}
