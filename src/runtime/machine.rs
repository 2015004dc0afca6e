//! Steps through instructions. The machine keeps its own call stack, so deep DML recursion cannot
//! overflow the host's.

use super::code::{Application, Code, Instruction, Operand, Operator, Range, Slot};
use super::direct::{self, Stop};
use super::output::Sink;
use super::parfor::WorkerState;
use super::site::Site;
use super::tasks::{Spawn, Strand, Wait};
use super::{Halt, Run, Unit};
use crate::data::{Fault, Scalar, Value, ensure, fault};
use crate::ir::{FunctionId, Iterations, MAIN, Origin};
use crate::syntax::{Problem, Span};
use smallvec::SmallVec;
use std::sync::Arc;

/// Scalar loops and calls look for a cancellation this seldom.
const POLL_INTERVAL: u32 = 1024;

pub type Arguments = SmallVec<[Value; 6]>;

/// A recompiled region's code lives only as long as something runs or caches it.
#[derive(Clone)]
pub enum CodeRef<'r> {
    Lasting(&'r Code),
    Recompiled(Arc<Code>),
}

/// A place in some code, and the slots that go with it.
#[derive(Clone, Copy)]
pub struct Place<'r, C> {
    pub unit: &'r Unit,
    pub function: FunctionId,
    pub code: C,
    /// The next instruction.
    pub position: usize,
    pub base: usize,
}

/// The place that is running.
pub type Frame<'r, 'c> = Place<'r, &'c Code>;
/// One that is about to run, or waits to go on.
pub type Resumable<'r> = Place<'r, CodeRef<'r>>;

impl<'r> Resumable<'r> {
    pub fn frame(&self) -> Frame<'r, '_> {
        let code = match &self.code {
            CodeRef::Lasting(code) => code,
            CodeRef::Recompiled(code) => &**code,
        };
        Place { unit: self.unit, function: self.function, code, position: self.position, base: self.base }
    }
}

impl<'c> Frame<'_, 'c> {
    /// Of the instruction that is running.
    pub fn origin(&self) -> &'c Origin {
        &self.code.origins[self.position - 1]
    }
}

/// Why the machine leaves the code that it was running.
enum Transfer<'r> {
    Call(Resumable<'r>),
    Return,
    EnterRegion(Arc<Code>),
    LeaveRegion,
    /// Leaving now and then also lets a browser switch to the code that it has optimized meanwhile.
    Poll,
    Pause(Pause<'r>),
    End,
}

/// Why a machine that runs among tasks gives up its thread.
pub enum Pause<'r> {
    Spawn(Box<Spawn<'r>>),
    Wait(Wait),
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
    pub outer_sink: &'r dyn Sink,
    pub slots: Vec<Value>,
    /// The frames that wait for a call to return, outermost first.
    pub waiting: Vec<Resumable<'r>>,
    /// Where the general code goes on after each recompiled region that is running.
    around_regions: Vec<Resumable<'r>>,
    pub loops: Vec<LoopState>,
    /// For a worker or a task: the calls that led to it, innermost first.
    pub outer_callers: Arc<[Span]>,
    pub worker: WorkerState,
    /// `None` where tasks run in place: on one thread, and in a parfor.
    pub strand: Option<Strand<'r>>,
    until_poll: u32,
}

impl<'r> Machine<'r> {
    pub fn new(run: &'r Run<'r>, sink: &'r dyn Sink) -> Machine<'r> {
        let (slots, waiting, around_regions, loops, outer_callers, worker, strand) = Default::default();
        Machine {
            run,
            outer_sink: sink,
            slots,
            waiting,
            around_regions,
            loops,
            outer_callers,
            worker,
            strand,
            until_poll: POLL_INTERVAL,
        }
    }

    pub fn sink(&self) -> &dyn Sink {
        self.strand.as_ref().map_or(self.outer_sink, |strand| &*strand.segment)
    }

    pub fn enter_main(&mut self, unit: &'r Unit) -> Resumable<'r> {
        let code = unit.code(MAIN, &self.run.recorder);
        self.slots.resize(code.slot_count, Value::Unset);
        Place { unit, function: MAIN, code: CodeRef::Lasting(code), position: 0, base: 0 }
    }

    /// Runs until the outermost code ends, or gives a pause and the place to go on from.
    #[inline(never)]
    pub fn execute(&mut self, mut current: Resumable<'r>) -> Result<Option<(Pause<'r>, Resumable<'r>)>, Halt> {
        loop {
            let transfer;
            (transfer, current.position) = self.run_code(current.frame())?;
            match transfer {
                Transfer::Call(callee) => {
                    self.waiting.push(std::mem::replace(&mut current, callee));
                    if self.poll()? {
                        return Ok(Some((Pause::Wait(Wait::Thread), current)));
                    }
                }
                Transfer::Poll if self.poll_now()? => return Ok(Some((Pause::Wait(Wait::Thread), current))),
                Transfer::Poll => {}
                Transfer::Pause(pause) => return Ok(Some((pause, current))),
                Transfer::Return => current = self.finish_call(&current.frame())?,
                Transfer::EnterRegion(code) => {
                    self.slots.resize(self.slots.len().max(current.base + code.slot_count), Value::Unset);
                    let region = Place { code: CodeRef::Recompiled(code), position: 0, ..current };
                    self.around_regions.push(std::mem::replace(&mut current, region));
                }
                Transfer::LeaveRegion => current = self.around_regions.pop().expect("inside a region"),
                Transfer::End => return Ok(None),
            }
        }
    }

    /// Also gives the position at which this code goes on afterwards.
    #[inline(never)]
    fn run_code(&mut self, mut frame: Frame<'r, '_>) -> Result<(Transfer<'r>, usize), Halt> {
        let wait = |wait, position| Ok((Transfer::Pause(Pause::Wait(wait)), position));
        loop {
            let slots = &mut self.slots[frame.base..];
            let instruction = match direct::run(
                frame.code,
                frame.position,
                slots,
                &mut self.loops,
                &self.worker,
                &mut self.until_poll,
            ) {
                Stop::Poll(position) => return Ok((Transfer::Poll, position)),
                Stop::At(position) => {
                    frame.position = position + 1;
                    &frame.code.instructions[position]
                }
            };
            match instruction {
                Instruction::Binary { op, inputs: [a, b], output, general } => {
                    match (self.peek(&frame, *a), self.peek(&frame, *b)) {
                        (Value::Scalar(a), Value::Scalar(b)) if let Ok(result) = op.on_scalars(a, b) => {
                            self.set(&frame, *output, Value::Scalar(result))
                        }
                        _ => self.apply(&frame, general)?,
                    }
                }
                Instruction::Columns(general) if self.read_columns(&frame, general).is_some() => {}
                Instruction::Rows(general) if self.borrow_rows(&frame, general).is_some() => {}
                Instruction::OwnRows => self.slots[frame.base..]
                    .iter_mut()
                    .try_for_each(Value::own_its_cells)
                    .map_err(|fault| self.fail(&frame, fault))?,
                Instruction::StoreByColumns(slot) => {
                    self.store_by_columns(&frame, *slot).map_err(|fault| self.fail(&frame, fault))?
                }
                Instruction::StoreByRows(slot) => {
                    self.store_by_rows(&frame, *slot).map_err(|fault| self.fail(&frame, fault))?
                }
                Instruction::Peek(slot, general) if self.peek_in_place(&frame, *slot, general)? => {}
                Instruction::ReadCell { general: application, .. }
                | Instruction::Unary { general: application, .. }
                | Instruction::Choose { general: application, .. }
                | Instruction::Columns(application)
                | Instruction::Rows(application)
                | Instruction::Peek(_, application)
                | Instruction::WriteCell { general: application, .. }
                | Instruction::Apply(application) => self.apply(&frame, application)?,
                Instruction::Patch(application) => self.patch(&frame, application)?,
                Instruction::Call(application) => {
                    return Ok((Transfer::Call(self.call(&frame, application)?), frame.position));
                }
                Instruction::Eval(application) => {
                    return Ok((Transfer::Call(self.eval(&frame, application)?), frame.position));
                }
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
                Instruction::Jump(_) | Instruction::Repeat(_) => unreachable!("they are always direct"),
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
                Instruction::EnterFor(range) => {
                    let iterations = Some(self.iterations(&frame, range)?);
                    self.loops.push(LoopState { started: 0, iterations });
                }
                // The body has left something other than a number in the counter.
                Instruction::Next { counter, .. } => {
                    self.set(&frame, *counter, Value::Unset);
                    frame.position -= 1;
                }
                Instruction::LeaveLoop => _ = self.loops.pop(),
                Instruction::Parfor(parfor) => self.parfor(&frame, parfor)?,
                Instruction::Recompile { region, end } => {
                    if let Some(code) = self.recompiled(&frame, region) {
                        return Ok((Transfer::EnterRegion(code), *end));
                    }
                }
                Instruction::Task { task, end } => {
                    if let Some(spawn) = self.begin_task(&frame, task) {
                        return Ok((Transfer::Pause(Pause::Spawn(spawn)), *end));
                    }
                }
                Instruction::EndTask if self.end_task() => return Ok((Transfer::End, frame.position)),
                Instruction::EndTask => {}
                Instruction::Await(slot) => {
                    if let Some(promise) = super::tasks::settle(&mut self.slots[frame.base + *slot as usize]) {
                        return wait(Wait::Value(promise.clone()), frame.position - 1);
                    }
                }
                Instruction::AwaitTurn(turn)
                    if self.strand.as_ref().is_some_and(|strand| !strand.segment.is_first()) =>
                {
                    return wait(Wait::Turn(*turn), frame.position);
                }
                Instruction::AwaitTurn(_) => {}
                Instruction::LeaveRegion => return Ok((Transfer::LeaveRegion, frame.position)),
                Instruction::Return if !self.waiting.is_empty() => return Ok((Transfer::Return, frame.position)),
                Instruction::Return => {
                    self.keep_results(&frame);
                    return Ok((Transfer::End, frame.position));
                }
                Instruction::EndIteration => return Ok((Transfer::End, frame.position)),
            }
        }
    }

    #[inline(always)]
    pub fn peek<'a>(&'a self, frame: &Frame<'_, 'a>, operand: Operand) -> &'a Value {
        match operand {
            Operand::Shared(slot) | Operand::Take(slot) => &self.slots[frame.base + slot as usize],
            Operand::Constant(at) => &frame.code.constants[at as usize],
        }
    }

    #[inline]
    pub fn fetch(&mut self, frame: &Frame<'r, '_>, operand: Operand) -> Value {
        match operand {
            Operand::Take(slot) => std::mem::take(&mut self.slots[frame.base + slot as usize]),
            _ => self.peek(frame, operand).clone(),
        }
    }

    pub fn fetch_all(&mut self, frame: &Frame<'r, '_>, operands: &[Operand]) -> Arguments {
        operands.iter().map(|&operand| self.fetch(frame, operand)).collect()
    }

    #[inline]
    pub fn set(&mut self, frame: &Frame<'r, '_>, slot: Slot, value: Value) {
        self.slots[frame.base + slot as usize] = value;
    }

    pub fn set_all(
        &mut self,
        frame: &Frame<'r, '_>,
        outputs: &[Option<Slot>],
        values: impl IntoIterator<Item = Value>,
    ) {
        outputs
            .iter()
            .zip(values)
            .filter_map(|(slot, value)| Some(((*slot)?, value)))
            .for_each(|(slot, value)| self.set(frame, slot, value));
    }

    /// Says whether it is time to offer the thread to an earlier task.
    #[inline]
    pub fn poll(&mut self) -> Result<bool, Halt> {
        self.until_poll -= 1;
        if self.until_poll == 0 { self.poll_now() } else { Ok(false) }
    }

    fn poll_now(&mut self) -> Result<bool, Halt> {
        let is_due = self.strand.as_mut().is_some_and(Strand::uses_up_its_slice);
        self.until_poll = if is_due { 1 } else { POLL_INTERVAL };
        if let Some(outermost) = self.loops.first() {
            self.run.compiler.host.progress(outermost.started, outermost.iterations.map(|iterations| iterations.count));
        }
        if self.sink().is_abandoned() { Err(Halt::Cancelled) } else { Ok(is_due) }
    }

    #[inline(never)]
    fn apply(&mut self, frame: &Frame<'r, '_>, application: &Application<Operator>) -> Result<(), Halt> {
        let Operator { primitive, counter, promised } = &application.target;
        let mut arguments = self.fetch_all(frame, &application.inputs);
        let site = Site { machine: self, origin: frame.origin(), failure: Default::default() };
        let result = counter.measure(self.run.compiler.host, || primitive.evaluate(&site, &mut arguments));
        site.failure.into_inner().map_or(Ok(()), Err)?;
        let result = result.map_err(|fault| self.fail(frame, fault))?;
        counter.note_size(&result);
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
        self.poll_now().map(drop)
    }

    pub fn iterations(&mut self, frame: &Frame<'r, '_>, range: &Range) -> Result<Iterations, Halt> {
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
        let own = self.waiting.iter().rev().flat_map(|caller| caller.frame().origin().chain());
        own.chain(self.outer_callers.iter().copied())
    }

    #[cold]
    pub fn problem(&self, origin: &Origin, fault: Fault) -> Problem {
        origin.problem(fault).called_from(self.callers())
    }

    #[cold]
    pub fn fail(&self, frame: &Frame<'r, '_>, fault: Fault) -> Halt {
        self.problem(frame.origin(), fault).into()
    }

    #[cold]
    fn unset(&self, frame: &Frame<'r, '_>, slot: Slot) -> Halt {
        let name = &frame.unit.function(frame.function).variables[slot as usize].name;
        let hint = "the branch or loop that assigns it did not run, or it was assigned only inside a parfor";
        self.fail(frame, fault!("`{name}` has no value here").hint(hint))
    }
}
