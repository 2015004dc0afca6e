//! A parfor gives what its `for` gives, on any number of threads.

use crate::support::*;
use hopscotch::Options;

#[track_caller]
fn like_for(script: &str) -> String {
    let parallel = on_any_threads(script);
    assert_eq!(parallel, on_any_threads(&script.replace("parfor", "   for")));
    parallel
}

#[test]
fn output_files_and_unseeded_draws_keep_program_order() {
    let report = like_for(
        r#"noise = function(Integer n) return (Double x) { x = sum(rand(rows=n, cols=200)) }
        R = matrix(0, 40, 3)
        parfor (i in 1:40) {
          print("start " + i)
          parfor (j in 1:3) { R[i, j] = noise(400 - 9 * i); print(" " + j + " " + as.scalar(R[i, j])) }
          write(R[i, ], "last.csv", format="csv")
        }
        print(countDistinct(R))"#,
    );
    assert!(report.contains("start 40\n 1 ") && report.contains("\n120\n") && report.contains("last.csv"));
}

#[test]
fn the_first_error_wins_and_ends_later_iterations() {
    let report = like_for(
        r#"parfor (i in 1:64) {
          print(i)
          if (i == 3) { if (sum(rand(rows=600, cols=600, seed=1)) > 0) stop("third") }
          if (i == 20) stop("later")
          while (i > 30) {}
        }"#,
    );
    assert!(report.starts_with("1\n2\n3\nmain.dml:3:") && report.contains("third"));
}

#[test]
fn iterations_see_the_files_of_earlier_ones() {
    let report = like_for(
        "x = 0\nwrite(x, \"x\")\nparfor (i in 1:20) { y = read(\"x\", data_type=\"scalar\") + i\nwrite(y, \"x\") }",
    );
    assert!(report.contains("\"210\""), "{report}");
}

#[test]
fn sums_do_not_depend_on_the_schedule() {
    let total = |options: &str| {
        on_any_threads(&format!(
            "S = matrix(0.1, 2, 2)\nparfor (i in 1:1000{options}) if (i %% 7 != 0) S += rand(rows=2, cols=2, seed=i) * 1.3 ^ (i %% 40)\nprint(toString(S, decimal=14))"
        ))
    };
    for options in [
        ", taskpartitioner=NAIVE",
        ", taskpartitioner=STATIC, par=3",
        ", tasksize=37",
        ", taskpartitioner=FACTORING_CMIN, tasksize=5",
    ] {
        assert_eq!(total(options), total(""));
    }
}

#[test]
fn a_term_may_hold_a_lazy_ifelse() {
    let script =
        "S = matrix(0, 2, 1)\nparfor (i in 1:4) S += ifelse(i > 2, seq(1, 2) * i, rev(seq(1, 2)))\nprint(sum(S))";
    assert_eq!(like_for(script), "27.0\n[]");
}

#[test]
fn kernels_do_not_depend_on_the_threads() {
    let report = on_any_threads(
        r#"X = rand(rows=5000, cols=420, min=-1, max=1, seed=1)
        G = t(X) %*% X
        [values, vectors] = eigen(G)
        [U, S, V] = svd(X[1:900, ])
        [H, R] = qr(X[1:500, ])
        all = list(G, X %*% G, colVars(X), t(X) %*% X[, 1], solve(G, G[, 1] + 1), inv(G), cholesky(G), values, vectors, U, S, R)
        for (i in 1:length(all)) print(sum(tan(as.matrix(all[i]) * 1e12)))"#,
    );
    assert_eq!(report.lines().count(), 13, "{report}");
}

#[test]
fn unchecked_iterations_see_the_state_on_entry_and_their_own_writes() {
    let report = on_any_threads(
        r#"R = matrix(1, 1, 4); W = matrix(0, 1, 4); s = 5
        parfor (i in 1:3, check=0) {
          R[1, i] = 10 * i
          R[1, 4] = sum(R)
          W = W + table(1, as.matrix(i), s, 1, 4)
          s = s + 1
        }
        print(toString(cbind(R, W), decimal=0) + s)"#,
    );
    assert_eq!(report, "10 20 30 33 5 5 5 0\n5\n[]");
}

#[test]
fn a_loop_that_breaks_an_assumption_of_the_proof_is_an_error() {
    let script = |width: i32| {
        format!(
            "m = sum(matrix({width}, 1, 1)); R = matrix(0, 20, 1)\nparfor (i in 1:3) for (j in 1:m) R[5 + (i - 1) * m + j, 1] = R[5 + (i - 1) * m + j, 1] + 1\nprint(sum(R))"
        )
    };
    assert_eq!(run(&script(4)).output(), "12.0\n");
    assert!(run(&script(0)).messages().contains("this loop runs from 1 to 0.0, so the iterations"));
}

#[test]
fn cancelling_ends_every_worker() {
    let host = TestHost { cancel_after: Some("go"), ..TestHost::default() };
    let ran = host.run("print(\"go\")\nparfor (i in 1:8) parfor (j in 1:8) while (TRUE) {}", &Options::default(), 4);
    assert!(ran.outcome.cancelled && !ran.outcome.ok && ran.error().is_none());
    let ran = host.run(
        "parfor (i in 1:8) parfor (j in 1:8) for (k in 1:1e15) if (k == 5000 & i * j == 1) print(\"go\")",
        &Options::default(),
        4,
    );
    assert!(ran.outcome.cancelled);
}

fn choices(script: &str, options: &Options, threads: usize) -> Vec<String> {
    let ran = TestHost::default().run(script, options, threads);
    assert!(ran.outcome.ok, "{}", ran.messages());
    let all = ran.outcome.profile.parfors.iter().flat_map(|parfor| &parfor.choices);
    all.map(|choice| format!("{}: {}", choice.what, choice.why)).collect()
}

#[test]
fn no_iteration_of_a_batch_sees_what_an_earlier_one_left() {
    let script = |check: u8, body: &str| {
        format!(
            "R = matrix(0, 5000, 2); parfor (i in 1:5000, par=2, tasksize=1000, check={check}) {{ {body} }}\nprint(sum(R))"
        )
    };
    let retyping = script(1, "x = i; R[i, 1] = x; R[i, 2] = x > 2; x = \"text\" + x; if (i == 4999) print(x)");
    assert_eq!(on_any_threads(&retyping), "text4999\n1.2507498E7\n[]");
    let ran = run(&script(1, "R[i, 1] = 1; if (i >= 3456) stop(\"at \" + i)"));
    assert!(ran.error().unwrap().message.contains("at 3456"));
    let ran = run(&script(0, "if (i %% 1000 != 7) x = i; R[i, 1] = x"));
    assert!(ran.error().unwrap().message.contains("`x`"), "{}", ran.messages());
}

#[test]
fn a_large_input_is_laid_out_in_place_unless_its_rows_are_needed() {
    for (before, read, is_in_place) in [("", "0", true), ("Y = X", "0", false), ("", "sum(X[i, ]) * 0", false)] {
        let script = format!(
            "X = matrix(seq(1, 4400000), 44000, 100); Y = X[1, ]; R = matrix(0, 100, 1); while (FALSE) {{}} {before}
            parfor (i in 1:100) R[i] = sum(X[, i]) + sum(X[, 1]) + {read}
            X[1, 1] = 1; print(sum(R - sum(X[, 1]) != t(colSums(X))) + sum(X[1, ] != Y[1, ]) + sum(X[2, ]))"
        );
        let choices = choices(&script, &without("hoist-invariants"), 2);
        assert_eq!(choices.iter().any(|choice| choice.contains("by columns, in place")), is_in_place, "{choices:#?}");
        assert_eq!(run(&script).output(), "15050.0\n");
    }
}

#[test]
fn the_optimizer_says_what_it_chose_and_why() {
    let start = "X = rand(rows=600, cols=300, seed=1); R = matrix(0, 300, 1)\n";
    let heavy = "R[i] = max(X %*% t(X) + i)";
    let cases = [
        ("parfor (i in 1:3) R[i] = i".to_string(), "runs sequentially: the whole loop takes less"),
        ("parfor (i in 1:3, par=2) R[i] = i".into(), "runs on 2 workers: `par` asks"),
        (format!("parfor (i in 1:3) {heavy}"), "runs on 3 workers: there are no more iterations"),
        (format!("parfor (i in 1:2) {heavy}"), "leaves 2 to each worker"),
        (format!("parfor (i in 1:4) {heavy}"), "static: one batch for each worker"),
        ("parfor (i in 1:6) R[i] = max((X + i) %*% t(X))".into(), "naive: one iteration at a time"),
        ("parfor (i in 1:300) R[i] = max(X[i, ])".into(), "factoring, with batches of at least"),
        ("parfor (i in 1:300) print(max(X[i, ]))".into(), "factoring, with batches of at most"),
        ("parfor (i in 1:300) for (j in 1:i) R[i] = j".into(), "factoring: iterations may differ"),
        ("parfor (i in 1:300, tasksize=7) R[i] = i".into(), "fixed: batches of 7"),
        ("parfor (i in 1:300, taskpartitioner=STATIC) R[i] = i".into(), "`taskpartitioner` asks"),
        ("parfor (i in 1:300) R[i] = R[i] + 1".into(), "writes `R` in place"),
        ("parfor (i in 1:300, check=0) R[i] = i".into(), "merges `R`: the iterations are not proved"),
        ("parfor (i in 1:300) R[i] = max(X[, i])".into(), "lays out `X` by columns"),
        ("parfor (i in 1:3) R[i] = max(X[, i])".into(), "keeps `X` by rows: too few"),
        (
            "parfor (i in 1:4, par=4) parfor (j in 1:9) R[9 * i + j] = j".into(),
            "sequentially: the enclosing parfor has the other threads",
        ),
    ];
    for (body, expected) in cases {
        let choices = choices(&format!("{start}{body}\nprint(sum(R))"), &without("hoist-invariants"), 4);
        assert!(choices.iter().any(|choice| choice.contains(expected)), "{body}: {choices:#?}");
    }
}

#[test]
fn the_memory_budget_counts_a_shared_input_once() {
    let script = "X = rand(rows=1000, cols=1000, seed=1); R = matrix(0, 8, 1)\nparfor (i in 1:8) R[i] = max(X + i)\nprint(sum(R))";
    let options = Options { memory_budget: Some(33_000_000), ..Options::default() };
    assert!(choices(script, &options, 8)[0].starts_with("runs on 3 workers: no more fit in memory"));
}

#[test]
fn results_in_place_keep_unwritten_cells_and_aliases() {
    let report = like_for(
        r#"R = matrix(seq(1, 24), 6, 4); before = R; S = matrix(0, 3000, 2000)
        parfor (i in 2:5) {
          R[i, 1] = 100 * i
          R[i, 2:3] = R[i, 1:2] + nrow(R)
          parfor (j in 3:4) R[i, j] = as.scalar(R[i, j]) + as.scalar(R[i, 1])
          S[i, 7] = i
        }
        print(toString(R - before, decimal=0) + sum(S) + " " + sum(before))"#,
    );
    assert_eq!(
        report,
        "0 0 0 0\n195 200 205 200\n291 296 305 300\n387 392 405 400\n483 488 505 500\n0 0 0 0\n14.0 300.0\n[]"
    );
}

#[test]
fn columns_are_the_same_when_laid_out() {
    like_for(
        r#"D = rand(rows=400, cols=300, seed=1); S = rand(rows=3000, cols=300, sparsity=0.1, seed=2); R = matrix(0, 301, 2)
        parfor (i in 1:300) { R[i, 1] = sum(D[, i] * seq(1, 400)) + sum(D[, 1:i]); R[i, 2] = sum(S[, i] * seq(1, 3000)) }
        print(toString(colSums(R), decimal=9))
        parfor (i in 1:301) R[i, 1] = sum(D[, i])
        print(sum(R))"#,
    );
}

#[test]
fn a_costly_for_gets_a_hint_only_if_a_parfor_would_mean_the_same() {
    let lines = |body: &str| {
        let (host, options) = (TestHost::default(), Options::default());
        let script = format!("X = rand(rows=900, cols=900); R = matrix(0, 90, 9)\n{body}\nprint(sum(R))");
        let plan = hopscotch::compile("main.dml", &script, &options, &host).plan().unwrap();
        plan.hints.iter().map(|hint| hint.place.line).collect::<Vec<_>>()
    };
    assert_eq!(lines("for (i in 1:90)\nfor (j in 1:9) R[i, j] = max(X * i + j)"), [2]);
    assert_eq!(lines("for (j in 2:9)\nfor (i in 1:90) R[i, j] = max(X * i) + R[i, j - 1]"), [3]);
    assert!(lines("for (i in 1:90) R[i, 1] = i").is_empty());
    assert!(lines("for (i in 1:90) { y = max(X * i); R[i, 1] = y }\nprint(y)").is_empty());
}
