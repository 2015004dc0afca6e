//! Lowers control flow to jumps. `slots.rs` lowers the DAGs.

use super::code::{Code, Instruction, Operand, Parfor, Range, Slot, Task};
use super::parfor::Model;
use super::profile::Recorder;
use super::recompile::Recompilable;
use super::region::Region;
use super::slots::lower_dag;
use crate::analysis::columns::used_by_columns;
use crate::data::Value;
use crate::ir::{
    Block, Control, Function, Loop, Moment, Need, Origin, Program, RegionKind, VarId, Variable, written_in,
};
use fixedbitset::FixedBitSet;
use std::cell::OnceCell;
use std::sync::Arc;

pub struct Lowering<'a> {
    pub program: &'a Program,
    pub function: &'a Function,
    pub recorder: &'a Recorder,
    pub code: Code,
    /// The function's variables, and one more for the value of a recompiled condition.
    region_variables: OnceCell<Arc<[Variable]>>,
    /// The variables that the innermost loop holds throughout and never writes, and whether it borrows from one.
    steady: FixedBitSet,
    borrows: bool,
    /// The variables that an enclosing loop uses only by columns, and those of them that may be stored so by now.
    by_columns: FixedBitSet,
    turned: FixedBitSet,
}

/// Needs liveness.
pub fn function(program: &Program, function: &Function, recorder: &Recorder) -> Code {
    whole(program, function, recorder, Instruction::Return)
}

/// For a recompiled region, which runs on the slots of the code that it stands in for.
pub fn region(program: &Program, function: &Function, recorder: &Recorder) -> Code {
    whole(program, function, recorder, Instruction::LeaveRegion)
}

fn whole(program: &Program, function: &Function, recorder: &Recorder, last: Instruction) -> Code {
    let (mut lowering, origin) = (Lowering::new(program, function, recorder), Origin::at(function.span));
    let (mut parameters, results) =
        (FixedBitSet::with_capacity(function.variables.len()), crate::analysis::liveness::at_return(function));
    parameters.extend(function.parameters.iter().map(|port| port.variable.index()));
    let region = function
        .recompile_on_entry
        .then(|| lowering.begin_region(RegionKind::Function, function.body.clone(), [&parameters, &results]));
    lowering.body(&function.body, &parameters, &results, &origin);
    region.into_iter().for_each(|start| lowering.land(start));
    for port in function.results.iter().filter(|port| port.awaited) {
        lowering.emit(Instruction::Await(port.variable.index() as Slot), &Origin::at(port.span));
    }
    lowering.emit(last, &origin);
    lowering.code
}

impl<'a> Lowering<'a> {
    fn new(program: &'a Program, function: &'a Function, recorder: &'a Recorder) -> Lowering<'a> {
        Lowering {
            program,
            function,
            recorder,
            region_variables: OnceCell::new(),
            steady: FixedBitSet::new(),
            borrows: false,
            by_columns: FixedBitSet::new(),
            turned: FixedBitSet::new(),
            code: Code { slot_count: function.variables.len(), ..Code::default() },
        }
    }

    pub fn emit(&mut self, instruction: Instruction, origin: &Origin) -> usize {
        self.code.instructions.push(instruction);
        self.code.origins.push(origin.clone());
        self.code.instructions.len() - 1
    }

    pub fn constant(&mut self, value: Value) -> u32 {
        self.code.constants.push(value);
        self.code.constants.len() as u32 - 1
    }

    /// Whether a slice may borrow this slot's rows: that neither keeps them alive longer nor forces a copy.
    pub fn lends(&mut self, source: Slot) -> bool {
        self.borrows |= self.steady.contains(source as usize);
        self.steady.contains(source as usize)
    }

    /// Whether this slot's matrix may be stored by columns. If so, it is put back after the loop.
    pub fn turns(&mut self, slot: Slot) -> bool {
        let turns = self.by_columns.contains(slot as usize);
        if turns {
            self.turned.grow_and_insert(slot as usize);
        }
        turns
    }

    /// Points an earlier jump at the next instruction.
    fn land(&mut self, jump: usize) {
        let here = self.code.instructions.len();
        if let Instruction::Jump(target)
        | Instruction::JumpUnless { target, .. }
        | Instruction::Task { end: target, .. }
        | Instruction::Recompile { end: target, .. } = &mut self.code.instructions[jump]
        {
            *target = here;
        }
    }

    /// A value that no path reads again would hold on to its memory, and force an alias to be copied.
    fn clear_dead(&mut self, was_live: &FixedBitSet, is_live: &FixedBitSet, origin: &Origin) {
        was_live.difference(is_live).for_each(|variable| _ = self.emit(Instruction::Clear(variable as Slot), origin));
    }

    fn body(&mut self, blocks: &[Block], before: &FixedBitSet, after: &FixedBitSet, origin: &Origin) {
        self.clear_dead(before, blocks.first().map_or(after, |first| &first.live.before), origin);
        blocks.iter().for_each(|block| self.block(block));
    }

    /// `land` it after the general code. `live` is what is live before and after.
    fn begin_region(&mut self, kind: RegionKind, blocks: Vec<Block>, live: [&FixedBitSet; 2]) -> usize {
        let origin = blocks[0].origin.clone();
        let region = Box::new(Recompilable::new(kind, self.region(&origin, blocks, live)));
        self.emit(Instruction::Recompile { region, end: 0 }, &origin)
    }

    fn region(&self, origin: &Origin, blocks: Vec<Block>, live: [&FixedBitSet; 2]) -> Region {
        let variables = self.region_variables.get_or_init(|| {
            let mut variables = self.function.variables.clone();
            Variable::temporary(&mut variables);
            variables.into()
        });
        Region::new(origin.clone(), blocks, variables.clone(), live)
    }

    /// Those that need no node's slot. `slots.rs` emits the others.
    fn stalls(&mut self, block: &Block, moment: Moment) {
        for stall in block.stalls.iter().filter(|stall| stall.moment == moment) {
            match stall.need {
                Need::Variable(variable) => self.emit(Instruction::Await(variable.index() as Slot), &block.origin),
                Need::Turn(turn) => self.emit(Instruction::AwaitTurn(turn), &block.origin),
                Need::Value(_) => continue,
            };
        }
    }

    fn dag(&mut self, block: &Block) -> Vec<Operand> {
        let live = &block.live;
        self.stalls(block, Moment::BeforeDag);
        if !block.recompile_dag {
            return lower_dag(self, block);
        }
        // Both versions of a condition leave its value in the first slot past the variables.
        let (mut dag, mut after, answer) = (
            block.unfused.as_deref().unwrap_or(&block.dag).clone(),
            live.after_dag.clone(),
            self.function.variables.len(),
        );
        if let Some(condition) = dag.outputs.pop() {
            dag.writes.push((VarId::new(answer), condition));
            after.grow_and_insert(answer);
        }
        let kind = if block.is_plain() { RegionKind::Block } else { RegionKind::Condition };
        let start = self.begin_region(
            kind,
            vec![Block::new(block.origin.clone(), dag, Control::Plain)],
            [&live.before, &after],
        );
        let outputs = lower_dag(self, block);
        outputs.iter().for_each(|&from| _ = self.emit(Instruction::Move { from, to: answer as Slot }, &block.origin));
        self.code.slot_count = self.code.slot_count.max(answer + 1);
        self.land(start);
        outputs.iter().map(|_| Operand::Take(answer as Slot)).collect()
    }

    fn block(&mut self, block: &Block) {
        let live = [&block.live.before, &block.live.after];
        let region = block.recompile_on_entry.then(|| self.begin_region(RegionKind::Loop, vec![block.clone()], live));
        if block.is_loop() {
            self.repeated(block)
        } else {
            self.general_block(block)
        }
        region.into_iter().for_each(|start| self.land(start));
    }

    /// Within a loop, matrices may be held in ways that suit it.
    fn repeated(&mut self, block: &Block) {
        let outer = (
            std::mem::replace(&mut self.steady, steady_in(block)),
            std::mem::take(&mut self.borrows),
            self.by_columns.clone(),
        );
        self.by_columns.union_with(&used_by_columns(block, self.function.variables.len()));
        self.general_block(block);
        if self.borrows && block.parallel().is_none() {
            self.emit(Instruction::OwnRows, &block.origin);
        }
        (self.steady, self.borrows, self.by_columns) = outer;
        for slot in self.turned.difference(&self.by_columns).collect::<Vec<_>>() {
            self.turned.remove(slot);
            self.emit(Instruction::StoreByRows(slot as Slot), &block.origin);
        }
    }

    fn general_block(&mut self, block: &Block) {
        let (origin, live) = (&block.origin, &block.live);
        if let Control::While { .. } = block.control {
            self.emit(Instruction::EnterWhile, origin);
        }
        let start = self.code.instructions.len();
        let outputs = self.dag(block);
        let task = if let Control::Task(task) = &block.control { Some(self.begin_task(block, task)) } else { None };
        self.stalls(block, Moment::AfterDag);
        match &block.control {
            Control::Plain => {}
            Control::Task(own) => {
                self.body(&own.body, &live.before, &live.after, origin);
                self.emit(Instruction::EndTask, origin);
                task.into_iter().for_each(|start| self.land(start));
            }
            Control::If { then, otherwise } => {
                let skip_then = self.emit(Instruction::JumpUnless { test: outputs[0], target: 0 }, origin);
                self.body(then, &live.after_dag, &live.after, origin);
                let skip_otherwise = self.emit(Instruction::Jump(0), origin);
                self.land(skip_then);
                self.body(otherwise, &live.after_dag, &live.after, origin);
                self.land(skip_otherwise);
            }
            Control::While { body } => {
                let exit = self.emit(Instruction::JumpUnless { test: outputs[0], target: 0 }, origin);
                self.body(body, &live.after_dag, &live.after_dag, origin);
                self.emit(Instruction::Repeat(start), origin);
                self.land(exit);
                self.emit(Instruction::LeaveLoop, origin);
            }
            Control::For(header) if header.parallel.is_some() => self.parfor(block, header, &outputs),
            Control::For(header) => {
                self.emit(Instruction::EnterFor(Box::new(range(header, &outputs))), origin);
                let first = self.emit(Instruction::Jump(0), origin);
                self.body(&header.body, &live.after_dag, &live.after_dag, origin);
                self.land(first);
                self.emit(Instruction::Next { counter: header.variable.index() as Slot, body: first + 1 }, origin);
                self.emit(Instruction::LeaveLoop, origin);
            }
        }
        if block.is_loop() {
            self.clear_dead(&live.after_dag, &live.after, origin);
        }
    }

    fn begin_task(&mut self, block: &Block, task: &crate::ir::Task) -> usize {
        let (live, mut read) = (&block.live, FixedBitSet::with_capacity(self.function.variables.len()));
        crate::analysis::liveness::cross_blocks(&task.body, &mut read);
        let outputs: Vec<Slot> = written_in(&task.body)
            .iter()
            .filter(|variable| live.after[variable.index()])
            .map(|variable| variable.index() as Slot)
            .collect();
        // What it only might write, it needs too, in order to pass that on.
        let inherit = |variable: usize| match outputs.contains(&(variable as Slot)) || !live.after[variable] {
            true => Some(Operand::Take(variable as Slot)),
            false => read[variable].then_some(Operand::Shared(variable as Slot)),
        };
        let task = Task {
            name: task.name.clone(),
            is_leaf: task.is_leaf,
            writes_files: task.writes_files,
            inherited: live.before.ones().filter_map(inherit).collect(),
            read: read.ones().map(|variable| variable as Slot).collect(),
            outputs,
            durations: Default::default(),
        };
        self.emit(Instruction::Task { task: Box::new(task), end: 0 }, &block.origin)
    }

    fn parfor(&mut self, block: &Block, header: &Loop, outputs: &[Operand]) {
        let (mut body, options) =
            (Lowering::new(self.program, self.function, self.recorder), header.parallel.clone().unwrap_or_default());
        body.steady = self.steady.clone();
        header.body.iter().for_each(|block| body.block(block));
        body.emit(Instruction::EndIteration, &block.origin);
        let private = written_in(&header.body)
            .into_iter()
            .filter(|variable| options.results.iter().all(|result| result.0 != *variable));
        let mut given = block.live.after_dag.clone();
        given.insert(header.variable.index());
        let region = self.region(&block.origin, header.body.clone(), [&given, &block.live.after_dag]);
        let parfor = Parfor {
            model: Model::new(region, header, |slot| self.turns(slot)),
            profile: self.recorder.parfor(&block.origin),
            range: range(header, outputs),
            sizes: [outputs[3], outputs[4]],
            counter: header.variable.index() as Slot,
            inherited: block.live.after_dag.ones().map(|variable| variable as Slot).collect(),
            private: private.map(|variable| variable.index() as Slot).collect(),
            options,
            body: body.code,
        };
        self.emit(Instruction::Parfor(Box::new(parfor)), &block.origin);
    }
}

fn steady_in(repeated: &Block) -> FixedBitSet {
    let mut steady = repeated.live.after_dag.clone();
    written_in(std::slice::from_ref(repeated)).iter().for_each(|variable| steady.remove(variable.index()));
    steady
}

fn range(header: &Loop, outputs: &[Operand]) -> Range {
    Range {
        bounds: [outputs[0], outputs[1], outputs[2]],
        must_be_whole: header.assumed_whole,
        must_lie_within: header.assumed_bounded,
    }
}
