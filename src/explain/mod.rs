//! Plans as plain data, for the page and the terminal. Views render these records and add no facts.

mod blocks;
mod hints;
mod parallel;

pub use blocks::{Argument, PlanBlock, PlanBody, PlanNode};
pub use hints::Hint;
pub use parallel::{PlanRegion, PlanStall};

use crate::analysis::call_graph::{CallGraph, CallSite, Recursion};
use crate::analysis::regions::Regions;
use crate::cluster::{Forecast, forecast};
use crate::compiler::Compiler;
use crate::cost::{Estimate, FunctionCost, estimate_program};
use crate::diagnostic::Place;
use crate::ir::{FunctionId, text};
use crate::optimize::Optimized;
use crate::optimize::{self, PlanDecision, Step};
use serde::Serialize;
use std::sync::Arc;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Plan {
    /// The main program first.
    pub functions: Vec<PlanFunction>,
    pub calls: Vec<PlanCall>,
    /// First one for each function, in their order, then the tasks and parfors.
    pub regions: Vec<PlanRegion>,
    pub stalls: Vec<PlanStall>,
    /// Costly `for` loops that could be `parfor` loops.
    pub hints: Vec<Hint>,
    pub decisions: Vec<PlanDecision>,
    /// The program as resolved, then each run of a pass that changed it.
    pub steps: Vec<PlanStep>,
    /// Every pass and rule, in order.
    pub passes: Vec<PlanPass>,
    /// Whether the estimates rest on measurements of this machine, and for how many threads they are.
    pub calibrated: bool,
    pub threads: usize,
    /// Where the options name a cluster.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub forecast: Option<Forecast>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PlanFunction {
    pub name: Arc<str>,
    pub signature: String,
    pub place: Place,
    pub in_library: bool,
    #[cfg_attr(test, ts(type = "'none' | 'direct' | 'mutual'"))]
    pub recursion: &'static str,
    /// With those of all that it calls.
    pub effects: Vec<&'static str>,
    pub recompiled_on_entry: bool,
    pub estimate: PlanEstimate,
    pub assumptions: Vec<String>,
    pub blocks: Vec<PlanBlock>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub instructions: Option<String>,
}

impl PlanFunction {
    /// In the order of their ids.
    pub fn every_block(&self) -> Vec<&PlanBlock> {
        let (mut all, mut pending) = (Vec::new(), Vec::from_iter(self.blocks.iter().rev()));
        while let Some(block) = pending.pop() {
            all.push(block);
            pending.extend(block.bodies.iter().flat_map(|body| &body.blocks).rev());
        }
        all
    }
}

/// A call site. Functions are given by their position in the plan.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Call"))]
pub struct PlanCall {
    pub caller: usize,
    /// `None` for an `eval`.
    pub callee: Option<usize>,
    pub block: usize,
    pub node: usize,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Estimate"))]
#[serde(rename_all = "camelCase")]
pub struct PlanEstimate {
    /// For the first execution.
    pub seconds: f64,
    /// The part of that which goes to warming up and touching new memory, and does not recur.
    pub fresh_seconds: f64,
    /// The most that is held at once. For an operator: its inputs and its result.
    pub bytes: f64,
    /// It rests on a guess: an unknown size, trip count or branch, or a call that cannot be followed.
    pub assumed: bool,
}

impl From<Estimate> for PlanEstimate {
    fn from(Estimate { seconds, fresh_seconds, bytes, assumed }: Estimate) -> PlanEstimate {
        // JSON has no infinity.
        PlanEstimate {
            seconds: (seconds + fresh_seconds).min(f64::MAX),
            fresh_seconds: fresh_seconds.min(f64::MAX),
            bytes: bytes.min(f64::MAX),
            assumed,
        }
    }
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Step"))]
pub struct PlanStep {
    pub pass: &'static str,
    pub round: usize,
    pub functions: Vec<FunctionText>,
}

/// A function that a step changed.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FunctionText {
    pub name: Arc<str>,
    /// `None` if the step removed it.
    pub ir: Option<Arc<str>>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PlanPass {
    pub name: &'static str,
    pub doc: &'static str,
    pub enabled: bool,
    /// The pass whose steps hold its changes.
    pub within: &'static str,
}

pub(crate) fn plan(compiler: &Compiler<'_>, Optimized { program, effects, record, .. }: &Optimized) -> Plan {
    let (sources, options, graph) = (&compiler.sources, compiler.options, CallGraph::new(program));
    let (regions, costs) = (Regions::new(program, &graph), estimate_program(program, &options.rates));
    let function = |(id, cost): (FunctionId, FunctionCost)| {
        let function = &program.functions[id];
        PlanFunction {
            name: function.name.clone(),
            signature: text::signature(function),
            place: Place::new(function.span, sources),
            in_library: sources.in_library(function.span),
            recursion: match graph.recursion(id) {
                Recursion::None => "none",
                Recursion::Direct => "direct",
                Recursion::Mutual => "mutual",
            },
            effects: effects.of(id).in_words(),
            recompiled_on_entry: function.recompile_on_entry,
            estimate: cost.total.into(),
            blocks: blocks::describe(program, function, &cost, &regions.of_blocks[id.index()], sources),
            assumptions: cost.assumptions,
            instructions: options.with_instructions.then(|| crate::runtime::instructions_of(program, function)),
        }
    };
    let call = |site: &CallSite| PlanCall {
        caller: site.caller.index(),
        callee: site.callee.map(FunctionId::index),
        block: site.block,
        node: site.node.index(),
        place: Place::with_trace(&site.origin, sources).0,
    };
    let step = |Step { pass, round, functions }: &Step| PlanStep {
        pass,
        round: *round,
        functions: functions.iter().cloned().map(|(name, ir)| FunctionText { name, ir }).collect(),
    };
    Plan {
        hints: hints::parfor_hints(compiler, program, &costs),
        functions: program.ids().zip(costs).map(function).collect(),
        regions: parallel::regions(&regions, sources),
        stalls: program.ids().flat_map(|id| parallel::stalls(program, id, sources)).collect(),
        calls: graph.sites.iter().map(call).collect(),
        decisions: record.decisions.iter().map(|decision| PlanDecision::new(decision, sources)).collect(),
        steps: record.steps.iter().map(step).collect(),
        passes: optimize::switches()
            .map(|(name, doc)| PlanPass {
                name,
                doc,
                within: optimize::pass_of(name),
                enabled: !options.disabled.contains(name),
            })
            .collect(),
        calibrated: options.rates.measured,
        threads: options.rates.threads,
        forecast: options.cluster.map(|cluster| forecast(program, cluster, sources)),
    }
}
