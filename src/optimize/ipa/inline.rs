//! Replaces calls by the bodies of their functions.

use crate::analysis::call_graph::{CallGraph, Recursion};
use crate::data::ScalarType;
use crate::ir::{Dag, Function, Node, NodeId, Op, each_block_mut};
use crate::ops::{self, Info};
use crate::optimize::driver::Optimizer;
use crate::optimize::passes::{Pass, Run};
use std::sync::Arc;

pub const FORWARD_CALLS: Pass = Pass {
    name: "forward-calls",
    doc: "Calls directly what a wrapper only passes its arguments on to.",
    run: Run::Program(|optimizer| run(optimizer, &FORWARD_CALLS, true)),
};

pub const INLINE: Pass = Pass {
    name: "inline",
    doc: "Replaces a call of a function without control flow by its body, if it is small or called once.",
    run: Run::Program(|optimizer| run(optimizer, &INLINE, false)),
};

/// The most operators of a function that is copied to several calls.
const SMALL: usize = 40;
/// Origins are chains of calls, which are freed and compared by recursion.
const MAX_CHAIN: usize = 30;

fn is_wrapper(function: &Function) -> bool {
    let mut computing = function.nodes().filter(|node| !node.op.is_leaf() && !matches!(node.op, Op::Result(_)));
    function.body.iter().all(|block| block.is_plain())
        && matches!((computing.next(), computing.next()), (Some(Node { op: Op::Call(_), .. }), None))
}

/// Why no call of this function can be inlined.
fn obstacle(function: &Function, recursion: Recursion, calls: usize) -> Option<&'static str> {
    let value = |variable| {
        function
            .body
            .iter()
            .flat_map(|block| block.dag.writes.iter().map(|write| (write.0, &block.dag.nodes[write.1].info)))
            .find(|write| write.0 == variable)
    };
    let passed = |variable| function.parameters.iter().find(|port| port.variable == variable).map(|port| &port.info);
    let is_as_declared = |port: &crate::ir::Port| {
        value(port.variable)
            .map(|write| write.1)
            .or(passed(port.variable))
            .is_some_and(|info| port.declared.admits(info))
    };
    let is_unset = |node: &Node| {
        matches!(node.op, Op::IsSet(_)) || node.op.read().is_some_and(|variable| passed(variable).is_none())
    };
    match () {
        () if recursion != Recursion::None => Some("it is recursive"),
        () if function.body.len() > 1 || function.body.iter().any(|block| !block.is_plain()) => {
            Some("it has control flow")
        }
        () if calls > 1 && function.size() > SMALL => Some("it is large, and called from several places"),
        () if !function.results.iter().all(is_as_declared) || function.nodes().any(is_unset) => {
            Some("a variable or a result needs checking when it runs")
        }
        () => function
            .nodes()
            .any(|node| node.origin.chain().count() > MAX_CHAIN)
            .then_some("calls are inlined in it too deeply"),
    }
}

fn run(optimizer: &mut Optimizer<'_>, pass: &Pass, wrappers: bool) -> bool {
    let (graph, mut changed) = (CallGraph::new(&optimizer.program), false);
    let (mut call_counts, mut obstacles) =
        (vec![0; optimizer.program.functions.len()], vec![Some("it is recursive"); optimizer.program.functions.len()]);
    graph.sites.iter().filter_map(|site| site.callee).for_each(|callee| call_counts[callee.index()] += 1);
    for &id in graph.bottom_up() {
        let mut body = std::mem::take(&mut optimizer.program.functions[id].body);
        let Optimizer { program, record, growth_budget, .. } = optimizer;
        let mut log = record.log(pass.name, &program.functions[id]);
        each_block_mut(&mut body, &mut |block| {
            changed |= inline_in(&mut block.dag, |dag, call| {
                let Op::Call(callee) = call.op else { return None };
                let (function, calls) = (&program.functions[callee], call_counts[callee.index()]);
                let growth = if calls > 1 { function.size().min(SMALL) } else { 0 };
                let mut arguments = function.parameters.iter().zip(dag.input_infos(call));
                let unchecked = arguments.any(|(port, argument)| !port.declared.admits(argument));
                let obstacle = obstacles[callee.index()]
                    .or(unchecked.then_some("an argument's kind needs checking when it runs"))
                    .or((growth > *growth_budget).then_some("the program has grown enough"));
                match obstacle {
                    Some(why) if !wrappers => {
                        log.declined(&call.origin, format_args!("kept the call of `{}`", function.name), why)
                    }
                    None if wrappers && is_wrapper(function) => log.applied(
                        &call.origin,
                        format_args!("skipped `{}`", function.name),
                        "it only calls another function",
                    ),
                    None if !wrappers => log.applied(
                        &call.origin,
                        format_args!("inlined `{}`", function.name),
                        if calls > 1 { "it is small" } else { "this is its only call" },
                    ),
                    _ => return None,
                }
                obstacle.is_none().then(|| {
                    *growth_budget -= growth;
                    function
                })
            });
        });
        program.functions[id].body = body;
        obstacles[id.index()] = obstacle(&program.functions[id], graph.recursion(id), call_counts[id.index()]);
    }
    changed
}

/// `choose` gives the function whose body replaces a node, if any.
fn inline_in<'p>(dag: &mut Dag, mut choose: impl FnMut(&Dag, &Node) -> Option<&'p Function>) -> bool {
    let chosen: Vec<Option<&Function>> = dag.nodes.iter().map(|node| choose(dag, node)).collect();
    if chosen.iter().all(Option::is_none) {
        return false;
    }
    let mut values = Vec::<Vec<NodeId>>::new();
    for (mut node, callee) in std::mem::take(&mut dag.nodes).into_iter().zip(&chosen) {
        if let (&Op::Result(position), Some(call)) =
            (&node.op, node.inputs.first().filter(|call| chosen[call.index()].is_some()))
        {
            values.push(vec![values[call.index()][position]]);
            continue;
        }
        node.inputs.iter_mut().for_each(|input| *input = values[input.index()][0]);
        values.push(match callee {
            Some(callee) => splice(dag, callee, &node),
            None => vec![dag.push(node)],
        });
    }
    dag.redirect_roots(|root| values[root.index()][0]);
    true
}

/// Gives the nodes of the results.
fn splice(dag: &mut Dag, callee: &Function, call: &Node) -> Vec<NodeId> {
    let convert = |(port, &argument): (&crate::ir::Port, &NodeId)| {
        let wanted = port.declared.scalar_type.filter(|&wanted| dag.nodes[argument].info.scalar_type() != Some(wanted));
        let (name, inputs) = match wanted {
            None => return (port.variable, argument),
            Some(ScalarType::Boolean) => ("as.logical", vec![argument]),
            Some(ScalarType::Integer) => ("as.integer", vec![argument]),
            Some(ScalarType::Double) => ("as.double", vec![argument]),
            Some(ScalarType::Text) => ("+", vec![dag.push_literal("".into(), &call.origin), argument]),
        };
        (
            port.variable,
            dag.push(Node {
                op: Op::Primitive(ops::get(name)),
                inputs: inputs.into(),
                origin: call.origin.clone(),
                info: Info::Scalar(wanted),
            }),
        )
    };
    let mut variables: Vec<_> = callee.parameters.iter().zip(&call.inputs).map(convert).collect();
    let value_of = |variables: &[(_, NodeId)], variable| {
        variables.iter().rfind(|own| own.0 == variable).expect("`obstacle` checked that it is set").1
    };
    if let Some(body) = callee.body.first().map(|block| &block.dag) {
        let (site, mut moved) = (Arc::new(call.origin.clone()), Vec::<NodeId>::new());
        for node in &body.nodes {
            let copy = || Node {
                inputs: node.inputs.iter().map(|input| moved[input.index()]).collect(),
                origin: node.origin.inlined_at(&site),
                ..node.clone()
            };
            let id = node.op.read().map_or_else(|| dag.push(copy()), |variable| value_of(&variables, variable));
            moved.push(id);
        }
        variables.extend(body.writes.iter().map(|&(variable, value)| (variable, moved[value.index()])));
    }
    callee.results.iter().map(|port| value_of(&variables, port.variable)).collect()
}
