//! Instructions: plain values over numbered slots. A frame's first slots are its function's
//! variables, and the rest hold intermediate values.

use super::parfor::Model;
use super::profile::{Counter, ParforCounter, Recorder};
use super::recompile::Recompilable;
use super::tasks::Durations;
use crate::data::Value;
use crate::data::kernels::arithmetic::{BinaryOp, UnaryOp};
use crate::ir::{External, Function, FunctionId, Origin, Parallel, Program, Turn};
use crate::ops::{Info, Primitive};
use std::fmt::Write;
use std::sync::Arc;

pub type Slot = u32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    Shared(Slot),
    /// The last use: the value moves out, so an operator may overwrite it.
    Take(Slot),
    Constant(u32),
}

pub struct Application<T> {
    pub target: T,
    pub inputs: Box<[Operand]>,
    /// `None` for a result that nobody uses.
    pub outputs: Box<[Option<Slot>]>,
}

pub struct Operator {
    pub primitive: &'static Primitive,
    pub counter: Arc<Counter>,
    /// What the compiler took a file to hold, which has to be confirmed.
    pub promised: Option<Info>,
}

pub struct Range {
    /// The first value, the last and the step.
    pub bounds: [Operand; 3],
    pub must_be_whole: bool,
    /// The positions in `bounds` of the least and the greatest value allowed.
    pub must_lie_within: Option<[usize; 2]>,
}

pub struct Parfor {
    pub range: Range,
    /// `par` and `tasksize`.
    pub sizes: [Operand; 2],
    pub counter: Slot,
    pub options: Parallel,
    /// What a worker needs of the frame.
    pub inherited: Vec<Slot>,
    /// What each iteration starts afresh: all that the body writes, apart from the results.
    pub private: Vec<Slot>,
    pub body: Code,
    pub model: Model,
    pub profile: Arc<ParforCounter>,
}

pub struct Task {
    pub name: Arc<str>,
    pub is_leaf: bool,
    pub writes_files: bool,
    /// What it needs of its parent's frame, and which of those it reads.
    pub inherited: Vec<Operand>,
    pub read: Vec<Slot>,
    pub outputs: Vec<Slot>,
    pub durations: Durations,
}

pub enum Instruction {
    /// Computes on scalars directly. On anything else, falls back to the operator.
    Unary {
        op: UnaryOp,
        input: Operand,
        output: Slot,
        general: Box<Application<Operator>>,
    },
    Binary {
        op: BinaryOp,
        inputs: [Operand; 2],
        output: Slot,
        general: Box<Application<Operator>>,
    },
    /// Likewise for one cell, given the matrix, the row and the column.
    ReadCell {
        inputs: [Operand; 3],
        output: Slot,
        general: Box<Application<Operator>>,
    },
    /// Given the value, the row and the column.
    WriteCell {
        matrix: Slot,
        inputs: [Operand; 3],
        general: Box<Application<Operator>>,
    },
    /// An `ifelse`: directly, between scalars of one type.
    Choose {
        inputs: [Operand; 3],
        output: Slot,
        general: Box<Application<Operator>>,
    },
    Apply(Box<Application<Operator>>),
    /// An `assign` to the parfor result in this slot.
    Patch(Box<Application<Slot>>),
    /// An `index` or `cell` of the one in this slot.
    Peek(Slot, Box<Application<Operator>>),
    /// An `index` of whole columns, for which a parfor may have laid the matrix out.
    Columns(Box<Application<Operator>>),
    /// An `index` of whole rows, in a loop that keeps the matrix as it is. They are borrowed, and not copied.
    Rows(Box<Application<Operator>>),
    /// After such a loop: copies any rows that a variable still borrows.
    OwnRows,
    /// Before a `cbind`, in a loop that uses only whole columns of the matrix. It then grows in place.
    StoreByColumns(Slot),
    /// After such a loop.
    StoreByRows(Slot),
    Call(Box<Application<FunctionId>>),
    /// Whether it gives a list.
    Eval(Box<Application<bool>>),
    External(Box<Application<External>>),
    Move {
        from: Operand,
        to: Slot,
    },
    Clear(Slot),
    /// Fails if the variable is unset.
    Require(Slot),
    IsSet {
        variable: Slot,
        output: Slot,
    },
    Jump(usize),
    JumpUnless {
        test: Operand,
        target: usize,
    },
    EnterWhile,
    /// Counts an iteration of a `while`, and jumps back to its test.
    Repeat(usize),
    EnterFor(Box<Range>),
    /// Sets the counter and jumps to the body, or goes on when the loop is done.
    Next {
        counter: Slot,
        body: usize,
    },
    LeaveLoop,
    Parfor(Box<Parfor>),
    /// Runs a recompiled version of the code up to `end`, or else goes on into the general one.
    Recompile {
        region: Box<Recompilable>,
        end: usize,
    },
    /// The end of a recompiled version.
    LeaveRegion,
    Return,
    /// Hands the code up to `end` to another machine, or else goes on into it.
    Task {
        task: Box<Task>,
        end: usize,
    },
    EndTask,
    /// Waits while the slot holds a promise.
    Await(Slot),
    AwaitTurn(Turn),
    /// The end of a parfor's body.
    EndIteration,
}

#[derive(Default)]
pub struct Code {
    pub instructions: Vec<Instruction>,
    /// One for each instruction.
    pub origins: Vec<Origin>,
    pub constants: Vec<Value>,
    pub slot_count: usize,
}

/// The instructions of a whole program, for `-explain runtime`.
pub fn text(program: &Program) -> String {
    program.functions.iter().map(|function| text_of(program, function)).collect()
}

pub fn text_of(program: &Program, function: &Function) -> String {
    let mut out = crate::ir::text::signature(function) + "\n";
    super::lower::function(program, function, &Recorder::default()).write_text(program, function, 1, &mut out);
    out
}

impl Code {
    pub fn write_text(&self, program: &Program, function: &Function, depth: usize, out: &mut String) {
        let slot = |slot: &Slot| {
            function
                .variables
                .get(*slot as usize)
                .map_or_else(|| format!("${slot}"), |variable| variable.name.to_string())
        };
        let operand = |operand: &Operand| match operand {
            Operand::Shared(own) => slot(own),
            Operand::Take(own) => format!("take {}", slot(own)),
            Operand::Constant(at) => {
                self.constants[*at as usize].scalar().map_or("_".to_string(), |scalar| scalar.literal())
            }
        };
        let list = |operands: &[Operand]| operands.iter().map(operand).collect::<Vec<_>>().join(", ");
        let apply = |name: &str, inputs: &[Operand], outputs: &[Option<Slot>]| {
            let targets = outputs
                .iter()
                .map(|output| output.as_ref().map_or("_".to_string(), slot))
                .collect::<Vec<_>>()
                .join(", ");
            format!("{targets}{}{name}({})", if outputs.is_empty() { "" } else { " = " }, list(inputs))
        };
        for (position, instruction) in self.instructions.iter().enumerate() {
            let text = match instruction {
                Instruction::Unary { general, .. }
                | Instruction::Binary { general, .. }
                | Instruction::ReadCell { general, .. }
                | Instruction::WriteCell { general, .. }
                | Instruction::Peek(_, general)
                | Instruction::Choose { general, .. }
                | Instruction::Columns(general)
                | Instruction::Apply(general) => {
                    apply(general.target.primitive.name, &general.inputs, &general.outputs)
                }
                Instruction::Rows(rows) => apply("borrow", &rows.inputs, &rows.outputs),
                Instruction::OwnRows => "copy borrowed rows".to_string(),
                Instruction::StoreByColumns(own) => format!("store {} by columns", slot(own)),
                Instruction::StoreByRows(own) => format!("store {} by rows", slot(own)),
                Instruction::Patch(patch) => apply("patch", &patch.inputs, &patch.outputs),
                Instruction::Call(call) => {
                    apply(&format!("call {}", program.functions[call.target].name), &call.inputs, &call.outputs)
                }
                Instruction::Eval(eval) => apply("eval", &eval.inputs, &eval.outputs),
                Instruction::External(call) => {
                    apply(&format!("external {}", call.target.name), &call.inputs, &call.outputs)
                }
                Instruction::Move { from, to } => format!("{} = {}", slot(to), operand(from)),
                Instruction::Clear(own) => format!("clear {}", slot(own)),
                Instruction::Require(own) => format!("require {}", slot(own)),
                Instruction::IsSet { variable, output } => format!("{} = exists {}", slot(output), slot(variable)),
                Instruction::Jump(target) => format!("jump to {target}"),
                Instruction::JumpUnless { test, target } => format!("unless {}, jump to {target}", operand(test)),
                Instruction::EnterWhile => "enter while".to_string(),
                Instruction::Repeat(target) => format!("repeat from {target}"),
                Instruction::EnterFor(range) => format!("enter for({})", list(&range.bounds)),
                Instruction::Next { counter, body } => format!("next {}, from {body}", slot(counter)),
                Instruction::LeaveLoop => "leave loop".to_string(),
                Instruction::Parfor(parfor) => {
                    format!("parfor {}({})", slot(&parfor.counter), list(&parfor.range.bounds))
                }
                Instruction::Recompile { region, end } => format!("recompile the {} up to {end}", region.kind.name()),
                Instruction::LeaveRegion => "leave region".to_string(),
                Instruction::Return => "return".to_string(),
                Instruction::Task { task, end } => format!("task {}({}) up to {end}", task.name, list(&task.inherited)),
                Instruction::EndTask => "end task".to_string(),
                Instruction::Await(own) => format!("await {}", slot(own)),
                Instruction::AwaitTurn(Turn::AfterAll) => "await earlier tasks".to_string(),
                Instruction::AwaitTurn(Turn::AfterWriters) => "await earlier writes".to_string(),
                Instruction::EndIteration => "end iteration".to_string(),
            };
            _ = writeln!(out, "{position:width$}  {text}", width = 4 * depth);
            if let Instruction::Parfor(parfor) = instruction {
                parfor.body.write_text(program, function, depth + 1, out);
            }
        }
    }
}
