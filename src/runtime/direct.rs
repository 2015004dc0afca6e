//! The instructions of scalar loops, in their plain cases: numbers, single cells and jumps.
//!
//! They have a loop of their own, which holds its state in registers and which a browser optimizes soon.

use super::code::{Application, Code, Instruction, Operand, Slot};
use super::machine::LoopState;
use super::parfor::WorkerState;
use crate::data::{Matrix, Scalar, Value};
use std::mem::ManuallyDrop;
use std::sync::Arc;

pub enum Stop {
    /// This instruction needs the machine. Nothing of it has been done.
    At(usize),
    /// It is time to look for a cancellation, before this instruction.
    Poll(usize),
}

struct Values<'a> {
    slots: &'a mut [Value],
    constants: &'a [Value],
}

/// `slots` start at the frame's base.
#[inline(never)]
pub fn run(
    code: &Code,
    mut position: usize,
    slots: &mut [Value],
    loops: &mut [LoopState],
    worker: &WorkerState,
    until_poll: &mut u32,
) -> Stop {
    let (instructions, mut values) = (&code.instructions[..], Values { slots, constants: &code.constants });
    macro_rules! iterate {
        ($start:expr) => {{
            (position, *until_poll) = ($start, *until_poll - 1);
            if *until_poll == 0 {
                return Stop::Poll(position);
            }
            continue;
        }};
    }
    loop {
        let done = match instructions[position] {
            Instruction::Binary { op, inputs: [a, b], output, .. } => match (values.get(a), values.get(b)) {
                (Value::Scalar(a), Value::Scalar(b)) => {
                    op.on_plain_numbers(a, b).and_then(|result| values.set(output, result))
                }
                _ => None,
            },
            Instruction::Unary { op, input, output, .. } => match values.get(input) {
                Value::Scalar(x) => op.on_plain_number(x).and_then(|result| values.set(output, result)),
                _ => None,
            },
            Instruction::ReadCell { inputs, output, .. } => values.read_cell(inputs, output),
            Instruction::WriteCell { matrix, inputs, .. } => values.write_cell(matrix, inputs),
            Instruction::Patch(ref patch) => values.patch_cell(patch, worker),
            Instruction::Choose { inputs, output, .. } => values.choose(inputs, output),
            // A number need not leave the slot that it is taken from.
            Instruction::Move { from, to } => number(values.get(from)).and_then(|number| values.set(to, number)),
            Instruction::Jump(target) => {
                position = target;
                continue;
            }
            Instruction::JumpUnless { test, target }
                if let &Value::Scalar(Scalar::Boolean(holds)) = values.get(test) =>
            {
                position = if holds { position + 1 } else { target };
                continue;
            }
            Instruction::Repeat(test) => {
                loops.last_mut().expect("inside a loop").started += 1;
                iterate!(test)
            }
            Instruction::Next { counter, body } => match values.step(counter, loops, u64::MAX) {
                Some(true) => iterate!(body),
                stepped => stepped.map(drop),
            },
            Instruction::EndIteration
                if let Some((counter, end)) = worker.unbroken_batch
                    && values.step(counter, loops, end) == Some(true) =>
            {
                iterate!(0)
            }
            _ => None,
        };
        if done.is_none() {
            return Stop::At(position);
        }
        position += 1;
    }
}

/// A position from 0. A column that is left out is the only one.
#[inline(always)]
pub fn position(index: &Value, size: usize) -> Option<usize> {
    let index = match *index {
        Value::Scalar(Scalar::Integer(index)) => index,
        Value::Scalar(Scalar::Double(index)) => index as i64,
        Value::Unset if size == 1 => 1,
        _ => return None,
    };
    (1..=size as i64).contains(&index).then(|| index as usize - 1)
}

#[inline(always)]
fn number(value: &Value) -> Option<Scalar> {
    match *value {
        Value::Scalar(Scalar::Double(value)) => Some(value.into()),
        Value::Scalar(Scalar::Integer(value)) => Some(value.into()),
        Value::Scalar(Scalar::Boolean(value)) => Some(value.into()),
        _ => None,
    }
}

#[inline(always)]
fn cell_value(value: &Value) -> Option<f64> {
    match *value {
        Value::Scalar(Scalar::Double(value)) => Some(value + 0.0),
        Value::Scalar(Scalar::Integer(value)) => Some(value as f64),
        Value::Scalar(Scalar::Boolean(value)) => Some(value.into()),
        _ => None,
    }
}

impl Values<'_> {
    #[inline(always)]
    fn get(&self, operand: Operand) -> &Value {
        let (values, at) = match operand {
            Operand::Shared(slot) | Operand::Take(slot) => (&*self.slots, slot),
            Operand::Constant(at) => (self.constants, at),
        };
        &values[at as usize]
    }

    /// Only over a value that needs no dropping: with no call on the way, a number goes straight to its slot.
    #[inline(always)]
    fn set(&mut self, slot: Slot, number: Scalar) -> Option<()> {
        let (number, slot) = (ManuallyDrop::new(number), self.slots.get_mut(slot as usize));
        let slot = slot.filter(|old| {
            matches!(old, Value::Unset | Value::Scalar(Scalar::Boolean(_) | Scalar::Integer(_) | Scalar::Double(_)))
        })?;
        std::mem::forget(std::mem::replace(slot, Value::Scalar(ManuallyDrop::into_inner(number))));
        Some(())
    }

    /// Starts the innermost loop's next iteration, if it has one before `end`.
    #[inline(always)]
    fn step(&mut self, counter: Slot, loops: &mut [LoopState], end: u64) -> Option<bool> {
        match loops.last_mut().expect("inside a loop") {
            LoopState { started, iterations: Some(iterations) } if *started < iterations.count.min(end) => {
                self.set(counter, iterations.value(*started))?;
                *started += 1;
                Some(true)
            }
            _ => Some(false),
        }
    }

    #[inline(always)]
    fn read_cell(&mut self, [matrix, row, col]: [Operand; 3], output: Slot) -> Option<()> {
        let Value::Matrix(matrix) = self.get(matrix) else { return None };
        let value = matrix.get(position(self.get(row), matrix.rows())?, position(self.get(col), matrix.cols())?);
        self.set(output, value.into())
    }

    #[inline(always)]
    fn write_cell(&mut self, slot: Slot, [value, row, col]: [Operand; 3]) -> Option<()> {
        let Value::Matrix(matrix) = &self.slots[slot as usize] else { return None };
        let (row, col) = (position(self.get(row), matrix.rows())?, position(self.get(col), matrix.cols())?);
        let value = cell_value(self.get(value))?;
        let Value::Matrix(matrix) = &mut self.slots[slot as usize] else { return None };
        let Matrix::Dense(dense) = matrix.is_spare().then(|| Arc::get_mut(matrix))?? else { return None };
        dense.row_mut(row)[col] = value;
        Some(())
    }

    #[inline(always)]
    fn patch_cell(&mut self, patch: &Application<Slot>, worker: &WorkerState) -> Option<()> {
        let &[Operand::Take(stand_in), value, row, last_row, col, last_col] = &*patch.inputs else { return None };
        (!self.get(last_row).is_set() && !self.get(last_col).is_set()).then_some(())?;
        worker.patch_cell(patch.target, self.get(row), self.get(col), cell_value(self.get(value))?)?;
        if let Some(output) = patch.outputs[0].filter(|&output| output != stand_in) {
            self.slots[output as usize] = std::mem::take(&mut self.slots[stand_in as usize]);
        }
        Some(())
    }

    #[inline(always)]
    fn choose(&mut self, [test, then, otherwise]: [Operand; 3], output: Slot) -> Option<()> {
        let (&Value::Scalar(Scalar::Boolean(holds)), Value::Scalar(a), Value::Scalar(b)) =
            (self.get(test), self.get(then), self.get(otherwise))
        else {
            return None;
        };
        (a.scalar_type() == b.scalar_type()).then_some(())?;
        self.set(output, number(self.get(if holds { then } else { otherwise }))?)
    }
}
