//! A parfor gives what its `for` gives, on any number of threads.

use crate::support::*;
use hopscotch::Options;

/// The same to the last bit on 1, 2 and 8 threads.
#[track_caller]
fn on_any_threads(script: &str) -> String {
    let report = |threads| {
        let host = TestHost::default();
        let ran = host.run(script, &Options::default(), threads);
        format!(
            "{}{}{:?}",
            ran.printed,
            ran.messages(),
            host.files
                .written()
                .into_iter()
                .map(|(path, bytes)| (path, String::from_utf8_lossy(&bytes).into_owned()))
                .collect::<Vec<_>>()
        )
    };
    let alone = report(1);
    [2, 8].into_iter().for_each(|threads| assert_eq!(report(threads), alone, "on {threads} threads"));
    alone
}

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
