//! Removes the functions that nothing calls, and the results and parameters that nothing uses.

use crate::analysis::call_graph::CallGraph;
use crate::analysis::liveness;
use crate::ir::{Dag, FunctionId, MAIN, NodeId, Op, Origin, each_block_mut};
use crate::optimize::driver::Optimizer;
use crate::optimize::passes::{Pass, Run};

pub const REMOVE_FUNCTIONS: Pass = Pass {
    name: "remove-unused-functions",
    doc: "Removes the functions that the program cannot reach.",
    run: Run::Program(remove_functions),
};
pub const REMOVE_RESULTS: Pass = Pass {
    name: "remove-unused-results",
    doc: "Removes the results that no call uses, and the parameters that are never read.",
    run: Run::Program(remove_ports),
};

fn remove_functions(optimizer: &mut Optimizer<'_>) -> bool {
    let (graph, count) = (CallGraph::new(&optimizer.program), optimizer.program.functions.len());
    let flags = |functions: Vec<FunctionId>| {
        let mut flags = vec![false; count];
        functions.into_iter().for_each(|id| flags[id.index()] = true);
        flags
    };
    let called = flags(graph.reachable([MAIN]));
    let evaluates = graph.sites.iter().any(|site| site.callee.is_none() && called[site.caller.index()]);
    let is_users = |id: &FunctionId| {
        !optimizer.compiler.sources.in_library(optimizer.program.functions[*id].span)
            && !optimizer.program.functions[*id].is_copy()
    };
    let kept = flags(graph.reachable(optimizer.program.ids().filter(|id| *id == MAIN || evaluates && is_users(id))));
    for id in optimizer.program.ids().filter(|id| !called[id.index()]) {
        let (origin, name) =
            (Origin::at(optimizer.program.functions[id].span), optimizer.program.functions[id].name.clone());
        match kept[id.index()] {
            true => optimizer.log(&REMOVE_FUNCTIONS, id).declined(
                &origin,
                format_args!("kept `{name}`"),
                "an `eval` may reach it",
            ),
            false => optimizer.log(&REMOVE_FUNCTIONS, id).applied(
                &origin,
                format_args!("removed `{name}`"),
                "no call of it is left",
            ),
        }
    }
    let renumbered: Vec<usize> =
        kept.iter().scan(0, |next, &kept| Some(std::mem::replace(next, *next + usize::from(kept)))).collect();
    let mut flags = kept.iter();
    optimizer.program.functions.retain(|_| flags.next() == Some(&true));
    optimizer
        .program
        .functions
        .iter_mut()
        .for_each(|function| function.redirect_calls(|callee| FunctionId::new(renumbered[callee.index()])));
    kept.contains(&false)
}

/// For one function: which of its parameters and results stay.
struct Kept {
    parameters: Vec<bool>,
    results: Vec<bool>,
}

fn retain<T>(items: &mut Vec<T>, kept: &[bool]) -> Vec<T> {
    let mut flags = kept.iter();
    items.extract_if(.., |_| flags.next() == Some(&false)).collect()
}

/// `None` for a function without calls.
fn used_results(optimizer: &Optimizer<'_>) -> Vec<Option<Vec<bool>>> {
    let functions = &optimizer.program.functions;
    let mut used = vec![None; functions.len()];
    for dag in optimizer.program.dags() {
        for (node, uses) in dag.nodes.iter().zip(dag.use_counts()) {
            let (call, position) = if let Op::Result(position) = node.op {
                (&dag.nodes[node.inputs[0]], Some(position))
            } else {
                (node, None)
            };
            let Op::Call(callee) = call.op else { continue };
            let flags = used[callee.index()].get_or_insert_with(|| vec![false; functions[callee].results.len()]);
            position
                .or((flags.len() == 1 && uses > 0).then_some(0))
                .into_iter()
                .for_each(|position| flags[position] = true);
        }
    }
    used
}

fn remove_ports(optimizer: &mut Optimizer<'_>) -> bool {
    let mut all = Vec::new();
    for (id, results) in optimizer.program.ids().zip(used_results(optimizer)) {
        let function = &mut optimizer.program.functions[id];
        all.push(results.and_then(|results| {
            let mut removed: Vec<_> = retain(&mut function.results, &results)
                .into_iter()
                .map(|port| (port, "result", "no call uses it"))
                .collect();
            let mut live = liveness::at_return(function);
            liveness::cross_blocks(&function.body, &mut live);
            let parameters: Vec<bool> =
                function.parameters.iter().map(|port| live.contains(port.variable.index())).collect();
            removed.extend(
                retain(&mut function.parameters, &parameters)
                    .into_iter()
                    .map(|port| (port, "parameter", "its value is known, or never read")),
            );
            let mut log = optimizer.record.log(REMOVE_RESULTS.name, function);
            for (port, noun, why) in &removed {
                log.applied(
                    &Origin::at(port.span),
                    format_args!(
                        "removed the {noun} `{}` of `{}`",
                        function.variables[port.variable].name, function.name
                    ),
                    why,
                );
            }
            (!removed.is_empty()).then_some(Kept { parameters, results })
        }));
    }
    if all.iter().all(Option::is_none) {
        return false;
    }
    optimizer
        .program
        .functions
        .iter_mut()
        .for_each(|function| each_block_mut(&mut function.body, &mut |block| adjust_calls(&mut block.dag, &all)));
    true
}

fn adjust_calls(dag: &mut Dag, all: &[Option<Kept>]) {
    let kept_of = |op: &Op| if let Op::Call(callee) = op { all[callee.index()].as_ref() } else { None };
    let mut stands_for = Vec::<NodeId>::with_capacity(dag.nodes.len());
    for id in dag.ids() {
        dag.nodes[id].inputs.iter_mut().for_each(|input| *input = stands_for[input.index()]);
        let of_input = dag.nodes[id].inputs.first().and_then(|&call| Some((call, kept_of(&dag.nodes[call].op)?)));
        let node = &mut dag.nodes[id];
        stands_for.push(id);
        if let Some(kept) = kept_of(&node.op) {
            node.inputs = node.inputs.iter().zip(&kept.parameters).filter(|pair| *pair.1).map(|pair| *pair.0).collect();
            let result = |at: usize| node.info.result_or_itself(at);
            node.info = crate::ops::Info::of_results(
                (0..kept.results.len()).filter(|&at| kept.results[at]).map(result).collect(),
            );
        } else if let (Op::Result(position), Some((call, kept))) = (&mut node.op, of_input) {
            *position = kept.results[..*position].iter().filter(|&&kept| kept).count();
            // A call with one result is that result.
            stands_for[id.index()] = if kept.results.iter().filter(|&&kept| kept).count() == 1 { call } else { id };
        }
    }
    dag.redirect_roots(|root| stands_for[root.index()]);
    dag.sweep(|_, id| stands_for[id.index()] == id);
}
