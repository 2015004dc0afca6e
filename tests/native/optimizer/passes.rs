//! For each pass and rule, a script in which it fires and a similar one in which it must not.

use crate::support::*;
use hopscotch::optimize::switches;
use std::fmt::Write;

/// Each case is `== name`, a script, `--` and the other script. Both follow what comes before the first case.
const CASES: &str = include_str!("passes.txt");

/// Whether the pass fired, and its decisions followed by the final program.
fn describe(name: &str, script: &str) -> (bool, String) {
    let (host, options) = (TestHost::default(), without(""));
    let compilation = hopscotch::compile("main.dml", script, &options, &host);
    let plan = compilation.plan().unwrap_or_else(|| panic!("{name}: {}", compilation.diagnostics[0]));
    let decisions: Vec<_> = plan.decisions.iter().filter(|decision| decision.pass == name).collect();
    let mut text = String::new();
    for decision in &decisions {
        writeln!(text, "{} {}: {}", if decision.applied { "+" } else { "-" }, decision.what, decision.why).unwrap();
    }
    let program = compilation.program().unwrap();
    text.extend(program.functions.iter().map(|function| hopscotch::ir::text::function(program, function)));
    (decisions.iter().any(|decision| decision.applied), text)
}

#[test]
fn each_fires_where_it_should_and_not_elsewhere() {
    let mut cases = CASES.split("\n== ");
    let (start, mut covered, mut wrong) = (cases.next().unwrap(), Vec::new(), Vec::new());
    for (name, scripts) in cases.map(|case| case.split_once('\n').unwrap()) {
        let (fires, must_not) = scripts.trim_end().split_once("\n--\n").unwrap();
        let mut snapshot = String::new();
        for (own, expected) in [(fires, true), (must_not, false)] {
            let script = format!("{start}\n{own}");
            let (fired, text) = describe(name, &script);
            let run = |disabled| {
                TestHost::default().run(&script, &hopscotch::Options { seed: Some(1), ..without(disabled) }, 1)
            };
            let (optimized, plain) = (run(""), run("all"));
            let errors = [&optimized, &plain].map(|ran| ran.error().map(|error| error.message.clone()));
            if fired != expected || errors[0] != errors[1] || difference(&plain.printed, &optimized.printed).is_some() {
                wrong.push(format!("{name}: fired: {fired}, errors: {errors:?}\n{own}\n{text}"));
            }
            write!(snapshot, "## {}\n{own}\n\n{text}\n", if expected { "Fires" } else { "Must not fire" }).unwrap();
        }
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, { insta::assert_snapshot!(name, snapshot) });
        covered.push(name);
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert_eq!(covered, switches().map(|switch| switch.0).collect::<Vec<_>>());
}
