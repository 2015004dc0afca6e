//! What the page asks of the compiler besides plans.

use crate::support::*;
use hopscotch::{Options, editor};

const SCRIPT: &str = r#"source("nn/layers/relu.dml") as relu
# Scales and shifts.
f = function(Matrix[Double] A, Double k = 2) return (Matrix[Double] B, Double s) {
  B = t(A) * k
  s = sum(B)
}
X = rand(rows=8, cols=3, seed=1)
X = cbind(X, X)
[Y, s] = f(A=X)
b = lmDS(X=X, y=X[, 1], verbose=FALSE)
print(sum(Y) + s + sum(b))"#;

#[test]
fn the_outline_has_shapes_through_calls_and_functions_through_source() {
    let outline = editor::outline("main.dml", SCRIPT, &Options::default(), &TestHost::default()).remove(0);
    let shapes: Vec<String> = outline.assignments.iter().map(|own| format!("{} {}", own.name, own.shape)).collect();
    assert_eq!(
        shapes,
        ["A 8 x 6", "k double", "B 6 x 8", "s double", "X 8 x 3", "X 8 x 6", "Y 6 x 8", "s double", "b 6 x 1"]
    );
    let [own, forward, ..] = &outline.functions[..] else { panic!() };
    assert_eq!(
        (&*own.signature, &*own.doc),
        ("f(A: matrix, k: double = 2) -> (B: matrix, s: double)", "Scales and shifts.")
    );
    assert!(forward.name == "relu::forward" && forward.place.as_ref().unwrap().file.ends_with("relu.dml"));
}

#[test]
fn names_are_found_in_spite_of_errors() {
    let outline =
        editor::outline("main.dml", "first = 1\nsecond = (\n", &Options::default(), &TestHost::default()).remove(0);
    assert_eq!(outline.assignments[0].name, "first");
}

#[test]
fn primitives_and_the_library_have_signatures_and_docs() {
    let all = editor::built_in(&TestHost::default());
    let find = |name: &str| all.iter().find(|own| own.name == name).unwrap();
    assert!(
        find("lm").doc.contains("linear regression")
            && find("lm").signature.starts_with("lm(X: matrix, y: matrix, icpt")
    );
    assert!(find("rowSums").place.is_none() && all.len() > 300);
}

#[test]
fn variables_are_kept_on_request_and_a_parfor_is_still_accepted() {
    let script = "x = 1; unused = seq(1, 3)\ntask t { late = sum(unused) }\nif (late < 0) never = 1\nparfor (i in 1:3) { x = i; print(x) }";
    let ran = TestHost::default().run(script, &Options { keep_variables: true, ..Options::default() }, 2);
    let kept: Vec<_> = ran.outcome.variables.iter().map(|(name, value)| (&**name, value.double().ok())).collect();
    assert_eq!((ran.output(), kept), ("1\n2\n3\n", vec![("x", Some(1.0)), ("unused", None), ("late", Some(6.0))]));
}

#[test]
fn a_plan_can_stop_after_any_step() {
    let host = TestHost::default();
    let steps = |until_step| {
        hopscotch::compile("main.dml", SCRIPT, &Options { until_step, ..Options::default() }, &host)
            .plan()
            .unwrap()
            .steps
            .len()
    };
    (0..steps(None)).for_each(|last| assert_eq!(steps(Some(last)), last + 1));
}
