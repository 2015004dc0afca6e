//! Turns an `eval` of a known name into a plain call, which the other passes can see through.

use crate::analysis::sizes::infer;
use crate::ir::{Dag, FunctionId, Node, NodeId, Op, Origin, each_block_mut};
use crate::ops::{self, Info};
use crate::optimize::driver::Optimizer;
use crate::optimize::passes::{Pass, Run};
use crate::resolve::Supplied;

pub const PASS: Pass =
    Pass { name: "resolve-eval", doc: "Replaces an `eval` of a constant name by a call.", run: Run::Program(run) };

fn run(optimizer: &mut Optimizer<'_>) -> bool {
    let mut changed = false;
    for id in crate::analysis::call_graph::CallGraph::new(&optimizer.program).reachable([crate::ir::MAIN]) {
        let mut body = std::mem::take(&mut optimizer.program.functions[id].body);
        each_block_mut(&mut body, &mut |block| {
            if block.dag.nodes.iter().any(|node| matches!(node.op, Op::Eval { .. })) {
                changed |= resolve_in(&mut block.dag, id, optimizer);
            }
        });
        optimizer.program.functions[id].body = body;
    }
    changed
}

fn resolve_in(dag: &mut Dag, caller: FunctionId, optimizer: &mut Optimizer<'_>) -> bool {
    let (mut moved, mut changed) = (Vec::<NodeId>::new(), false);
    for mut node in std::mem::take(&mut dag.nodes) {
        node.inputs.iter_mut().for_each(|input| *input = moved[input.index()]);
        let resolved =
            if let Op::Eval { as_list } = node.op { Some(resolve(dag, &node, as_list, optimizer)) } else { None };
        match resolved {
            Some(Ok(_)) => optimizer.log(&PASS, caller).applied(
                &node.origin,
                format_args!("calls {} directly", dag.nodes[node.inputs[0]].info),
                "the name is a constant",
            ),
            Some(Err(why)) => {
                optimizer.log(&PASS, caller).declined(&node.origin, format_args!("kept `{}`", node.op.name()), why)
            }
            None => {}
        }
        changed |= matches!(resolved, Some(Ok(_)));
        moved.push(resolved.and_then(Result::ok).unwrap_or_else(|| dag.push(node)));
    }
    dag.redirect_roots(|root| moved[root.index()]);
    changed
}

/// The arguments as the function will get them. A lone list is spread over its parameters.
fn arguments(dag: &Dag, given: &[NodeId], takes_one_list: bool) -> Option<(Supplied, Vec<NodeId>)> {
    match given {
        [only]
            if !takes_one_list
                && let list = &dag.nodes[*only]
                && matches!(list.info, Info::List(_) | Info::Any) =>
        {
            let names = || {
                list.inputs
                    .iter()
                    .step_by(2)
                    .map(|&name| dag.nodes[name].info.constant().map(|name| name.to_text()))
                    .collect::<Option<_>>()
            };
            match list.op.name() {
                "list" => Some((Supplied::Positional(list.inputs.len()), list.inputs.to_vec())),
                "namedList" => {
                    Some((Supplied::Named(names()?), list.inputs.iter().skip(1).step_by(2).copied().collect()))
                }
                _ => None,
            }
        }
        _ => Some((Supplied::Positional(given.len()), given.to_vec())),
    }
}

fn resolve(dag: &mut Dag, eval: &Node, as_list: bool, optimizer: &mut Optimizer<'_>) -> Result<NodeId, &'static str> {
    let (name, fails) = (
        dag.nodes[eval.inputs[0]].info.text().ok_or("the name is only known when it runs")?,
        "it is going to fail, and will say why if it is reached",
    );
    let callee = optimizer.compiler.sources.eval_target(name, eval.origin.span).map_err(|_| fails)?;
    let callee = match eval.inputs.get(1).map(|&first| &dag.nodes[first].info) {
        Some(first) if first.is_scalar() => callee.for_a_scalar(),
        Some(Info::Any) if callee.for_a_scalar().position != callee.position => {
            return Err("the kind of its first argument decides which function it is");
        }
        _ => callee,
    };
    let (supplied, inputs) = arguments(dag, &eval.inputs[1..], callee.takes_one_list())
        .ok_or("its arguments are in a list that is made elsewhere")?;
    let entry = optimizer
        .compiler
        .checked_entry(callee, &supplied)
        .ok()
        .filter(|_| as_list || !callee.tree().results.is_empty())
        .ok_or(fails)?;
    let growth = 20 + entry.functions.iter().map(crate::ir::Function::size).sum::<usize>();
    optimizer.growth_budget = optimizer.growth_budget.checked_sub(growth).ok_or("the program has grown enough")?;

    let first = optimizer.program.functions.len();
    for mut function in entry.functions {
        function.redirect_calls(|callee| FunctionId::new(first + callee.index()));
        optimizer.program.add_function(function);
    }
    let (wrapper, origin) = (&optimizer.program.functions[first], &eval.origin);
    let call = dag.push(Node {
        op: Op::Call(FunctionId::new(first)),
        inputs: inputs.into(),
        origin: origin.clone(),
        info: wrapper.result_info(),
    });
    let result = |dag: &mut Dag, position| {
        if wrapper.results.len() > 1 { add(dag, Op::Result(position), &[call], origin) } else { call }
    };
    if !as_list {
        let first = result(dag, 0);
        return Ok(add(dag, Op::Primitive(ops::get("evalResult")), &[first], origin));
    }
    let pair = |(position, port): (usize, &crate::ir::Port)| {
        [dag.push_literal((*wrapper.variables[port.variable].name).into(), origin), result(dag, position)]
    };
    let pairs: Vec<NodeId> = wrapper.results.iter().enumerate().flat_map(pair).collect();
    Ok(add(dag, Op::Primitive(ops::get("namedList")), &pairs, origin))
}

fn add(dag: &mut Dag, op: Op, inputs: &[NodeId], origin: &Origin) -> NodeId {
    let info = infer(&op, &inputs.iter().map(|&input| &dag.nodes[input].info).collect::<Vec<_>>());
    dag.push(Node { op, inputs: inputs.into(), origin: origin.clone(), info })
}
