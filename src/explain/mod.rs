//! Plans as plain data, for the page and the terminal. Views render these records and add no facts.

mod blocks;

pub use blocks::{Argument, PlanBlock, PlanBody, PlanNode};

use crate::compiler::{Compiler, Optimized};
use crate::diagnostic::Place;
use crate::ir::{Function, text};
use crate::optimize::Decision;
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Plan {
    /// The main program first.
    pub functions: Vec<PlanFunction>,
    pub decisions: Vec<PlanDecision>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PlanFunction {
    pub name: String,
    pub signature: String,
    pub place: Place,
    pub in_library: bool,
    pub blocks: Vec<PlanBlock>,
}

#[derive(Debug, Serialize)]
pub struct PlanDecision {
    pub pass: &'static str,
    pub function: String,
    pub place: Place,
    pub applied: bool,
    pub what: String,
    pub why: String,
}

pub(crate) fn plan(compiler: &Compiler<'_>, Optimized { program, record }: &Optimized) -> Plan {
    let sources = &compiler.sources;
    let function = |function: &Function| PlanFunction {
        name: function.name.to_string(),
        signature: text::signature(function),
        place: Place::new(function.span, sources),
        in_library: sources.in_library(function.span),
        blocks: blocks::describe(program, function, sources),
    };
    let decision = |Decision { pass, function, origin, applied, what, why }: &Decision| PlanDecision {
        pass,
        function: function.to_string(),
        place: Place::new(origin.span, sources),
        applied: *applied,
        what: what.clone(),
        why: why.clone(),
    };
    Plan {
        functions: program.functions.iter().map(function).collect(),
        decisions: record.decisions.iter().map(decision).collect(),
    }
}
