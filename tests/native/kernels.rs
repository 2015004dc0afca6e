//! The kernels that trade a plain algorithm for a quick one, each beside the plain one.

use crate::support::*;
use hopscotch::data::Dense;
use hopscotch::data::kernels::arithmetic::BinaryOp;
use hopscotch::data::kernels::cellwise;
use hopscotch::data::kernels::elementary::{exp, log, tanh};
use hopscotch::data::kernels::quantile::quantile;
use hopscotch::data::kernels::transpose::transpose;
use std::sync::Arc;

#[test]
fn exp_log_and_tanh_stay_beside_the_standard_library() {
    let mut dice = Dice(1);
    let edges = [0.0, 1.0, 0.75, 5e-324, 2e-308, 709.78, 709.79, 745.1, 745.2, f64::MAX, f64::INFINITY, f64::NAN];
    let mut draw = |at: i32| match at % 3 {
        0 => f64::from_bits(dice.below(usize::MAX >> 1) as u64),
        _ => dice.below(1 << 53) as f64 * 2_f64.powi(-43 - at % 14),
    };
    for x in edges.into_iter().chain((0..300_000).map(&mut draw)).flat_map(|x| [x, -x]) {
        // The standard `tanh` is itself up to 2 ulp off.
        for (name, ours, theirs, ulps) in
            [("exp", exp(x), x.exp(), 1), ("log", log(x), x.ln(), 1), ("tanh", tanh(x), x.tanh(), 3)]
        {
            let agrees = ours.to_bits().abs_diff(theirs.to_bits()) <= ulps || ours.is_nan() && theirs.is_nan();
            assert!(agrees, "{name}({x:e}) gave {ours:e}, not {theirs:e}");
        }
    }
    assert_eq!(
        [exp(0.0), exp(1.0), log(1.0), log(std::f64::consts::E), tanh(30.0)],
        [1.0, std::f64::consts::E, 0.0, 1.0, 1.0]
    );
}

#[test]
fn powers_and_remainders_stay_beside_the_standard_library() {
    let mut dice = Dice(3);
    let edges = [0.0, 0.5, 1.0, 2.0, 3.0, 1023.0, 1074.0, 5e-324, 4.5e15, 9.1e15, f64::MAX, f64::INFINITY, f64::NAN];
    let mut draw = || {
        let size = match dice.below(6) {
            0 => dice.pick(&edges),
            1 => f64::from_bits(dice.below(usize::MAX >> 1) as u64),
            2 => (dice.below(1 << 53) >> dice.below(53)) as f64,
            3 => 1.0 + (dice.below(1 << 53) as f64 * 2_f64.powi(-53) - 0.5) / (1 << dice.below(30)) as f64,
            _ => dice.below(1 << 53) as f64 * 2_f64.powi(-45 - dice.below(10) as i32),
        };
        if dice.one_in(3) { -size } else { size }
    };
    let [left, right] = [(); 2].map(|()| (0..500_000).map(|_| draw() + 0.0).collect::<Vec<f64>>());
    let gap = |a: f64, b: f64| if a.is_nan() && b.is_nan() { 0 } else { a.to_bits().abs_diff(b.to_bits()) };
    // A remainder is exact for whole numbers. For any others, it is what the quotient leaves.
    let is_right = |op: BinaryOp, a: f64, b: f64, result: f64| {
        let is_whole = |x: f64| x.fract() == 0.0 && x.abs() < 4.5e15;
        let quotient = BinaryOp::IntegerDivide.apply(a, b);
        match op {
            BinaryOp::Power => gap(result, a.powf(b)) <= 1,
            _ if is_whole(a) && is_whole(b) || !(quotient * b).is_finite() => gap(result + 0.0, a % b + 0.0) == 0,
            _ => (a - quotient * b - result).abs() <= 2.0 * f64::EPSILON * a.abs(),
        }
    };
    for op in [BinaryOp::Power, BinaryOp::Remainder] {
        let [a, b] = [&left, &right].map(|cells| Arc::new(Dense::column(cells.clone()).into()));
        let together = cellwise::binary(op, a, b).unwrap();
        for ((&a, &b), &cell) in left.iter().zip(&right).zip(together.stored()) {
            let alone = op.apply(a, b);
            assert!(
                is_right(op, a, b, alone) && gap(alone + 0.0, cell) == 0,
                "{a:e} {op:?} {b:e}: {alone:e}, {cell:e}"
            );
        }
    }
}

#[test]
fn a_power_that_a_double_can_hold_is_exact() {
    let power = |base: f64, exponent: f64| BinaryOp::Power.apply(base, exponent);
    for base in (2..210_000_i64).flat_map(|base| [base, -base]) {
        for (exact, exponent) in
            (1..).map_while(|at| Some((base.checked_pow(at).filter(|own| own.abs() < 1 << 53)?, at)))
        {
            assert_eq!(power(base as f64, exponent.into()), exact as f64);
            assert_eq!(power((base * base) as f64, f64::from(exponent) / 2.0), exact.abs() as f64);
        }
    }
    (-1022..1024).for_each(|twos| assert_eq!(power(2.0, twos.into()), 2_f64.powi(twos)));
    (0..23).for_each(|tens| assert_eq!(power(10.0, tens.into()), format!("1e{tens}").parse::<f64>().unwrap()));
}

#[test]
fn powers_with_a_repeated_operand() {
    let script = "X = rand(rows=301, cols=211, min=0, max=3, seed=1); row = X[1, ]; column = X[, 1]; zeros = X * 0 + 1 - 1
        print(sum(X ^ row != X ^ (zeros + row)) + sum(X ^ column != X ^ (zeros + column)) + sum(X ^ 3 != X ^ (zeros + 3))
          + sum(1.5 ^ X != (zeros + 1.5) ^ X) + sum(outer(column, row, \"^\") != (zeros + column) ^ row))";
    assert_eq!(on_any_threads(script), "0.0\n[]");
}

#[test]
fn large_sparse_operators_agree_with_the_dense_ones() {
    let start = "A = round(rand(rows=4000, cols=2500, min=-9, max=9, sparsity=0.06, seed=1)); A[1:3, ] = matrix(0, 3, 2500)
        B = round(rand(rows=4000, cols=2500, min=-9, max=9, sparsity=0.06, seed=2)); A[, 7] = seq(1, 4000); A[, 8] = -seq(1, 4000)
        D = round(rand(rows=4000, cols=20, max=9, seed=3)); some = rand(rows=1, cols=2500, seed=4) > 0.5
        both = function(Matrix[Double] A, Matrix[Double] B, Matrix[Double] D, Matrix[Double] some) return (List[Unknown] L) {
          L = list(A + B, A * B, A > B, ifelse(A, 2, B), A[2:3000, 8:2499], rev(A), cbind(A, D, B), matrix(A, 1000, 10000), matrix(A, 400000, 25),
            upper.tri(target=A, values=TRUE), removeEmpty(target=A, margin=\"cols\", select=some), colMins(A), colMaxs(A), colMeans(A),
            t(A[, 1:300]) %*% B[, 1:200], A %*% table(seq(100, 102), seq(1, 3), 2500, 50))
        }
        sparse = both(A, B, D, some); dense = both(A + 1 - 1, B + 1 - 1, D, some)
        for (i in 1:length(sparse)) if (sum(as.matrix(sparse[i]) != as.matrix(dense[i])) > 0) print(i)";
    assert_eq!(TestHost::default().run(start, &without("all"), 2).output(), "");
    let bands = "A = round(rand(rows=900, cols=2501, max=9, sparsity=0.06, seed=1)); D = round(rand(rows=900, cols=20, max=9, seed=3))
        T = t(A); while (FALSE) {}\nprint(sum(t(A) %*% D != T %*% D))";
    assert_eq!(on_any_threads(bands), "0.0\n[]");
}

#[test]
fn variance_survives_a_large_mean_and_a_misleading_start() {
    let script = "n = 200000; noise = rand(rows=n, cols=1, seed=1)
        check = function(Matrix[Double] x, Matrix[Double] y) {
          dx = x - mean(x); dy = y - mean(y)
          print(abs(var(x) * (nrow(x) - 1) / sum(dx ^ 2) - 1) + abs(cov(x, y) * (nrow(x) - 1) / sum(dx * dy) - 1) < 1e-12)
        }
        check(noise + 1e8, noise * 3 - 1e7)
        check(noise + 1e9 * (seq(1, n) <= 32), seq(1, n))
        check(noise * (seq(1, n) > 199000), noise)
        print(var(matrix(0.1, 1000, 1)) + \" \" + var(seq(1, 10)) + \" \" + var(rbind(noise, as.matrix(Inf))))";
    assert_eq!(run(script).output(), "TRUE\nTRUE\nTRUE\n0.0 9.166666666666666 NaN\n");
}

#[test]
fn large_sparse_tables_transposes_and_products() {
    let script = "n = 300000; r = ceil(rand(rows=n, cols=1, seed=1) ^ 4 * 3001); c = ceil(rand(rows=n, cols=1, seed=2) * 2003)
        w = round(rand(rows=n, cols=1, min=-2, max=2, seed=3)); S = table(r, c, w, 3001, 2003)
        D = matrix(0.5, 3001, 2003)
        for (i in 1:n) D[as.scalar(r[i]), as.scalar(c[i])] = as.scalar(D[as.scalar(r[i]), as.scalar(c[i])]) + as.scalar(w[i])
        D = D - 0.5; v = seq(1, 2003); T = t(S); while (FALSE) {}
        print(sum(S != D) + sum(T != t(D)) + sum(S %*% v != D %*% v) + sum(S / t(v) != D / t(v)) + sum(round(S / 5) != round(D / 5)))";
    assert_eq!(TestHost::default().run(script, &without("all"), 2).output(), "0.0\n");
}

#[test]
fn products_of_few_rows_and_many_columns() {
    let script = "for (k in seq(3, 5000, 2400)) {
          A = round(rand(rows=17, cols=k, min=-9, max=9, seed=1)); B = round(rand(rows=k, cols=601, min=-9, max=9, seed=2))
          C = matrix(0, 17, 601); At = t(A); Bt = t(B)
          for (i in 1:17) C[i, ] = colSums(B * At[, i])
          print(sum(A %*% B != C) + sum(t(At) %*% B != C) + sum(A %*% t(Bt) != C))
        }";
    assert_eq!(on_any_threads(script), "0.0\n0.0\n0.0\n[]");
}

#[test]
fn a_selected_quantile_is_the_sorted_one() {
    let mut dice = Dice(2);
    for count in (0..40).chain([1000, 1001]) {
        let odd = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.0, -5e-324, f64::MAX];
        let values: Vec<f64> =
            (0..count).map(|_| if dice.one_in(4) { dice.pick(&odd) } else { dice.below(19) as f64 - 9.5 }).collect();
        for probability in [0.0, 0.01, 0.25, 0.5, 0.9, 1.0] {
            let [selected, sorted] =
                [None, Some(&vec![1.0; count][..])].map(|weights| quantile(&values, weights, probability).unwrap());
            assert!(selected == sorted || selected.is_nan() && sorted.is_nan(), "{probability} of {values:?}");
        }
    }
}

#[test]
fn borrowed_rows_act_as_copies() {
    let script = "X = matrix(seq(1, 4000), 10, 400); L = list()
        for (i in 1:9) {
          B = X[i:i + 1, ]; C = X[i, ]; L = append(L, X[i, ]); K = X[i, ]
          B[1, 1] = -1; C = C * 2; B[2, ] = C; E = rbind(X[i, ], C); M = matrix(X[i, ], 2, 200); M[1, 1] = 0
          for (j in 1:2) total = sum(K) + sum(E[j, ]) + sum(M)
        }
        X[9, 1] = 0
        print(sum(X) + \" \" + sum(B) + \" \" + sum(K) + \" \" + sum(as.matrix(L[9])) + \" \" + total)";
    assert!(instructions(script).contains("borrow(X"));
    assert_eq!(run(script).output(), "7998799.0 4077398.0 1360200.0 1360200.0 5437599.0\n");
}

#[test]
fn appending_in_place_leaves_an_alias_alone() {
    let script = "for (sparsity in seq(0.001, 1, 0.999)) {
          W = ceil(rand(rows=60, cols=2000, sparsity=sparsity, seed=1)); A = W[1:20, ]
          for (i in 21:60) { if (i == 40) kept = A; A = rbind(A, W[i, ]) }
          print(sum(A != W) + sum(kept != W[1:39, ]))
        }";
    assert_eq!(run(script).output(), "0.0\n0.0\n");
}

#[test]
fn a_large_matrix_is_transposed_in_its_own_memory() {
    for (rows, cols) in [(2048, 2048), (2051, 2049), (41_953, 101), (2_100_001, 2), (32_768, 128), (131, 33_001)] {
        for (rows, cols) in [(rows, cols), (cols, rows)] {
            let numbered = Dense::new(rows, cols, (0..rows * cols).map(|at| at as f64).collect());
            let memory = numbered.cells().as_ptr();
            let turned = transpose(Arc::new(numbered.into())).unwrap();
            assert_eq!((turned.dims(), turned.stored().as_ptr()), ((cols, rows), memory));
            let is_right = |(at, &value): (usize, &f64)| value == (at % rows * cols + at / rows) as f64;
            assert!(turned.stored().iter().enumerate().all(is_right), "{rows} x {cols}");
        }
    }
}

#[test]
fn columns_appended_in_a_loop_act_as_if_copied() {
    let start = "W = matrix(seq(1, 30000), 1000, 30); A = W[, 1:10]; other = 0
        half = function(Matrix[Double] M) return (Matrix[Double] H) { while (FALSE) {} H = M / 2 }\n";
    // Each with whether `A` is stored by columns meanwhile.
    for (is_turned, appending) in [
        (true, "for (i in 11:30) A = cbind(A, W[, i])"),
        (true, "kept = A; for (i in 11:30) A = cbind(A, W[, i]); other = sum(kept != W[, 1:10])"),
        (
            true,
            "while (ncol(A) < 30) A = cbind(A, A[, ncol(A)] + 1, A[, ncol(A) - 1:ncol(A)] + 3, A[, 1] + ncol(A) + 3)",
        ),
        (
            true,
            "for (i in 0:3) { for (j in 1:5) A = cbind(A, W[, 10 + 5 * i + j]); other = other + sum(A != W[, 1:ncol(A)]) }",
        ),
        (true, "for (i in 11:30) { A = cbind(A, W[, i]); if (i == 20) A = W[, 1:20] }"),
        (
            true,
            "for (i in 11:30) { A = cbind(A, W[, i]); B = cbind(A, W[, 1]); other = other + sum(B[, i] != W[, i]) }",
        ),
        (
            true,
            "for (i in 11:30) { A = cbind(A, W[, i]); R = matrix(0, i, 1)
            parfor (j in 1:i, par=2) R[j] = sum(A[, j] != W[, j])
            other = other + sum(R) }",
        ),
        (false, "for (i in 11:30) { A = cbind(A, W[, i]); A[1, 1] = 1 }"),
        (false, "for (i in 11:30) { if (i == 20) kept = A; A = cbind(A, W[, i]) } other = sum(kept != W[, 1:19])"),
        (false, "for (i in 11:30) A = cbind(half(A) * 2, W[, i])"),
    ] {
        let script =
            format!("{start}{appending}\nA[2, 2] = 32; print(sum(A != W) + sum(t(A) %*% W != t(W) %*% W) + other)");
        assert_eq!(instructions(&script).contains("store A by columns"), is_turned, "{appending}");
        assert_eq!(run(&script).output(), "0.0\n", "{appending}");
    }
    let sparse_part = "for (i in 1:2) A = cbind(A, matrix(0, 1000, 900)); print(sum(A) == sum(W[, 1:10]))";
    assert_eq!(run(&format!("{start}{sparse_part}")).output(), "TRUE\n");
}

fn instructions(script: &str) -> String {
    let (options, host) = (hopscotch::Options::default(), TestHost::default());
    hopscotch::runtime::instructions_text(hopscotch::compile("main.dml", script, &options, &host).program().unwrap())
}
