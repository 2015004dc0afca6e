//! Steps through instructions. The machine keeps its own call stack, so deep DML recursion cannot
//! overflow the host's.

use super::calls::Continuation;
use super::code::{Application, Code, Instruction, Operand, Operator, Range, Slot};
use super::output::Sink;
use super::parfor::PatchLog;
use super::site::Site;
use super::{Halt, Run, Unit};
use crate::data::{Fault, Scalar, Value, ensure, fault};
use crate::ir::{FunctionId, Iterations, MAIN, Origin};
use crate::syntax::{Problem, Span};
use smallvec::SmallVec;

/// Scalar loops and calls look for a cancellation this seldom.
const POLL_INTERVAL: u32 = 1024;

pub type Arguments = SmallVec<[Value; 6]>;

/// A place in the code, and the slots that go with it.
#[derive(Clone, Copy)]
pub struct Frame<'r> {
    pub unit: &'r Unit,
    pub function: FunctionId,
    pub code: &'r Code,
    /// The next instruction.
    pub position: usize,
    pub base: usize,
}

impl<'r> Frame<'r> {
    /// Of the instruction that is running.
    pub fn origin(&self) -> &'r Origin {
        &self.code.origins[self.position - 1]
    }
}

#[derive(Clone, Copy)]
pub struct LoopState {
    /// How many iterations have begun.
    pub started: u64,
    /// `None` for a `while`.
    pub iterations: Option<Iterations>,
}

pub struct Machine<'r> {
    pub run: &'r Run<'r>,
    pub sink: &'r dyn Sink,
    pub slots: Vec<Value>,
    /// The frames that wait for a call to return, outermost first.
    pub waiting: Vec<(Frame<'r>, Continuation<'r>)>,
    pub loops: Vec<LoopState>,
    /// For a parfor's worker: the calls that led to the loop, innermost first, and how many parfors enclose it.
    pub outer_callers: &'r [Span],
    pub parfor_depth: usize,
    pub patches: PatchLog,
    until_poll: u32,
}

impl<'r> Machine<'r> {
    pub fn new(run: &'r Run<'r>, sink: &'r dyn Sink) -> Machine<'r> {
        let (slots, waiting, loops, patches) = Default::default();
        Machine {
            run,
            sink,
            slots,
            waiting,
            loops,
            outer_callers: &[],
            parfor_depth: 0,
            patches,
            until_poll: POLL_INTERVAL,
        }
    }

    pub fn run_main(&mut self, unit: &'r Unit) -> Result<(), Halt> {
        let code = unit.code(MAIN, &self.run.recorder);
        self.slots.resize(code.slot_count, Value::Unset);
        self.execute(Frame { unit, function: MAIN, code, position: 0, base: 0 })
    }

    /// Runs until the outermost frame's code ends.
    pub fn execute(&mut self, mut frame: Frame<'r>) -> Result<(), Halt> {
        loop {
            let instruction = &frame.code.instructions[frame.position];
            frame.position += 1;
            match instruction {
                Instruction::Unary { op, input, output, general } => match self.peek(&frame, *input) {
                    Value::Scalar(x) if let Ok(result) = op.on_scalar(x) => {
                        self.set(&frame, *output, Value::Scalar(result))
                    }
                    _ => self.apply(&frame, general)?,
                },
                Instruction::Binary { op, inputs: [a, b], output, general } => {
                    match (self.peek(&frame, *a), self.peek(&frame, *b)) {
                        (Value::Scalar(a), Value::Scalar(b)) if let Ok(result) = op.on_scalars(a, b) => {
                            self.set(&frame, *output, Value::Scalar(result))
                        }
                        _ => self.apply(&frame, general)?,
                    }
                }
                Instruction::Apply(application) => self.apply(&frame, application)?,
                Instruction::Patch(application) => self.patch(&frame, application)?,
                Instruction::Call(application) => frame = self.call(frame, application)?,
                Instruction::Eval(application) => frame = self.eval(frame, application)?,
                Instruction::External(application) => self.call_external(&frame, application)?,
                Instruction::Move { from, to } => {
                    let value = self.fetch(&frame, *from);
                    self.set(&frame, *to, value);
                }
                Instruction::Clear(slot) => self.set(&frame, *slot, Value::Unset),
                Instruction::Require(slot) if !self.peek(&frame, Operand::Shared(*slot)).is_set() => {
                    return Err(self.unset(&frame, *slot));
                }
                Instruction::Require(_) => {}
                Instruction::IsSet { variable, output } => {
                    self.set(&frame, *output, self.peek(&frame, Operand::Shared(*variable)).is_set().into())
                }
                Instruction::Jump(target) => frame.position = *target,
                Instruction::JumpUnless { test, target } => match self.peek(&frame, *test).boolean() {
                    Ok(true) => {}
                    Ok(false) => frame.position = *target,
                    Err(fault) => {
                        return Err(self.fail(
                            &frame,
                            fault.within("in this condition").hint("take one cell with `as.scalar`, or aggregate"),
                        ));
                    }
                },
                Instruction::EnterWhile => self.loops.push(LoopState { started: 1, iterations: None }),
                Instruction::Repeat(test) => {
                    self.loops.last_mut().expect("inside a loop").started += 1;
                    frame.position = *test;
                    self.poll()?;
                }
                Instruction::EnterFor(range) => {
                    let iterations = Some(self.iterations(&frame, range)?);
                    self.loops.push(LoopState { started: 0, iterations });
                }
                Instruction::Next { counter, body } => {
                    let state = self.loops.last_mut().expect("inside a loop");
                    if let Some(iterations) =
                        state.iterations.as_ref().filter(|iterations| state.started < iterations.count)
                    {
                        let value = Value::Scalar(iterations.value(state.started));
                        state.started += 1;
                        self.set(&frame, *counter, value);
                        frame.position = *body;
                        self.poll()?;
                    }
                }
                Instruction::LeaveLoop => _ = self.loops.pop(),
                Instruction::Parfor(parfor) => self.parfor(&frame, parfor)?,
                Instruction::Return if !self.waiting.is_empty() => frame = self.finish_call(frame)?,
                Instruction::Return | Instruction::EndIteration => return Ok(()),
            }
        }
    }

    #[inline]
    pub fn peek<'a>(&'a self, frame: &Frame<'a>, operand: Operand) -> &'a Value {
        match operand {
            Operand::Shared(slot) | Operand::Take(slot) => &self.slots[frame.base + slot as usize],
            Operand::Constant(at) => &frame.code.constants[at as usize],
        }
    }

    #[inline]
    pub fn fetch(&mut self, frame: &Frame<'r>, operand: Operand) -> Value {
        match operand {
            Operand::Take(slot) => std::mem::take(&mut self.slots[frame.base + slot as usize]),
            _ => self.peek(frame, operand).clone(),
        }
    }

    pub fn fetch_all(&mut self, frame: &Frame<'r>, operands: &[Operand]) -> Arguments {
        operands.iter().map(|&operand| self.fetch(frame, operand)).collect()
    }

    #[inline]
    pub fn set(&mut self, frame: &Frame<'r>, slot: Slot, value: Value) {
        self.slots[frame.base + slot as usize] = value;
    }

    pub fn set_all(&mut self, frame: &Frame<'r>, outputs: &[Option<Slot>], values: impl IntoIterator<Item = Value>) {
        outputs
            .iter()
            .zip(values)
            .filter_map(|(slot, value)| Some(((*slot)?, value)))
            .for_each(|(slot, value)| self.set(frame, slot, value));
    }

    #[inline]
    pub fn poll(&mut self) -> Result<(), Halt> {
        self.until_poll -= 1;
        if self.until_poll == 0 { self.poll_now() } else { Ok(()) }
    }

    fn poll_now(&mut self) -> Result<(), Halt> {
        self.until_poll = POLL_INTERVAL;
        if self.sink.is_abandoned() { Err(Halt::Cancelled) } else { Ok(()) }
    }

    #[inline(never)]
    fn apply(&mut self, frame: &Frame<'r>, application: &Application<Operator>) -> Result<(), Halt> {
        let Operator { primitive, counter, promised } = &application.target;
        let mut arguments = self.fetch_all(frame, &application.inputs);
        let site = Site { machine: self, origin: frame.origin(), failure: Default::default() };
        let result = counter.measure(self.run.compiler.host, || primitive.evaluate(&site, &mut arguments));
        site.failure.into_inner().map_or(Ok(()), Err)?;
        let result = result.map_err(|fault| self.fail(frame, fault))?;
        if let Some(promised) = promised.as_ref().filter(|promised| !promised.admits(&result)) {
            return Err(self.fail(
                frame,
                fault!("the file has changed since the script was compiled: it held {}", promised.describe()),
            ));
        }
        match (&*application.outputs, result) {
            ([_, _, ..], results) => self.set_all(
                frame,
                &application.outputs,
                results.into_list().into_iter().flat_map(|list| list.into_items()),
            ),
            (outputs, result) => self.set_all(frame, outputs, [result]),
        }
        self.poll_now()
    }

    pub fn iterations(&mut self, frame: &Frame<'r>, range: &Range) -> Result<Iterations, Halt> {
        let bounds = range.bounds.map(|bound| self.fetch(frame, bound));
        let plan = || {
            let iterations =
                Iterations::new(bounds[0].scalar()?, bounds[1].scalar()?, bounds[2].optional(Value::scalar)?)?;
            let risk = "so the iterations of the parfor may depend on each other; to run it anyway, pass `check=0`";
            ensure!(!range.must_be_whole || iterations.are_whole(), "this loop's step has a fraction, {risk}");
            if let Some([low, high]) = range.must_lie_within {
                let [from, to] =
                    [&bounds[0], &bounds[1]].map(|bound| bound.scalar().map(Scalar::to_string).unwrap_or_default());
                ensure!(
                    iterations.lie_within(bounds[low].double()?, bounds[high].double()?),
                    "this loop runs from {from} to {to}, {risk}"
                );
            }
            Ok(iterations)
        };
        plan().map_err(|fault| self.fail(frame, fault))
    }

    /// The calls that led to the running frame, innermost first.
    pub fn callers(&self) -> impl Iterator<Item = Span> {
        // The wrapper that `eval` compiles is not a place in the user's program.
        let through_eval =
            |at: usize| at.checked_sub(1).is_some_and(|outer| matches!(self.waiting[outer].1, Continuation::Eval(_)));
        let own = (0..self.waiting.len())
            .rev()
            .filter(move |&at| !through_eval(at))
            .flat_map(|at| self.waiting[at].0.origin().chain());
        own.chain(self.outer_callers.iter().copied())
    }

    #[cold]
    pub fn problem(&self, origin: &Origin, fault: Fault) -> Problem {
        origin.problem(fault).called_from(self.callers())
    }

    #[cold]
    pub fn fail(&self, frame: &Frame<'r>, fault: Fault) -> Halt {
        self.problem(frame.origin(), fault).into()
    }

    #[cold]
    fn unset(&self, frame: &Frame<'r>, slot: Slot) -> Halt {
        let name = &frame.unit.function(frame.function).variables[slot as usize].name;
        let hint = "the branch or loop that assigns it did not run, or it was assigned only inside a parfor";
        self.fail(frame, fault!("`{name}` has no value here").hint(hint))
    }
}
