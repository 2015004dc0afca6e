//! Fused operators give what the single ones give, at sizes that span blocks and threads.

use crate::support::*;

const FORMULAS: &[(&str, &str)] = &[
    ("fused", "max(abs(X - c) * r - (Y > c) / 4, 2 - X ^ 2)"),
    ("fused", "(X + r) / (c + 1) * 8 > Y"),
    ("fused", "1 / (0 * -t(t(X) + 1) + (X == 7))"),
    ("fusedSum", "as.matrix(sum((X - Y) ^ 2 + r))"),
    ("fusedSum", "as.matrix(sum(big + (X - X)))"),
    ("fusedMean", "as.matrix(mean(X - c))"),
    ("fusedMax", "as.matrix(max(X * r - c))"),
    ("fusedMin", "as.matrix(min(exp(X) - Y))"),
    ("fusedRowSums", "rowSums(X ^ 2 - r)"),
    ("fusedRowMins", "rowMins(X + Y * c)"),
    ("fusedColMeans", "colMeans(abs(X - r))"),
    ("fusedColMaxs", "colMaxs(X * Y + c)"),
    ("fusedChain", "t(X) %*% (c - abs(X %*% matrix(r, ncol(X), 1)) * 2)"),
];

#[test]
fn on_dense_inputs_and_on_those_that_turn_out_sparse() {
    for ((rows, cols), sparsity) in
        [(3001, 37), (2, 70_001), (70_001, 2), (33, 512)].into_iter().flat_map(|dims| [(dims, 1.0), (dims, 0.01)])
    {
        for &(operator, formula) in FORMULAS {
            let script = format!(
                "X = round(9 * rand(rows={rows}, cols={cols}, sparsity={sparsity} * sum(seq(1, 1)), seed=1))
                Y = round(9 * rand(rows={rows}, cols={cols}, seed=2)); c = Y[, 1]; r = Y[1, ]
                big = Y; big[1, 1] = 1e17; big[{rows}, {cols}] = -1e17
                R = {formula}
                print(sum(R == 1 / 0) + \" \" + sum(min(R, 1e9) * matrix(seq(1, length(R)) %% 5, nrow(R), ncol(R))) + max(R))"
            );
            let [fused, plain] = ["", "all"].map(|disabled| TestHost::default().run(&script, &without(disabled), 2));
            assert!(
                fused.outcome.profile.operators.iter().any(|own| own.name == operator && own.place.line == 4),
                "{script}"
            );
            assert_eq!(fused.output(), plain.output(), "{script}");
        }
    }
}

#[test]
fn a_product_chain_takes_weights_whose_length_only_the_run_reveals() {
    let with_weights = |length: &str| {
        let script = format!(
            "X = matrix(seq(1, 12), 4, 3); v = seq(1, 3); w = matrix(2, {length}, 1)\nprint(max(t(X) %*% (w * (X %*% v))))"
        );
        ["recompile-blocks,recompile-on-entry", "all"]
            .map(|disabled| TestHost::default().run(&script, &without(disabled), 2))
    };
    let [fused, plain] = with_weights("sum(seq(1, 4) > 0)");
    assert!(fused.outcome.profile.operators.iter().any(|own| own.name == "productChain"));
    assert_eq!([fused.output(), plain.output()], ["3000.0\n"; 2]);
    for wrong in ["sum(seq(1, 5) > 0)", "sum(seq(1, 4) > 3)"] {
        let [fused, plain] = with_weights(wrong).map(|ran| ran.error().unwrap().message.clone());
        assert_eq!(fused, plain);
    }
}
