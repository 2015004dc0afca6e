//! The regions that may run beside each other, and where they may have to wait.

use crate::analysis::regions::{Kind, Regions};
use crate::diagnostic::Place;
use crate::ir::{Block, FunctionId, Moment, Need, Origin, Program, Stall, Turn, each_block, text};
use crate::resolve::Sources;
use serde::Serialize;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Regions and functions are given by their position in the plan.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Region"))]
#[serde(rename_all = "camelCase")]
pub struct PlanRegion {
    /// A `caller` stands in for whoever called its function.
    #[cfg_attr(test, ts(type = "'main' | 'caller' | 'task' | 'parfor'"))]
    pub kind: &'static str,
    pub name: Arc<str>,
    pub function: usize,
    pub place: Place,
    pub local_parent: Option<usize>,
    pub local_children: Vec<usize>,
    /// Through calls too.
    pub parents: BTreeSet<usize>,
    pub children: BTreeSet<usize>,
    pub is_leaf: bool,
    /// The regions that may be executing its statements, themselves or through those that they started.
    pub executing: BTreeSet<usize>,
    pub executing_transitively: BTreeSet<usize>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Stall"))]
pub struct PlanStall {
    pub function: usize,
    /// `None` on return.
    pub block: Option<usize>,
    pub node: Option<usize>,
    pub place: Place,
    /// The calls through which it was inlined, innermost first.
    pub trace: Vec<Place>,
    /// What it may wait for.
    pub what: String,
}

pub fn regions(regions: &Regions, sources: &Sources<'_>) -> Vec<PlanRegion> {
    let describe = |id: usize| {
        let region = &regions.all[id];
        PlanRegion {
            kind: match region.kind {
                Kind::Main => "main",
                Kind::Caller => "caller",
                Kind::Task => "task",
                Kind::Parfor => "parfor",
            },
            name: region.name.clone(),
            function: region.function.index(),
            place: Place::new(region.span, sources),
            local_parent: region.local_parent,
            local_children: region
                .children
                .iter()
                .copied()
                .filter(|&child| regions.all[child].local_parent == Some(id))
                .collect(),
            parents: region.parents.clone(),
            children: region.children.clone(),
            is_leaf: region.is_leaf(),
            executing: regions.executing(id),
            executing_transitively: regions.executing_transitively(id),
        }
    };
    (0..regions.all.len()).map(describe).collect()
}

pub fn stalls(program: &Program, id: FunctionId, sources: &Sources<'_>) -> Vec<PlanStall> {
    let function = &program.functions[id];
    let describe = |block, node, origin: &Origin, what| {
        let (place, trace) = Place::with_trace(origin, sources);
        PlanStall { function: id.index(), block, node, place, trace, what }
    };
    let in_block = |position: usize, block: &Block, stall: &Stall| {
        let what = match stall.need {
            Need::Variable(variable) => format!("`{}`", function.variables[variable].name),
            Need::Value(call) => format!(
                "what `{}` gives",
                text::label(program, function, &block.dag, &block.dag.nodes[call]).trim_start_matches('.')
            ),
            Need::Turn(Turn::AfterAll) => "all earlier tasks".to_string(),
            Need::Turn(Turn::AfterWriters) => "earlier tasks that write files".to_string(),
        };
        match stall.moment {
            Moment::Before(node) => describe(Some(position), Some(node.index()), &block.dag.nodes[node].origin, what),
            _ => describe(Some(position), None, &block.origin, what),
        }
    };
    let in_blocks = each_block(&function.body)
        .enumerate()
        .flat_map(|(position, block)| block.stalls.iter().map(move |stall| in_block(position, block, stall)));
    let awaited = function.results.iter().filter(|port| port.awaited);
    in_blocks
        .chain(awaited.map(|port| {
            describe(None, None, &Origin::at(port.span), format!("`{}`", function.variables[port.variable].name))
        }))
        .collect()
}
