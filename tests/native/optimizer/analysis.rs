//! The call graph, the estimates and recompilation, as a plan and a profile show them.

use crate::support::*;
use hopscotch::explain::Plan;

fn plan_without(disabled: &str, script: &str) -> Plan {
    let (host, options) = (TestHost::default(), without(disabled));
    let compilation = hopscotch::compile("main.dml", script, &options, &host);
    compilation.plan().unwrap_or_else(|| panic!("{}", compilation.diagnostics[0]))
}

fn calls(plan: &Plan) -> Vec<String> {
    let name = |function: Option<usize>| function.map_or("?", |function| &plan.functions[function].name);
    let mut calls: Vec<_> =
        plan.calls.iter().map(|call| format!("{} > {}", name(Some(call.caller)), name(call.callee))).collect();
    calls.sort();
    calls
}

const RECURSIVE: &str = r#"
even = function(Double n) return (Boolean r) { r = TRUE; if (n > 0) r = odd(n - 1) }
odd = function(Double n) return (Boolean r) { r = FALSE; if (n > 0) r = even(n - 1) }
down = function(Double n) { if (n > 0) down(n - 1) else print(half(n)) }
half = function(Double n) return (Double r) { r = n / 2 }
n = sum(seq(1, 3))
print(even(n))
down(n)
if (1 > 2) print(sum(eval("o" + n, n)))
"#;

#[test]
fn the_call_graph_stays_true_as_calls_are_removed() {
    let (before, after) = (plan_without("all", RECURSIVE), plan_without("", RECURSIVE));
    let recursive = ["down > down", "even > odd", "main > down", "main > even", "odd > even"];
    assert_eq!(calls(&after), recursive);
    assert_eq!(
        calls(&before).iter().filter(|call| !recursive.contains(&call.as_str())).collect::<Vec<_>>(),
        ["down > half", "main > ?"]
    );
    let mut recursion: Vec<_> = after.functions.iter().map(|function| (&*function.name, function.recursion)).collect();
    recursion.sort();
    assert_eq!(recursion, [("down", "direct"), ("even", "mutual"), ("main", "none"), ("odd", "mutual")]);
}

#[test]
fn recursion_is_estimated_on_a_stated_assumption() {
    let plan = plan_without("", RECURSIVE);
    assert!(plan.functions[0].estimate.assumed && plan.functions[0].estimate.seconds < 1.0);
    assert!(plan.functions[1..].iter().all(|function| function.assumptions[0].contains("recursion")));
}

#[test]
fn known_trip_counts_multiply_and_unknown_ones_are_labelled() {
    let main = |header: &str| {
        plan_without("", &format!("X = matrix(2, 500, 500)\n{header} X = X %*% X\nprint(sum(X))")).functions.remove(0)
    };
    let [few, many, unknown] = ["for (i in 1:10)", "for (i in 1:1000)", "while (sum(X) < 9)"].map(main);
    assert!((95.0..100.0).contains(&(many.estimate.seconds / few.estimate.seconds)));
    assert!(!many.estimate.assumed && unknown.estimate.assumed);
    assert_eq!(unknown.blocks[1].assumptions, ["assumed to run 10 times"]);
    assert_eq!(many.estimate.bytes, 2.0 * 8.0 * 500.0 * 500.0);
}

#[test]
fn a_batch_of_rows_is_estimated_at_its_size() {
    let seconds = |rows: &str| {
        let script = format!("X = rand(rows=9000, cols=500)\nfor (b in 0:9) print(max(X[{rows}, ] * b))");
        let estimate = plan_without("", &script).functions[0].blocks[1].estimate;
        assert!(!estimate.assumed);
        estimate.seconds
    };
    assert!((8.0..11.0).contains(&(seconds("b * 900 + 1:b * 900 + 900") / seconds("b * 90 + 1:b * 90 + 90"))));
}

#[test]
fn measured_rates_do_not_change_the_plan() {
    let script = "X = rand(rows=900, cols=30, sparsity=0.01)\nprint(max(X %*% t(X) %*% X %*% matrix(2, 30, 5)))";
    let ir = |unit_nanos| {
        let (host, mut options) = (TestHost::default(), without(""));
        (options.rates.unit_nanos, options.rates.threads) = (unit_nanos, 16);
        let compilation = hopscotch::compile("main.dml", script, &options, &host);
        compilation.plan().unwrap().steps.pop().unwrap().functions.remove(0).ir
    };
    assert_eq!(
        ir(std::array::from_fn(|at| 10f64.powi(at as i32))),
        ir(std::array::from_fn(|at| 0.1f64.powi(at as i32)))
    );
}

const HIDDEN: &str = "X = removeEmpty(target=rand(rows=300, cols=20, seed=1), margin=\"rows\")\nv = matrix(1, 20, 1)\n";

#[test]
fn a_recompilation_applies_the_rules_that_waited_for_sizes() {
    let ran = run(&format!("{HIDDEN}print(max(X %*% t(X) %*% (X %*% v)))"));
    let [recompilation] = &ran.outcome.profile.recompilations[..] else { panic!("{:?}", ran.outcome.profile) };
    assert!(recompilation.signature.contains("300 x 20"), "{}", recompilation.signature);
    assert!(recompilation.decisions.iter().any(|decision| decision.applied && decision.pass == "order-products"));
}

#[test]
fn conditions_functions_and_parfor_bodies_are_recompiled() {
    let cases = [
        ("condition", "while (max(X %*% t(X) %*% X) < 1e4) X = rbind(X, X)"),
        ("function", "f = function(Matrix[Double] A) { if (sum(A) > 0) print(max(A %*% t(A) %*% A)) }\nf(X)"),
        ("loop", "R = matrix(0, 4, 1)\nparfor (i in 1:4) R[i] = max((X + i) %*% t(X) %*% X)\nprint(sum(R))"),
    ];
    for (kind, script) in cases {
        let ran = run(&format!("{HIDDEN}{script}"));
        assert!(
            ran.outcome.profile.recompilations.iter().any(|own| own.kind == kind),
            "{kind}: {}{:?}",
            ran.messages(),
            ran.outcome.profile.recompilations
        );
    }
}

#[test]
fn loops_do_not_keep_recompiling() {
    let changing = "for (i in 1:500) { X = rbind(X, t(v)); v = t(X) %*% X %*% v / 1e4 }\nprint(sum(v))";
    let steady =
        "for (i in 1:500) { X = removeEmpty(target=X, margin=\"rows\"); v = t(X) %*% X %*% v / 1e4 }\nprint(sum(v))";
    for script in [changing, steady] {
        let ran = run(&format!("{HIDDEN}{script}"));
        assert!(
            ran.outcome.ok && (1..=3).contains(&ran.outcome.profile.recompilation_count),
            "{}",
            ran.outcome.profile.recompilation_count
        );
    }
}

#[test]
fn the_call_graph_answers_for_functions_and_for_blocks() {
    let script =
        "f = function(Integer n) { print(n) }\ng = function(Integer n) { f(n); f(n + 1) }\nf(1)\nif (time() > 0) g(2)";
    let (options, host) = (without("all"), TestHost::default());
    let compilation = hopscotch::compile("main.dml", script, &options, &host);
    let program = compilation.program().unwrap();
    let graph = hopscotch::analysis::call_graph::CallGraph::new(program);
    let names =
        |ids: Vec<hopscotch::ir::FunctionId>| Vec::from_iter(ids.into_iter().map(|id| &*program.functions[id].name));
    let f = program.ids().find(|&id| &*program.functions[id].name == "f").unwrap();
    assert_eq!((names(graph.callers(f)), graph.calls_of(f).count()), (vec!["main", "g"], 3));
    let (first, rest) = program.functions[0].body.split_at(1);
    assert_eq!([first, rest].map(|blocks| names(graph.reachable_from_blocks(blocks))), [vec!["f"], vec!["f", "g"]]);
}
