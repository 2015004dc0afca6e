//! A program with tasks gives what it gives without them, on any number of threads.

use crate::support::*;
use hopscotch::explain::Plan;

/// Blanks the `task` lines, and their closing braces, which the scripts here mark with a comment.
fn sequential(script: &str) -> String {
    let is_marker =
        |line: &str| line.trim_start().starts_with("task ") && line.ends_with('{') || line.trim() == "} # task";
    script.lines().map(|line| if is_marker(line) { "\n".to_string() } else { format!("{line}\n") }).collect()
}

#[track_caller]
fn like_sequential(script: &str) -> String {
    let report = on_any_threads(script);
    assert_eq!(report, on_any_threads(&sequential(script)));
    report
}

const SLOW: &str =
    "slow = function(Integer n) return (Double x) { x = 0.0; for (i in 1:20000) x = (x + i * n) %% 1000 }\n";

fn plan(script: &str) -> Plan {
    let (host, options) = (TestHost::default(), without(""));
    let compilation = hopscotch::compile("main.dml", script, &options, &host);
    compilation.plan().unwrap_or_else(|| panic!("{}", compilation.diagnostics[0]))
}

#[test]
fn task_is_a_keyword_only_before_a_name_and_a_brace() {
    let script = "f = function(Integer task) { print(task) }\ntask = 3\nx = task\ntask task { task = task + x; }\nif (x > 0) task t { f(task) }; print(task)";
    assert_eq!(run(script).output(), "6\n6\n");
}

#[test]
fn output_files_and_draws_keep_program_order() {
    let report = like_sequential(&format!(
        r#"{SLOW}for (i in 1:6) {{
          task writer {{
            x = slow(7 - i) + sum(rand(rows=1, cols=1))
            write(x, "x")
            print("wrote " + x)
          }} # task
          print("between " + i)
          task reader {{
            print("read " + read("x", data_type="scalar"))
          }} # task
        }}"#
    ));
    let lines: Vec<&str> = report.lines().collect();
    assert!((0..6).all(|at| lines[3 * at].replace("wrote", "read") == lines[3 * at + 2]), "{report}");
}

#[test]
fn a_variable_that_a_task_only_might_write_passes_through() {
    let report = like_sequential(&format!(
        r#"{SLOW}X = matrix(1, 2, 2)
        for (i in 1:40) {{
          task maybe {{
            if (slow(i) >= 0 & i %% 8 == 0) X[1, 1] = i
            if (i > 50) never = 1
          }} # task
        }}
        print(sum(X) + " " + exists(never))
        print(never)"#
    ));
    assert!(report.starts_with("43.0 FALSE\nmain.dml:10:15: error: `never` has no value"), "{report}");
}

#[test]
fn the_first_error_wins_and_ends_what_comes_after() {
    let report = like_sequential(&format!(
        r#"{SLOW}task first {{
          print("a")
          if (slow(1) + sum(rand(rows=500, cols=500) %*% rand(rows=500, cols=50)) >= 0) stop("first")
        }} # task
        for (i in 1:20) {{
          task endless {{
            while (TRUE) print("b")
          }} # task
        }}
        stop("last")"#
    ));
    assert!(report.starts_with("a\nmain.dml:4:") && report.contains("first"), "{report}");
}

#[test]
fn a_stop_ends_all_tasks() {
    for threads in [1, 2, 8] {
        let host = TestHost { cancel_after: Some("begun"), ..TestHost::default() };
        let ran = host.run(
            "for (i in 1:50) task endless { print(\"begun\"); x = i; while (x > 0) x = x + 1 }\nprint(x)",
            &without(""),
            threads,
        );
        assert!(ran.outcome.cancelled && ran.printed == "begun\n");
    }
}

const RECURSIVE: &str = r#"fib = function(Integer n) return (Double r) {
  r = n
  if (n > 1) {
    task left {
      a = fib(n - 1)
    } # task
    b = fib(n - 2)
    r = a + b
  }
}
"#;

#[test]
fn tasks_recurse_and_nest_with_parfors_and_kernels() {
    let report = like_sequential(&format!(
        r#"{RECURSIVE}R = matrix(0, 4, 1)
        task outer {{
          parfor (i in 1:4) {{
            task inner {{
              R[i] = fib(10 + i) + sum(matrix(1, 200, 200) %*% matrix(1, 200, 200) > 0)
            }} # task
          }}
        }} # task
        print(fib(20) + " " + sum(R) + " " + as.scalar(eval("fi" + ifelse(sum(R) > 0, "b", ""), list(12))))"#
    ));
    assert_eq!(report, "6765 160843.0 144.0\n[]");
}

const RETURNING: &str = r#"start = function(Integer n) return (Matrix[Double] X) {
  task make {
    X = rand(rows=n, cols=n, seed=1) %*% matrix(1, n, n)
  }
}
total = function(Matrix[Double] A) return (Double s) {
  s = 0.0
  while (s == 0) s = sum(A)
}
A = start(300)
B = A
print("started")
print(total(B) > 0)
"#;

#[test]
fn a_promise_is_returned_copied_and_passed_on_until_it_is_needed() {
    let plan = plan(RETURNING);
    let stalls: Vec<_> = plan
        .stalls
        .iter()
        .map(|stall| (&*plan.functions[stall.function].name, stall.place.line, stall.what.as_str()))
        .collect();
    assert_eq!(stalls, [("total", 8, "`A`")]);
    let ran = run(RETURNING);
    assert_eq!(ran.output(), "started\nTRUE\n");
    assert!(ran.outcome.profile.timeline.iter().any(|event| event.kind == "task" && event.label == "make"));
}

#[test]
fn regions_nest_through_calls() {
    let plan = plan(&format!("{RECURSIVE}task top {{ print(fib(9)) }}\nparfor (i in 1:3) print(i)"));
    let names = |ids: Vec<usize>| {
        ids.into_iter()
            .map(|id| format!("{} {}", plan.regions[id].kind, plan.regions[id].name))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let describe = |id: usize| {
        let region = &plan.regions[id];
        let lists = [
            vec![id],
            Vec::from_iter(region.local_parent),
            Vec::from_iter(region.parents.clone()),
            Vec::from_iter(region.children.clone()),
            Vec::from_iter(region.executing_transitively.clone()),
        ];
        format!("{} | {}", lists.map(names).join(" | "), region.is_leaf)
    };
    let expected = [
        "main main |  |  | task top, parfor main | main main | false",
        "caller fib |  | task top, task left | task left | main main, task top, task left | false",
        "task top | main main | main main | task left | main main, task top | false",
        "parfor main | main main | main main |  | main main, parfor main | true",
        "task left | caller fib | task top, task left | task left | main main, task top, task left | false",
    ];
    assert_eq!((0..plan.regions.len()).map(describe).collect::<Vec<_>>(), expected);
}

#[test]
fn the_manuals_examples_print_what_it_says() {
    let manual = std::fs::read_to_string(project_path("docs/parallelism.md")).unwrap();
    let examples: Vec<&str> = manual.split("```dml\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(examples.len() >= 4);
    for example in examples {
        let promised: String =
            example.lines().filter_map(|line| Some(format!("{}\n", line.split_once("# prints ")?.1))).collect();
        assert_eq!(on_any_threads(example), promised + "[]");
    }
}
