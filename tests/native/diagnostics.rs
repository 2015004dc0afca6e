//! Messages as users get them.

use crate::support::*;

fn report(scripts: &[&str]) -> String {
    let one = |script: &&str| {
        let ran = run(script);
        format!(
            "{}\n{}{}\n",
            script.lines().map(|line| format!("> {line}")).collect::<Vec<_>>().join("\n"),
            ran.printed,
            ran.messages()
        )
    };
    scripts.iter().map(one).collect()
}

#[test]
fn syntax() {
    insta::assert_snapshot!(report(&[
        "x = (1 +\ny = 2\nz = 3 3",
        "for (i in 1:3) { if (i > 1) break }",
        "x = TRUE && FALSE",
        "v = 1:10",
        "my.name = 1",
        "x = 5 % 2",
        "print(\"never closed)",
        "if (TRUE) {\n  x = 1",
        "f = function(Double x) { return(x) }",
        "y = t(X)[1, 2]",
        "x = 99999999999999999999",
    ]));
}

#[test]
fn names_and_arguments() {
    insta::assert_snapshot!(report(&[
        "total = 1\nprint(totl)",
        "k = 2\nf = function() return (Double y) { y = k }",
        "X = colmeans(matrix(1, 2, 2))",
        "X = rand(row=3)",
        "print(sum(seq(1, 5, by=2)))",
        "f = function(Double a, Double b = 1) return (Double y) { y = a + b }\nx = f(1)",
        "[a, b] = sum(matrix(1, 1, 1))",
        "x = print(1)",
        "f = function(Float x) { print(x) }\nf = function() { print(1) }",
        "source(\"nowhere.dml\") as n",
        "source(\"nn/layers/relu.dml\") as relu\nY = relu::forwards(seq(1, 2))",
        "f = function(Double a = f()) return (Double y) { y = a }\nx = f()",
        "X = federated(addresses=list(\"a\"), ranges=list())",
        "f = function() { M = paramserv(model=list()) }\nprint(\"not reached, so fine\")",
        "F = map(as.frame(\"a\"), \"x -> x.chars()\")",
    ]));
}

#[test]
fn habits_from_r_and_old_systemml() {
    insta::assert_snapshot!(report(&[
        "F = as.frame(seq(1, 3))\nG = F[, \"Age\"]",
        "print(paste(\"a\", 1))",
        "F = as.frame(seq(1, 3))\nX = transform(target=F, spec=\"{}\")",
        "X = read(\"\")\nprint(sum(X))",
    ]));
}

#[test]
fn what_would_be_lost_without_a_word() {
    insta::assert_snapshot!(report(&[
        "spec = \"{ids: true, recode: [1]}\"\n[X, M] = transformencode(target=as.frame(\"a\"), spec=spec)\nprint(sum(transformapply(target=as.frame(\"b\"), spec=spec, meta=M)))",
        "print(toString(list(seq(1, 101))) != \"\")",
        "write(seq(1, 2), \"f\", sep=\";\", header=TRUE)",
    ]));
}

#[test]
fn kinds_and_shapes() {
    insta::assert_snapshot!(report(&[
        "X = rand(rows=3, cols=4)\nprint(\"not run\")\nY = X %*% X",
        "X = rand(rows=3, cols=4)\nif (sum(X) < 0) Y = X[5, ]\nprint(\"runs\")",
        "X = rand(rows=3, cols=4)\nY = colSums(X) + X",
        "Y = seq(1, 3) + t(seq(1, 2))",
        "X = seq(1, 3)\nprint(\"x is \" + X)",
        "X = seq(1, 3)\nif (X > 0) print(1)",
        "X = seq(1, 3)\nX[1:2, 1] = 0",
        "x = 1\nif (sum(rand()) > 0) x = seq(1, 2)",
        "x = TRUE + 1",
        "f = function(Matrix[Double] X) return (Integer n) { n = nrow(X) / 2 }",
        "b = lm(X=1, y=2)",
        "X = matrix(0, rows=3000000000, cols=1)",
    ]));
}

#[test]
fn at_run_time() {
    insta::assert_snapshot!(report(&[
        "inner = function(Matrix[Double] X, Integer i) return (Double x) { x = as.scalar(X[i, 1]) }\nouter = function(Integer n) { for (i in 1:n) print(inner(seq(1, 2), i)) }\nouter(3)",
        "b = lmDS(X=rand(rows=5, cols=2), y=rand(rows=4, cols=1), verbose=FALSE)\nprint(sum(b))",
        "if (sum(rand()) < 0) x = 1\nprint(x)",
        "f = function(Double x) return (Double y) { if (x < 0) y = 1 }\nprint(f(sum(rand())))",
        "print(sum(solve(matrix(\"1 2 3 4 5 6 7 8 9\", 3, 3), seq(1, 3) ^ 2)))",
        "print(sum(rand(rows=1000000, cols=1000000)))",
        "print(\"%d\", 2.5)",
        "L = list(alpha=1)\nprint(as.scalar(L[\"alpa\"]))",
        "print(sum(eval(\"sig\" + sum(rand(sparsity=0)), seq(1, 2))))",
        "print(sum(eval(\"sigmoid\", list(Z=seq(1, 2)))))",
        "X = read(\"missing.csv\", format=\"csv\")",
        "print(toString(t(seq(1, 101)), decimal=0, sep=\"\") != \"\")",
    ]));
}

#[test]
fn parfor_refusals() {
    insta::assert_snapshot!(report(&[
        "R = matrix(0, 9, 1)\nparfor (i in 2:9) R[i, 1] = R[i - 1, 1] + 1",
        "R = matrix(0, 9, 1)\nparfor (i in 1:4) R[i:i + 1, 1] = seq(1, 2)",
        "R = matrix(0, 9, 1); p = seq(1, 9)\nparfor (i in 1:9) R[as.scalar(p[i, 1]), 1] = i",
        "s = 0\nparfor (i in 1:9) s = s + i",
        "R = matrix(0, 1, 1)\nparfor (i in 1:9) R = matrix(i, 1, 1)\nprint(sum(R))",
        "parfor (i in 1:9, threads=2) print(i)",
    ]));
}

#[test]
fn damaged_scripts_never_panic() {
    let (mut dice, options) = (Dice(11), hopscotch::Options::default());
    let pieces = [
        "(", ")", "[", "]", "{", "}", ",", "=", "\"", "function", "parfor", "0", "-1", "1e999", "X", "list()", "é",
        "\n", ":", "$",
    ];
    let cases = ["language", "parfor", "matrix"]
        .iter()
        .flat_map(|folder| scripts_in(&project_path(&format!("tests/conformance/{folder}"))));
    for original in cases.map(|case| std::fs::read_to_string(case).unwrap()) {
        for _ in 0..40 {
            let (mut script, start) = (original.clone(), dice.below(original.len()));
            script.replace_range(start..(start + dice.below(4)).min(original.len()), dice.pick(&pieces));
            let diagnostics = hopscotch::compile("main.dml", &script, &options, &TestHost::default()).diagnostics;
            assert!(diagnostics.iter().all(|diagnostic| !diagnostic.message.starts_with("internal error")), "{script}");
        }
    }
}
