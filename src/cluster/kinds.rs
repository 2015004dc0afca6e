//! SystemDS refuses a variable whose kind depends on a branch or a loop, even under a condition that is a constant.

use crate::data::Kind;
use crate::ir::{Block, Control, Function, Program, VarId};
use crate::resolve::Sources;
use crate::syntax::Problem;
use rustc_hash::FxHashMap;

type Kinds = FxHashMap<VarId, Kind>;

/// `program` is as resolved, so it has every branch, with the kinds that its statements give.
pub fn changes_in(program: &Program, sources: &Sources<'_>) -> Vec<Problem> {
    let mut problems = Vec::new();
    for function in program.functions.iter().filter(|function| !sources.in_library(function.span)) {
        let mut kinds =
            function.parameters.iter().filter_map(|port| Some((port.variable, port.info.kind()?))).collect();
        walk(&function.body, function, &mut kinds, &mut problems);
    }
    problems
}

fn walk(blocks: &[Block], function: &Function, kinds: &mut Kinds, problems: &mut Vec<Problem>) {
    for block in blocks {
        for &(variable, value) in &block.dag.writes {
            match block.dag.nodes[value].info.kind() {
                Some(kind) => kinds.insert(variable, kind),
                None => kinds.remove(&variable),
            };
        }
        let (body, other_body) = match &block.control {
            Control::Plain => continue,
            Control::Task(task) => {
                walk(&task.body, function, kinds, problems);
                continue;
            }
            Control::If { then, otherwise } => (then, &otherwise[..]),
            Control::While { body } => (body, &[][..]),
            Control::For(header) => (&header.body, &[][..]),
        };
        let mut on_the_other_path = kinds.clone();
        walk(body, function, kinds, problems);
        walk(other_body, function, &mut on_the_other_path, problems);

        for (variable, other) in on_the_other_path {
            let kind = *kinds.entry(variable).or_insert(other);
            let variable = &function.variables[variable];
            if kind != other && !variable.temporary {
                let message = format!(
                    "SystemDS refuses this: `{}` is a {kind} on one path through here, and a {other} on another",
                    variable.name
                );
                problems.push(Problem::error(block.origin.span, message).hint("use two variables").into_warning());
            }
        }
    }
}
