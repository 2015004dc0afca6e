//! `externalFunction`, with functions registered from Rust.

use crate::support::*;
use hopscotch::Options;
use hopscotch::data::{Dense, Fault, Value};
use hopscotch::ir::{ExternalFunction, Size};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const DECLARATION: &str = "firsts = externalFunction(Matrix[Double] X) return (Matrix[Double] Y, Integer n) implemented in (classname=\"first column\")\n";

fn registered(pure: bool, shapes: Vec<[Size; 2]>) -> (Options, Arc<AtomicUsize>) {
    let (mut options, calls) = (Options::default(), Arc::new(AtomicUsize::new(0)));
    let counter = calls.clone();
    let function = ExternalFunction::new(move |arguments| {
        counter.fetch_add(1, Relaxed);
        let x = arguments[0].matrix()?;
        if x.cols() == 0 {
            return Err(Fault::new("there is no column"));
        }
        Ok(vec![Dense::from_fn(x.rows(), 1, |row, _| x.get(row, 0))?.into(), Value::from(x.cols() as f64)])
    });
    options.bindings.externals.insert("first column".into(), Arc::new(ExternalFunction { pure, shapes, ..function }));
    (options, calls)
}

fn run_with(options: &Options, script: &str) -> Ran {
    TestHost::default().run(&format!("{DECLARATION}{script}"), options, 2)
}

#[test]
fn results_take_their_declared_types() {
    let ran = run_with(
        &registered(false, vec![]).0,
        "R = matrix(0, 3, 1)\nparfor (i in 1:3) { [Y, n] = firsts(matrix(i, 2, i)); R[i, 1] = sum(Y); print(n) }\nprint(sum(R))",
    );
    assert_eq!(ran.output(), "1\n2\n3\n12.0\n");
}

#[test]
fn only_a_pure_function_is_shared_or_dropped() {
    for (pure, expected) in [(false, 3), (true, 1)] {
        let (options, calls) = registered(pure, vec![]);
        assert_eq!(
            run_with(&options, "X = seq(1, 3)\nunused = firsts(X * 2)\nprint(sum(firsts(X) + firsts(X)))").output(),
            "12.0\n"
        );
        assert_eq!(calls.load(Relaxed), expected);
    }
}

#[test]
fn a_promised_shape_is_used_and_enforced() {
    let (options, host) = (registered(true, vec![[Size::RowsOf(0), Size::Fixed(1)]]).0, TestHost::default());
    let compilation = hopscotch::compile(
        "main.dml",
        &format!("{DECLARATION}print(sum(firsts(rand(rows=7, cols=2))))"),
        &options,
        &host,
    );
    assert!(hopscotch::ir::text::program(compilation.program().unwrap()).contains("7 x 1"));
    let broken = run_with(&registered(true, vec![[Size::Unknown, Size::Fixed(5)]]).0, "print(sum(firsts(seq(1, 3))))");
    assert!(broken.messages().contains("result 1 of \"first column\" is a 3 x 1 matrix"), "{}", broken.messages());
}

#[test]
fn failures_name_the_function_and_the_call() {
    let failed = run_with(&registered(false, vec![]).0, "\nY = firsts(matrix(0, 2, 0))");
    assert_eq!(
        failed.messages(),
        "main.dml:1:1: error: in \"first column\": there is no column\n  called from main.dml:3:5\n"
    );
    let unregistered = run_with(&Options::default(), "print(1)\nY = firsts(seq(1, 2))");
    assert!(
        unregistered.printed.is_empty()
            && unregistered.messages().contains("no external function is registered as \"first column\"")
    );
    assert_eq!(run_with(&Options::default(), "print(1)").output(), "1\n");
}
