//! Calling functions: directly, by name through `eval`, and outside the program.

use super::code::{Application, Instruction};
use super::machine::{Arguments, CodeRef, Frame, Machine, Resumable};
use super::{Halt, Unit};
use crate::data::{List, Result, Value, fault, memory};
use crate::ir::{External, Function, FunctionId, MAIN, Origin};
use crate::ops;
use crate::resolve::Supplied;
use crate::syntax::FileId;
use std::sync::Arc;

const MAX_CALL_DEPTH: usize = 200_000;

/// A function by its file and position, and what it is given.
pub type EvalKey = (FileId, usize, Supplied);

impl<'r> Machine<'r> {
    pub fn call(&mut self, caller: &Frame<'r, '_>, call: &Application<FunctionId>) -> Result<Resumable<'r>, Halt> {
        let arguments = self.fetch_all(caller, &call.inputs);
        self.enter(caller, caller.unit, call.target, arguments)
    }

    fn enter(
        &mut self,
        caller: &Frame<'r, '_>,
        unit: &'r Unit,
        id: FunctionId,
        arguments: Arguments,
    ) -> Result<Resumable<'r>, Halt> {
        let (function, code, base) = (unit.function(id), unit.code(id, &self.run.recorder), self.slots.len());
        let room = match self.call_depth() {
            ..MAX_CALL_DEPTH => memory::grow(&mut self.slots, code.slot_count),
            _ => Err(fault!("calls are nested {MAX_CALL_DEPTH} deep, which is the limit")),
        };
        if let Err(fault) = room {
            return Err(
                self.fail(caller, fault.hint(format!("check that the recursion of `{}` ends", function.source_name())))
            );
        }
        self.slots.resize(base + code.slot_count, Value::Unset);
        for (position, (port, argument)) in function.parameters.iter().zip(arguments).enumerate() {
            self.slots[base + port.variable.index()] =
                function.admit_argument(position, argument).map_err(|fault| self.fail(caller, fault))?;
        }
        Ok(Resumable { unit, function: id, code: CodeRef::Lasting(code), position: 0, base })
    }

    pub fn call_depth(&self) -> usize {
        self.waiting.len() + self.outer_callers.len()
    }

    /// Gives the caller's frame.
    pub fn finish_call(&mut self, callee: &Frame<'r, '_>) -> Result<Resumable<'r>, Halt> {
        let (function, mut results) = (callee.unit.function(callee.function), Arguments::new());
        for port in &function.results {
            let value = &self.slots[callee.base + port.variable.index()];
            function.check_result(port, value).map_err(|fault| self.problem(&Origin::at(port.span), fault))?;
            results.push(value.clone());
        }
        self.slots.truncate(callee.base);
        let resumable = self.waiting.pop().expect("the caller checked");
        let caller = resumable.frame();
        match &caller.code.instructions[caller.position - 1] {
            Instruction::Call(call) => self.set_all(&caller, &call.outputs, results),
            Instruction::Eval(eval) if eval.outputs[0].is_some() => {
                let value = eval_result(function, results, eval.target).map_err(|fault| self.fail(&caller, fault))?;
                self.set_all(&caller, &eval.outputs, [value]);
            }
            _ => {}
        }
        Ok(resumable)
    }

    #[cold]
    pub fn keep_results(&mut self, main: &Frame<'r, '_>) {
        let function = main.unit.function(main.function);
        let results = function.results.iter().map(|port| {
            (function.variables[port.variable].name.clone(), std::mem::take(&mut self.slots[port.variable.index()]))
        });
        *self.run.kept.lock().unwrap() = results.filter(|result| result.1.is_set()).collect();
    }

    pub fn eval(&mut self, caller: &Frame<'r, '_>, eval: &Application<bool>) -> Result<Resumable<'r>, Halt> {
        let (mut arguments, run) = (self.fetch_all(caller, &eval.inputs), self.run);
        let name =
            arguments.remove(0).text().map_err(|fault| self.fail(caller, fault.within("the function's name")))?;
        let trace = || caller.origin().chain().chain(self.callers());
        let callee = run
            .compiler
            .sources
            .eval_target(&name, caller.origin().span)
            .map_err(|problem| problem.called_from(trace().skip(1)))?;
        let callee = if let Some(Value::Scalar(_)) = arguments.first() { callee.for_a_scalar() } else { callee };
        let mut supplied = Supplied::Positional(arguments.len());
        if let [Value::List(list)] = &arguments[..]
            && !callee.takes_one_list()
        {
            supplied =
                list.names().map_or(Supplied::Positional(list.items().len()), |names| Supplied::Named(names.to_vec()));
            arguments = list.items().into();
        }
        let key = (callee.script.id, callee.position, supplied);
        let unit = run.evaluated.get(&key).unwrap_or_else(|| {
            let unit = crate::optimize::entry_program(run.compiler, callee, &key.2)
                .map(|optimized| Unit::new(optimized.into()));
            run.evaluated.insert(key.clone(), Box::new(unit))
        });
        let unit = unit.as_ref().map_err(|problem| problem.clone().called_from(trace()))?;
        self.enter(caller, unit, MAIN, arguments)
    }

    pub fn call_external(&mut self, frame: &Frame<'r, '_>, call: &Application<External>) -> Result<(), Halt> {
        let arguments = self.fetch_all(frame, &call.inputs);
        let results = call.target.call(&arguments).map_err(|fault| self.fail(frame, fault))?;
        self.set_all(frame, &call.outputs, results);
        Ok(())
    }
}

/// `evalList` gives every result under its name, and `eval` the first as a matrix.
fn eval_result(function: &Function, results: Arguments, as_list: bool) -> Result<Value> {
    if as_list {
        let names = function.results.iter().map(|port| Arc::new(function.variables[port.variable].name.to_string()));
        return List::new(results.into_vec(), Some(names.collect())).map(Value::from);
    }
    ops::eval_result(results.into_iter().next().unwrap_or_default())
}
