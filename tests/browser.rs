//! The core in a real browser, on a pool of web workers. `wasm-pack test` runs these.

#![cfg(target_arch = "wasm32")]

use hopscotch::host::{Bytes, Host};
use hopscotch::optimize::Disabled;
use hopscotch::{Options, Outcome};
use std::io;
use std::sync::Mutex;
use wasm_bindgen_futures::JsFuture;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_dedicated_worker);

#[derive(Default)]
struct Printer(Mutex<String>);

impl Host for Printer {
    fn read(&self, _: &str) -> io::Result<Bytes> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn list(&self, _: &str) -> Option<Vec<String>> {
        None
    }

    fn write(&self, _: &str, _: Bytes) -> io::Result<()> {
        Ok(())
    }

    fn print(&self, text: &str) {
        self.0.lock().unwrap().push_str(text);
    }

    fn now(&self) -> u64 {
        (js_sys::Date::now() * 1e6) as u64
    }

    fn entropy(&self) -> u64 {
        1
    }
}

async fn run(script: &str) -> (Outcome, String) {
    run_with(script, &Options::default()).await
}

async fn run_with(script: &str, options: &Options) -> (Outcome, String) {
    thread_local!(static POOL: js_sys::Promise = wasm_bindgen_rayon::init_thread_pool(2));
    JsFuture::from(POOL.with(Clone::clone)).await.unwrap();
    let host = Printer::default();
    let outcome = rayon::scope(|_| hopscotch::compile("main.dml", script, options, &host).run());
    (outcome, host.0.into_inner().unwrap())
}

#[wasm_bindgen_test]
async fn a_parfor_runs_on_the_pool() {
    // Each iteration waits a little, so that the second worker has time to join in.
    let (outcome, printed) = run("R = matrix(0, 20, 1)\nparfor (i in 1:20) { start = time(); while (time() < start + 3e7) {} R[i, 1] = i; if (i < 4) print(i) }\nprint(sum(R))").await;
    assert_eq!(printed, "1\n2\n3\n210.0\n");
    assert_eq!(outcome.profile.parfors[0].workers, 2);
}

#[wasm_bindgen_test]
async fn the_simd_product_agrees_with_sums_of_cells() {
    let script = "check = function(Integer m, Integer k, Integer n) {
          A = round(rand(rows=m, cols=k, min=-9, max=9, seed=1)); B = round(rand(rows=k, cols=n, min=-9, max=9, seed=2))
          C = matrix(0, m, n)
          for (j in 1:n) C[, j] = rowSums(A * t(B[, j]))
          print(sum(A %*% B != C) + sum(t(t(B) %*% t(A)) != C) + sum(t(B) %*% B != t(B) %*% (B + 1) - t(colSums(B))))
        }
        check(2, 2, 2) check(5, 1, 7) check(67, 259, 13) check(130, 515, 70) check(3, 5000, 9)
        check(40, 300, 251) check(7, 9, 200) check(16, 700, 601) check(70, 300, 251)";
    assert_eq!(run(script).await.1, "0.0\n".repeat(9));
}

#[wasm_bindgen_test]
async fn products_with_a_vector_agree_with_sums_of_cells() {
    let script = "wrong = 0; heights = matrix(\"1 3 4 67 9001\", 5, 1)
        for (size in 1:5) for (n in 1:26) {
          m = as.scalar(heights[size]); X = round(rand(rows=m, cols=n, min=-9, max=9, seed=1))
          v = seq(1, n) - 3; w = seq(1, m) %% 7; Xv = rowSums(X * t(v))
          wrong = wrong + sum(t(X) %*% (w * (X %*% v)) != t(colSums(X * (w * Xv))))
          while (FALSE) {}
          wrong = wrong + sum(X %*% v != Xv) + sum(t(w) %*% X != colSums(X * w))
        }
        print(wrong)";
    assert_eq!(run(script).await.1, "0.0\n");
}

#[wasm_bindgen_test]
async fn generated_formulas_give_the_bits_of_the_single_operators() {
    let binary =
        ["+", "-", "*", "/", "<", "<=", ">", ">=", "==", "!=", "&", "|"].map(|op| format!("(-X {op} (Y * r)) * c"));
    let unary = ["abs", "floor", "ceil", "sqrt", "round", "sign", "!", "is.nan", "is.infinite", "exp"];
    let others =
        ["min(X * c, Y)", "max(X, Y * r)", "xor(X * c, Y)", "(X - 2) ^ 2 / Y", "(X + Y) %% 2 + log(r * Y) / 3"];
    let formulas =
        binary.into_iter().chain(unary.map(|op| format!("{op}(X * c) / (Y * r)"))).chain(others.map(String::from));
    let fused_and_plain: Vec<String> =
        formulas.map(|formula| format!("F = 1 / ({formula}); print(digest(F))")).collect();
    // Large enough that three operators are compiled at once.
    for (rows, cols) in [(160_001, 37), (3, 1_900_001)] {
        let script = format!(
            "odd = function(Integer rows, Integer cols, Integer seed) return (Matrix[Double] M) {{
               M = round(rand(rows=rows, cols=cols, min=-5, max=7, seed=seed)) / 2
               M = replace(target=replace(target=M, pattern=3, replacement=NaN), pattern=2.5, replacement=-Inf)
             }}
             digest = function(Matrix[Double] F) return (String text) {{
               while (FALSE) {{}}
               F = replace(target=atan(F), pattern=NaN, replacement=7)
               text = \"\" + sum(F * matrix(seq(1, length(F)) %% 11, nrow(F), ncol(F)))
             }}
             X = odd({rows}, {cols}, 1); Y = odd({rows}, {cols}, 2); r = odd(1, {cols}, 3); c = odd({rows}, 1, 4)
             {}",
            fused_and_plain.join("\n")
        );
        // Shared parts would be left out of the formulas.
        let without =
            |names: &str| Options { disabled: Disabled::parse(names.split(',')).unwrap(), ..Options::default() };
        let (outcome, fused) = run_with(&script, &without("share-subexpressions,inline")).await;
        assert!(outcome.profile.operators.iter().filter(|own| own.name == "fused").count() >= fused_and_plain.len());
        assert_eq!(fused, run_with(&script, &without("all")).await.1);
    }
}

#[wasm_bindgen_test]
async fn the_library_and_seeded_numbers_are_as_on_systemds() {
    let script = "X = rand(rows=50, cols=3, seed=42)\nprint(\"%.12f\", as.scalar(X[1, 1]))\nprint(toString(t(lm(X=X, y=X %*% seq(1, 3), verbose=FALSE))))";
    assert_eq!(run(script).await.1, "0.151159600818\n1.000 2.000 3.000\n\n");
}

#[wasm_bindgen_test]
async fn running_out_of_memory_is_an_error_and_the_pool_lives() {
    let (outcome, _) = run("print(sum(rand(rows=30000, cols=30000)))").await;
    assert!(outcome.diagnostics[0].message.contains("not enough memory for 7.2 GB"));
    assert_eq!(run("print(1 + 1)").await.1, "2\n");
}
